"""Numbers as people write them."""

import re
from dataclasses import dataclass
from decimal import Decimal

from documents.tables.engine.shapes import Column, Shape, Typed
from documents.tables.engine.sheet import STORED_NUMBER, Notes

CODES = "USD|EUR|GBP|JPY|CNY|RMB|CHF|CAD|AUD|NZD|INR|BRL|MXN|SEK|NOK|DKK|PLN|CZK|HUF|RUB|KRW|HKD|SGD|ZAR|TRY"
CURRENCY = rf"(?:[A-Z]{{1,2}})?[$€£¥￥₹₩₽₺₪₫฿]|{CODES}|kr|zł|Kč|Ft|元|円"
SIGN = r"[-−–+]"
NUMBER = re.compile(
    rf"(?P<lead>{SIGN})?\s*(?P<open>\()?\s*(?P<before>{CURRENCY})?\s*(?P<inner>{SIGN}|\()?\s*"
    rf"(?P<digits>[.,]?[0-9](?:[0-9.,'’\s]*[0-9])?)\s*"
    rf"(?P<close>\))?\s*(?:(?P<percent>[%％])|(?P<after>{CURRENCY}))?\s*(?P<trail>[-−)])?"
)
SCIENTIFIC = r"[-+]?[0-9](\.[0-9]+[eE][-+]?|[eE][-+])[0-9]{1,3}"
POINT, COMMA = ".", ","
# Where these are written first, the decimal mark is a point.
POINT_CURRENCIES = {"$", "US$", "£", "¥", "￥", "₹", "USD", "GBP"}
MAX_EXACT_DECIMALS = 9
MAX_COUNTING_DIGITS = 15


def parts_of(text: str) -> re.Match[str] | None:
    parts = NUMBER.fullmatch(text) if len(text) < 100 else None
    return parts if parts and text.count("(") == text.count(")") <= 1 else None


def value_of(digits: str, mark: str) -> Decimal | None:
    """None if they cannot be read with this decimal mark."""
    whole, _mark, fraction = digits.partition(mark)
    group = rf"[{COMMA if mark == POINT else POINT}'’\s]"
    # Groups of two are India's.
    is_sound = re.fullmatch(
        rf"[0-9]*|[1-9][0-9]{{0,2}}({group}[0-9]{{3}})+|[1-9][0-9]?(,[0-9]{{2}})+,[0-9]{{3}}", whole
    )
    if not (is_sound and re.fullmatch("[0-9]*", fraction)):
        return None
    return Decimal(f"{re.sub('[^0-9]', '', whole) or 0}.{fraction}")


def is_plain(shape: Shape) -> bool:
    """Whether it has only one reading, which a cast understands."""
    return shape.mask.startswith(STORED_NUMBER) or bool(re.fullmatch(SCIENTIFIC, shape.mask))


def marks_for(shape: Shape) -> set[str]:
    if is_plain(shape):
        return {POINT, COMMA}
    parts = parts_of(shape.mask)
    marks = {mark for mark in (POINT, COMMA) if parts and value_of(parts["digits"], mark) is not None}
    return (
        {POINT}
        if parts and len(marks) == 2 and parts["before"] in POINT_CURRENCIES and not parts["digits"].isdigit()
        else marks
    )


@dataclass
class Numbers:
    """A column in which every value could be a number."""

    column: Column
    marks: set[str]
    written: list[tuple[Shape, re.Match[str]]]

    @classmethod
    def of(cls, column: Column) -> "Numbers | None":
        if not (column.shapes and all(map(marks_for, column.shapes))):
            return None
        written = [(shape, parts) for shape in column.shapes if not is_plain(shape) and (parts := parts_of(shape.mask))]
        return cls(column, set.intersection(*map(marks_for, column.shapes)), written)

    def code(self) -> Shape | None:
        """A value that would lose something as a number: a leading zero, a telephone's plus, or its last digits."""
        pattern = rf"0[0-9].*|\+[0-9 ]{{8,}}|[0-9]{{{MAX_COUNTING_DIGITS + 1},}}"
        return next((shape for shape, _parts in self.written if re.fullmatch(pattern, shape.mask)), None)

    def depending_on_the_mark(self) -> Shape | None:
        return next((shape for shape, parts in self.written if re.search("[.,]", parts["digits"])), None)

    @property
    def proven_marks(self) -> set[str]:
        """Only an amount speaks for other columns. A version such as 1.2 has a point in any language."""
        has_amounts = any(
            re.search(r"[.,]\d\d$|\d[.,'’\s]\d{3}[.,]", parts["digits"]) for _shape, parts in self.written
        )
        return self.marks if len(self.marks) == 1 and has_amounts and not self.code() else set()

    def currencies(self) -> set[str]:
        return {currency for _shape, parts in self.written if (currency := parts["before"] or parts["after"])}

    def has_to_stay_text(self, marks: set[str], notes: Notes) -> bool:
        name, telling = self.column.name, self.depending_on_the_mark()
        percents = {bool(parts["percent"]) for _shape, parts in self.written if parts["digits"] != "0"}
        if code := self.code():
            notes.add("code", column=name, example=code.example)
        elif telling and len(marks) != 1:
            notes.add("mark_unknown" if marks else "marks_mixed", column=name, example=telling.example)
        elif len(self.currencies()) > 1 or len(percents) > 1:
            notes.add(
                "units_mixed",
                column=name,
                units=" ".join(sorted(self.currencies() | ({"%"} if True in percents else set()))),
            )
        else:
            return False
        return True

    def note_the_reading(self, mark: str, notes: Notes) -> None:
        name = self.column.name
        if (telling := self.depending_on_the_mark()) and (mark == COMMA or len(self.marks) > 1):
            kind = "mark_inferred" if len(self.marks) > 1 else "decimal_comma"
            notes.add(kind, column=name, example=telling.example, mark=mark)
        elif grouped := next((shape for shape, parts in self.written if re.search(r"[,'’\s]", parts["digits"])), None):
            notes.add("grouped", column=name, example=grouped.example)
        for currency in self.currencies():
            notes.add("currency", column=name, currency=currency)
        if negative := next((shape for shape, _parts in self.written if re.search(r"\(|[-−]$", shape.mask)), None):
            notes.add("negative", column=name, example=negative.example)
        if percent := next((shape for shape, parts in self.written if parts["percent"]), None):
            notes.add("percent", column=name, example=percent.example)

    def typed(self, marks_elsewhere: set[str], notes: Notes) -> Typed | None:
        """`marks_elsewhere` are those that the sheet's other columns are sure to use."""
        marks = marks_elsewhere if len(self.marks) == 2 and len(marks_elsewhere) == 1 else self.marks
        if self.has_to_stay_text(marks, notes):
            return None
        mark = POINT if POINT in marks else COMMA
        self.note_the_reading(mark, notes)
        plain = [shape.mask.lstrip(STORED_NUMBER) for shape in self.column.shapes if is_plain(shape)]
        values = [
            (value_of(parts["digits"], mark) or Decimal(0)).scaleb(-2 * bool(parts["percent"]))
            for _shape, parts in self.written
        ]
        values += [Decimal(mask) for mask in plain if "e" not in mask.lower()]
        decimals = max((-int(value.as_tuple().exponent) for value in values), default=0)
        digits = decimals + max((value.adjusted() + 1 for value in values), default=0)
        if decimals > MAX_EXACT_DECIMALS or digits > 38 or any("e" in mask.lower() for mask in plain):
            kind = "DOUBLE"
        else:
            kind = "BIGINT" if not decimals and digits <= 18 else f"DECIMAL({18 if digits <= 18 else 38},{decimals})"
        return Typed(kind, f"TRY_CAST({castable(self.column.raw, mark)} AS {kind})", decimals)


def castable(raw: str, mark: str) -> str:
    return f"""CASE
        WHEN starts_with({raw}, chr(1)) THEN {raw}[2:]
        WHEN regexp_full_match({raw}, '{SCIENTIFIC}|-?[0-9]+') THEN {raw}
        WHEN regexp_matches({raw}, '[0-9]') AND NOT starts_with({raw}, '#') THEN
            if(regexp_matches({raw}, '[-−–(]'), '-', '')
            || replace(regexp_replace({raw}, '[^0-9{mark}]', '', 'g'), ',', '.')
            || if(regexp_matches({raw}, '[%％]'), 'e-2', '')
    END"""
