"""Finds short blocks that stand side by side and are read one after the other, such as a letter's two addresses."""

import math
import re
from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter

from .amounts import reads_as_money
from .columns import are_aligned
from .geometry import Box, Placed, bounding_box, centre, middle, partition
from .lines import Line, Phrase, lines_of

NARROWEST_GUTTER, WIDEST_LINE = 2, 22  # in units of the type size
FEWEST_LINES, MOST_LINES = 3, 20
TRIED_BLOCKS = 8
POSTCODE = re.compile(
    r"\b[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}\b|\b[A-Z]\d[A-Z] \d[A-Z]\d\b"
    r"|^(?:[A-Z]{1,2}-)?\d{4,5} [A-ZÀ-Þ]\D+$|^\D{3,}[^\W\d],? (?!19\d\d$|20\d\d$)\d{4,6}(?:-\d{4})?$"
)
STREET = re.compile(
    r"(?i)^\d.*\b(?:street|st|road|rd|lane|avenue|ave|way|drive|rue|via|calle)\b|(?:stra(?:ss|ß)e|weg|straat|road) \d"
)


def side_by_side(phrases: list[Phrase], rules: list[Box]) -> Iterator[tuple[list[Phrase], list[Phrase]]]:
    """Yield the phrases of a left block and of a right block."""
    ordered = sorted(phrases, key=attrgetter("top"))
    for stack in stacks_in(ordered)[:TRIED_BLOCKS]:
        box, reach = bounding_box(stack), NARROWEST_GUTTER * stack[0].size
        level = [phrase for phrase in ordered if box.top < phrase.bottom and phrase.top < box.bottom]
        places = [phrase.left - reach / 2 for phrase in level if phrase.left > box.right + reach]
        gutters = [min(places)] if places else []
        gutters += [box.left - reach / 2] if any(phrase.right < box.left - reach for phrase in level) else []
        for x in gutters:
            left, right = partition(along(box._replace(left=x, right=x), ordered, rules), lambda each: each.left < x)  # noqa: B023
            if {*stack} <= {*left, *right} and are_separate(left, right):
                yield left, right


def stacks_in(phrases: list[Phrase]) -> list[list[Phrase]]:
    """Find short lines of words, one under the other with a common edge. The phrases come from the top."""
    stacks: list[list[Phrase]] = []
    growing: list[list[Phrase]] = []
    for phrase in phrases:
        if phrase.right - phrase.left < WIDEST_LINE * phrase.size and not phrase.is_value:
            growing = [stack for stack in growing[-MOST_LINES:] if phrase.top - stack[-1].bottom < 1.3 * phrase.size]
            if stack := next((each for each in growing if are_aligned(each[-1], phrase, 0.1)), None):
                stack.append(phrase)
            else:
                stacks.append([phrase])
                growing.append(stacks[-1])
    return sorted((stack for stack in stacks if FEWEST_LINES <= len(stack) <= MOST_LINES), key=is_address, reverse=True)


def along(gutter: Box, phrases: list[Phrase], rules: list[Box]) -> list[Phrase]:
    """Return what stands on both sides of the gutter, up and down to a wide gap or to anything that crosses it."""
    obstacles: list[Placed] = [*phrases, *rules]
    crossing = [middle(each) for each in obstacles if each.left < centre(gutter) < each.right]
    top = max((height for height in crossing if height < middle(gutter)), default=-math.inf)
    bottom = min((height for height in crossing if height >= middle(gutter)), default=math.inf)
    strips: list[list[Phrase]] = []
    reached = -math.inf
    for phrase in phrases:
        if top + 2 < middle(phrase) < bottom - 2:
            if phrase.top - reached > 1.3 * min(phrase.size, 12):
                strips.append([])
            strips[-1].append(phrase)
            reached = max(reached, phrase.bottom)
    own = [strip for strip in strips if strip[0].top < gutter.bottom and strip[-1].bottom > gutter.top]
    return [phrase for strip in own for phrase in strip]


def is_address(phrases: list[Phrase]) -> bool:
    """A column with many postcodes or streets is part of a list of addresses."""
    return 0 < max(sum(bool(sign.search(phrase.text)) for phrase in phrases) for sign in (POSTCODE, STREET)) < 4


def are_separate(left: list[Phrase], right: list[Phrase]) -> bool:
    """Tell two blocks from a table's columns, and from a form's labels and answers."""
    sides = lines_of(left), lines_of(right)
    if not all(2 <= len(lines) <= MOST_LINES for lines in sides) or are_labels(sides[0]):
        return False
    if any(2 * sum(reads_as_money(line[-1].text) for line in lines) > len(lines) for lines in sides):
        return False
    level = sum(any(abs(one[0].baseline - other[0].baseline) < 1 for other in sides[1]) for one in sides[0])
    turns = len(list(groupby(sorted(left + right, key=attrgetter("order")), set(left).__contains__)))
    if not (is_address(left) or is_address(right)):
        return 2 * level <= min(map(len, sides)) and turns == 2 and all(map(is_plain_list, sides))
    has_digits = all(any(sign.isdigit() for phrase in side for sign in phrase.text) for side in (left, right))
    return 2 * level <= min(map(len, sides)) or (
        has_digits and (turns <= 3 or (is_address(left) and is_address(right)))
    )


def is_plain_list(lines: list[Line]) -> bool:
    return (
        len(lines) >= FEWEST_LINES
        and all(len(line) == 1 for line in lines)
        and 2 * sum(line[0].is_value for line in lines) < len(lines)
    )


def are_labels(lines: list[Line]) -> bool:
    return 2 * sum(line[-1].text.endswith(":") for line in lines) >= len(lines)
