"""Finds the tables whose rules cross."""

from bisect import bisect_left, bisect_right
from itertools import pairwise

from .drawings import Rules, is_small_square
from .geometry import Box, bounding_box, centre, partition
from .lines import Line, Phrase, is_list_item, lines_of
from .rows import Entry, has_figures, starts_lower
from .tables import Table

REACH = 3.5  # points by which a rule may stop short of another


def networks(rules: Rules) -> list[tuple[Box, Rules]]:
    """Group the rules that touch. The smallest group comes first, so a table is found before its frame."""
    levels = [rule.top for rule in rules.horizontal]
    network_of: dict[Box, list[Box]] = {}
    for upright in rules.vertical:
        network = network_of[upright] = [upright]
        for rule in rules.horizontal[
            bisect_left(levels, upright.top - REACH) : bisect_right(levels, upright.bottom + REACH)
        ]:
            if (
                rule.left - REACH < upright.left < rule.right + REACH
                and (other := network_of.get(rule, [rule])) is not network
            ):
                smaller, network = sorted([network, other], key=len)
                network += smaller
                network_of |= dict.fromkeys([*smaller, rule], network)
    found = []
    for network in {id(network): network for network in network_of.values()}.values():
        horizontal, vertical = partition(network, lambda rule: rule.width)
        if horizontal:
            found.append(
                (bounding_box(network), Rules(sorted(horizontal, key=lambda rule: rule.top), sorted(vertical)))
            )
    return sorted(found, key=lambda entry: entry[0].area)


def grid_table(box: Box, rules: Rules, phrases: list[Phrase], frames: list[Box]) -> Table | None:
    if len(rules.horizontal) + len(rules.vertical) < 3 or is_small_square(box):
        return None
    inside, outside = partition(phrases, box.holds)
    if len(inside) < 4:
        return None
    if len(rules.vertical) == 1 and any(len(line) > 2 and has_figures(line) for line in lines_of(inside)):
        return None
    text = bounding_box(inside)
    other_grids = [frame for frame in frames if not frame.touches(box)]
    outside = [phrase for phrase in outside if not any(grid.holds(phrase) for grid in other_grids)]
    if not any(text.left < rule.left < text.right for rule in rules.vertical) or goes_on_outside(box, inside, outside):
        return None
    table = Table(without_title_and_notes(inside, rules), rules, is_grid=True)
    return table if sum(count > 1 for count in table.filled_columns) >= 2 and not misses_columns(table) else None


def misses_columns(table: Table) -> bool:
    """A frame with a few lines in it does not say where the cells are."""
    crowded = sum(any(are_two_cells(*pair) for pair in pairwise(line.entries)) for line in table.lines)
    return crowded >= max(3, sum(len(line.entries) > 1 for line in table.lines) / 2.5)


def are_two_cells(before: Entry, after: Entry) -> bool:
    """Whether two phrases are separate cells, though no rule lies between them."""
    phrases = [before.phrase, after.phrase]
    is_one_text = is_list_item(phrases) or any(map(starts_lower, phrases))
    return (
        before.first == after.first
        and not is_one_text
        and after.phrase.left - before.phrase.right > 1.5 * after.phrase.size
    )


def goes_on_outside(box: Box, inside: list[Phrase], outside: list[Phrase]) -> bool:
    """Some tables rule only their headings, only their figures, or only some rows."""
    lines, reach = lines_of(inside), 2.5 * inside[0].size
    near = [phrase for phrase in outside if box.left < centre(phrase) < box.right]
    above = lines_of([phrase for phrase in near if 0 < box.top - phrase.baseline < reach])
    below = lines_of([phrase for phrase in near if 0 < phrase.top - box.bottom < reach])
    if any(len(line) > 2 and has_figures(line) for line in above + below):
        return True
    if above and len(above[-1]) > 2 and has_figures(lines[0]):
        return True
    labels = {
        round(phrase.baseline)
        for phrase in outside
        if phrase.right < box.left and not phrase.is_value and len(phrase.words) < 8
    }
    return sum(line[0].is_value and round(line[0].baseline) in labels for line in lines) >= max(2, 0.7 * len(lines))


def without_title_and_notes(phrases: list[Phrase], rules: Rules) -> list[Phrase]:
    """A table's frame often holds its title and notes, above and below the rules between the columns."""
    text = bounding_box(phrases)
    inner = bounding_box([rule for rule in rules.vertical if text.left < rule.left < text.right])
    above = [phrase for phrase in phrases if phrase.baseline < inner.top]
    below = [phrase for phrase in phrases if phrase.top > inner.bottom]
    apart = {phrase for part in (above, below) if is_running_text(lines_of(part)) for phrase in part}
    return [phrase for phrase in phrases if phrase not in apart] or phrases


def is_running_text(lines: list[Line]) -> bool:
    return (
        not any(len(line) > 2 or (len(line) == 2 and line[1].is_value) for line in lines)
        and sum(len(phrase.words) for line in lines for phrase in line) > 6
    )
