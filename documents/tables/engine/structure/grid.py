"""A sheet in memory: the text of each cell, and what kind of value it is."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import count, islice, zip_longest

import numpy as np
from numpy.typing import NDArray

from documents.readers.base import check_size
from documents.tables.engine import limits
from documents.tables.engine.dates import looks_like_a_date
from documents.tables.engine.numbers import SCIENTIFIC, parts_of
from documents.tables.engine.shapes import AS_NINES, PLACEHOLDER
from documents.tables.engine.sheet import STORED_NUMBER, Area, Sheet
from documents.tables.engine.time_spans import DURATION

Rows = NDArray[np.intp]
Flags = NDArray[np.bool_]
Texts = NDArray[np.object_]

# MISSING stands where a value could, as n/a and <500 do. The kinds from NUMBER on are values.
EMPTY, TEXT, MISSING, NUMBER, YEAR, DATE = range(6)

BATCH_ROWS = 500
MAX_VALUE_CHARS = 50
MAX_INDENTED_COLUMN = 8
MAX_INDENTED_ROWS = 100_000
BOUND = re.compile(r"[<>≤≥~] ?[9.,]+%?")
FULL_WIDTH_NUMBER = re.compile("[０-９，．－％]+")
THOUSANDS = re.compile(r"\D+000\D*|000s")
# Some exports write ="00123" to keep a spreadsheet from dropping the zeros.
GUARDED = re.compile(r'="(.*)"', re.S)


@lru_cache(maxsize=10_000)
def kind_of_mask(mask: str) -> int:
    if PLACEHOLDER.fullmatch(mask) or BOUND.fullmatch(mask):
        return MISSING
    if "9" not in mask:
        return TEXT
    if DURATION.fullmatch(mask) or looks_like_a_date(mask):
        return DATE
    return NUMBER if mask.startswith(STORED_NUMBER) or parts_of(mask) or re.fullmatch(SCIENTIFIC, mask) else TEXT


def kind_of(cell: str) -> int:
    if not cell:
        return EMPTY
    if len(cell) > MAX_VALUE_CHARS or ("000" in cell and THOUSANDS.fullmatch(cell)):
        return TEXT
    bare = cell.removeprefix(STORED_NUMBER)
    if len(bare) == 4 and bare.isdigit() and "1800" <= bare <= "2100":
        return YEAR
    return kind_of_mask(cell.translate(AS_NINES)) if cell != "#DIV/0!" else MISSING


def trimmed(cell: str) -> str:
    text = cell.strip()
    if not text.isascii():
        text = unicodedata.normalize("NFKC" if FULL_WIDTH_NUMBER.fullmatch(text) else "NFC", text)
    return guarded[1].strip() if text.startswith('="') and (guarded := GUARDED.fullmatch(text)) else text


class EncodedColumn:
    """Numbers a column's distinct cells, so that each is stored and judged once."""

    def __init__(self, empty_rows: int) -> None:
        self.numbers: defaultdict[str, int] = defaultdict(count(1).__next__, {"": 0})
        self.batches = [np.zeros(empty_rows, np.int32)]

    def extend(self, cells: Sequence[str]) -> None:
        self.batches.append(np.fromiter(map(self.numbers.__getitem__, cells), np.int32, len(cells)))


def columns_of(sheet: Sheet) -> tuple[list[EncodedColumn], int]:
    """Also gives the number of rows."""
    columns: list[EncodedColumn] = []
    rows, height = iter(sheet.rows), 0
    while batch := list(islice(rows, BATCH_ROWS)):
        parts = list(zip_longest(*batch, fillvalue=""))
        while parts and not any(parts[-1]):
            parts.pop()
        check_size((height + len(batch)) * max(len(parts), len(columns)), limits.CELLS)
        columns += [EncodedColumn(height) for _ in parts[len(columns) :]]
        for at, column in enumerate(columns):
            column.extend(parts[at] if at < len(parts) else [""] * len(batch))
        height += len(batch)
    return columns, height


class Grid:
    def __init__(self, sheet: Sheet) -> None:
        columns, self.height = columns_of(sheet)
        self.sheet, self.width, self.indents = sheet, len(columns), dict(sheet.indents)
        check_size(sum(len(column.numbers) > 1 for column in columns), limits.COLUMNS)
        self.text: Texts = np.empty((self.height, self.width), object, order="F")
        self.kinds = np.zeros((self.height, self.width), np.int8, order="F")
        for at in range(self.width):
            self.decode(at, columns.pop(0))
        self.merges = {
            (area.top, area.left): area
            for area in sheet.merges
            if area.top < self.height and area.left < self.width and self.kinds[area.top, area.left]
        }

    def decode(self, at: int, column: EncodedColumn) -> None:
        numbers, texts = np.concatenate(column.batches), list(map(trimmed, column.numbers))
        kinds = np.fromiter(map(kind_of, texts), np.int8, len(texts))
        self.text[:, at], self.kinds[:, at] = np.array(texts, object)[numbers], kinds[numbers]
        if at < MAX_INDENTED_COLUMN and (kinds == TEXT).any():
            spaces = (np.array([len(cell) - len(cell.lstrip()) for cell in column.numbers]) * (kinds == TEXT))[numbers]
            for row in np.flatnonzero(spaces).tolist() if self.height <= MAX_INDENTED_ROWS else []:
                self.indents[row, at] = self.indents.get((row, at), 0) + int(spaces[row])

    @property
    def whole(self) -> Area:
        return Area(0, 0, self.height - 1, self.width - 1)

    def kinds_in(self, area: Area) -> NDArray[np.int8]:
        return self.kinds[area.top : area.bottom + 1, area.left : area.right + 1]

    def row_kinds(self, row: int, area: Area) -> NDArray[np.int8]:
        return self.kinds[row, area.left : area.right + 1]

    def cells(self, row: int, area: Area) -> list[str]:
        return list(self.text[row, area.left : area.right + 1])

    def filled(self, row: int, area: Area) -> list[str]:
        return [cell for cell in self.cells(row, area) if cell]

    def line(self, row: int, area: Area) -> str:
        return " ".join(self.filled(row, area)).replace(STORED_NUMBER, "")

    def filled_rows(self, area: Area) -> Rows:
        return np.flatnonzero(self.kinds_in(area).any(axis=1)) + area.top

    def filled_columns(self, area: Area) -> Rows:
        return np.flatnonzero(self.kinds_in(area).any(axis=0)) + area.left

    def shrunk(self, area: Area) -> Area | None:
        """The rectangle around the filled cells of `area`."""
        rows, columns = self.filled_rows(area), self.filled_columns(area)
        return Area(int(rows[0]), int(columns[0]), int(rows[-1]), int(columns[-1])) if len(rows) else None

    def is_merged_across(self, row: int, column: int) -> bool:
        return (row, column) in self.merges and self.merges[row, column].right > column
