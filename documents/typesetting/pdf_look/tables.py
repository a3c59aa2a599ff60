"""The tables that lay out a header or footer."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import compress
from typing import Any

from documents.typesetting.pdf_look.formatting import (
    ALIGNMENTS,
    SIDES,
    Formatting,
    Node,
    Xml,
    border,
    children,
    colour,
    first,
    found,
    is_on,
    name_of,
    points,
    within,
)

MAX_COLUMNS, USUAL_WIDTH = 63, 72


@dataclass
class Cell:
    element: Xml
    x: int
    y: int
    columns: int
    rows: int = 1


def cells_of(table: Xml) -> list[Cell]:
    cells: list[Cell] = []
    above: dict[tuple[int, int], Cell] = {}
    for y, row in enumerate(child for child in children(table) if name_of(child) == "tr"):
        x, in_row = 0, {}
        for element in (child for child in children(row) if name_of(child) == "tc"):
            columns = int(within(points(first([element], "w:tcPr/w:gridSpan/@w:val"), 1, per_point=1), 1, MAX_COLUMNS))
            cell = above.get((x, columns))
            if cell and found(element, "w:tcPr/w:vMerge[not(@w:val='restart')]"):
                cell.rows += 1
            else:
                cells.append(cell := Cell(element, x, y, columns))
            in_row[x, columns] = cell
            x += columns
        above = in_row
    return cells


def borders_of(cell: Xml, table: list[Xml], outer_sides: set[str]) -> dict[str, Any]:
    def on(side: str) -> dict[str, Any] | None:
        if found(cell, own := f"w:tcPr/w:tcBorders/w:{side}"):
            return border([cell], own)
        inside = "insideH" if side in {"top", "bottom"} else "insideV"
        return border(table, f"w:tblPr/w:tblBorders/w:{side if side in outer_sides else inside}")

    return {side: on(side) for side in SIDES}


def table(element: Xml, formatting: Formatting, read_blocks: Callable[[Xml], list[Node]]) -> Node:
    cascade = [element, *formatting.ancestry(first([element], "w:tblPr/w:tblStyle/@w:val"))]
    cells, is_mirrored = cells_of(element), is_on(cascade, "w:tblPr/w:bidiVisual")
    columns = max((cell.x + cell.columns for cell in cells), default=1)
    rows = max((cell.y + cell.rows for cell in cells), default=1)
    given = [max(points(width), 1) for width in found(element, "w:tblGrid/w:gridCol/@w:w")]
    widths = [*given, *[USUAL_WIDTH] * columns][:columns]

    def node(cell: Cell) -> Node:
        x = columns - cell.x - cell.columns if is_mirrored else cell.x
        is_outer = cell.y == 0, cell.y + cell.rows == rows, x == 0, x + cell.columns == columns
        layout = {
            "place": {"x": x, "y": cell.y, "colspan": cell.columns, "rowspan": cell.rows},
            "borders": borders_of(cell.element, cascade, set(compress(SIDES, is_outer))),
            "fill": colour(first([cell.element], "w:tcPr/w:shd/@w:fill")),
            "vertical": first([cell.element], "w:tcPr/w:vAlign/@w:val") or "top",
        }
        return ["header_cell", layout, *read_blocks(cell.element)]

    layout = {
        "widths": widths[::-1] if is_mirrored else widths,
        "indent": points(first(cascade, "w:tblPr/w:tblInd/@w:w")),
        "alignment": ALIGNMENTS.get(first(cascade, "w:tblPr/w:jc/@w:val"), "start"),
        "fills_the_width": not given or first(cascade, "w:tblPr/w:tblW/@w:type") == "pct",
    }
    return ["header_table", layout, *map(node, cells)]
