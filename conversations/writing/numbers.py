"""Which of a table's cells are numbers or dates, and the format that shows each as it was written."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from decimal import Decimal

# Excel would round the digits after these to zeros.
MAX_DIGITS = 15
CURRENCY = "[$€£¥￥₹₩]"
DATE = re.compile(r"(?!1900)(?:19|2\d)\d\d-\d\d-\d\d(?P<time> \d\d:\d\d(?P<seconds>:\d\d)?)?", re.A)


def pattern(group: str, point: str) -> re.Pattern[str]:
    whole = rf"0|[1-9]\d*|[1-9]\d{{0,2}}(?:[{group}]\d{{3}})+"
    unit = rf" ?%| ?{CURRENCY}"
    return re.compile(
        rf"(?P<sign>[-−+]?)(?P<before>{CURRENCY} ?)?(?P<whole>{whole})(?:[{point}](?P<part>\d+))?(?P<after>{unit})?",
        re.A,
    )


WITH_POINT, WITH_COMMA = pattern(",", "."), pattern(".", ",")
THOUSANDS_OF_EUROS = re.compile(r"[-−+]?(?:\d{1,3}\.\d{3} ?€|€ ?\d{1,3}\.\d{3})")


def notation_of(column: Sequence[str]) -> re.Pattern[str] | None:
    """1.234 can be read in two ways. A cell such as 2,5 in the same column decides; return None if no cell does."""
    fits = {(bool(WITH_POINT.fullmatch(text)), bool(WITH_COMMA.fullmatch(text))) for text in column}
    if (True, False) in fits:
        return WITH_POINT
    if (False, True) in fits or any(map(THOUSANDS_OF_EUROS.fullmatch, column)):
        return WITH_COMMA
    return None if any("." in text and WITH_COMMA.fullmatch(text) for text in column) else WITH_POINT


def number_in(text: str, notation: re.Pattern[str]) -> tuple[float, str] | None:
    found = notation.fullmatch(text)
    if not found:
        return None
    sign, before, whole, part, after = found.groups("")
    digits = re.sub(r"\D", "", whole)
    is_phone_number = sign == "+" and text[1:].isdigit() and len(digits) > 6
    if len(digits + part) > MAX_DIGITS + (digits == "0") or is_phone_number:
        return None
    value = Decimal(f"{'-' if sign in {'-', '−'} else ''}{digits}.{part}0") / (100 if "%" in after else 1)
    shown = ("0" if whole == digits else "#,##0") + ("." + "0" * len(part) if part else "")
    shown = (f'"{before}"' if before else "") + shown + (after if not after or "%" in after else f'"{after}"')
    # The General format, unlike 0, shows decimals that a reader types in later. But it shortens a long number.
    shown = "General" if shown == "0" and len(digits) < 12 and sign != "+" else shown
    return float(value), f"+{shown};-{shown}" if sign == "+" else shown


def date_in(text: str) -> tuple[datetime, str] | None:
    if found := DATE.fullmatch(text):
        with suppress(ValueError):
            shown = "yyyy-mm-dd" + " hh:mm" * bool(found["time"]) + ":ss" * bool(found["seconds"])
            return datetime.fromisoformat(text), shown
    return None
