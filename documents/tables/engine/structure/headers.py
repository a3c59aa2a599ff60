"""Which rows at the top of an area are titles, which are the header, and which describe the columns."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from documents.tables.engine.sheet import STORED_NUMBER, Area
from documents.tables.engine.structure.grid import DATE, EMPTY, MISSING, NUMBER, TEXT, YEAR, Grid
from documents.tables.engine.structure.names import UNIT_LABEL, header_levels

HEAD_ROWS = 200
SAMPLE_ROWS = 30
MAX_HEADER_ROWS = 10
MAX_DETAIL_ROWS = 20
FULL = 0.7
COLUMN_NUMBER = re.compile(rf"{STORED_NUMBER}?[(\[-]?(\d{{1,3}})[)\].]?")
SCALE = re.compile(rf"{STORED_NUMBER}?1([\s.,'’]?000)+")
UNIT = re.compile(rf"[(\[].*[)\]]|.*[%$€£¥°].*|{UNIT_LABEL.pattern}", re.I)


@dataclass
class Head:
    start: int  # The body begins at this row.
    titles: list[int] = field(default_factory=list)
    header: list[int] = field(default_factory=list)
    details: list[int] = field(default_factory=list)
    # The columns in which the first rows of the body hold numbers or dates.
    value_columns: list[int] = field(default_factory=list)


def numbers_the_columns(cells: list[str]) -> bool:
    found = [COLUMN_NUMBER.fullmatch(cell) for cell in cells]
    numbers = [int(each[1]) for each in found if each]
    return len(numbers) == len(cells) > 2 and numbers[0] <= 3 and all(b == a + 1 for a, b in pairwise(numbers))


class HeadFinder:
    """Its methods count the filled rows of the area from 0, and the columns from the area's left edge."""

    def __init__(self, grid: Grid, area: Area) -> None:
        self.grid, self.area = grid, area
        window = area._replace(bottom=min(area.bottom, area.top + 5 * HEAD_ROWS))
        self.rows: list[int] = grid.filled_rows(window)[:HEAD_ROWS].tolist()
        self.kinds = grid.kinds[self.rows, area.left : area.right + 1]
        self.counts = (self.kinds != EMPTY).sum(axis=1)
        self.first_data = next((at for at in range(len(self.rows)) if self.is_data(at)), len(self.rows))
        sample = self.kinds[self.first_data : self.end_of_sample()]
        values, words = (sample >= NUMBER).sum(axis=0), (sample == TEXT).sum(axis=0)
        self.values = np.flatnonzero((values >= words) & ((sample >= MISSING).any(axis=0)))
        self.used = np.flatnonzero((sample != EMPTY).any(axis=0))
        self.stub = int(self.used[0]) if len(self.used) else 0
        # Dates or years in the first column label the rows.
        self.measures = self.values[self.values != self.stub] if len(self.values) > 1 else self.values

    def cells(self, at: int) -> list[str]:
        return self.grid.cells(self.rows[at], self.area)

    def follows_a_gap(self, at: int) -> bool:
        return self.rows[at] > self.rows[at - 1] + 1

    def only_looks_numeric(self, at: int) -> bool:
        """Whether a few names among many pass for numbers, as 2008 with the footnote 1 does, or "100000 -"."""
        kinds, cells = self.kinds[at], self.cells(at)
        over_numbers = np.flatnonzero(((self.kinds[at + 1 : at + 4] == NUMBER).sum(axis=0) > 1) & (kinds != EMPTY))
        names = [cells[column] for column in over_numbers if kinds[column] in (TEXT, YEAR)]
        years = [cells[column] for column in over_numbers if kinds[column] == YEAR]
        are_names = len(set(names)) == len(names) and years in (sorted(years), sorted(years, reverse=True))
        return are_names and len(names) >= 3 * (kinds == NUMBER).sum() and kinds[0] != NUMBER

    def is_data(self, at: int) -> bool:
        kinds, below = self.kinds[at], self.kinds[at + 1 : at + 5]
        if self.counts[at] == 1 and len(below) and self.counts[at + 1 : at + 5].max() > 1:
            return False
        if (kinds == NUMBER).any():
            return not self.only_looks_numeric(at)
        if (periods := kinds >= YEAR).any():
            under = below[:, periods]
            alike, filled = (under == kinds[periods]).sum(), (under != EMPTY).sum()
            return not (alike < filled / 2 and ((under == NUMBER).any() or periods.sum() > 1))
        return at > 0 and (kinds == MISSING).sum() > max(self.counts[at] - 1, 1) / 2

    def end_of_sample(self) -> int:
        """The sample stops where another table may begin."""
        end = min(self.first_data + SAMPLE_ROWS, len(self.rows))
        for at in range(self.first_data + 1, end):
            is_set_apart = self.follows_a_gap(at) or self.counts[at - 1] == 1
            if is_set_apart and self.counts[at] > 1 and not self.is_data(at):
                return at
        return end

    def names(self, first: int, last: int) -> list[tuple[str, ...]]:
        return header_levels(self.grid, self.area, self.rows[first : last + 1])

    def is_complete(self, first: int, last: int) -> bool:
        """Whether these rows give each column of values a name of its own."""
        names = self.names(first, last)
        given = [names[column] for column in self.measures]
        return all(given) and len(set(given)) == len(given)

    def is_data_in_words(self, at: int) -> bool:
        """Whether a row such as "Ann, pending" stands under a header that needs no more rows."""
        cells, above = self.cells(at), self.cells(at - 1)
        if cells[self.stub] in ("", above[self.stub]) and self.kinds[at, self.stub] < NUMBER:
            return False
        if self.counts[at - 1] < min(2, len(self.used)) or not self.is_complete(at - 1, at - 1):
            return False
        if self.follows_a_gap(at) or self.counts[at] > self.counts[at - 1] + (not above[self.stub]):
            return False
        words = [cells[column] for column in self.measures if self.kinds[at, column] == TEXT]
        are_units = bool(words) and (all(map(UNIT.fullmatch, words)) or bool(UNIT.fullmatch(cells[self.stub])))
        are_names = len(set(words)) == len(self.measures) > 1
        has_periods = (self.kinds[at, self.measures] >= YEAR).all() and len(self.measures) > 1
        return not (are_units or are_names or (has_periods and not above[self.stub]))

    def extends_header(self, at: int, last: int) -> bool:
        """Whether the row `at` belongs to the header that runs from the next row to `last`."""
        filled = np.flatnonzero(self.kinds[at])
        row, names = self.rows[at], self.names(at + 1, last)
        if not (filled >= self.measures[0]).any() or last - at >= MAX_HEADER_ROWS:
            return False
        is_complete = self.is_complete(at + 1, last)
        are_units = all(len(names[each]) == 1 and UNIT.fullmatch(names[each][0]) for each in self.measures)
        if self.follows_a_gap(at + 1):
            return not is_complete and len(filled) > 1 and not names[self.stub]
        if len(filled) == 1:
            merge = self.grid.merges.get((row, self.area.left + int(filled[0])))
            reach = merge.right - self.area.left if merge else self.measures[-1]
            if filled[0] <= self.measures[0] and reach >= self.measures[-1]:
                return are_units or not any(names[each] for each in self.measures[:1])
            return not is_complete or merge is not None
        stub = self.cells(at)[self.stub]
        has_one_stub = not stub or names[self.stub] in ((), (stub,))
        return not is_complete or has_one_stub or are_units or self.counts[at] == self.counts[at + 1]

    def series_details(self) -> Head | None:
        """Labelled rows, such as Unit and Frequency, between the names of some series and their first date."""
        dated = (at for at in range(2, min(len(self.rows), 3 * MAX_DETAIL_ROWS)) if self.kinds[at, 0] >= YEAR)
        start = next((at for at in dated if self.counts[at - 1] > 1), None)
        if start is None or (self.kinds[start : start + 5, 0] >= YEAR).mean() < FULL:
            return None
        series, top = self.kinds[start - 1, 1:] != EMPTY, start - 1
        while top and self.kinds[top, 0] == TEXT and not self.follows_a_gap(top):
            if (self.kinds[top - 1, 1:][series] != EMPTY).mean() < FULL:
                break
            top -= 1
        details = range(top + 1, start)
        in_words = [at for at in details if (self.kinds[at, 1:][series] == TEXT).all()]
        if not (in_words and len(details) <= MAX_DETAIL_ROWS and (self.kinds[top, 1:][series] == TEXT).all()):
            return None
        repeats = any(len(set(self.cells(at)[1:]) - {""}) == 1 < series.sum() for at in in_words)
        has_numbers = (self.kinds[start:, 1:] >= NUMBER).any()
        if not has_numbers or not (repeats or (len(details) > 1 and self.kinds[top, 0] == EMPTY)):
            return None
        end = start if len(details) > 2 else in_words[-1] + 1
        columns = [0, *(np.flatnonzero(series) + 1).tolist()]
        return self.head(top, top, list(range(top + 1, end)), columns)

    def head(self, first: int, last: int, details: list[int], columns: list[int]) -> Head:
        return Head(
            start=self.rows[max([last, *details])] + 1,
            titles=self.rows[:first],
            header=self.rows[first : last + 1],
            details=[self.rows[at] for at in details],
            value_columns=[self.area.left + column for column in columns],
        )

    def without_header(self, first: int) -> Head:
        columns = (self.values + self.area.left).tolist()
        return Head(self.rows[first], self.rows[:first], value_columns=columns)

    def over_words(self) -> Head:
        """With no values to go by, the header is the first row that is about as full as the table."""
        width = np.sort(self.counts)[len(self.counts) * 3 // 4]
        candidates = []
        for at in range(self.first_data):
            if self.counts[at] >= max(min(width, 2), width / 2) or (width == 2 and self.kinds[at, 0] == EMPTY):
                candidates.append(at)
            if self.counts[at] > FULL * width:
                break
        if not candidates:
            return self.without_header(self.first_data if self.first_data < len(self.rows) else 0)
        fullest = max(self.counts[at] for at in candidates)
        first = last = next(at for at in candidates if self.counts[at] >= fullest - 1)
        merges = (self.grid.merges.get((self.rows[first], self.area.left + each)) for each in range(self.area.width))
        if any(merge and 1 < merge.width < self.area.width for merge in merges) and first + 2 < self.first_data:
            last += self.kinds[first + 1, 0] == EMPTY
        return self.head(first, int(last), [], self.values.tolist())

    def with_numbers_in_header(self) -> Head:
        """The first row with numbers is the header if they count its columns, or if most of its cells are words."""
        at = self.first_data
        below = self.kinds[at + 1 : at + SAMPLE_ROWS]
        if len(below) and (columns := np.flatnonzero((below >= NUMBER).mean(axis=0) > FULL)).size:
            cells = [self.cells(at)[column] for column in columns]
            is_counting = numbers_the_columns(cells) and self.kinds[at, self.stub] <= TEXT
            words = {cell for cell, kind in zip(cells, self.kinds[at, columns], strict=True) if kind == TEXT}
            if is_counting or (len(words) > len(cells) / 2 and (self.kinds[at + 1] >= NUMBER).any()):
                return self.head(at, at, [], columns.tolist())
        return self.without_header(at)

    def column_numbers(self, at: int) -> list[int]:
        """The row `at`, if it holds 1, 2, 3 where no row of data could."""
        if at + 1 >= len(self.rows) or not numbers_the_columns(cells := [each for each in self.cells(at) if each]):
            return []
        is_over_labels = ((self.kinds[at] == NUMBER) & np.isin(self.kinds[at + 1], (TEXT, YEAR, DATE))).any()
        lacks_label = self.kinds[at, 0] == EMPTY and self.kinds[at + 1, 0] != EMPTY
        return [at] if is_over_labels or lacks_label or "(" in cells[0] else []

    def scale(self, at: int) -> list[int]:
        """The row `at`, if it has no label and only says of each column that it counts in thousands or millions."""
        labels = self.kinds[at + 1 : at + SAMPLE_ROWS, 0]
        if not len(labels) or not labels.all() or self.kinds[at, 0] != EMPTY:
            return []
        cells = [cell for cell in self.cells(at) if cell]
        return [at] if len(cells) > 1 and all(map(SCALE.fullmatch, cells)) else []

    def is_under_a_full_row(self, at: int) -> bool:
        """Whether rows that fill every column run down to this one without a gap, as a table of words does."""
        is_unbroken = self.rows[at] - self.rows[0] == at
        return bool(at and is_unbroken and self.counts[0] == self.area.width > 1 and self.counts[at] <= self.counts[0])

    def find(self) -> Head:
        if found := self.series_details():
            return found
        if not len(self.values):
            return self.over_words()
        is_over_values = (self.kinds[: self.first_data][:, self.measures] != EMPTY).any(axis=1)
        over_values = np.flatnonzero(is_over_values).tolist()
        # A lone cell under the header names the first section.
        while len(over_values) > 1 and self.counts[over_values[-1]] == 1 < len(self.measures):
            if self.counts[over_values[:-1]].max() == 1:
                break
            if not self.is_complete(over_values[0], over_values[-2]) and self.kinds[over_values[-1], -1]:
                break
            over_values.pop()
        if not over_values:
            has_labels = (self.counts[: self.first_data] > 1).any()
            return self.over_words() if has_labels else self.with_numbers_in_header()
        last = over_values[-1]
        if (self.counts[last + 1 : self.first_data] > 1).sum() > 1:
            return self.over_words()
        while last and self.is_data_in_words(last):
            last -= 1
        if self.counts[last] == 1 and len(self.measures) > 2:
            return self.with_numbers_in_header()
        first = last
        while first and self.extends_header(first - 1, last):
            first -= 1
        if self.is_under_a_full_row(first):
            return self.over_words()
        if last + 1 < self.first_data and self.counts[last + 1] > 1:
            # A label that ends in a colon names its row of the header, and not its column.
            names = [[each for each in name if not each.endswith(":")] for name in self.names(first, last)]
            last += not any(names[column] for column in np.flatnonzero(self.kinds[last + 1]))
        numbering = self.column_numbers(last + 1)
        if numbering and not self.is_complete(first, last):
            return self.head(first, last + 1, [], self.values.tolist())
        # Without a title the file is a plain export, where such a row is a record.
        details = numbering or (self.scale(last + 1) if first else [])
        return self.head(first, last, details, self.values.tolist())


def find_head(grid: Grid, area: Area) -> Head:
    finder = HeadFinder(grid, area)
    return finder.find() if finder.rows else Head(area.top)
