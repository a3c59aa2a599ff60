"""Numbers as people write them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal

from documents.tables.engine.shapes import Column, Shape, Typed
from documents.tables.engine.sheet import STORED_NUMBER, Notes

CODES = "USD|EUR|GBP|JPY|CNY|RMB|CHF|CAD|AUD|NZD|INR|BRL|MXN|SEK|NOK|DKK|PLN|CZK|HUF|RUB|KRW|HKD|SGD|ZAR|TRY"
CURRENCY = rf"(?:[A-Z]{{1,2}})?[$€£¥￥₹₩₽₺₪₫฿]|{CODES}|kr|zł|Kč|Ft|元|円"
SIGN = r"[-−–+]"
NUMBER = re.compile(
    rf"(?P<lead>{SIGN})?\s*(?P<open>\()?\s*(?P<before>{CURRENCY})?\s*(?P<inner>{SIGN}|\()?\s*"
    rf"(?P<digits>[.,]?[0-9](?:[0-9.,'’\s]*[0-9])?)(?P<no_cents>[.,][-–—]{{1,2}})?\s*"
    rf"(?P<close>\))?\s*(?:(?P<percent>[%％])|(?P<after>{CURRENCY}))?\s*(?P<trail>[-−)])?"
)
WITH_WORD = re.compile(r"-?([0-9](?:[0-9.,'’ ]{0,30}[0-9])?) ?([^\W\d_]{1,4})")
FOOTNOTED = re.compile(r"([0-9](?:[0-9.,'’ ]{0,30}[0-9])?) ?(?:[*†‡A-Za-z]|\*\*|[(\[]\w{1,2}[)\]])")
SCIENTIFIC = r"[-+]?[0-9](\.[0-9]+[eE][-+]?|[eE][-+])[0-9]{1,3}"
POINT, COMMA = ".", ","
# Where these are written first, the decimal mark is a point.
POINT_CURRENCIES = {"$", "US$", "£", "¥", "￥", "₹", "USD", "GBP"}
MAX_EXACT_DECIMALS = 9
MAX_COUNTING_DIGITS = 15
# A number that would lose something: a leading zero, a telephone's plus, or its last digits.
CODE = re.compile(rf"0[0-9][0-9 .,]*|\+[0-9 ]{{8,}}|[0-9]{{{MAX_COUNTING_DIGITS + 1},}}")
# Beside a few like C536379 or 12-345, whole numbers are identifiers.
IDENTIFIER = re.compile(r"(?=.*[0-9])(?=.*[A-Z]|[0-9]+[-/][0-9]{3})[A-Za-z0-9_/-]+")


def parts_of(text: str) -> re.Match[str] | None:
    parts = NUMBER.fullmatch(text) if len(text) < 100 else None
    return parts if parts and text.count("(") == text.count(")") <= 1 else None


def without_no_cents(parts: re.Match[str]) -> str:
    """The dash in 12.- is no minus."""
    return parts.string.replace(parts["no_cents"] or "", "", 1)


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
    is_stored = shape.mask.startswith(STORED_NUMBER) and ":" not in shape.mask
    return is_stored or bool(re.fullmatch(SCIENTIFIC, shape.mask))


def marks_for(shape: Shape) -> set[str]:
    if is_plain(shape):
        return {POINT, COMMA}
    parts = parts_of(shape.mask)
    marks = {mark for mark in (POINT, COMMA) if parts and value_of(parts["digits"], mark) is not None}
    if parts and parts["no_cents"]:
        return marks & {parts["no_cents"][0]}
    return (
        {POINT}
        if parts and len(marks) == 2 and parts["before"] in POINT_CURRENCIES and not parts["digits"].isdigit()
        else marks
    )


def cast_for(mark: str) -> str:
    """SQL for the number in a text, with {} for the column."""
    digits = f"regexp_replace({{}}, '[^0-9{mark}-]', '', 'g')"
    with_point = digits if mark == POINT else f"replace({digits}, ',', '.')"
    return f"TRY_CAST({with_point} AS DOUBLE)"


def with_words(column: Column, notes: Notes) -> Typed | None:
    """A column of amounts that end in a short word, such as 5,000.00 Dr or 2.5 kg. It stays text."""
    found = {shape: parts for shape in column.shapes if (parts := WITH_WORD.fullmatch(shape.mask))}
    if not column.mostly(list(found)) or not any(re.search("[0-9][.,][0-9]", shape.mask) for shape in found):
        return None
    marks = [mark for mark in (POINT, COMMA) if all(value_of(parts[1], mark) is not None for parts in found.values())]
    if marks and len(words := {parts[2] for parts in found.values()}) > 1:
        notes.add("units_mixed", column=column.name, units=" ".join(sorted(words)))
    return Typed(cast=cast_for(marks[0])) if marks else None


def values_of(shape: Shape, mark: str) -> dict[str, str]:
    """Each cell of the shape as a plain number."""
    if is_plain(shape) or re.fullmatch(r"-?[0-9]+(\.[0-9]+)?" if mark == POINT else "-?[0-9]+", shape.mask):
        return {cell: cell.removeprefix(STORED_NUMBER) for cell in shape.cells}
    if not (parts := parts_of(shape.mask)) or value_of(parts["digits"], mark) is None:
        return {}
    start, end = parts.span("digits")
    sign, exponent = "-" * bool(re.search("[-−–(]", without_no_cents(parts))), "e-2" * bool(parts["percent"])
    plain = {ord(each): POINT if each == mark else None for each in parts["digits"] if not each.isdigit()}
    return {cell: f"{sign}{cell[start:end].translate(plain)}{exponent}" for cell in shape.cells}


def are_no_fractions(cells: Iterable[str]) -> bool:
    """Whether most of a workbook's numbers among the cells are too great to be percentages that lack their format."""
    sizes = [abs(float(cell[1:])) for cell in cells if cell.startswith(STORED_NUMBER) and ":" not in cell]
    return 2 * sum(size > 1 for size in sizes) > len(sizes)


def footnoted_amounts(column: Column, mark: str) -> dict[str, float]:
    """Cells such as 12(a) or 9,904E are NULL, and yet part of a total."""
    found = ((shape, parts) for shape in column.shapes if (parts := FOOTNOTED.fullmatch(shape.mask)))
    amounts = ((cell, value_of(cell[: parts.end(1)], mark)) for shape, parts in found for cell in shape.cells)
    return {cell: float(amount) for cell, amount in amounts if amount is not None}


@dataclass
class Numbers:
    """A column in which all values but a few could be numbers."""

    column: Column
    shapes: list[Shape]
    marks: set[str]
    written: list[tuple[Shape, re.Match[str]]]
    is_chosen: bool

    @classmethod
    def of(cls, column: Column, mark: str | None = None, *, is_chosen: bool = False) -> "Numbers | None":
        shapes = [shape for shape in column.shapes if marks_for(shape)]
        if not is_chosen and (not column.mostly(shapes) or cls.has_identifiers(column)):
            return None
        written = [(shape, parts) for shape in shapes if not is_plain(shape) and (parts := parts_of(shape.mask))]
        marks = {mark} if mark else {POINT, COMMA}.intersection(*map(marks_for, shapes))
        return cls(column, shapes, marks, written, is_chosen)

    @staticmethod
    def has_identifiers(column: Column) -> bool:
        masks = [shape.mask for shape in column.shapes if not is_plain(shape) and not parts_of(shape.mask)]
        has_fractions = any(re.search("[.,]", shape.mask) and marks_for(shape) for shape in column.shapes)
        return not has_fractions and any(map(IDENTIFIER.fullmatch, masks))

    @classmethod
    def holds_codes(cls, column: Column) -> bool:
        return cls.has_identifiers(column) or any(CODE.fullmatch(shape.mask) for shape in column.shapes)

    def code(self) -> Shape | None:
        return next((shape for shape, _parts in self.written if CODE.fullmatch(shape.mask)), None)

    def are_grouped_counts(self) -> bool:
        """Whether several values such as 12,345 stand beside ones such as 678, which would have decimals too."""
        grouped = sum(len(shape.cells) for shape, parts in self.written if COMMA in parts["digits"])
        return (
            grouped > 2
            and POINT in self.marks
            and any(re.fullmatch("99{1,2}", parts["digits"]) for _shape, parts in self.written)
        )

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
        if True in percents and are_no_fractions(cell for shape in self.shapes for cell in shape.cells):
            percents.add(False)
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
        if negative := next(
            (shape for shape, parts in self.written if re.search(r"\(|[-−]$", without_no_cents(parts))), None
        ):
            notes.add("negative", column=name, example=negative.example)
        if percent := next((shape for shape, parts in self.written if parts["percent"]), None):
            notes.add("percent", column=name, example=percent.example)

    def typed(self, marks_elsewhere: set[str], notes: Notes) -> Typed:
        """`marks_elsewhere` are those that the sheet's other columns are sure to use."""
        marks = marks_elsewhere if len(self.marks) == 2 and len(marks_elsewhere) == 1 else self.marks
        if len(marks) == 2 and self.are_grouped_counts():
            marks = self.marks = {POINT}
        mark = COMMA if marks == {COMMA} else POINT
        values = {cell: value for shape in self.shapes for cell, value in values_of(shape, mark).items()}
        amounts = {cell: float(value) for cell, value in values.items()}
        amounts |= footnoted_amounts(self.column, mark)
        samples = [Decimal(values[shape.example]) for shape in self.shapes if shape.example in values]
        decimals = max([0, *(-int(value.as_tuple().exponent) for value in samples)])
        if not self.is_chosen and self.has_to_stay_text(marks, notes):
            return Typed() if self.code() else Typed(amounts=amounts, decimals=decimals, cast=cast_for(mark))
        self.note_the_reading(mark, notes)
        digits = decimals + len(f"{max(map(abs, amounts.values()), default=0):.0f}")
        is_scientific = any(is_plain(shape) and "e" in shape.mask.lower() for shape in self.shapes)
        if decimals > MAX_EXACT_DECIMALS or digits > 38 or is_scientific:
            kind = "DOUBLE"
        else:
            kind = "BIGINT" if not decimals and digits <= 18 else f"DECIMAL({18 if digits <= 18 else 38},{decimals})"
        return Typed(kind, values, amounts=amounts, decimals=decimals, choice={"type": "number", "mark": mark})
