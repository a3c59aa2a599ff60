"""Decides which of a table's lines make one row, since a cell's text may wrap."""

from bisect import bisect_right
from itertools import pairwise
from typing import NamedTuple

from .amounts import YEAR, reads_as_amount, reads_as_money
from .columns import are_aligned
from .geometry import centre
from .lines import JOINING_WORDS, Phrase

STEPS_OF_A_SUM = {"less", "minus", "plus", "add"}


def has_figures(line: list[Phrase]) -> bool:
    """Years and column numbers head columns. Other numbers fill them."""
    return any(phrase.is_value and not YEAR.fullmatch(phrase.text) for phrase in line[1:])


class Entry(NamedTuple):
    """A phrase, with the first and last column that it covers."""

    phrase: Phrase
    first: int
    last: int


class TableLine:
    def __init__(self, phrases: list[Phrase], edges: list[float]) -> None:
        self.entries = [
            Entry(
                phrase, first := bisect_right(edges, phrase.left + 1), max(first, bisect_right(edges, phrase.right - 1))
            )
            for phrase in phrases
        ]
        self.cells = {entry.first: entry.phrase for entry in self.entries}
        self.label = self.cells.get(0)
        self.values = {column for column, phrase in self.cells.items() if column and phrase.is_value}
        self.baseline, self.size = max((phrase.baseline, phrase.size) for phrase in phrases)
        self.middle = self.baseline - 0.3 * self.size

    @property
    def is_mostly_figures(self) -> bool:
        figures = [column for column in self.values if not YEAR.fullmatch(self.cells[column].text)]
        return 2 * len(figures) >= max(len(self.cells) - bool(self.label), 1)


Row = list[TableLine]


def heading_rows(lines: list[TableLine]) -> list[Row]:
    """A heading that spans columns is a row above the headings of those columns."""
    rows = [lines[:1]]
    for line in lines[1:]:
        if any(spans_several(entry, line) for earlier in rows[-1] for entry in earlier.entries):
            rows.append([])
        rows[-1].append(line)
    return rows


def spans_several(heading: Entry, below: TableLine) -> bool:
    if sum(heading.first <= entry.first <= heading.last for entry in below.entries) > 1:
        return True
    phrase, others = heading.phrase, [entry.phrase for entry in below.entries if entry.first]
    is_centred = any(
        abs((one.left + other.right) / 2 - centre(phrase)) < phrase.size for one, other in pairwise(others)
    )
    return is_centred and not any(are_aligned(phrase, other, 0.5) for other in others)


def holds_several_rows(lines: list[TableLine], is_grid: bool) -> bool:
    """Whether the lines between two rules are more than one row."""
    opening = [line for line in lines if line.label and len(line.cells) > 1 and not starts_lower(line.label)]
    if any(above.values & below.values for above, below in pairwise(line for line in opening if line.values)):
        return True
    if sum(len(line.values) > 1 for line in lines) > (3 if is_grid else 1):
        return True
    fresh = [line for line in opening if not any(map(starts_lower, line.cells.values()))]
    return (
        len(fresh) >= (3 if is_grid else 2)
        and len(drawn_together(lines)) <= len(lines) - len(fresh)
        and len(fresh) > len(lines) / 2
    )


def unfused(row: Row) -> list[Row]:
    """Lines that each have their own label and amount are rows of their own, whatever the rules say."""
    starts = [index for index, line in enumerate(row) if labelled_amounts(line)] if len(row) > 1 else []
    cuts = [below for above, below in pairwise(starts) if is_next_item(row[above], row[below])]
    return [row[start:stop] for start, stop in pairwise([0, *cuts, len(row)])]


def labelled_amounts(line: TableLine) -> set[tuple[int, int]]:
    """Return the columns of each label and the amount that follows it."""
    return {
        (label.first, amount.last)
        for label, amount in pairwise(line.entries)
        if label.last < amount.first and reads_as_amount(amount.phrase.text) and not label.phrase.is_value
    }


def is_next_item(above: TableLine, below: TableLine) -> bool:
    """A wrapped label may stand beside a second figure, such as a share in brackets. Money is another item."""
    for column, last in labelled_amounts(above) & labelled_amounts(below):
        amounts = [entry.phrase for line in (above, below) for entry in line.entries if entry.last == last]
        is_wrapped = starts_lower(below.cells[column]) or is_unfinished(above.cells[column])
        are_sums = all(reads_as_money(amount.text) for amount in amounts) and amounts[-1].text[0] != "("
        is_step = below.cells[column].words[0].text.rstrip(":") in STEPS_OF_A_SUM
        if not any(map(is_unfinished, amounts)) and (are_sums or is_step or (not is_wrapped and amounts[0].is_value)):
            return True
    return False


def opens_with_group_heading(lines: list[TableLine]) -> bool:
    first, second = lines[:2]
    if not (first.cells.keys() == {0} and first.label and second.label):
        return False
    is_bolder = first.label.words[-1].style.bold and not second.label.words[0].style.bold
    is_far = second.baseline - first.baseline > 1.5 * second.size
    return (
        is_bolder
        or is_far
        or first.label.text.endswith(":")
        or (len(first.label.words) < 3 and not starts_lower(second.label))
    )


def heading_goes_on(above: list[TableLine], line: TableLine, body: TableLine) -> bool:
    """Tell a further line of the heading from a first row that holds only words."""
    if line.label and line.label.text.endswith(":") and len(line.cells) > 1:
        return False
    if not (line.label and any(earlier.label and len(earlier.cells) > 1 for earlier in above)):
        return True
    is_bolder = (
        all(phrase.words[0].style.bold for phrase in line.cells.values())
        and not body.entries[-1].phrase.words[0].style.bold
    )
    return (
        is_bolder
        or starts_lower(line.label)
        or any(phrase.text[0] == "(" or YEAR.fullmatch(phrase.text) for phrase in line.cells.values())
        or line.label.order < above[-1].entries[-1].phrase.order
        or len(line.cells) > len(above[-1].cells)
    )


def body_rows(lines: list[TableLine], label_margin: float) -> list[Row]:
    """Group lines that have no rule between them into rows."""
    rows = [lines[:1]]
    together = drawn_together(lines)
    steps = [below.baseline - above.baseline for above, below in pairwise(lines)]
    for index, line in enumerate(lines[1:]):
        row, step = rows[-1], steps[index]
        is_close = step < (1.8 if is_carried_over({}, line) else 1.5) * line.size
        # Text that is centred on its row's height lies half a line above or below its neighbours.
        is_staggered = step < 0.85 * line.size
        clashes = any(line.values & earlier.values for earlier in row)
        looks_new = line.label and len(line.cells) >= len(row[0].cells) > 1 and not is_carried_over(row[-1].cells, line)
        is_same_row = (
            (index in together and not looks_new) or is_staggered or (is_close and continues(row, line, label_margin))
        )
        if clashes or not is_same_row:
            rows.append([])
        rows[-1].append(line)
    return rows


def drawn_together(lines: list[TableLine]) -> set[int]:
    """Find the lines that share a row with the next: the drawing order goes back up for the next cell."""
    spans = [(min(orders), max(orders)) for line in lines if (orders := [entry.phrase.order for entry in line.entries])]
    earliest_below = [first for first, _ in spans]
    for index in reversed(range(len(spans) - 1)):
        earliest_below[index] = min(earliest_below[index : index + 2])
    together, latest = set(), 0
    for index, (_, last) in enumerate(spans[:-1]):
        latest = max(latest, last)
        if earliest_below[index + 1] < latest:
            together.add(index)
    # Some programs draw a table column by column, which says nothing about its rows.
    complete = [
        index for index in together if len(lines[index].cells) > 1 and lines[index].values & lines[index + 1].values
    ]
    return set() if len(complete) > 1 or len(together) == len(lines) - 1 > 3 else together


def continues(row: Row, line: TableLine, label_margin: float) -> bool:
    above, filled = row[-1], {column: phrase for earlier in row for column, phrase in earlier.cells.items()}
    if line.label and above.label and len(row) < 6 and filled.keys() == {0}:
        return label_wraps(above.label, line.label, label_margin) or carries_on(row[0].cells[0], line.label)
    if filled.keys().isdisjoint(line.cells):
        return not line.label and filled.keys() == {0} and len(line.cells) > 1
    if line.values or not line.cells.keys() <= filled.keys():
        return False
    if any(column and filled[column].is_value for column in line.cells):
        return False
    if line.label:
        return is_unfinished(filled[0]) or carries_on(
            next(earlier.label for earlier in row if earlier.label), line.label
        )
    return is_carried_over(filled, line) or all(
        len(filled[column].words) > 1 and len(filled[column].text) > 12 for column in line.cells
    )


def is_carried_over(above: dict[int, Phrase], line: TableLine) -> bool:
    return any(
        starts_lower(phrase) or (column in above and is_unfinished(above[column]))
        for column, phrase in line.cells.items()
    )


def carries_on(first: Phrase, later: Phrase) -> bool:
    """In some tables every label starts with a small letter."""
    return starts_lower(later) and (later.text[0] == "(" or not starts_lower(first)) and not first.text.endswith(":")


def is_unfinished(phrase: Phrase) -> bool:
    return phrase.text[-1] in ",&/(–-" or phrase.words[-1].text in JOINING_WORDS


def starts_lower(phrase: Phrase) -> bool:
    return phrase.text.lstrip("(")[:1].islower()


def label_wraps(above: Phrase, below: Phrase, margin: float) -> bool:
    """Tell a wrapped label from a label that heads a group of rows."""
    if above.text.endswith(":") or above.words[-1].style.bold != below.words[0].style.bold:
        return False
    if is_unfinished(above) or below.text.startswith("("):
        return True
    next_word = below.words[0]
    return len(above.words) > 2 and above.right + next_word.right - next_word.left > margin and not above.text.isupper()
