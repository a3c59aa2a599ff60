"""Divides a page into columns and the stretches above and below them, in the order in which they are read."""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from operator import attrgetter
from typing import NamedTuple

from .geometry import Box, Placed, PlacedRows, bounding_box, middle, partition
from .letterheads import is_address, side_by_side
from .lines import Phrase, lines_of
from .writing import is_right_to_left

NARROWEST_COLUMN = 9  # in units of the type size
TRIED_GUTTERS = 6


class Block(NamedTuple):
    """A table or a figure that is already Markdown."""

    left: float
    top: float
    right: float
    bottom: float
    text: str
    rows: PlacedRows = ()


Item = Phrase | Block
Paragraph = list[Phrase]


def regions(items: list[Item], rules: list[Box]) -> list[list[Item]]:
    found, waiting = [], [items]
    paragraphs = running_text(phrases_in(items))
    while waiting:
        region = waiting.pop()
        if parts := divided(region, paragraphs, rules) or around_blocks(region, rules):
            waiting += filter(None, reversed(parts))
        elif region:
            found.append(region)
    return found


def phrases_in(items: Sequence[Item]) -> list[Phrase]:
    return [item for item in items if isinstance(item, Phrase)]


def running_text(phrases: list[Phrase]) -> list[Paragraph]:
    """Find paragraphs: long lines that fill their column or continue a sentence, unlike a table's row labels."""
    stacks: list[Paragraph] = []
    growing: list[Paragraph] = []
    for phrase in sorted(phrases, key=attrgetter("baseline")):
        size = phrase.size
        if phrase.right - phrase.left < NARROWEST_COLUMN * size or phrase.has_leader:
            continue
        growing = [stack for stack in growing if phrase.baseline - stack[-1].baseline < 2.1 * size]
        for stack in growing:
            if abs(stack[-1].left - phrase.left) < 3 * size or abs(stack[-1].right - phrase.right) < size:
                stack.append(phrase)
                break
        else:
            stacks.append([phrase])
            growing.append(stacks[-1])
    return [stack for stack in stacks if len(stack) >= 3 and is_running_text(stack)]


def is_running_text(stack: Paragraph) -> bool:
    if 2 * sum(map(runs_on, stack[1:])) >= len(stack) - 1:
        return True
    width = bounding_box(stack).width
    return sum(len(line.words) > 5 and line.right - line.left > 0.85 * width for line in stack) > max(
        3, 0.7 * len(stack)
    )


def runs_on(phrase: Phrase) -> bool:
    return phrase.text[0].isalpha() and not phrase.text[0].isupper()


def gutters(phrases: list[Phrase], paragraphs: list[Paragraph], page: Box) -> Iterator[tuple[float, float]]:
    """Yield points that may lie between two columns: beside prose, and where the drawing order jumps up."""
    for paragraph in sorted(paragraphs, key=len, reverse=True)[:TRIED_GUTTERS]:
        box, size = bounding_box(paragraph), paragraph[0].size
        if box.right < page.right - 4 * size:
            yield box.right + 0.2 * size, middle(box)
        if box.left > page.left + NARROWEST_COLUMN * size:
            yield box.left - 0.2 * size, middle(box)
    jumps = [
        (before.top - after.top, after.left - 0.2 * after.size, middle(after))
        for before, after in pairwise(sorted(phrases, key=attrgetter("order")))
        if before.top - after.top > 2 * after.size and after.left > before.right
    ]
    for _, x, y in sorted(jumps, reverse=True)[:TRIED_GUTTERS]:
        yield x, y


def divided(items: list[Item], all_paragraphs: list[Paragraph], rules: list[Box]) -> list[list[Item]] | None:
    """Split the items into what is above two columns, each column, and what is below. None means no columns."""
    phrases = phrases_in(items)
    if len(phrases) < 4:
        return None
    present = set(phrases)
    paragraphs = [paragraph for paragraph in all_paragraphs if paragraph[1] in present]
    prose = {phrase for paragraph in paragraphs for phrase in paragraph}
    for x, y in gutters(phrases, paragraphs, bounding_box(items)):
        along = unbroken(items, y, [item for item in items if item.left < x < item.right])
        beside = trimmed(
            unbroken(along, y, [rule for rule in rules if rule.left + 20 < x < rule.right - 20]), x, y, prose
        )
        left, right = [item for item in beside if item.left < x], [item for item in beside if item.left >= x]
        if (
            left
            and right
            and are_columns(left, right, prose)
            and not separates_cells(phrases_in(along), bounding_box(right).left, paragraphs)
        ):
            taken, start = set(beside), min(map(middle, beside))
            above = [item for item in items if item not in taken and middle(item) < start]
            below = [item for item in items if item not in taken and middle(item) >= start]
            return [above, right, left, below] if is_right_to_left(phrases) else [above, left, right, below]
    return None


def around_blocks(items: list[Item], rules: list[Box]) -> list[list[Item]] | None:
    """Split the items into what is above two blocks that stand side by side, each block, and what is below."""
    phrases = phrases_in(items)
    for left, right in side_by_side(phrases, rules):
        taken, start = {*left, *right}, bounding_box(left + right).top
        others = [phrase for phrase in phrases if phrase not in taken]
        if is_address(phrases) or not separates_cells(others, bounding_box(right).left, []):
            above, below = partition((item for item in items if item not in taken), lambda item: item.top < start)  # noqa: B023
            return [above, [*right], [*left], below] if is_right_to_left(phrases) else [above, [*left], [*right], below]
    return None


def unbroken(items: list[Item], y: float, obstacles: Sequence[Placed]) -> list[Item]:
    """Return the items between the nearest obstacles above and below y."""
    heights = [middle(obstacle) for obstacle in obstacles]
    top = max((height for height in heights if height < y), default=-math.inf)
    bottom = min((height for height in heights if height >= y), default=math.inf)
    return [item for item in items if top < middle(item) < bottom]


def trimmed(items: list[Item], x: float, y: float, prose: set[Phrase]) -> list[Item]:
    """Drop a page's header or footer, or a wide table, that the gutter only happens to run through."""
    strips: list[list[Item]] = []
    reached = -math.inf
    for item in sorted(items, key=attrgetter("top")):
        if item.top - reached > 1.3 * min(item.bottom - item.top, 12):
            strips.append([])
        strips[-1].append(item)
        reached = max(reached, item.bottom)
    kept = [
        index
        for index, strip in enumerate(strips)
        if strip[0].top <= y <= bounding_box(strip).bottom
        or any(item in prose or isinstance(item, Block) for item in strip)
        or (len(strip) > 4 and len(runs_by_side(phrases_in(strip), x)) == 2)
    ]
    return [item for strip in strips[kept[0] : kept[-1] + 1] for item in strip] if kept else []


def runs_by_side(phrases: list[Phrase], x: float) -> list[list[Phrase]]:
    return [list(run) for _, run in groupby(sorted(phrases, key=attrgetter("order")), lambda phrase: phrase.left < x)]


def are_columns(left: list[Item], right: list[Item], prose: set[Phrase]) -> bool:
    """Tell two columns of text from the two halves of a table, which is drawn row by row."""
    boxes, sides = (bounding_box(left), bounding_box(right)), (phrases_in(left), phrases_in(right))
    if min(box.bottom for box in boxes) <= max(box.top for box in boxes):
        return False
    has_prose = [not prose.isdisjoint(side) for side in sides]
    if all(has_prose) or not all(sides):
        return any(has_prose)
    narrower, wider = sorted(box.width for box in boxes)
    if narrower < max(NARROWEST_COLUMN * sides[0][0].size, 0.3 * wider):
        return False
    changes = len(runs_by_side(sides[0] + sides[1], boxes[1].left)) - 1
    is_drawn_apart = changes <= (3 if any(has_prose) else 1) and min(map(len, sides)) >= 3
    if not any(has_prose):
        return is_drawn_apart and all(map(is_list, sides))
    text, other = sides if has_prose[0] else sides[::-1]
    return not are_figures_of(other, text) and (is_drawn_apart or is_unrelated(other, [*prose.intersection(text)]))


def are_figures_of(figures: list[Phrase], labels: list[Phrase]) -> bool:
    baselines = {round(label.baseline) for label in labels}
    return sum(phrase.is_value and round(phrase.baseline) in baselines for phrase in figures) > 0.7 * len(figures)


def is_list(phrases: list[Phrase]) -> bool:
    """Tell a list, such as an address or an index, from some of a table's headings or columns."""
    lines = lines_of(phrases)
    has_one_column = len(phrases) < 1.3 * len(lines) or (len(lines) > 5 and len(phrases) <= 2 * len(lines))
    return has_one_column and 2 * sum(phrase.is_value for phrase in phrases) <= len(phrases) + 2


def separates_cells(phrases: list[Phrase], x: float, paragraphs: list[Paragraph]) -> bool:
    """Whether the drawing order crosses this edge again and again after a whole text, as it does in a table."""
    runs = runs_by_side(phrases, x)
    run_of = {phrase: number for number, run in enumerate(runs) for phrase in run}
    if any(len({run_of.get(line) for line in paragraph}) > max(2, 0.7 * len(paragraph)) for paragraph in paragraphs):
        return False  # These are columns that are drawn line by line.
    crossings = [
        (bounding_box(before), bounding_box(after))
        for before, after in pairwise(runs)
        if abs(after[0].left - x) < 3 * after[0].size
    ]
    level = sum(
        before.left < x and before.top < after.bottom and after.top < before.bottom for before, after in crossings
    )
    return level >= 3


def is_unrelated(other: list[Phrase], prose: list[Phrase]) -> bool:
    """In a table, little stands beside the later lines of a long cell."""
    later = [phrase for phrase in prose if runs_on(phrase)]
    accompanied = [line for line in later if any(abs(line.baseline - phrase.baseline) < line.size for phrase in other)]
    return len(accompanied) >= max(3, 0.8 * len(later)) and 2 * sum(phrase.is_value for phrase in other) < len(other)
