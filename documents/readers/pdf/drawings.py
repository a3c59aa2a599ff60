"""Collects all on a page that is not text: straight lines, filled rectangles, other shapes and pictures."""

from collections import defaultdict
from collections.abc import Iterator
from ctypes import byref, c_float, c_int, c_uint, c_void_p
from dataclasses import dataclass, field
from itertools import pairwise, repeat
from typing import NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from . import native
from .clipping import EVERYWHERE, Clips
from .geometry import Box, centre, clusters, middle, nearby_groups, partition
from .paths import Path, Point, placement

THIN = 3.2  # points: anything narrower is a line
WIDEST_RULE = 8  # points: a wider stroke is a highlight
BRIDGED_GAP = 2.5  # points: a line goes on across a gap this small
SLANT = 0.6  # points by which a straight line's ends may differ
RECTANGLE_POINTS = 5
ROUNDED_RECTANGLE_POINTS = 20
ROUNDED_TICK_BOX_POINTS = 60  # as a browser prints one
TICK_POINTS = 3
SMALLEST_TICK_BOX, LARGEST_TICK_BOX = 5, 19  # points
TALLEST_MARK, MOST_POINTS_OF_MARK = 90, 2000
NEARLY_WHITE = 250
ROW, TALLEST_PAGE = 20, 14_400  # points


class Fill(NamedTuple):
    box: Box
    colour: tuple[int, ...]


class Shape(NamedTuple):
    """A path with curves or slanting lines."""

    box: Box
    points: int
    filled: bool


@dataclass
class Drawings:
    strokes: list[Box] = field(default_factory=list)
    fills: list[Fill] = field(default_factory=list)
    shapes: list[Shape] = field(default_factory=list)
    pictures: list[Box] = field(default_factory=list)
    squares: list[Box] = field(default_factory=list)  # of the size of a tick box
    paths: list[Path] = field(default_factory=list)  # those that may be strikes, ticks or round tick boxes
    texts: list[int] = field(default_factory=list)  # the addresses of the text objects, in the order of drawing
    covers: dict[Box, int] = field(default_factory=dict)  # painted areas, with the number of texts drawn before each

    def turned(self, degrees: int) -> "Drawings":
        if not degrees:
            return self
        return Drawings(
            [box.turned(degrees) for box in self.strokes],
            [fill._replace(box=fill.box.turned(degrees)) for fill in self.fills],
            [shape._replace(box=shape.box.turned(degrees)) for shape in self.shapes],
            [box.turned(degrees) for box in self.pictures],
            [box.turned(degrees) for box in self.squares],
            [path.turned(degrees) for path in self.paths],
        )


class Rules(NamedTuple):
    """A rule is a straight horizontal or vertical line, joined from its pieces and without thickness."""

    horizontal: list[Box]  # from the top
    vertical: list[Box]  # from the left

    @classmethod
    def joining(cls, strokes: list[Box]) -> "Rules":
        upright = [transposed(box) for box in strokes if box.right - box.left <= THIN]
        level = [box for box in strokes if box.bottom - box.top <= THIN]
        return cls(whole_lines(level), [transposed(line) for line in whole_lines(upright)])

    def adding(self, horizontal: list[Box]) -> "Rules":
        return Rules(whole_lines(self.horizontal + horizontal), self.vertical) if horizontal else self

    def within(self, box: Box) -> "Rules":
        return Rules([*filter(box.touches, self.horizontal)], [*filter(box.touches, self.vertical)])


def transposed(box: Box) -> Box:
    return Box(box.top, box.left, box.bottom, box.right)


def whole_lines(pieces: list[Box]) -> list[Box]:
    lines = []
    for level in clusters(pieces, middle, 1.2):
        y = middle(level[len(level) // 2])
        level.sort()
        start, end = level[0].left, level[0].right
        for left, _, right, _ in level:
            if left > end + BRIDGED_GAP:
                lines.append(Box(start, y, end, y))
                start = left
            if right > end:
                end = right
        lines.append(Box(start, y, end, y))
    return [line for line in lines if line.right - line.left > THIN]


class Collector:
    def __init__(self) -> None:
        self.found = Drawings()
        self.painted: dict[tuple[int, int, int], list[Box]] = defaultdict(list)
        self.rounded_fills: list[Box] = []
        self.bounds, self.point = native.Output(c_float, 4), native.Output(c_float, 2)
        self.matrix, self.colour, self.mode = (
            native.Output(c_float, 6),
            native.Output(c_uint, 4),
            native.Output(c_int, 2),
        )

    def collect(self, addresses: Iterator[int], outer: pdfium.PdfMatrix | None, clip: Box) -> None:
        clips = Clips(outer, clip)
        for address in addresses:
            kind = native.object_type(handle := c_void_p(address))
            if kind == raw.FPDF_PAGEOBJ_TEXT:
                self.found.texts.append(address)
                continue
            if kind == raw.FPDF_PAGEOBJ_FORM:
                inner = map(native.form_object, repeat(handle), range(native.form_length(handle)))
                self.collect(inner, placement(handle, outer, self.matrix), clips.around(handle))
                continue
            bounds = self.bounds.of_each(native.object_bounds, handle)
            left, bottom, right, top = outer.on_rect(*bounds) if outer else bounds
            box = Box(left, -top, right, -bottom)
            if kind == raw.FPDF_PAGEOBJ_PATH:
                self.add_path(handle, box, outer, clips.around(handle))
            elif kind == raw.FPDF_PAGEOBJ_IMAGE:
                (self.found.strokes if is_thin(box) else self.found.pictures).append(box)
                self.add_cover(box)

    def add_cover(self, box: Box) -> None:
        if self.found.texts and not is_thin(box):
            self.found.covers[box] = len(self.found.texts)

    def add_path(self, handle: c_void_p, box: Box, outer: pdfium.PdfMatrix | None, clip: Box) -> None:
        if clip is not EVERYWHERE:
            clip = clip.grown(SLANT)
            if not clip.touches(box):
                return
            box = box.cut_to(clip)
        length = native.path_length(handle)
        filled, stroked = self.mode.of_each(native.path_mode, handle)
        if filled or length == 2:  # A thick line covers as a rectangle does.
            self.add_cover(box)
        narrow, long_side = sorted([box.width, box.height])
        is_rule = narrow <= THIN and (long_side > 10 * THIN or (filled and length <= RECTANGLE_POINTS))
        if narrow < TALLEST_MARK and length < MOST_POINTS_OF_MARK and not is_rule:
            self.found.paths.append(Path(box, length, bool(filled), handle, outer))
        if length == RECTANGLE_POINTS and not stroked:
            self.add_fill(handle, box)
            return
        if is_thin(box) and (length <= RECTANGLE_POINTS or not THIN < max(box.width, box.height) < 10 * THIN):
            self.found.strokes.append(box)
            return
        most_points = ROUNDED_TICK_BOX_POINTS if is_small_square(box) else ROUNDED_RECTANGLE_POINTS
        outlines, straight = self.outlines(handle, length, outer, most_points)
        sides = [side for outline in outlines for side in sides_of(outline)]
        square = [side for side in sides if min(side.width, side.height) < SLANT]
        is_slanting = len(square) < len(sides)
        if clip is not EVERYWHERE:
            square = [side.cut_to(clip) for side in square if clip.touches(side)]
        if not straight and is_small_square(box) and is_rounded_square(box, sides):
            (self.found.squares if stroked else self.rounded_fills).append(box)
            return
        if not straight or is_slanting:
            long = [side for side in square if max(side.width, side.height) > 10 * THIN]
            self.found.strokes += long if stroked else []
            if straight or len(long) < 2:  # Two long sides would make it a rounded frame.
                self.found.shapes.append(Shape(box, length, bool(filled)))
            return
        if stroked and is_small_square(box) and len(sides) >= 4:
            self.found.squares.append(box)
        elif stroked and not (len(sides) == 1 and min(box.width, box.height) > WIDEST_RULE):
            self.found.strokes += square
        for outline in outlines if filled else ():
            xs, ys = zip(*outline, strict=True)
            if clip.touches(area := Box(min(xs), min(ys), max(xs), max(ys))):
                self.add_fill(handle, area.cut_to(clip))

    def add_fill(self, handle: c_void_p, box: Box) -> None:
        red, green, blue, opacity = self.colour.of_each(native.object_colour, handle)
        if opacity:
            self.painted[red, green, blue].append(box)

    def finished(self) -> Drawings:
        white: list[Box] = []
        for colour, boxes in self.painted.items():
            slivers, areas = partition(boxes, is_thin)
            if min(colour) >= NEARLY_WHITE:
                white += slivers
                continue
            self.found.fills += [Fill(box, colour) for box in areas]
            # Word shades a cell in several pieces. A thin one, with its own colour on both sides, is no rule.
            self.found.strokes += partition(slivers, Coverage(areas).is_on_both_sides)[1] if areas else slivers
        if white:
            self.found.strokes += filter(Coverage([fill.box for fill in self.found.fills]).is_on_both_sides, white)
        # A browser prints a ticked box as a filled one, with no border.
        ticks = Coverage([shape.box for shape in self.found.shapes if shape.points == TICK_POINTS and not shape.filled])
        bordered = Coverage(self.found.squares)
        for box, _ in nearby_groups(self.rounded_fills, 0):
            if ticks.covers(centre(box), middle(box)) and not bordered.covers(centre(box), middle(box)):
                self.found.squares.append(box)
        return self.found

    def outlines(
        self, handle: c_void_p, length: int, outer: pdfium.PdfMatrix | None, most_points: int
    ) -> tuple[list[list[Point]], bool]:
        """Return the path's runs of straight lines, and whether it has no curves. Skip a long curved path."""
        outlines: list[list[Point]] = []
        straight = True
        a, b, c, d, e, f = placement(handle, outer, self.matrix).get()
        for segment in map(c_void_p, map(native.path_segment, repeat(handle), range(length))):
            kind = native.segment_type(segment)
            if kind == raw.FPDF_SEGMENT_BEZIERTO:
                straight = False
                if length > most_points:
                    return [], False
            if kind != raw.FPDF_SEGMENT_LINETO or not outlines:
                outlines.append([])
            x, y = self.point.of_each(native.segment_point, segment)
            outlines[-1].append((a * x + c * y + e, -(b * x + d * y + f)))
        return outlines, straight


def is_thin(box: Box) -> bool:
    return box.bottom - box.top <= THIN or box.right - box.left <= THIN


def is_small_square(box: Box) -> bool:
    return SMALLEST_TICK_BOX < box.width < LARGEST_TICK_BOX and abs(box.width - box.height) < 2


def is_rounded_square(box: Box, sides: list[Box]) -> bool:
    long = [side for side in sides if max(side.width, side.height) > box.width / 3]
    inside = box.grown(-box.width / 5)
    return len(long) == 4 and all(min(side.width, side.height) < SLANT and not inside.holds(side) for side in long)


class Coverage:
    """Tells whether a place is covered by any of some areas."""

    def __init__(self, areas: list[Box]) -> None:
        self.rows: dict[float, list[Box]] = defaultdict(list)
        for area in areas:
            for row in range(int(area.top // ROW), int(min(area.bottom, area.top + TALLEST_PAGE) // ROW) + 1):
                self.rows[row].append(area)

    def near(self, y: float) -> list[Box]:
        return self.rows[y // ROW]

    def covers(self, x: float, y: float) -> bool:
        return any(left <= x <= right and top <= y <= bottom for left, top, right, bottom in self.near(y))

    def is_on_both_sides(self, sliver: Box) -> bool:
        x, y = centre(sliver), middle(sliver)
        if sliver.width > sliver.height:
            return self.covers(x, sliver.top - 0.3) and self.covers(x, sliver.bottom + 0.3)
        return self.covers(sliver.left - 0.3, y) and self.covers(sliver.right + 0.3, y)


def shading_edges(fills: list[Fill]) -> list[Box]:
    """Return the upper and lower edges of shaded rows, which separate them as rules do."""
    by_colour: dict[tuple[int, ...], list[Box]] = defaultdict(list)
    for fill in fills:
        by_colour[fill.colour].append(fill.box)
    areas = [area for boxes in by_colour.values() for area, _ in nearby_groups(boxes, 0.2)]
    return [Box(area.left, y, area.right, y) for area in areas for y in (area.top, area.bottom)]


def sides_of(outline: list[Point]) -> list[Box]:
    return [Box(min(x, u), min(y, v), max(x, u), max(y, v)) for (x, y), (u, v) in pairwise(outline)]


def drawn_on(page: pdfium.PdfPage) -> Drawings:
    collector = Collector()
    handle = byref(page.raw.contents)
    collector.collect(map(native.page_object, repeat(handle), range(raw.FPDFPage_CountObjects(page))), None, EVERYWHERE)
    return collector.finished()
