"""Puts a slide's shapes in reading order. Files keep them in drawing order, which says little."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from ..markdown import Unread, aside, table
from ..placeholders import table_cell
from .flowcharts import with_links_written
from .shapes import ACROSS, DOWN, Shape
from .timelines import with_timeline_joined

SHAPES_IN_A_DRAWING = 8  # Fewer shapes without text are mostly rules, frames and arrows.
SHORT_LINE = re.compile(r"[^\n\[|]{1,60}")
FIGURE = re.compile(r"\d")


def slide_text(shapes: list[Shape], footer: Iterable[str], background: Iterable[str], others: Iterable[str]) -> str:
    fixed = dict.fromkeys(line for line in background if re.search(r"\w", line))
    drawing = Unread.DRAWING.remark() if count_wordless(shapes) >= SHAPES_IN_A_DRAWING else ""
    parts = [
        in_reading_order(shapes),
        drawing,
        aside("Footer", dict.fromkeys(footer)),
        aside("Background", fixed),
        *others,
    ]
    return "\n\n".join(filter(None, map(str.strip, parts)))


def count_wordless(shapes: list[Shape]) -> int:
    return sum(count_wordless(shape.members) if shape.members else not shape.text.strip() for shape in shapes)


def in_reading_order(shapes: list[Shape]) -> str:
    for shape in shapes:
        shape.text = in_reading_order(shape.members) if shape.members else shape.text.strip()
    titles = [shape.text for shape in shapes if shape.text and shape.is_title]
    shapes, links = with_links_written(shapes)
    body = with_timeline_joined([shape for shape in shapes if shape.text and not shape.is_title])
    return "\n\n".join(filter(None, [*titles, *blocks(body), links]))


def blocks(shapes: list[Shape]) -> Iterator[str]:
    """Cut along the gaps between shapes (an XY-cut), until each piece is one shape or one grid."""
    pending = [shapes] if shapes else []
    while pending:
        piece = pending.pop()
        rows, columns = lanes(piece, DOWN), lanes(piece, ACROSS)
        if len(piece) == 1:
            yield piece[0].text
        elif not (cells := grid(rows, columns)):
            pending += reversed(divided(piece, rows, columns))
        elif has_headed_columns(cells):
            pending += reversed(columns)
        else:  # We cannot tell whether rows or columns are meant, and a table keeps both.
            yield table([[table_cell(text) for text in row] for row in cells])


def lanes(shapes: list[Shape], direction: int) -> list[list[Shape]]:
    found: list[list[Shape]] = []
    reach = 0.0
    for shape in sorted(shapes, key=lambda shape: shape.box.span(direction)[0]):
        start, end = shape.box.span(direction)
        if not found or start >= reach:
            found.append([])
            reach = end
        found[-1].append(shape)
        reach = max(reach, end)
    return found


def gaps(parts: list[list[Shape]], direction: int) -> list[float]:
    return [
        min(shape.box[direction] for shape in after) - max(shape.box[direction + 2] for shape in before)
        for before, after in pairwise(parts)
    ]


def grid(rows: list[list[Shape]], columns: list[list[Shape]]) -> list[list[str]]:
    """Return the texts if every crossing has one shape, and the top row or the first column labels them."""
    if min(len(rows), len(columns)) < 2 or any(len(row) != len(columns) for row in rows):
        return []
    crossings = [lanes(row, ACROSS) for row in rows]
    if any(len(row) != len(columns) for row in crossings):
        return []
    cells = [[shape.text for (shape,) in row] for row in crossings]
    return cells if are_short(cells[0]) or are_short(row[0] for row in cells) else []


def are_short(texts: Iterable[str]) -> bool:
    return all(map(SHORT_LINE.fullmatch, texts))


def has_headed_columns(cells: list[list[str]]) -> bool:
    """Whether the top row heads the columns, as when several offers each have a name above a price."""
    top, *below = cells
    if not are_short(top) or (top[0].endswith(":") and not top[1].endswith(":")):
        return False
    has_figures_below = len(below) == 1 and all(map(FIGURE.search, below[0])) and not any(map(FIGURE.search, top))
    return has_figures_below or not are_short(row[0] for row in below)


def divided(shapes: list[Shape], rows: list[list[Shape]], columns: list[list[Shape]]) -> list[list[Shape]]:
    if len(rows) == 1 and len(columns) == 1:
        backdrop = max(shapes, key=lambda shape: shape.box.area())
        return [[backdrop], [shape for shape in shapes if shape is not backdrop]]
    if len(rows) == 1:
        return columns
    if len(columns) == 1:
        return with_columns_kept(rows)
    has_neighbours = any(len(lanes(row, ACROSS)) > 1 for row in rows)
    widest = max(gaps(rows, DOWN))
    if has_neighbours and max(gaps(columns, ACROSS)) >= widest:  # Closer shapes belong together.
        return columns
    cut = gaps(rows, DOWN).index(widest) + 1
    return [[shape for row in half for shape in row] for half in (rows[:cut], rows[cut:])]


def with_columns_kept(rows: list[list[Shape]]) -> list[list[Shape]]:
    """A line across the whole slide must not cut the columns above or below it into rows."""
    found = [rows[0]]
    for row in rows[1:]:
        if len(lanes(found[-1], ACROSS)) > 1 and len(lanes(found[-1] + row, ACROSS)) > 1:
            found[-1] = found[-1] + row
        else:
            found.append(row)
    return found
