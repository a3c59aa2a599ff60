"""Puts the phrases of a table into cells, by its rules where it has them and by its white space elsewhere."""

from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import groupby, pairwise
from operator import attrgetter

from .columns import columns_of, cut, edges_between, fitted
from .drawings import Rules
from .geometry import Box, around, centre, clusters
from .lines import Line, Phrase, lines_of
from .rows import (
    Entry,
    Row,
    TableLine,
    body_rows,
    heading_goes_on,
    heading_rows,
    holds_several_rows,
    opens_with_group_heading,
    spans_several,
    starts_lower,
)
from .writing import continued, is_right_to_left, written

DOUBLE_RULE = 4  # points
MOST_HEADING_LINES = 8
# A short text is repeated in each place that its cell spans, so that every row and column can be read alone.
LONGEST_REPEATED = 60


@dataclass(eq=False)
class Cell:
    phrases: list[Phrase]
    rows: range
    columns: range

    @property
    def text(self) -> str:
        lines = [written(line) for line in lines_of(self.phrases)] if len(self.phrases) > 1 else [written(self.phrases)]
        return reduce(in_one_cell, lines).removesuffix(" ....").replace("|", "\\|")


def in_one_cell(text: str, next_line: str) -> str:
    """100 above 200 is not "100 200"."""
    return f"{text}<br>{next_line}" if text[-1].isdigit() and next_line[0].isdigit() else continued(text, next_line)


def unruled_edges(lines: list[Line]) -> list[float]:
    """Between two rules, only figures side by side in many lines are columns of their own."""
    figures = [line for line in lines if len(line) > 1 and line[-1].is_value]
    return edges_between(columns_of(figures)) if len(figures) >= max(2, 0.4 * len(lines)) else []


class Table:
    def __init__(self, phrases: list[Phrase], rules: Rules, is_grid: bool) -> None:
        self.box, self.rules, self.is_grid = around(phrases), rules, is_grid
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
        self.cells = self.joined_downwards([cell for index in range(len(self.rows)) for cell in self.cells_of(index)])

    def grid_edges(self, phrases: list[Phrase]) -> list[float]:
        inside = [rule.left for rule in self.rules.vertical if self.box.left < rule.left < self.box.right]
        ruled = [group[0] for group in clusters(inside, float, DOUBLE_RULE)]
        slabs: dict[int, list[Phrase]] = {}
        for phrase in phrases:
            if (slab := bisect_right(ruled, phrase.left + 1)) == bisect_right(ruled, phrase.right - 1):
                slabs.setdefault(slab, []).append(phrase)
        return sorted(ruled + [edge for slab in slabs.values() for edge in unruled_edges(lines_of(slab))])

    @property
    def levels(self) -> list[float]:
        return [rule.top for rule in self.rules.horizontal]

    def bands(self, phrases: list[Phrase]) -> list[list[Phrase]]:
        """The phrases between each two rules."""
        levels, bands = self.levels, dict[int, list[Phrase]]()
        for phrase in phrases:
            bands.setdefault(bisect_right(levels, phrase.baseline - 0.3 * phrase.size), []).append(phrase)
        return [bands[index] for index in sorted(bands)]

    def find_rows(self) -> tuple[int, list[Row]]:
        """How many rows head the table, and all rows."""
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
            rules_part_rows = len(body) > 1 and 2 * len(crowded) < len(body)
        else:
            # Accounts rule off only the figures of their totals.
            full_rules = sum(rule.left < self.box.left + 5 for rule in self.rules.horizontal)
            rules_part_rows = len(body) > 2 and 4 * len(crowded) < len(body) and full_rules >= 0.7 * len(body)
        label_margin = self.label_margin()
        for band in body:
            is_one_row = len(band) == 1 or (
                rules_part_rows and band not in crowded and (self.is_grid or not opens_with_group_heading(band))
            )
            rows += [band] if is_one_row else body_rows(band, label_margin)
        return count, rows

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
            is_ruled = any(rule.left < self.box.left + 5 and rule.width > 0.8 * self.box.width for rule in between)
            if is_ruled and any(len(line.entries) > 1 for line in lines[:index]):
                return index if index < 4 or not holds_several_rows(lines[:index], is_grid=True) else 0
        if first_figures is None or (lines[0].is_mostly_figures and lines[0].label):
            return 0
        count = 1
        while count < first_figures and heading_goes_on(lines[:count], lines[count], lines[first_figures]):
            count += 1
        while count > 1 and lines[count - 1].cells.keys() == {0}:
            count -= 1
        return count

    def cells_of(self, index: int) -> list[Cell]:
        cells: list[Cell] = []
        for phrase, first, last in sorted(
            (entry for line in self.rows[index] for entry in line.entries), key=lambda entry: entry.first
        ):
            if cells and first < cells[-1].columns.stop:
                cells[-1].phrases.append(phrase)
                cells[-1].columns = range(cells[-1].columns.start, max(last + 1, cells[-1].columns.stop))
            else:
                cells.append(Cell([phrase], range(index, index + 1), range(first, last + 1)))
        for place, cell in enumerate(cells) if self.is_grid or index < self.heading_rows - 1 else ():
            start = cells[place - 1].columns.stop if place else 0
            free = range(start, cells[place + 1].columns.start if place + 1 < len(cells) else len(self.edges) + 1)
            room = self.between_rules(cell) if self.is_grid else self.headed_by(cell, free)
            if free.start <= room.start <= cell.columns.start and cell.columns.stop <= room.stop <= free.stop:
                cell.columns = room
        return cells

    def between_rules(self, cell: Cell) -> range:
        """The columns between the rules on either side of it."""
        phrase = cell.phrases[-1]
        y = phrase.baseline - 0.3 * phrase.size
        sides = [rule.left for rule in self.rules.vertical if rule.top < y < rule.bottom]
        if not sides or (phrase.is_value and cell.rows.start > self.heading_rows):
            return cell.columns
        left = max((x for x in sides if x < centre(phrase)), default=self.box.left - DOUBLE_RULE)
        right = min((x for x in sides if x > centre(phrase)), default=self.box.right + DOUBLE_RULE)
        return range(bisect_right(self.edges, left + 1), bisect_right(self.edges, right - DOUBLE_RULE) + 1)

    def headed_by(self, cell: Cell, free: range) -> range:
        """The columns that the rule under a heading covers, or else those over which it is centred."""
        phrase = max(cell.phrases, key=attrgetter("baseline"))
        next_line = self.rows[cell.rows.stop][0]
        places = {column: box for column, box in self.column_boxes.items() if column in free}
        rules = [
            rule
            for rule in self.rules.horizontal
            if phrase.baseline < rule.top < next_line.middle and rule.left < centre(phrase) < rule.right
        ]
        if rules:
            covered = [
                column for column, box in self.column_boxes.items() if rules[0].left < centre(box) < rules[0].right
            ]
            if covered and places.keys() >= set(covered):
                return range(min(covered), max(covered) + 1)
        elif len(cell.columns) == 1 and not spans_several(Entry(phrase, cell.columns[0], cell.columns[-1]), next_line):
            return cell.columns
        offsets = {
            range(first, last + 1): abs((places[first].left + places[last].right) / 2 - centre(phrase))
            for first in places
            for last in places
            if first <= cell.columns.start and last >= cell.columns[-1]
        }
        centred = [
            columns
            for columns, offset in offsets.items()
            if offset < min(offsets.values()) + phrase.size / 2 and offset < 2 * phrase.size
        ]
        return max(centred, key=len, default=cell.columns)

    @cached_property
    def column_boxes(self) -> dict[int, Box]:
        """Of all but the first, which holds the labels of the rows."""
        phrases = defaultdict(list)
        for line in self.lines:
            for phrase, first, last in line.entries:
                if 0 < first == last:
                    phrases[first].append(phrase)
        return {column: around(own) for column, own in phrases.items()}

    def is_ruled_above(self, row: int, x: float) -> bool | None:
        """None where no rule at all parts the two rows."""
        upper, lower = self.rows[row - 1][-1].middle, self.rows[row][0].middle
        between = [rule for rule in self.rules.horizontal if upper < rule.top < lower]
        return any(rule.left < x < rule.right for rule in between) if between else None

    def joined_downwards(self, cells: list[Cell]) -> list[Cell]:
        """A cell spans the rows whose rules stop short of it."""
        kept: list[Cell] = []
        last_in: dict[int, Cell] = {}
        for cell in cells:
            x, above = centre(cell.phrases[0]), last_in.get(cell.columns.start)
            start, stop = cell.rows.start, cell.rows.stop
            if self.is_grid or stop <= self.heading_rows:
                while start and self.is_open_above(start, x):
                    start -= 1
                while stop < len(self.rows) and self.is_open_above(stop, x):
                    stop += 1
            if above and above.rows.stop > start:
                if above.columns == cell.columns and self.reads_on(above, cell):
                    above.phrases += cell.phrases
                    continue
                start = cell.rows.start
                above.rows = range(above.rows.start, min(above.rows.stop, start))
            cell.rows = range(start, stop)
            kept.append(cell)
            last_in |= dict.fromkeys(cell.columns, cell)
        return kept

    def is_open_above(self, row: int, x: float) -> bool:
        is_ruled = self.is_ruled_above(row, x)
        return not is_ruled if row < self.heading_rows else is_ruled is False and self.is_grid

    def reads_on(self, above: Cell, cell: Cell) -> bool:
        last, first = max(above.phrases, key=lambda phrase: phrase.baseline), cell.phrases[0]
        if cell.rows.stop <= self.heading_rows or starts_lower(first):
            return True
        return (
            not first.is_value
            and first.baseline - last.baseline < 1.3 * first.size
            and len(above.rows) < 2 * len(above.phrases) + 4
        )

    def texts(self) -> list[list[str]]:
        places: dict[tuple[int, int], str] = {}
        starts = {cell.columns.start for cell in self.cells}
        rows = {cell.rows.start for cell in self.cells}
        for cell in self.cells:
            text = cell.text
            repeats = len(text) <= LONGEST_REPEATED
            is_heading = repeats and cell.columns.start and cell.rows.start < max(self.heading_rows, 1) + 1
            for row in cell.rows if repeats and cell.rows.start >= max(self.heading_rows, 1) else cell.rows[:1]:
                for column in cell.columns if is_heading else cell.columns[:1]:
                    places.setdefault((row, column), text)
            places[cell.rows.start, cell.columns.start] = text
        columns = sorted(starts, reverse=is_right_to_left([phrase for cell in self.cells for phrase in cell.phrases]))
        return [[places.get((row, column), "") for column in columns] for row in sorted(rows)]


def markdown(texts: list[list[str]]) -> str:
    heading, *rows = ("|" + "|".join(row) + "|" for row in texts)
    return "\n".join([heading, "|---" * len(texts[0]) + "|", *rows])
