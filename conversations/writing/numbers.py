"""Which of a table's cells are numbers or dates, and the format that shows each as it was written."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from decimal import Decimal

# Excel would round the digits after these to zeros.
MAX_DIGITS = 15
CURRENCY = "[$€£¥￥₹₩]"
# 万元 is not among these, because a sum would mix its numbers with those of 元.
CURRENCY_WORD = "[美欧港日]?元|円"
FULL_WIDTH = str.maketrans("０１２３４５６７８９．％－＋＄", "0123456789.%-+$")
DATE = re.compile(
    r"(?P<year>(?!1900)(?:19|2\d)\d\d)(?P<mark>[-/年])(?P<month>\d\d?)[-/月](?P<day>\d\d?)日?"
    r"(?: (?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d))?)?",
    re.A,
)
DATE_FORMATS = {"-": "yyyy-{}-{}", "/": r"yyyy\/{}\/{}", "年": 'yyyy"年"{}"月"{}"日"'}
OUTLINE = re.compile(r"\d{1,3}(?:\.\d\d?)*(?: ?\(\w{1,4}\))*", re.A)
HEADER_OF_OUTLINE = re.compile(
    r"(?:(?:old|new) )?(?:(?:sub-?)?(?:clause|section)|article|paragraph|chapter|version|§|no\.?|#)s?"
    r"(?: (?:no\.?|number|ref\.?))?(?: \(.*\))?|[原新旧]?(?:条款|条文|章节|版本|[条序编]号)(?:编?号)?",
    re.I,
)
# This is a short text that starts with a figure, or with a word such as USD or 约 before one.
LIKE_A_FIGURE = re.compile(r"\D{0,4}\d.{0,24}")


def pattern(group: str, point: str) -> re.Pattern[str]:
    whole = rf"0|[1-9]\d*|[1-9]\d{{0,2}}(?:[{group}]\d{{3}})+"
    unit = rf" ?%| ?(?:{CURRENCY}|{CURRENCY_WORD})"
    return re.compile(
        rf"(?P<sign>[-−+]?)(?P<before>{CURRENCY} ?)?(?P<whole>{whole})(?:[{point}](?P<part>\d+))?(?P<after>{unit})?",
        re.A,
    )


WITH_POINT, WITH_COMMA = pattern(",", "."), pattern(".", ",")
THOUSANDS_OF_EUROS = re.compile(r"[-−+]?(?:\d{1,3}\.\d{3} ?€|€ ?\d{1,3}\.\d{3})")


def is_outline(header: str, column: Sequence[str]) -> bool:
    """Whether these are the numbers of clauses or versions, among which 9.10 is not 9.1."""
    figures = [text for text in column if text[:1].isdigit()]
    if not any("." in text for text in figures):
        return False
    has_levels = any(text.count(".") > 1 or "(" in text for text in figures) and all(map(OUTLINE.fullmatch, figures))
    return has_levels or bool(HEADER_OF_OUTLINE.fullmatch(header))


def would_merge(column: Sequence[str]) -> bool:
    """Whether bare numbers such as 9.1 and 9.10 stand together, as an author of amounts would hardly write them."""
    figures = {text for text in column if text[:1].isdigit()}
    has_twins = any(f"{text}0" in figures for text in figures if "." in text)
    return has_twins and all(map(OUTLINE.fullmatch, figures))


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
        month, day = found["month"], found["day"]
        is_padded = len(month + day) == 4 and (found["mark"] == "-" or "0" in (month[0], day[0]))
        shown = DATE_FORMATS[found["mark"]].format(*(("mm", "dd") if is_padded else ("m", "d")))
        shown += " hh:mm" * bool(found["hour"]) + ":ss" * bool(found["second"])
        hour, minute, second = (int(found[part] or 0) for part in ("hour", "minute", "second"))
        with suppress(ValueError):
            return datetime(int(found["year"]), int(month), int(day), hour, minute, second), shown  # noqa: DTZ001
    return None
