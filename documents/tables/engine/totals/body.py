"""A table's rows as the search for totals sees them: amounts, labels, and what the labels suggest."""

import re
from dataclasses import dataclass
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from documents.tables.engine.shapes import Typed
from documents.tables.engine.totals.evidence import Amounts, Flags, Indexes, independent_columns
from documents.tables.engine.totals.identifiers import numbers_the_lines, rows_with_ids
from documents.tables.engine.totals.labels import BALANCE, PLAIN, RATE, WORDED, hints_of, matching
from documents.tables.engine.totals.runs import Clues
from documents.tables.engine.totals.search import MAX_ROWS_TO_REGROUP, MAX_ROWS_TO_SEARCH

Texts = NDArray[np.object_]
Columns = list[tuple[Texts, Typed]]

MAX_AMOUNT_COLUMNS = 40
MAX_AMOUNTS = 4_000_000
MAX_LABEL_COLUMNS = 12
MAX_NAMING_COLUMNS = 4
MAX_YEAR_COLUMN = 4
MAX_ID_COLUMN = 3


def codes_of(cells: Texts) -> Indexes:
    numbers = {cell: number for number, cell in enumerate(dict.fromkeys(cells))}
    return np.fromiter(map(numbers.__getitem__, cells), np.intp, len(cells))


def holds_years(typed: Typed) -> bool:
    years = typed.amounts.values()
    return typed.decimals == 0 and len(years) > 0 and all(1800 <= year <= 2100 for year in years)


def amounts_of(columns: Columns, count: int) -> Amounts:
    columns = columns[: max(min(MAX_AMOUNT_COLUMNS, MAX_AMOUNTS // count), 3)]
    read = (np.fromiter(map(typed.amounts.get, cells, repeat(np.nan)), float, count) for cells, typed in columns)
    values = np.array(list(read)).T
    values[~(np.abs(values) < 1e30)] = np.nan
    return Amounts(values, np.array([10.0 ** -min(typed.decimals or 0, 9) for _cells, typed in columns]))


def amount_flags(types: list[Typed]) -> list[bool]:
    """Which columns hold amounts. Years near the left edge label the rows."""
    flags = [bool(typed.amounts) for typed in types]
    for at, typed in enumerate(types[:MAX_YEAR_COLUMN]):
        flags[at] &= not (holds_years(typed) and any(flags[at + 1 :]))
    return flags


@dataclass
class Layout:
    # Numbers the runs of rows between gaps and headings.
    blocks: Indexes
    # The indents of the labels.
    depths: Indexes
    # The rows that the user counts as data.
    is_fixed: Flags
    # The rows right under a heading.
    is_headed: Flags


class Body:
    def __init__(self, columns: Columns, is_amount: list[bool], layout: Layout) -> None:
        self.layout, self.count = layout, len(layout.blocks)
        self.is_short = self.count <= MAX_ROWS_TO_REGROUP
        measures = [column for column, flag in zip(columns, is_amount, strict=True) if flag]
        amounts = amounts_of(measures, self.count)
        kept = independent_columns(amounts)
        self.amounts = Amounts(amounts.values[:, kept], amounts.units[kept])
        self.measures = [measures[at] for at in kept.tolist()]
        # A "Total" in a nearly empty column beside the data belongs to something else.
        self.labels = [
            (cells, typed)
            for at, (cells, typed) in enumerate(columns)
            if not is_amount[at] or (at == 0 and typed.odd)
            if at <= is_amount.index(True) or typed.filled >= self.count / 2
        ][:MAX_LABEL_COLUMNS]
        self.words = [(cells, typed.words) for cells, typed in self.labels]
        self.clues = self.clues_from(columns)
        has_keys = self.is_short or (self.clues.hints == PLAIN).any()
        # For each column of labels, a number that is equal for the rows with one label.
        self.keys = [codes_of(cells) for cells, _typed in self.labels] if has_keys else []
        is_time = [bool(typed.dated) or holds_years(typed) for _cells, typed in self.labels]
        self.times = [key for key, flag in zip(self.keys, is_time, strict=False) if flag]
        self.places = [key for key, flag in zip(self.keys, is_time, strict=False) if not flag]

    def named(self, pattern: re.Pattern[str]) -> Flags:
        return matching(self.words[:MAX_NAMING_COLUMNS] if self.is_short else [], pattern, self.count)

    def clues_from(self, columns: Columns) -> Clues:
        count, layout = self.count, self.layout
        with_blanks = [cells for cells, typed in self.labels if typed.filled < count]
        hints = hints_of(self.words, with_blanks, layout.depths)
        dates, is_unlabelled, has_id = np.full(count, -1), np.zeros(count, bool), np.zeros(count, bool)
        for cells, typed in [(cells, typed) for cells, typed in self.labels if typed.dated][:1]:
            numbers = {cell: number for number, cell in enumerate(typed.dated)}
            dates = np.fromiter(map(numbers.get, cells, repeat(-1)), np.intp, count)
        if with_blanks:
            is_unlabelled = np.asarray(np.all([cells == "" for cells, _typed in self.labels], axis=0))
        # A report numbers its totals like its other lines, so ids count only in a plain list.
        if not (layout.blocks.any() or layout.depths.any()) and count <= MAX_ROWS_TO_SEARCH and len(columns) > 1:
            has_id = rows_with_ids([cells for cells, _typed in columns[:MAX_ID_COLUMN]])
        if numbers_the_lines(columns[0][0]):
            # An export that numbers its lines numbers its labelled totals too.
            has_id = has_id & (hints < (WORDED if (hints >= WORDED).sum() > 1 else PLAIN))
        return Clues(self.amounts, hints, dates, is_unlabelled, has_id, self.named(BALANCE), self.named(RATE))

    def is_out_of_place(self, row: int) -> bool:
        """Whether a total's label stands where no datum could: among dates or numbers, or beside empty labels."""
        filled = [(cells[row], typed) for cells, typed in self.labels if cells[row] and cells[row].strip("-–— ")]
        is_misplaced = any(typed.type != "VARCHAR" and cell not in typed.values for cell, typed in filled)
        return is_misplaced or len(filled) == 1 < len(self.labels)
