"""Dates as people write them."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache

from documents.tables.engine.database import literal
from documents.tables.engine.shapes import Column, Shape, Typed
from documents.tables.engine.sheet import STORED_NUMBER, Notes

ISO = re.compile(r"\d{4}-\d\d-\d\d(?P<time>[ T]\d\d:\d\d(:\d\d(\.\d+)?)?(?P<zone>Z| ?[-+]\d\d:?\d\d)?)?")
TIMES = ["", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p"]
DAY_FIRST, MONTH_FIRST, YEAR_FIRST = "day", "month", "year"
# Each order's forms. Nobody who writes the month first uses dots.
FORMS = {
    DAY_FIRST: [
        f"%d{gap}{month}{gap}{year}"
        for gap in "/-. "
        for month in ("%m", "%b", "%B")
        for year in ("%Y", "%y")
        if (gap, month) != (" ", "%m")
    ],
    MONTH_FIRST: [*(f"%m{gap}%d{gap}{year}" for gap in "/-" for year in ("%Y", "%y")), "%b %d, %Y", "%B %d, %Y"],
    YEAR_FIRST: [*(f"%Y{gap}%m{gap}%d" for gap in "/-."), "%Y.%m.%d.", "%y/%m/%d", "%y-%m-%d", "%Y年%m月%d日"],
}
# These are taken for dates only on the user's word.
CHOSEN_FORMS = {DAY_FIRST: ["%d%m%Y"], MONTH_FIRST: ["%m.%d.%Y", "%m.%d.%y", "%m%d%Y"], YEAR_FIRST: ["%Y%m%d"]}
MONTH_FORMS = ["%b %Y", "%B %Y", "%b-%y", "%b-%Y", "%m/%Y"]
MONTH_NAMES = "january february march april may june july august september october november december"
MONTHS = {name[:length]: number for number, name in enumerate(MONTH_NAMES.split(), 1) for length in (3, 9)}
SHORT_MONTH = "|".join(name for name in MONTHS if len(name) == 3)
FIELDS = {
    "Y": r"\d{4}",
    "y": r"\d\d",
    "M": r"\d\d",
    "S": r"\d\d",
    "b": SHORT_MONTH,
    "B": "|".join(MONTHS),
    "p": "[AP]M",
}
LAST_SHORT_YEAR = 68


@lru_cache(maxsize=1000)
def pattern_of(form: str) -> re.Pattern[str]:
    def group(field: re.Match[str]) -> str:
        return f"(?P<{field[1]}>{FIELDS.get(field[1], '[0-9][0-9]?')})"

    return re.compile(re.sub("%(.)", group, re.escape(form).replace(r"\ ", " +")), re.I)


@lru_cache(maxsize=10_000)
def form_of(mask: str, order: str, is_chosen: bool = False) -> str | None:
    forms = FORMS[order] + CHOSEN_FORMS[order] * is_chosen
    if not 5 < len(mask) < 40 or mask.count("9") < 2:
        return None
    times = TIMES[1:] if ":" in mask else TIMES[:1]
    return next((form + time for form in forms for time in times if pattern_of(form + time).fullmatch(mask)), None)


def looks_like_a_date(mask: str) -> bool:
    return bool(ISO.fullmatch(mask)) or any(form_of(mask, order) for order in FORMS)


def moment_of(cell: str, form: str) -> datetime:
    """Several times quicker than strptime, and the same in every locale."""
    if not (found := pattern_of(form).fullmatch(cell)):
        raise ValueError(cell)
    parts = found.groupdict()
    year = int(parts["Y"]) if "Y" in parts else int(parts["y"]) + (2000 if int(parts["y"]) <= LAST_SHORT_YEAR else 1900)
    month = int(parts["m"]) if "m" in parts else MONTHS[(parts.get("b") or parts["B"]).lower()]
    hour = int(parts["I"]) % 12 + 12 * (parts["p"].upper() == "PM") if "I" in parts else int(parts.get("H", 0))
    return datetime(year, month, int(parts["d"]), hour, int(parts.get("M", 0)), int(parts.get("S", 0)), tzinfo=UTC)


@dataclass
class Reading:
    """A column's dates, if they are in one order."""

    moments: dict[str, datetime]
    forms: set[str]

    @classmethod
    def of(cls, shapes: list[Shape], order: str, is_chosen: bool) -> "Reading":
        reading = cls({}, set())
        for shape in shapes:
            iso = ISO.fullmatch(shape.mask)
            if form := "" if iso else form_of(shape.mask.lstrip(STORED_NUMBER), order, is_chosen):
                reading.forms.add(form)
            for cell in shape.cells if iso or form else []:
                with suppress(ValueError, OverflowError):
                    moment = moment_of(cell.lstrip(STORED_NUMBER), form) if form else datetime.fromisoformat(cell)
                    reading.moments[cell] = moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
        return reading

    @property
    def ordered_forms(self) -> list[str]:
        """DuckDB's %Y also takes a year of two digits, so %y has to be tried first."""
        return sorted(self.forms, key=lambda form: ("%Y" in form, form))

    @property
    def span(self) -> int:
        return (max(self.moments.values()) - min(self.moments.values())).days


def by_their_years(readings: dict[str, Reading]) -> dict[str, Reading]:
    """In 15/01/26 the year could be first or last. Taking days for years spreads the dates far more widely."""
    others = {order: reading for order, reading in readings.items() if order != YEAR_FIRST}
    first, last = readings[YEAR_FIRST].span, min(reading.span for reading in others.values())
    if first > 10 * last:
        return others
    return {YEAR_FIRST: readings[YEAR_FIRST]} if last > 10 * first else readings


def month_cast(column: Column) -> str:
    """For a column of months such as Jan 2026, which sorts wrongly as text."""
    for form in MONTH_FORMS:
        if column.mostly([shape for shape in column.shapes if pattern_of(form).fullmatch(shape.mask)]):
            return f"try_strptime({{}}, {literal(form)})"
    return ""


@dataclass
class Dates:
    """A column of dates, in each of the orders that fit the most of them."""

    column: Column
    readings: dict[str, Reading]
    # Some dates fit only one order, and some only another.
    is_mixed: bool = False

    @classmethod
    def of(cls, column: Column, order: str | None = None, *, is_chosen: bool = False) -> "Dates | None":
        shapes = column.shapes if is_chosen else [shape for shape in column.shapes if looks_like_a_date(shape.mask)]
        if not (is_chosen or column.mostly(shapes)):
            return None
        is_iso = all(ISO.fullmatch(shape.mask) for shape in shapes)
        orders = [YEAR_FIRST] if is_iso else [order] if order else list(FORMS)
        readings = {each: Reading.of(shapes, each, is_chosen) for each in orders}
        most = max(len(reading.moments) for reading in readings.values())
        readable = set().union(*(reading.moments for reading in readings.values()))
        if not is_chosen and len(readable) < 0.75 * sum(len(shape.cells) for shape in shapes):
            return None
        readings = {each: reading for each, reading in readings.items() if len(reading.moments) == most}
        if YEAR_FIRST in readings and len(readings) > 1 and most:
            readings = by_their_years(readings)
        return cls(column, readings, len(readable) > most)

    @property
    def proven_order(self) -> set[str]:
        is_all_digits = not re.search("[A-Za-z]{3}|[.]", self.column.shapes[0].mask) if self.column.shapes else False
        is_proven = len(self.readings) == 1 and is_all_digits and not self.is_mixed
        return self.readings.keys() & {DAY_FIRST, MONTH_FIRST} if is_proven else set()

    def typed(self, orders_elsewhere: set[str], notes: Notes) -> Typed:
        orders, (first, *others) = set(self.readings), self.readings.values()
        if self.is_mixed or any(other.moments != first.moments for other in others):
            orders &= orders_elsewhere if len(orders_elsewhere) == 1 and not self.is_mixed else set()
        facts = {"column": self.column.name, "example": next(iter(first.moments), "")}
        if not orders:
            notes.add("date_order_unknown", **facts)
            forms = ", ".join(map(literal, first.ordered_forms))
            return Typed(dated=set(first.moments), cast=f"try_strptime({{}}, [{forms}])")
        reading = self.readings[min(orders)]
        if reading.forms:
            notes.add(f"{min(orders)}_first", **facts)
        if any((found := ISO.fullmatch(shape.mask)) and found["zone"] for shape in self.column.shapes):
            notes.add("utc", **facts)
        if any("%y" in form for form in reading.forms):
            notes.add("century", **facts)
        has_times = any(":" in cell for cell in reading.moments)
        end = -len("+00:00") if has_times else len("2000-01-01")
        values = {cell: moment.isoformat()[:end] for cell, moment in reading.moments.items()}
        choice = {"type": "date", "order": min(orders)}
        kind = "TIMESTAMP" if has_times else "DATE"
        return Typed(kind, values, dated=set(values), forms=reading.ordered_forms, choice=choice)
