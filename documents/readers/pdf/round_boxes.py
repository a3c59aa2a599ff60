"""Finds the round tick boxes that are only drawn, and which of them are chosen."""

import math
from typing import NamedTuple

from .. import marks
from .drawings import Coverage, Drawings
from .geometry import Box, centre, clusters, middle, nearby_groups, x_overlap
from .markings import TICKS
from .paths import Path
from .word_index import WordIndex
from .words import Word

SMALLEST, LARGEST = 6, 24  # points
FEWEST_POINTS = 9  # of a circle's outline
MOST_CIRCLES = 1000  # More on one page are a chart's markers.
DOTS = {"•", "●"}


class Option(NamedTuple):
    box: Box
    label: Word
    is_beside_label: bool
    is_chosen: bool
    typed: list[Word]


def with_round_boxes(words: list[Word], index: WordIndex, drawings: Drawings) -> list[Word]:
    """Also takes the boxes out of the drawings, where several would pass for a chart."""
    circles: dict[Box, list[Path]] = {}
    for path in drawings.paths:
        box = path.box
        if path.length >= FEWEST_POINTS and box.width < LARGEST and abs(box.width - box.height) < 0.1 * box.width:
            circles.setdefault(box, []).append(path)
    if not 1 < len(circles) < MOST_CIRCLES:
        return words
    signs = Coverage([path.box for path in drawings.paths if path.box not in circles])
    groups = [(box, members) for box, members in nearby_groups(circles, 0) if box.width > SMALLEST]
    options = []
    for alike in clusters(groups, lambda group: group[0].width, 2):
        found = [
            option
            for box, members in alike
            if (option := as_option(box, [path for member in members for path in circles[member]], index, signs))
        ]
        if len(found) > 0.7 * len(alike) and are_choices(found):
            options += found
    taken, typed = Coverage([each.box for each in options]), {word for each in options for word in each.typed}
    drawings.shapes = [shape for shape in drawings.shapes if not taken.covers(centre(shape.box), middle(shape.box))]
    return [word for word in words if word not in typed] + [
        Word(marks.box(is_chosen), box.left, box.right, label.style, label.order)
        for box, label, _, is_chosen, _ in options
    ]


def as_option(box: Box, circles: list[Path], index: WordIndex, signs: Coverage) -> Option | None:
    """A circle that is much smaller than its label is a bullet, and one with a number in it is a label itself."""
    typed = index.inside(box)
    row = [word for word in index.between(middle(box), box.bottom + 4) if word not in typed]
    label = min(row, key=lambda word: -x_overlap(word, box), default=None)
    outer = max(circles, key=lambda circle: circle.box.area)
    if not (label and box.width > 0.55 * label.style.size and outer.box.area > 0.9 * box.area and is_round(outer)):
        return None
    if any(word.text not in TICKS | DOTS for word in typed):
        return None
    met = [sign for y in (box.top, box.bottom) for sign in signs.near(y) if box.touches(sign)]
    if any(not box.holds(sign) and box.cut_to(sign) != box for sign in met):
        return None  # Lines lead to it, so it is a node of a diagram.
    has_sign = any(box.holds(sign) and sign.area < 4 * box.area for sign in met)
    is_beside_label = -x_overlap(label, box) < 3 * label.style.size
    return Option(box, label, is_beside_label, bool(typed) or has_sign or has_dot(box, circles), typed)


def is_round(path: Path) -> bool:
    radii = [math.hypot(x - centre(path.box), y - middle(path.box)) for x, y in path.runs()[0]]
    return len(radii) > 8 and min(radii) > 0.9 * max(radii)


def has_dot(box: Box, circles: list[Path]) -> bool:
    """A ring may be drawn as a pale disc on a dark one, or as one path with a hole."""
    discs = [circle for circle in circles if circle.filled and len(circle.runs()) == 1]
    top = min(reversed(discs), key=lambda disc: round(disc.box.width), default=None)
    return top is not None and (not top.is_pale or top.box.width < 0.6 * box.width)


def are_choices(options: list[Option]) -> bool:
    """Choices come in rows or columns, and leave one open. Bullets, icons and a chart's key are all filled."""
    lined_up = {
        option.box
        for place in (centre, middle)
        for line in clusters(options, lambda option: place(option.box), 1)  # noqa: B023
        for option in line
        if len(line) > 1
    }
    chosen = sum(option.is_chosen for option in options)
    is_labelled = all(option.is_beside_label for option in options)
    return len(lined_up) > 0.7 * len(options) and chosen < len(options) and (chosen > 0 or is_labelled)
