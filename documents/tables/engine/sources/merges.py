"""The merged cells of a document's tables, which its Markdown shows only as blanks."""

from collections.abc import Iterable, Iterator
from itertools import product
from typing import Any, NamedTuple

import anydoc
from lxml import etree

from documents.filetypes import HEAD_BYTES, Kind, identify
from documents.tables.engine.sheet import Area

WIDEST_SPAN = 1000  # as in browsers


class Merges(NamedTuple):
    """Those of one table, which has `height` rows."""

    height: int
    areas: list[Area]


def span(cell: Any, name: str) -> int:
    value = cell.get(name, "").strip()
    return max(int(value[:7]), 1) if value.isdecimal() else 1


def in_web_table(table: Any) -> Merges:
    rows, areas = table.findall(".//tr"), []
    covered_until: dict[int, int] = {}
    for number, row in enumerate(rows):
        column = 0
        for cell in row.iter("td", "th"):
            while covered_until.get(column, -1) >= number:
                column += 1
            bottom = min(number + span(cell, "rowspan"), len(rows)) - 1
            right = column + min(span(cell, "colspan"), WIDEST_SPAN) - 1
            if (bottom, right) != (number, column):
                areas.append(Area(number, column, bottom, right))
                covered_until |= dict.fromkeys(range(column, right + 1), bottom)
            column = right + 1
    return Merges(len(rows), areas)


def in_web_page(data: bytes) -> Iterator[Merges]:
    """Only the tags matter here, so the page's encoding does not."""
    tags = data.replace(b"\0", b"").lower()
    if b"rowspan" in tags or b"colspan" in tags:
        page = etree.fromstring(tags, etree.HTMLParser(encoding="iso-8859-1", huge_tree=True))
        yield from (in_web_table(table) for table in page.iter("table") if table.find(".//table") is None)


def in_blocks(blocks: Iterable[anydoc.Block]) -> Iterator[Merges]:
    for block in blocks:
        if block.table:
            grid = block.table.grid
            areas = [
                Area(row, column, row + cell.row_span - 1, column + cell.col_span - 1)
                for row, slots in enumerate(grid)
                for column, slot in enumerate(slots)
                if (cell := slot.cell) and cell.row_span * cell.col_span > 1
            ]
            yield Merges(len(grid), areas)


def in_document(data: bytes, name: str) -> list[Merges]:
    kind = identify(name, data[:HEAD_BYTES])
    if kind is Kind.HTML:
        return list(in_web_page(data))
    try:
        return list(in_blocks(anydoc.to_document(data).blocks)) if kind is Kind.OFFICE else []
    except anydoc.ConvertError:
        return []  # The text came from a repaired copy of the file, and its tables still stand.


def fits(areas: list[Area], rows: list[list[str]]) -> bool:
    """Whether every cell that the areas cover is blank, as it is in the table that they came from."""
    return not any(
        rows[row][column]
        for top, left, bottom, right in areas
        for row, column in product(range(top, bottom + 1), range(left, right + 1))
        if (row, column) != (top, left) and row < len(rows) and column < len(rows[row])
    )
