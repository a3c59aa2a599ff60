"""Checks a value against its column's type, whether the model or the user gave it."""

import re
import unicodedata
from contextlib import suppress
from datetime import datetime
from decimal import Decimal

from django.utils.translation import gettext as _

from core.errors import Unprocessable
from documents.tables.engine.numbers import COMMA, POINT, parts_of, value_of, without_no_cents
from reviews.models import MAX_TEXT_CHARS, Column, Value
from reviews.wording import in_words

# Past this, a number loses digits in JSON and in a spreadsheet.
MAX_NUMBER = 10**15
# Each form has only one reading, which 03/04/2026 has not.
DATE_FORMS = ("%Y-%m-%d", "%Y/%m/%d", "%Y年%m月%d日", "%d.%m.%Y", "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y")
TRUTHS = dict.fromkeys(["true", "yes", "是"], True) | dict.fromkeys(["false", "no", "否"], False)


def comparable(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def as_number(given: Value) -> int | float | None:
    number = None
    if isinstance(given, int | float) and not isinstance(given, bool):
        number = Decimal(str(given))
    elif isinstance(given, str) and (parts := parts_of(unicodedata.normalize("NFKC", given).strip())):
        # The model is asked for a decimal point, so a comma is the mark only where it can be nothing else.
        readings = (value_of(parts["digits"], mark) for mark in (POINT, COMMA))
        number = next((each for each in readings if each is not None), None)
        if number and re.search("[-−–(]", without_no_cents(parts)):
            number = -number
    if number is None or not number.is_finite() or abs(number) > MAX_NUMBER:
        return None
    return int(number) if number == int(number) else float(number)


def as_date(text: str) -> str | None:
    text = " ".join(re.sub(r"(?<=\d)(st|nd|rd|th)\b|,|T00:00.*", " ", text[:100]).split())
    for form in DATE_FORMS:
        with suppress(ValueError):
            return datetime.strptime(text, form).date().isoformat()  # noqa: DTZ007
    return None


def typed(column: Column, given: object) -> Value:
    """Return the value in the form that is stored, or raise Unprocessable."""
    if column.type == Column.Type.TEXT and isinstance(given, list):
        given = "; ".join(map(in_words, given))
    text = in_words(given).strip()
    value: Value | None = None
    if isinstance(given, Value):
        match column.type:
            case Column.Type.NUMBER:
                value = as_number(given)
            case Column.Type.DATE:
                value = as_date(text)
            case Column.Type.BOOLEAN:
                value = given if isinstance(given, bool) else TRUTHS.get(comparable(text).rstrip("."))
            case Column.Type.CHOICE:
                value = next((each for each in column.choices if comparable(each) == comparable(text)), None)
            case _:
                value = text if 0 < len(text) <= MAX_TEXT_CHARS else None
    if value is None:
        facts = {"value": text[:200], "choices": ", ".join(column.choices), "limit": MAX_TEXT_CHARS}
        raise Unprocessable(refusal_for(column) % facts)
    return value


def refusal_for(column: Column) -> str:
    refusals: dict[str, str] = {
        Column.Type.TEXT: _("“%(value)s” is not a text of up to %(limit)d characters."),
        Column.Type.NUMBER: _("“%(value)s” is not a number such as 1250.5."),
        Column.Type.DATE: _("“%(value)s” is not a date such as 2026-03-31."),
        Column.Type.BOOLEAN: _("“%(value)s” is neither yes nor no."),
        Column.Type.CHOICE: _("“%(value)s” is not one of the choices: %(choices)s."),
    }
    return refusals[column.type]
