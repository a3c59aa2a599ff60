"""Rebuilds Word 97-2003's tables. Its paragraphs only state their depth, and whether they end a cell or a row."""

from bisect import bisect_right
from dataclasses import dataclass, field
from itertools import pairwise
from struct import unpack_from

from ..package import Element, add
from .doc_file import ROW_LAYOUT, Properties, integer

IN_TABLE, DEPTH, ENDS_ROW, ENDS_INNER_CELL, ENDS_INNER_ROW, HEADER_ROW = 0x2416, 0x6649, 0x2417, 0x244B, 0x244C, 0x3404
DEEPEST = 16
SAME_EDGE = 60  # twentieths of a point


@dataclass
class OpenTable:
    element: Element
    row: Element | None = None
    cell: Element | None = None
    edges: dict[Element, tuple[int, ...]] = field(default_factory=dict)  # of the cells of each row

    def open_cell(self) -> Element:
        if self.row is None:
            self.row = add(self.element, "tr")
        if self.cell is None:
            self.cell = add(self.row, "tc")
        return self.cell

    def end_row(self, properties: Properties) -> None:
        if self.row is not None and len(layout := properties.get(ROW_LAYOUT, b"")) > 2:
            self.edges[self.row] = unpack_from(f"<3x{layout[2] + 1}h", layout)
            if integer(properties, HEADER_ROW):
                add(add(self.row, "trPr"), "tblHeader")
        self.row = self.cell = None

    def span_columns(self) -> None:
        """A cell that is as wide as two of another row spans two columns."""
        if len({len(edges) for edges in self.edges.values()}) < 2:
            return
        every = sorted({edge for edges in self.edges.values() for edge in edges[1:]})
        lines = every[:1] + [edge for before, edge in pairwise(every) if edge - before > SAME_EDGE]
        for row, edges in self.edges.items():
            columns = [0, *(bisect_right(lines, edge) for edge in edges[1:])]
            for cell, (left, right) in zip(row.findall("{*}tc"), pairwise(columns), strict=False):
                add(add(cell, "tcPr"), "gridSpan", val=str(max(right - left, 1)))


class Blocks:
    """Puts each paragraph of a story into the cell that it belongs to, if any."""

    def __init__(self, parent: Element) -> None:
        self._parent = parent
        self._tables: list[OpenTable] = []

    def add(self, paragraph: Element, properties: Properties, has_cell_mark: bool) -> None:
        depth = min(max(integer(properties, DEPTH), integer(properties, IN_TABLE), has_cell_mark), DEEPEST)
        self.close_tables(depth)
        while len(self._tables) < depth:
            self._tables.append(OpenTable(add(self._innermost(), "tbl")))
        if depth and integer(properties, ENDS_ROW if depth == 1 else ENDS_INNER_ROW):
            self._tables[-1].end_row(properties)
            return
        self._innermost().append(paragraph)
        if has_cell_mark or (depth > 1 and integer(properties, ENDS_INNER_CELL)):
            self._tables[-1].cell = None

    def close_tables(self, depth: int = 0) -> None:
        while len(self._tables) > depth:
            self._tables.pop().span_columns()

    def _innermost(self) -> Element:
        return self._tables[-1].open_cell() if self._tables else self._parent
