"""Finds a table's columns from the white space between them."""

import re
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby, pairwise
from operator import attrgetter
from typing import NamedTuple

from .geometry import Placed, centre
from .lines import CURRENCY, JOINING_WORDS, Line, Phrase
from .words import Word

WIDER_THAN_A_SPACE, MONOSPACED_SPACE = 0.36, 0.66  # of the type size
GROUP_OF_THOUSANDS = re.compile(r"\d{3}(?!\d)")
NOT_DIGITS = bytes(code for code in range(256) if not bytes([code]).isdigit())
NUMBER = re.compile(r"[-–−+$€£]?\.?\d[\d.,/:-]*%?")
# The cells of a column share one of these, depending on their alignment.
ALIGNMENTS: tuple[Callable[[Placed], float], ...] = (attrgetter("right"), attrgetter("left"), centre)


@dataclass
class Column:
    left: float
    right: float
    lines: dict[int, list[Phrase]]  # by the line's number

    def add(self, phrase: Phrase, line: int) -> None:
        self.left, self.right = min(self.left, phrase.left), max(self.right, phrase.right)
        self.lines.setdefault(line, []).append(phrase)

    @property
    def is_rest_of_line(self) -> bool:
        """Whether it holds only the last word of a heading that was justified to fill its cell."""
        return len(self.lines) <= 2 and all(line[0].text in JOINING_WORDS for line in self.lines.values())

    def lines_up_with(self, phrase: Phrase, edge: Callable[[Placed], float]) -> bool:
        level = sum(abs(edge(phrase) - edge(line[0])) < 0.15 * phrase.size for line in self.lines.values())
        return 2 * level > len(self.lines)


class Gap(NamedTuple):
    left: float
    right: float
    is_wide: bool


def are_aligned(one: Phrase, other: Phrase, slack: float) -> bool:
    """The slack is in units of the type size."""
    return any(abs(edge(one) - edge(other)) < slack * one.size for edge in ALIGNMENTS)


def columns_of(lines: list[Line]) -> list[Column]:
    columns = place_columns(lines)
    if narrow := [edge for column in columns for edge in edges_inside(column)]:
        columns = place_columns(
            [[part for phrase in line for part in cut(phrase, narrow, could_split_in_any_line)] for line in lines],
            narrow,
        )
    return columns


def place_columns(lines: list[Line], edges: list[float] | None = None) -> list[Column]:
    """Place the fullest lines of figures first. Skip a phrase that spans two columns or a known edge."""
    columns: list[Column] = []
    ranks = [(len(line) > 1 and line[-1].is_value, len(line), number) for number, line in enumerate(lines)]
    for *_, number in sorted(ranks, reverse=True):
        for phrase in lines[number]:
            if edges and bisect_right(edges, phrase.left) != bisect_right(edges, phrase.right):
                continue
            met = [column for column in columns if column.left < phrase.right and phrase.left < column.right]
            if not met:
                columns.append(Column(phrase.left, phrase.right, {number: [phrase]}))
            elif len(met) == 1:
                met[0].add(phrase, number)
    return without_strays(sorted(columns, key=attrgetter("left")))


def without_strays(columns: list[Column]) -> list[Column]:
    """Merge neighbours that share no line: a centred heading may not overlap its right-aligned numbers."""
    while pairs := [
        (after.left - before.right, index)
        for index, (before, after) in enumerate(pairwise(columns))
        if before.lines.keys().isdisjoint(after.lines) or after.is_rest_of_line
    ]:
        index = min(pairs)[1]
        before, after = columns[index : index + 2]
        columns[index : index + 2] = [Column(before.left, after.right, after.lines | before.lines)]
    return columns


def edges_between(columns: list[Column]) -> list[float]:
    return [(before.right + after.left) / 2 for before, after in pairwise(columns)]


def could_split(before: Word, after: Word) -> bool:
    """Whether two words of a phrase may be in different cells."""
    if after.continues or CURRENCY.fullmatch(before.text):
        return False
    if (after.left - before.right) / after.style.size > (
        MONOSPACED_SPACE if after.style.font.monospaced else WIDER_THAN_A_SPACE
    ):
        return True
    if not (NUMBER.fullmatch(after.text) and NUMBER.fullmatch(before.text.strip("()"))):
        return False
    return not (
        GROUP_OF_THOUSANDS.match(after.text)
        and before.text.lstrip("-–−+$€£").isdigit()
        and not after.style.font.monospaced
    )


def could_split_in_any_line(before: Word, after: Word) -> bool:
    """In a monospaced font, one space may separate two columns."""
    return could_split(before, after) or (
        after.style.font.monospaced and any(NUMBER.fullmatch(word.text) for word in (before, after))
    )


def with_close_figures_split(lines: list[Line]) -> list[Line]:
    """Split rows whose cells nearly touch and so became one phrase, and the headings above them."""
    dense = {
        number
        for number, line in enumerate(lines)
        if len(line) == 1
        and 3 * len(line[0].text.encode(errors="replace").translate(None, NOT_DIGITS)) > len(line[0].text)
    }
    result = list(lines)
    for number in dense:
        if {number + 1, number + 2} <= dense:
            for near in range(max(number - 1, 0), number + 3):
                result[near] = [part for phrase in lines[near] for part in phrase.parts(could_split)]
    return result


def edges_inside(column: Column) -> list[float]:
    """Find gaps that run through nearly all of a column's lines, which make it two columns."""
    lines = list(column.lines.values())
    gaps = [Gap(before.right, after.left, True) for line in lines for before, after in pairwise(line)]
    gaps += [
        Gap(before.right, after.left, False)
        for line in lines
        for phrase in line
        for before, after in pairwise(phrase.words)
        if could_split_in_any_line(before, after)
    ]
    edges: list[float] = []
    for x in sorted({round(gap.left + 0.5, 1) for gap in gaps}) if len(gaps) > 1 else ():
        open_here = [gap for gap in gaps if gap.left < x < gap.right]
        wide = sum(gap.is_wide for gap in open_here)
        if (len(open_here) < max(3, len(lines) / 2) and wide < 2) or (edges and min(open_here).left < edges[-1]):
            continue
        reaching = sum(line[0].left < x < line[-1].right for line in lines)
        if len(open_here) >= (0.65 if wide > 1 else 0.8) * reaching:
            edges.append(x)
    return edges


def cut(phrase: Phrase, edges: list[float], may_cut: Callable[[Word, Word], bool] = could_split) -> list[Phrase]:
    """Split a phrase wherever one of its gaps lies at a column's edge."""
    if bisect_right(edges, phrase.left) == bisect_right(edges, phrase.right):
        return [phrase]
    return phrase.parts(
        lambda before, after: (
            bisect_right(edges, centre(before)) < bisect_right(edges, centre(after)) and may_cut(before, after)
        )
    )


def fitted(phrase: Phrase, columns: list[Column], edges: list[float]) -> list[Phrase]:
    """Split headings that are only a space apart, if each part lines up with its column."""
    if len(phrase.words) > 1 and bisect_right(edges, phrase.left) != bisect_right(edges, phrase.right):
        for edge in ALIGNMENTS:
            by_column = groupby(phrase.words, lambda word: bisect_right(edges, edge(word)))  # noqa: B023
            parts = [(column, Phrase.of(list(words))) for column, words in by_column]
            if len(parts) > 1 and all(columns[column].lines_up_with(part, edge) for column, part in parts):
                return [part for _, part in parts]
    return cut(phrase, edges)
