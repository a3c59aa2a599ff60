"""Divides a table into rows and columns, by its rules where it has them and by its white space elsewhere."""

from bisect import bisect_right
from itertools import groupby, pairwise

from .columns import columns_of, cut, edges_between, fitted
from .drawings import Rules
from .geometry import bounding_box, clusters
from .lines import Line, Phrase, lines_of
from .rows import (
    Row,
    TableLine,
    body_rows,
    heading_goes_on,
    heading_rows,
    holds_several_rows,
    opens_with_group_heading,
    starts_lower,
    unfused,
)

DOUBLE_RULE = 4  # points
MOST_HEADING_LINES = 8


def unruled_edges(lines: list[Line]) -> list[float]:
    """Between two rules, only figures side by side in many lines are columns of their own."""
    figures = [line for line in lines if len(line) > 1 and line[-1].is_value]
    return edges_between(columns_of(figures)) if len(figures) >= max(2, 0.4 * len(lines)) else []


def without_group_headings(heading: list[TableLine]) -> list[TableLine]:
    """The first rule may come only after the label of the first group of rows."""
    for index, (above, line) in enumerate(pairwise(heading), 1):
        if all(later.cells.keys() == {0} for later in heading[index:]):
            is_apart = line.baseline - above.baseline > 1.4 * line.size or line.cells[0].text.endswith(":")
            if is_apart and not starts_lower(line.cells[0]):
                return heading[:index]
    return heading


class Table:
    def __init__(self, phrases: list[Phrase], rules: Rules, is_grid: bool) -> None:
        self.phrases, self.box, self.rules, self.is_grid = phrases, bounding_box(phrases), rules, is_grid
        self.levels = [rule.top for rule in rules.horizontal]
        lines = [line for band in self.bands(phrases) for line in lines_of(band)]
        if is_grid:
            self.edges = self.grid_edges(phrases)
            lines = [[part for phrase in line for part in cut(phrase, self.edges)] for line in lines]
        else:
            columns = columns_of(lines)
            self.edges = edges_between(columns)
            lines = [[part for phrase in line for part in fitted(phrase, columns, self.edges)] for line in lines]
        self.lines = [TableLine(line, self.edges) for line in lines]
        self.heading_rows, self.rows = self.find_rows()

    @property
    def filled_columns(self) -> list[int]:
        """The number of filled columns in each row."""
        return [len({column for line in row for column in line.cells}) for row in self.rows]

    def grid_edges(self, phrases: list[Phrase]) -> list[float]:
        inside = [rule.left for rule in self.rules.vertical if self.box.left < rule.left < self.box.right]
        ruled = [group[0] for group in clusters(inside, float, DOUBLE_RULE)]
        slabs: dict[int, list[Phrase]] = {}
        for phrase in phrases:
            if (slab := bisect_right(ruled, phrase.left + 1)) == bisect_right(ruled, phrase.right - 1):
                slabs.setdefault(slab, []).append(phrase)
        return sorted(ruled + [edge for slab in slabs.values() for edge in unruled_edges(lines_of(slab))])

    def bands(self, phrases: list[Phrase]) -> list[list[Phrase]]:
        """Group the phrases by the two horizontal rules that they lie between."""
        levels, bands = self.levels, dict[int, list[Phrase]]()
        for phrase in phrases:
            bands.setdefault(bisect_right(levels, phrase.baseline - 0.3 * phrase.size), []).append(phrase)
        return [bands[index] for index in sorted(bands)]

    def find_rows(self) -> tuple[int, list[Row]]:
        """Return the number of heading rows, and all rows."""
        levels, count = self.levels, self.heading_lines()
        heading, body = (
            [list(band) for _, band in groupby(lines, lambda line: bisect_right(levels, line.middle))]
            for lines in (self.lines[:count], self.lines[count:])
        )
        rows = [
            row for band in heading for row in ([band] if self.is_grid and len(heading) > 1 else heading_rows(band))
        ]
        count = len(rows)
        crowded = [band for band in body if len(band) > 1 and holds_several_rows(band, self.is_grid)]
        if self.is_grid:
            rules_separate_rows = len(body) > 1 and 2 * len(crowded) < len(body)
        else:
            # Financial statements draw short rules above their totals, which do not count.
            full_rules = sum(rule.runs_across(self.box) for rule in self.rules.horizontal)
            rules_separate_rows = len(body) > 2 and 4 * len(crowded) < len(body) and full_rules >= 0.7 * len(body)
        label_margin = self.label_margin()
        for band in body:
            is_one_row = len(band) == 1 or (
                rules_separate_rows and band not in crowded and (self.is_grid or not opens_with_group_heading(band))
            )
            rows += [band] if is_one_row else body_rows(band, label_margin)
        parts = [unfused(row) for row in rows]
        # Labelled amounts show that the first lines are no heading, as when the table began on an earlier page.
        count = next((index for index, own in enumerate(parts[:count]) if len(own) > 1), count)
        return count, [row for own in parts for row in own]

    def label_margin(self) -> float:
        """How far the text in the first column may run before it wraps."""
        labels = [line.label.right for line in self.lines if line.label]
        others = [entry.phrase.left - 6 * line.size for line in self.lines for entry in line.entries if entry.first]
        return max([*labels, min(others, default=0)])

    def heading_lines(self) -> int:
        lines = self.lines[: MOST_HEADING_LINES + 1]
        first_figures = next(
            (index for index, line in enumerate(lines) if index and line.is_mostly_figures and line.label), None
        )
        for index, (above, below) in enumerate(pairwise(lines[: (first_figures or len(lines)) + 1]), 1):
            between = [rule for rule in self.rules.horizontal if above.middle < rule.top < below.middle]
            is_ruled = any(rule.runs_across(self.box) for rule in between)
            if is_ruled and any(len(line.entries) > 1 for line in lines[:index]):
                is_heading = index < 4 or not holds_several_rows(lines[:index], is_grid=True)
                return len(without_group_headings(lines[:index])) if is_heading else 0
        if first_figures is None or (lines[0].is_mostly_figures and lines[0].label):
            return 0
        count = 1
        while count < first_figures and heading_goes_on(lines[:count], lines[count], lines[first_figures]):
            count += 1
        while count > 1 and lines[count - 1].cells.keys() == {0}:
            count -= 1
        return count
