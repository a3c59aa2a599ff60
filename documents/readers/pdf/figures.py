"""Finds pictures, charts and text that is drawn as outlines, none of which can be read as text."""

from .drawings import ROUNDED_RECTANGLE_POINTS, Drawings, Fill, Shape
from .geometry import Box, bounding_box, clusters, nearby_groups, partition
from .lines import Phrase, lines_of
from .order import running_text

PICTURE_REMARK = "[Picture, not read]"
CHART_REMARK = "[Chart or drawing, not read]"
SMALLEST_PICTURE = 900  # square points: anything less is an icon
LARGEST_PANEL = 40_000
SMALLEST_CHART = 45  # points each way
MOST_TEXT_IN_CHART = 0.16  # of its area
TALLEST_LETTER = 40
# A letter's outline has about 25 points.
OUTLINED_WORDS_POINTS = 150


def pictures(drawings: Drawings) -> list[Box]:
    """Some programs cut a picture into strips."""
    return [box for box, _ in nearby_groups(drawings.pictures, 1) if box.area >= SMALLEST_PICTURE]


def place_of(picture: Box, phrases: list[Phrase]) -> Box | None:
    """Choose where the picture's remark goes. A picture under text takes no room, and a small one gets none."""
    if has_little_text_in(picture, phrases) and sum(map(picture.holds, phrases)) < 3:
        return picture
    return corner(picture) if picture.area > LARGEST_PANEL else None


def corner(box: Box) -> Box:
    return Box(box.left, box.top, box.left, box.top)


def outlined_text(shapes: list[Shape]) -> list[Box]:
    """Find rows of small filled shapes that vary, as letters do. A chart's markers are all alike."""
    small, others = partition(shapes, lambda shape: shape.filled and shape.box.height < TALLEST_LETTER)
    letters = {shape.box: shape.points for shape in small if shape.box.height > 2}
    rows = []
    for level in clusters(letters, lambda box: box.bottom, 4):
        for box, members in nearby_groups(level, max(member.height for member in level)):
            points = [letters[member] for member in members]
            is_varied = len(set(points)) > 3 or max(points) >= OUTLINED_WORDS_POINTS
            if is_varied and sum(points) >= OUTLINED_WORDS_POINTS and box.width > 4 * box.height:
                rows.append(box)
    # Shapes inside a drawing are its details, not text.
    return [row for row in rows if sum(row.touches(shape.box) for shape in others) < 2]


def bars(fills: list[Fill]) -> list[Box]:
    """Find bar charts: rectangles of one thickness and several lengths on one base line."""
    found = []
    upright = [fill.box for fill in fills]
    for lying in (False, True):
        boxes = [Box(box.top, -box.right, box.bottom, -box.left) for box in upright] if lying else upright
        groups: dict[tuple[int, int], list[int]] = {}
        for index, box in enumerate(boxes):
            groups.setdefault((round(box.bottom), round(box.right - box.left)), []).append(index)
        for group in groups.values():
            if len(group) >= 3 and len({round(boxes[index].top) for index in group}) >= max(3, len(group) / 3):
                found.append(bounding_box([upright[index] for index in group]))
    return found


def charts(drawings: Drawings, frames: list[Box], phrases: list[Phrase]) -> list[Box]:
    """The frames are sets of rules, which may be a chart's axes."""
    parts = bars(drawings.fills)
    points = {shape.box: shape.points for shape in drawings.shapes}
    for box, members in nearby_groups(points, 25):
        is_line_of_chart = any(frame.holds(box) and frame.area < 6 * box.area for frame in frames)
        if sum(points[member] for member in members) > ROUNDED_RECTANGLE_POINTS or is_line_of_chart:
            parts.append(box)
    parts = [box for box in parts if max(box.width, box.height) > SMALLEST_CHART and has_little_text_in(box, phrases)]
    axes = [frame for frame in frames if any(map(frame.holds, parts)) and has_little_text_in(frame, phrases)]
    return [
        box
        for box, _ in nearby_groups(parts + axes, 10)
        if min(box.width, box.height) > SMALLEST_CHART and not holds_table(box, phrases)
    ]


def holds_table(box: Box, phrases: list[Phrase]) -> bool:
    """Arrows or icons in its cells do not make a table a chart."""
    lines = lines_of([phrase for phrase in phrases if box.holds(phrase)])
    return sum(sum(phrase.is_value for phrase in line) >= 3 for line in lines) >= max(3, len(lines) / 2)


def has_little_text_in(box: Box, phrases: list[Phrase]) -> bool:
    covered = sum((phrase.right - phrase.left) * phrase.size for phrase in phrases if box.holds(phrase))
    return covered < MOST_TEXT_IN_CHART * box.area


def labels_of(chart: Box, phrases: list[Phrase]) -> list[Phrase]:
    """Return the text inside the chart, and the short texts along its axes."""
    reach = chart.grown(22)
    prose = {phrase for paragraph in running_text(phrases) for phrase in paragraph}
    return [
        phrase
        for phrase in phrases
        if (chart.holds(phrase) and phrase not in prose) or (len(phrase.words) <= 3 and reach.touches(phrase))
    ]
