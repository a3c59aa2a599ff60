"""Dates as people write them."""

import re
from dataclasses import dataclass

from documents.tables.engine.database import Database, literal, rows_of
from documents.tables.engine.shapes import Column, Typed
from documents.tables.engine.sheet import Notes

ISO = re.compile(r"\d{4}-\d\d-\d\d(?P<time>[ T]\d\d:\d\d(:\d\d(\.\d+)?)?(?P<zone>Z|[-+]\d\d:?\d\d)?)?")
TIMES = {"": "", r" \d\d?:\d\d": " %H:%M", r" \d\d?:\d\d:\d\d": " %H:%M:%S"}
TIMES |= {rf"{pattern} [AP]M": f"{form.replace('%H', '%I')} %p" for pattern, form in TIMES.items() if pattern}
DAY_FIRST, MONTH_FIRST, YEAR_FIRST = "day", "month", "year"
# Each order's forms. Nobody who writes the month first uses dots.
FORMS = {
    DAY_FIRST: [
        f"%d{gap}{month}{gap}{year}" for gap in "/-. " for month in ("%m", "%b", "%B") for year in ("%Y", "%y")
    ],
    MONTH_FIRST: [*(f"%m{gap}%d{gap}{year}" for gap in "/-" for year in ("%Y", "%y")), "%b %d, %Y", "%B %d, %Y"],
    YEAR_FIRST: [*(f"%Y{gap}%m{gap}%d" for gap in "/-."), "%y/%m/%d", "%y-%m-%d", "%Y年%m月%d日"],
}
FIELDS = {"%Y": r"\d{4}", "%y": r"\d\d", "%m": r"\d\d?", "%d": r"\d\d?", "%b": "[A-Za-z]{3}", "%B": "[A-Za-z]{4,9}"}
PATTERNS = {
    order: {
        form + time_form: re.compile(re.sub("%.", lambda field: FIELDS[field[0]], re.escape(form)) + time, re.I)
        for form in forms
        for time, time_form in TIMES.items()
        if " %m " not in form
    }
    for order, forms in FORMS.items()
}


def forms_for(column: Column, order: str) -> list[str]:
    """Empty unless every value has one."""
    found = []
    for shape in column.shapes:
        form = next((form for form, pattern in PATTERNS[order].items() if pattern.fullmatch(shape.mask)), None)
        if form is None:
            return []
        found.append(form)
    # %Y would also take a year of two digits, as one of the first century.
    return sorted(set(found), key=lambda form: ("%Y" in form, form))


def by_their_years(database: Database, readings: dict[str, Typed], rows: str) -> dict[str, Typed]:
    """In 15/01/26 the year could be first or last. Taking days for years spreads the dates far more widely."""
    spans = {
        order: rows_of(
            database, f"SELECT date_diff('day', min({each.expression}), max({each.expression})) FROM {rows}"
        )[0][0]
        for order, each in readings.items()
    }
    first, last = spans.pop(YEAR_FIRST), min(spans.values())
    if first > 10 * last:
        return {order: readings[order] for order in spans}
    return {YEAR_FIRST: readings[YEAR_FIRST]} if last > 10 * first else readings


@dataclass
class Dates:
    """A column in which every value is a date, in each of the orders that fit them all."""

    column: Column
    readings: dict[str, Typed]
    agree: bool = True

    @classmethod
    def of(cls, database: Database, column: Column, rows: str) -> "Dates | None":
        if not column.shapes:
            return None
        candidates = {}
        if all(found := [ISO.fullmatch(shape.mask) for shape in column.shapes]):
            kind = "TIMESTAMP" if any(each and each["time"] for each in found) else "DATE"
            candidates["iso"] = Typed(kind, f"TRY_CAST(TRY_CAST({column.raw} AS TIMESTAMPTZ) AS {kind})")
        for order in [] if candidates else FORMS:
            if forms := forms_for(column, order):
                kind = "TIMESTAMP" if any("%M" in form for form in forms) else "DATE"
                candidates[order] = Typed(
                    kind, f"try_strptime({column.raw}, [{', '.join(map(literal, forms))}])::{kind}"
                )
        total = sum(shape.count for shape in column.shapes)
        readings = {
            order: typed
            for order, typed in candidates.items()
            if rows_of(database, f"SELECT count({typed.expression}) FROM {rows}") == [(total,)]
        }
        if YEAR_FIRST in readings and len(readings) > 1:
            readings = by_their_years(database, readings, rows)
        if len(readings) < 2:
            return cls(column, readings) if readings else None
        first, *others = (typed.expression for typed in readings.values())
        differs = " OR ".join(f"{first} != {other}" for other in others)
        return cls(column, readings, not rows_of(database, f"SELECT 1 FROM {rows} WHERE {differs} LIMIT 1"))

    @property
    def proven_order(self) -> set[str]:
        is_all_digits = not re.search("[A-Za-z]{3}|[.]", self.column.shapes[0].mask)
        return self.readings.keys() & {DAY_FIRST, MONTH_FIRST} if len(self.readings) == 1 and is_all_digits else set()

    def typed(self, orders_elsewhere: set[str], notes: Notes) -> Typed | None:
        orders = set(self.readings)
        if not self.agree:
            orders &= orders_elsewhere if len(orders_elsewhere) == 1 else set()
        facts = {"column": self.column.name, "example": self.column.shapes[0].example}
        if not orders:
            notes.add("date_order_unknown", **facts)
            return None
        order = min(orders)
        if order != "iso":
            notes.add(f"{order}_first", **facts)
        elif any((found := ISO.fullmatch(shape.mask)) and found["zone"] for shape in self.column.shapes):
            notes.add("utc", **facts)
        if "%y" in self.readings[order].expression:
            notes.add("century", **facts)
        return self.readings[order]
