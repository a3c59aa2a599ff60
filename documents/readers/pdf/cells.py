"""Finds which rows and columns each of a table's cells spans, and writes the table."""

from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass
from functools import reduce
from itertools import pairwise
from operator import attrgetter

from .amounts import reads_as_amount, reads_as_money
from .geometry import Box, PlacedRows, PlacedText, bounding_box, centre
from .lines import Phrase, lines_of
from .rows import Entry, spans_several, starts_lower
from .tables import DOUBLE_RULE, Table
from .writing import is_right_to_left, join_lines, line_text

# A short text is repeated in each place that its cell spans, so that every row and column can be read alone.
LONGEST_REPEATED = 60


@dataclass(eq=False)
class Cell:
    phrases: list[Phrase]
    rows: range
    columns: range

    @property
    def text(self) -> str:
        lines = (
            [line_text(line) for line in lines_of(self.phrases)] if len(self.phrases) > 1 else [line_text(self.phrases)]
        )
        return reduce(in_one_cell, lines).removesuffix(" ....").replace("|", "\\|")


def in_one_cell(text: str, next_line: str) -> str:
    """Keep a line break between numbers: 100 above 200 is not "100 200"."""
    return f"{text}<br>{next_line}" if text[-1].isdigit() and next_line[0].isdigit() else join_lines(text, next_line)


def markdown(rows: PlacedRows) -> str:
    heading, *body = ("|" + "|".join(cell.text if cell else "" for cell in row) + "|" for row in rows)
    return "\n".join([heading, "|---" * len(rows[0]) + "|", *body])


def placed_rows(table: Table) -> PlacedRows:
    cells = cells_of(table)
    heading_rows = max(table.heading_rows, 1)
    own: dict[tuple[int, int], list[PlacedText]] = defaultdict(list)
    places: dict[tuple[int, int], PlacedText] = {}
    for cell in cells:
        text, row, column = cell.text, cell.rows.start, cell.columns.start
        left, right = min(phrase.left for phrase in cell.phrases), max(phrase.right for phrase in cell.phrases)
        own[row, column].append(placed := PlacedText(left, right, text, len(cell.columns) > 1))
        if len(text) > LONGEST_REPEATED or is_amount(table, cell, text):
            continue
        is_label = row >= heading_rows and not (column and cell.phrases[0].is_value)
        for spanned_row in cell.rows if is_label else [row]:
            for spanned_column in cell.columns if column and row <= heading_rows else [column]:
                places.setdefault((spanned_row, spanned_column), placed)
    places |= {place: parts[0]._replace(text=" ".join(part.text for part in parts)) for place, parts in own.items()}
    is_mirrored = is_right_to_left([phrase for cell in cells for phrase in cell.phrases])
    columns = sorted({cell.columns.start for cell in cells} | empty_columns(table, cells), reverse=is_mirrored)
    rows = sorted({cell.rows.start for cell in cells})
    return tuple(tuple(places.get((row, column)) for column in columns) for row in rows)


def is_amount(table: Table, cell: Cell, text: str) -> bool:
    """An amount that is repeated would be counted twice. A number in a heading or the first column is a label."""
    row, column = cell.rows.start, cell.columns.start
    if row < table.heading_rows:
        return False
    return reads_as_money(text) or (column > 0 and reads_as_amount(text))


def empty_columns(table: Table, cells: list[Cell]) -> set[int]:
    """A grid that opens with amounts has its headings on an earlier page. Narrow columns are only spacers."""
    if not (table.is_grid and any(reads_as_amount(entry.phrase.text) for entry in table.lines[0].entries[1:])):
        return set()
    used = {column for cell in cells for column in cell.columns}
    widths = {column: right - left for column, (left, right) in enumerate(pairwise(table.edges), 1)}
    return {column for column, width in widths.items() if column not in used and width > 3 * table.lines[0].size}


def cells_of(table: Table) -> list[Cell]:
    return joined_downwards(table, [cell for index in range(len(table.rows)) for cell in cells_in_row(table, index)])


def cells_in_row(table: Table, index: int) -> list[Cell]:
    cells: list[Cell] = []
    for phrase, first, last in sorted(
        (entry for line in table.rows[index] for entry in line.entries), key=lambda entry: entry.first
    ):
        if cells and first < cells[-1].columns.stop:
            cells[-1].phrases.append(phrase)
            cells[-1].columns = range(cells[-1].columns.start, max(last + 1, cells[-1].columns.stop))
        else:
            cells.append(Cell([phrase], range(index, index + 1), range(first, last + 1)))
    for place, cell in enumerate(cells) if table.is_grid or index < table.heading_rows - 1 else ():
        start = cells[place - 1].columns.stop if place else 0
        free = range(start, cells[place + 1].columns.start if place + 1 < len(cells) else len(table.edges) + 1)
        room = between_rules(table, cell) if table.is_grid else headed_by(table, cell, free)
        if free.start <= room.start <= cell.columns.start and cell.columns.stop <= room.stop <= free.stop:
            cell.columns = room
    return cells


def between_rules(table: Table, cell: Cell) -> range:
    """Return the columns between the rules on either side of the cell."""
    phrase = cell.phrases[-1]
    y = phrase.baseline - 0.3 * phrase.size
    sides = [rule.left for rule in table.rules.vertical if rule.top < y < rule.bottom]
    if not sides or (phrase.is_value and cell.rows.start > table.heading_rows):
        return cell.columns
    left = max((x for x in sides if x < centre(phrase)), default=table.box.left - DOUBLE_RULE)
    right = min((x for x in sides if x > centre(phrase)), default=table.box.right + DOUBLE_RULE)
    return range(bisect_right(table.edges, left + 1), bisect_right(table.edges, right - DOUBLE_RULE) + 1)


def headed_by(table: Table, cell: Cell, free: range) -> range:
    """Return the columns that the rule under a heading covers, or else those over which it is centred."""
    phrase = max(cell.phrases, key=attrgetter("baseline"))
    next_line = table.rows[cell.rows.stop][0]
    boxes = column_boxes(table)
    places = {column: box for column, box in boxes.items() if column in free}
    rules = [
        rule
        for rule in table.rules.horizontal
        if phrase.baseline < rule.top < next_line.middle and rule.left < centre(phrase) < rule.right
    ]
    if rules:
        covered = [column for column, box in boxes.items() if rules[0].left < centre(box) < rules[0].right]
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


def column_boxes(table: Table) -> dict[int, Box]:
    """Skip the first column, which holds the row labels."""
    phrases = defaultdict(list)
    for line in table.lines:
        for phrase, first, last in line.entries:
            if 0 < first == last:
                phrases[first].append(phrase)
    return {column: bounding_box(own) for column, own in phrases.items()}


def is_ruled_above(table: Table, row: int, x: float) -> bool | None:
    """Return None if no rule at all lies between the two rows."""
    upper, lower = table.rows[row - 1][-1].middle, table.rows[row][0].middle
    between = table.rules.horizontal[bisect_right(table.levels, upper) : bisect_right(table.levels, lower)]
    return any(rule.left < x < rule.right for rule in between) if between else None


def joined_downwards(table: Table, cells: list[Cell]) -> list[Cell]:
    """A cell spans the rows whose rules stop short of it."""
    kept: list[Cell] = []
    last_in: dict[int, Cell] = {}
    for cell in cells:
        x, above = centre(cell.phrases[0]), last_in.get(cell.columns.start)
        start, stop = cell.rows.start, cell.rows.stop
        if table.is_grid or stop <= table.heading_rows:
            while start and is_open_above(table, start, x):
                start -= 1
            while stop < len(table.rows) and is_open_above(table, stop, x):
                stop += 1
        if above and above.rows.stop > start:
            if above.columns == cell.columns and continues_cell(table, above, cell):
                above.phrases += cell.phrases
                continue
            start = cell.rows.start
            above.rows = range(above.rows.start, min(above.rows.stop, start))
        cell.rows = range(start, stop)
        kept.append(cell)
        last_in |= dict.fromkeys(cell.columns, cell)
    return kept


def is_open_above(table: Table, row: int, x: float) -> bool:
    is_ruled = is_ruled_above(table, row, x)
    return not is_ruled if row < table.heading_rows else is_ruled is False and table.is_grid


def continues_cell(table: Table, above: Cell, cell: Cell) -> bool:
    last, first = max(above.phrases, key=lambda phrase: phrase.baseline), cell.phrases[0]
    if cell.rows.stop <= table.heading_rows or starts_lower(first):
        return True
    return (
        not first.is_value
        and first.baseline - last.baseline < 1.3 * first.size
        and len(above.rows) < 2 * len(above.phrases) + 4
    )
