"""The rows of a table's body that its layout shows not to be data: sections, remarks, struck rows, the header again."""

from collections import Counter

import numpy as np

from documents.tables.engine.structure.frames import FOOTNOTE, Frame
from documents.tables.engine.structure.grid import DATE, EMPTY, MISSING, NUMBER, TEXT, YEAR, Grid
from documents.tables.engine.totals.labels import names_a_total

MAX_REMARKS = 60
MAX_SECTIONS = 20_000
SENTENCE_CHARS = 60


class Roles:
    """`set_aside` gives the reason for each such row of the sheet."""

    def __init__(self, grid: Grid, frame: Frame) -> None:
        self.grid, self.frame, self.area = grid, frame, frame.body
        self.rows = grid.filled_rows(self.area)
        self.kinds = grid.kinds[self.rows, self.area.left : self.area.right + 1]
        self.counts = (self.kinds != EMPTY).sum(axis=1)
        self.has_values = np.asarray((self.kinds >= MISSING).any(axis=1))
        self.is_mostly_values = (self.kinds >= NUMBER).sum(axis=0) > (self.kinds == TEXT).sum(axis=0)
        self.set_aside: dict[int, str] = {}
        if len(self.rows) and not grid.sheet.is_records:
            self.set_aside |= dict.fromkeys(self.sections(), "section")
            self.set_aside |= dict.fromkeys(self.remarks(), "remark")
            self.set_aside |= dict.fromkeys(self.repeated_headers(), "header")
            self.set_aside |= dict.fromkeys(self.struck(), "struck")

    def first_cell(self, at: int) -> tuple[int, str]:
        column = self.area.left + int(np.flatnonzero(self.kinds[at])[0])
        return column, self.grid.text[self.rows[at], column]

    def follows_a_gap(self, at: int) -> bool:
        return at > 0 and self.rows[at] > self.rows[at - 1] + 1

    def follows_a_total(self, at: int) -> bool:
        return at > 0 and self.has_values[at - 1] and names_a_total(self.first_cell(at - 1)[1])

    def is_out_of_place(self, at: int) -> bool:
        """Whether the row's text is merged across the table, or stands among dates or numbers."""
        column, _text = self.first_cell(at)
        return self.grid.is_merged_across(self.rows[at], column) or self.is_mostly_values[column - self.area.left]

    def repeated_headers(self) -> list[int]:
        found: list[int] = []
        for header in self.frame.head.header:
            rows = self.rows
            for column, cell in enumerate(self.grid.cells(header, self.area), self.area.left):
                rows = rows[self.grid.text[rows, column] == cell]
            found += rows.tolist() if self.area.width > 1 or self.is_mostly_values.any() else []
        return found

    def struck(self) -> list[int]:
        area, struck = self.area, self.grid.sheet.struck
        inside = [
            (row, column)
            for row, column in struck
            if area.top <= row <= area.bottom and area.left <= column <= area.right and self.grid.kinds[row, column]
        ]
        numbers = Counter(row for row, column in inside if self.grid.kinds[row, column] in (NUMBER, YEAR))
        return [
            row
            for row, count in Counter(row for row, _column in inside).items()
            if count >= len(self.grid.filled(row, area)) / 2
            or 0 < numbers[row] == np.isin(self.grid.row_kinds(row, area), (NUMBER, YEAR)).sum()
        ]

    def remarks(self) -> list[int]:
        """The last rows, if they are nearly empty and something sets them apart."""
        end, width = len(self.rows), np.median(self.counts[self.has_values]) if self.has_values.any() else 0
        if self.area.width < 2:
            return []
        start = end
        for at in range(end - 1, max(end - MAX_REMARKS, 0), -1):
            cells = self.grid.filled(self.rows[at], self.area)
            is_footnote = len(cells) == 2 and len(cells[0]) < 5 and len(cells[1]) > SENTENCE_CHARS / 2 and width > 2
            is_date_stamp = len(cells) == 1 and DATE in self.kinds[at] and not self.has_values[at - 1]
            if not (is_footnote or is_date_stamp) and (self.has_values[at] or len(cells) > (2 if width > 3 else 1)):
                break
            is_prose = FOOTNOTE.match(cells[0]) or (width > 1 and len(cells) == 1 and len(cells[0]) > SENTENCE_CHARS)
            is_prose = is_prose or (start == at + 1 < end and width > 1 and len(cells[0]) > SENTENCE_CHARS / 2)
            if self.follows_a_gap(at) or self.follows_a_total(at) or is_prose or self.is_out_of_place(at):
                start = at
            elif at < end - 1 and width > 3 and self.counts[:at].min() >= width:
                start = at  # Several scraps follow rows that are all full.
        return list(self.rows[start:].tolist())

    def is_lone_label(self, at: int) -> bool:
        if self.counts[at] == 1:
            return True
        return self.kinds[at, 0] == EMPTY and len(set(self.grid.filled(self.rows[at], self.area))) == 1

    def heads_rows(self, at: int) -> bool:
        """Whether the layout shows that a lone label is a heading, and not a row whose values are missing."""
        column, text = self.first_cell(at)
        indents, row, below = self.grid.indents, self.rows[at], self.rows[at + 1]
        is_further_in = self.first_cell(at + 1)[0] > column or (
            indents.get((below, column), 0) > indents.get((row, column), 0)
        )
        is_set_apart = self.follows_a_gap(at) or self.follows_a_total(at)
        is_shown_as_heading = is_set_apart or is_further_in or text.endswith((":", "："))
        return bool(
            self.is_out_of_place(at)
            or (is_shown_as_heading and not self.follows_a_gap(at + 1))
            or (is_set_apart and self.follows_a_gap(at + 1))
        )

    def sections(self) -> list[int]:
        with_values = np.flatnonzero(self.has_values & (self.counts > 1))
        if not len(with_values) or not self.is_mostly_values.any():
            return []
        is_year = (self.counts == 1) & (self.kinds[:, 0] == YEAR) & (not self.is_mostly_values[0])
        possible = np.flatnonzero((~self.has_values & ((self.counts == 1) | (self.kinds[:, 0] == EMPTY))) | is_year)
        lone = [at for at in possible[possible < with_values[-1]][:MAX_SECTIONS].tolist() if self.is_lone_label(at)]
        shown = [at for at in lone if self.heads_rows(at) or is_year[at]]
        # The first heading may follow a grand total.
        if lone[:1] == [1] and shown:
            shown = sorted({1, *shown})
        if lone[:1] == [0]:
            is_spaced = len(lone) > 1 and len(with_values) >= 2 * len(lone) and np.diff(lone).max() > 2
            is_report = self.grid.sheet.is_laid_out or self.frame.head.titles or self.is_mostly_values.sum() > 1
            has_total = any(self.follows_a_total(at + 1) for at in with_values[-3:])
            if not shown and (is_spaced or has_total) and is_report:
                shown = lone
            elif shown:
                # The first heading has the header above it, where the others have a gap.
                shown = sorted({0, *shown, *(at + 1 for at in [0, *shown] if at + 1 in set(lone[:MAX_REMARKS]))})
        return list(self.rows[shown].tolist())
