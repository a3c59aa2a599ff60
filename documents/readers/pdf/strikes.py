"""Finds the strikes that are no level rule: slanting, wavy, crossed or drawn by hand."""

import math
from collections.abc import Iterator
from itertools import pairwise

from .geometry import Box, bounding_box, centre, middle, nearby_groups, partition, x_overlap
from .paths import Path, Point
from .word_index import WordIndex
from .words import Word

# In units of the type size.
TALLEST_STRIKE, OVERSHOOT, THICKEST_BAR = 3.6, 1.5, 0.42
BAR_POINTS = 6  # A filled path with more is a sign or a letter.
SHORT_PIECE = 8  # points
MOST_LINES = 3000  # More on one page are a chart or a map.


def strikes_among(paths: list[Path], index: WordIndex) -> Iterator[tuple[Box, list[Word]]]:
    """Yield each strike with the words that it runs through."""
    lines = [path for path in paths if not path.filled or path.length <= BAR_POINTS]
    if len(lines) > MOST_LINES:
        return
    # A wave may be drawn as many short lines.
    pieces, whole = partition(lines, lambda path: path.box.width < SHORT_PIECE)
    by_box = {path.box: path for path in pieces if not path.filled and words_at(path.box.grown(3), index)}
    chains = [(box, [by_box[member] for member in members]) for box, members in nearby_groups(by_box, 0.2)]
    for box, parts in [*((path.box, [path]) for path in whole), *chains]:
        if (words := words_at(box, index)) and fits(box, words) and runs_through(parts, box, words):
            yield box, words


def words_at(box: Box, index: WordIndex) -> list[Word]:
    return [
        word
        for word in index.between(box.top, box.bottom + 20)
        if word.left < box.right
        and box.left < word.right
        and box.top < word.style.baseline - 0.15 * word.style.size
        and box.bottom > word.style.baseline - 0.5 * word.style.size
        and not word.style.invisible
    ]


def fits(box: Box, words: list[Word]) -> bool:
    """A chart's curve or a diagram's arrow runs far beyond the label that it happens to cross."""
    text, size = bounding_box(words), words[0].style.size
    return (
        text.height < 1.5 * size
        and box.height < max(TALLEST_STRIKE * size, 0.2 * box.width)
        and box.width > max(0.7 * size, 5)
        and text.left - box.left < OVERSHOOT * size > box.right - text.right
        and any(x_overlap(box, word) > 0.6 * (word.right - word.left) for word in words)
        and any(sign.isalnum() for word in words for sign in word.text)
    )


def runs_through(parts: list[Path], box: Box, words: list[Word]) -> bool:
    """A ring, a frame or a highlight goes round the words. A strike passes through their middle."""
    size, baseline = words[0].style.size, words[0].style.baseline
    if parts[0].filled and box.height < THICKEST_BAR * size:  # A browser prints a wave as a patterned bar.
        return 0.18 < (baseline - middle(box)) / size < 0.5
    text = bounding_box(words).cut_to(box._replace(top=-math.inf, bottom=math.inf))
    over = [(x, (baseline - y) / size) for part in parts for x, y in samples(part) if text.left < x < text.right]
    is_through_middle = any(0.15 < rise < 0.55 and abs(x - centre(text)) < 0.2 * text.width for x, rise in over)
    inside = [x for x, rise in over if -0.05 < rise < 0.75]
    # A steep line is level with the letters for only a short way, so it must span a figure from end to end.
    spans_a_figure = len(words) == 1 and words[0].text[-1].isdigit() and abs(box.width - text.width) < 0.4 * size
    share = 0.2 if spans_a_figure and len(parts) == 1 else 0.4
    return is_through_middle and len(inside) > share * len(over) and max(inside) - min(inside) > share * text.width


def samples(path: Path) -> Iterator[Point]:
    """Yield points along the path. Leave out the outlines of letters, and level and upright lines, which are rules."""
    for run in path.runs():
        if not path.filled and math.dist(run[0], run[-1]) < 0.1:
            continue
        for (x, y), (u, v) in pairwise(run):
            if min(abs(x - u), abs(y - v)) > 0.02:
                steps = min(math.ceil(math.hypot(u - x, v - y)), 40)
                yield from ((x + (u - x) * step / steps, y + (v - y) * step / steps) for step in range(steps))
