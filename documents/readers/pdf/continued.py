"""Gives the rows after a page break the columns that their table had before it.

Without its headings, a page cannot show that a column is empty, or that two columns never share a row.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..remarks import UNCERTAIN_COLUMNS
from .amounts import reads_as_amount
from .cells import markdown
from .geometry import PlacedRows, PlacedText
from .prose import Passage

LONGEST_LETTERHEAD = 600  # characters of prose above the rows
LONGEST_FOOTER = 1500
WORD = re.compile(r"[^\W\d]{2}")


class Column(NamedTuple):
    left: float
    right: float
    edges: set[tuple[int, int]]

    @classmethod
    def of(cls, cells: list[PlacedText]) -> "Column":
        own = [cell for cell in cells if not cell.spans_columns] or cells
        edges = {edge for cell in own for edge in edges_of(cell, 0)}
        return cls(min(cell.left for cell in own), max(cell.right for cell in own), edges)

    def lines_up_with(self, cell: PlacedText, shift: float) -> bool:
        return any((kind, x + step) in self.edges for kind, x in edges_of(cell, shift) for step in (-1, 0, 1))

    def overlap(self, cell: PlacedText, shift: float) -> float:
        return min(self.right, cell.right + shift) - max(self.left, cell.left + shift)


Columns = dict[int, Column]


def edges_of(cell: PlacedText, shift: float) -> Iterator[tuple[int, int]]:
    """The cells of a column share their left edge, their right edge or their centre."""
    return enumerate(round(x + shift) for x in (cell.left, cell.right, (cell.left + cell.right) / 2))


def with_tables_continued(pages: list[list[Passage]]) -> Iterator[list[Passage]]:
    above: Columns = {}
    for passages in pages:
        written: list[Passage] = []
        last: Columns = {}
        prose_above = prose_below = 0
        follows_rows = False
        for passage in passages:
            may_continue = above and passage.rows and prose_above < LONGEST_LETTERHEAD and lacks_heading(passage.rows)
            if may_continue and (rows := in_columns(passage, above)):
                if follows_rows and not is_table(passage):
                    rows = [*written.pop().rows, *rows]
                written.append(Passage(markdown(rows), rows=rows))
                last, prose_below, follows_rows = above, 0, True
                continue
            follows_rows = False
            if not is_table(passage):
                prose_above, prose_below = prose_above + len(passage.text), prose_below + len(passage.text)
            elif has_amounts(passage.rows) or not last:
                if may_continue and not last and has_lost_columns(passage.rows, above):
                    written.append(Passage(UNCERTAIN_COLUMNS))
                last, prose_below = columns_in(passage.rows), 0
                above = {} if has_amounts(passage.rows) else above
            written.append(passage)
        above = last if len(last) > 2 and prose_below < LONGEST_FOOTER else {}
        yield written


def is_table(passage: Passage) -> bool:
    """Other passages with rows are single lines, too few to be taken for a table on their own page."""
    return bool(passage.rows) and passage.text.startswith("|")


def has_amounts(rows: PlacedRows) -> bool:
    return any(cell and reads_as_amount(cell.text) for row in rows for cell in row[1:])


def lacks_heading(rows: PlacedRows) -> bool:
    """A page's own header leaves some columns bare, and so does the end of a text that the page break cut."""
    first = next((row for row in rows if sum(map(bool, row)) > 1), [])
    return has_amounts([first]) or not (has_amounts(rows) and all(first[1:]))


def has_lost_columns(rows: PlacedRows, above: Columns) -> bool:
    return 2 < len(rows[0]) <= max(above) and all(has_amounts([row]) for row in rows[:2])


def columns_in(rows: PlacedRows) -> Columns:
    filled = (list(filter(None, cells)) for cells in zip(*rows, strict=True))
    return {number: Column.of(cells) for number, cells in enumerate(filled) if cells}


def in_columns(passage: Passage, columns: Columns) -> PlacedRows:
    """Return nothing unless the cells line up with the columns. Facing pages may have different margins."""
    cells = [cell for row in passage.rows for cell in row if cell]
    margin = min(column.left for column in columns.values()) - min(cell.left for cell in cells)
    width = len(passage.rows[0])
    if width < 3 and not (
        has_amounts(passage.rows) and all(row[0] and WORD.search(row[0].text) for row in passage.rows)
    ):
        return []
    for shift, share in (0, 0.6 if has_amounts(passage.rows) else 0.9), (margin, 0.9):
        rows = []
        aligned = 0
        for row in passage.rows:
            places = {column_of(cell, columns, shift): cell for cell in row if cell}
            aligned += sum(columns[number].lines_up_with(cell, shift) for number, cell in places.items())
            rows.append([places.get(number) for number in range(max(columns) + 1)])
        is_whole = sum(bool(cell) for row in rows for cell in row) == len(cells)
        if is_whole and aligned >= share * len(cells) and (width > 2 or not shift):
            return rows
    return []


def column_of(cell: PlacedText, columns: Columns, shift: float) -> int:
    if cell.spans_columns and (met := [at for at, column in columns.items() if column.overlap(cell, shift) > 0]):
        return met[0]
    return max(columns, key=lambda at: (columns[at].lines_up_with(cell, shift), columns[at].overlap(cell, shift)))
