"""Finds the tables that have few rules or none, by phrases that stand in columns."""

import re
from collections.abc import Iterator
from itertools import pairwise
from statistics import median

from ..marks import UNKNOWN_GLYPH
from .columns import ALIGNMENTS, are_aligned
from .drawings import Fill, Rules, shading_edges
from .geometry import Box, bounding_box, centre, x_overlap
from .lines import Line, Phrase, is_list_item
from .rows import has_figures, starts_lower
from .tables import Table

CAPTION = re.compile(
    r"(?i)(?:table|figure|fig\.|exhibit|chart|tabelle|tableau|tabla|[表图]) ?[A-Z]{0,2}[-.]?\d"
    r"|(?:sources?|notes?) ?[:.]"
)
MOST_LINES_BETWEEN_ROWS = 14
PAGE_NUMBERS = re.compile(r"\d{1,3}(?:(?:, |–)\d{1,3})*")
OPERATORS = {"=", "+", "≤", "≥", "∈", "<-", "|", "{", "}", UNKNOWN_GLYPH}


def tables_among(lines: list[Line], rules: Rules, fills: list[Fill]) -> Iterator[tuple[int, int, Table]]:
    """Yield (start, end, table), where lines[start:end] are the table's lines."""
    index = floor = 0
    while index < len(lines):
        if not is_row(lines[index]) or lines[index][0].size > 1.4 * lines[index][-1].size:
            index += 1
            continue
        stop = last_row(lines, index) + 1
        rows = [line for line in lines[index:stop] if is_row(line)]
        if len(rows) > 1:
            start, end = first_line(lines, index, floor, rows, rules), end_of_last_row(lines, stop, rows, rules)
            phrases = [phrase for line in lines[start:end] for phrase in line]
            box = bounding_box(phrases).grown(2)
            shading = shading_edges([fill for fill in fills if box.touches(fill.box)])
            table = Table(phrases, rules.within(box).adding(shading), is_grid=False)
            if is_real_table(table, rows):
                yield start, end, table
                floor = stop = end
        index = stop


def is_row(line: Line) -> bool:
    return len(line) > 1 and not (CAPTION.match(line[0].text) or is_list_item(line) or is_justified(line))


def is_justified(line: Line) -> bool:
    """Whether it is a sentence whose gaps were widened to reach the margin."""
    return (
        all(before.gap_in_sentence(after) < 1.2 for before, after in pairwise(line))
        and sum(len(phrase.words) for phrase in line) > max(8, 3 * len(line))
        and not line[-1].is_value
    )


def step(above: Line, below: Line) -> float:
    return (below[0].baseline - above[0].baseline) / max(below[0].size, above[0].size)


def second_column(rows: list[Line]) -> Box:
    """Return the median extent of the phrases that follow the row labels."""
    margin = min(row[0].left for row in rows)
    seconds = [row[1] if row[0].left < margin + 6 * row[0].size else row[0] for row in rows]
    return Box(median(phrase.left for phrase in seconds), 0, median(phrase.right for phrase in seconds), 0)


def last_row(lines: list[Line], first: int) -> int:
    last, rows = first, [lines[first]]
    for index in range(first + 1, len(lines)):
        line, distance = lines[index], step(lines[index - 1], lines[index])
        is_like_last_row = has_figures(line) and len(line) == len(rows[-1]) > 2
        if distance > (7 if is_like_last_row else 4) or index - last > MOST_LINES_BETWEEN_ROWS:
            break
        if not (is_row(line) or keeps_columns(line, rows[-1])):
            if ends_table(line, rows[-5:]):
                break
        elif (index - last > 1 or distance > 2) and starts_another(line, rows, distance):
            break
        else:
            last = index
            rows.append(line)
    return last


def keeps_columns(line: Line, row: Line) -> bool:
    """Cells full of text can look like one justified sentence, but they line up with the row above."""
    return len(line) > 1 and all(any(abs(phrase.left - other.left) < 0.5 for other in row) for phrase in line)


def ends_table(line: Line, rows: list[Line]) -> bool:
    """A caption, a heading or prose ends a table. A wrapped cell, or the heading of some rows, does not."""
    if CAPTION.match(line[0].text) or (
        any(map(has_figures, rows)) and line[0].size > 1.25 * max(row[0].size for row in rows)
    ):
        return True
    text, size = bounding_box(line[-1:] if is_list_item(line) else line), line[-1].size
    second, whole = second_column(rows), bounding_box([phrase for row in rows for phrase in row])
    starts_in_first_column = text.left <= min(second.left - 2 * size, whole.left + 0.15 * whole.width)
    may_head_group = (
        text.right < whole.left + 0.75 * whole.width and not line[-1].text.endswith(".") and len(rows[-1]) > 2
    )
    return starts_in_first_column and text.right > second.left + size and not may_head_group


def starts_another(line: Line, rows: list[Line], distance: float) -> bool:
    """Whether a line that is set apart from the rows above it starts a new table."""
    recent = [phrase for row in rows[-6:] for phrase in row]
    if len(rows) == 1 and is_page_header(rows[0]) and not are_aligned(recent[-1], line[-1], 0.2):
        return True
    # Figures need not line up with the headings above them, nor with a total.
    if has_figures(line) and (sum(map(has_figures, rows[-6:])) < 2 or len(line) == len(rows[-1]) > 2):
        return 2 * sum(stands_over(phrase, line, 3) for phrase in recent) < len(recent)
    if len(rows) == 1 and not has_figures(rows[0]):
        return distance > 2.6 and not all(stands_over(phrase, line, 0) for phrase in recent[1:])
    if not has_figures(line) and all(map(has_figures, rows[-2:])):
        return True
    fitting = sum(any(are_aligned(phrase, other, 1.0) for other in recent) for phrase in line)
    return fitting < (0.7 if len(rows) > 3 and not has_figures(line) else 0.5) * len(line)


def stands_over(phrase: Phrase, line: Line, slack: float) -> bool:
    return any(x_overlap(phrase, other) > -slack * phrase.size for other in line)


def is_page_header(line: Line) -> bool:
    return len(line) == 2 and any(phrase.text.isdecimal() and len(phrase.text) < 4 for phrase in line)


def first_line(lines: list[Line], start: int, floor: int, rows: list[Line], rules: Rules) -> int:
    """Extend the table upwards over column headings that stand alone on their line."""
    index = start
    while index > max(floor, start - 5) and is_column_heading(lines[index - 1], lines[index], rows, rules):
        index -= 1
    return index


def is_column_heading(line: Line, below: Line, rows: list[Line], rules: Rules) -> bool:
    phrase, whole, second = line[0], bounding_box([phrase for row in rows for phrase in row]), second_column(rows)
    if step(line, below) > 2.2 or CAPTION.match(phrase.text) or phrase.size > 1.25 * rows[0][0].size:
        return False
    under = [rule for rule in rules.horizontal if phrase.baseline < rule.top < below[0].baseline - phrase.size / 2]
    if any(rule.runs_across(whole) for rule in under):
        return False
    if phrase.left < min(median(row[0].right for row in rows), second.left):
        over = [rule for rule in rules.horizontal if 0 < phrase.top - rule.top < phrase.size]
        return phrase.right < second.left and any(rule.runs_across(whole) for rule in over)
    is_title = abs(centre(phrase) - centre(whole)) < phrase.size and not (
        under or are_aligned(phrase, rows[-1][-1], 0.2)
    )
    return phrase.right < whole.right + 3 * phrase.size and not is_title


def end_of_last_row(lines: list[Line], stop: int, rows: list[Line], rules: Rules) -> int:
    """Extend the table downwards over cells that wrap."""
    second = second_column(rows)
    while stop < len(lines) and len(lines[stop]) == 1 and step(lines[stop - 1], lines[stop]) < 1.45:
        phrase, above = lines[stop][0], lines[stop - 1][0]
        is_closed = any(
            above.baseline < rule.top < phrase.baseline and x_overlap(rule, phrase) > 0 for rule in rules.horizontal
        )
        in_one_column = phrase.left > second.left - phrase.size or (phrase.right < second.left and starts_lower(phrase))
        is_total = phrase.is_value and any(abs(phrase.right - other.right) < 4 for other in rows[-1][1:])
        if not is_total and (is_closed or not in_one_column or CAPTION.match(phrase.text)):
            break
        stop += 1
    return stop


def is_real_table(table: Table, rows: list[Line]) -> bool:
    """Reject formulas, program code and tables of contents, which also have wide gaps."""
    width = len(table.edges) + 1
    full_rows = sum(count > 1 for count in table.filled_columns)
    figures = sum(map(has_figures, rows))
    if width < 2 or full_rows < (2 if figures and width > 2 else 3) or is_contents(rows):
        return False
    if (
        2 * figures < len(rows)
        and len(table.rules.horizontal) < len(rows)
        and 2 * sum(map(is_formula_or_code, rows)) >= len(rows)
    ):
        return False
    by_column: dict[int, list[Phrase]] = {}
    for line in table.lines:
        for entry in line.entries if len(line.entries) > 1 else ():
            by_column.setdefault(entry.first, []).append(entry.phrase)
    aligned = sum(map(count_aligned, by_column.values()))
    return aligned >= 0.7 * sum(map(len, by_column.values())) or (figures > 0 and has_columns_of_figures(table))


def has_columns_of_figures(table: Table) -> bool:
    """Signs and brackets keep figures from lining up exactly."""
    lines = [line for line in table.lines if line.values]
    is_tidy = 5 * sum(len(line.cells) < len(line.entries) for line in lines) <= len(lines)
    shared = max((len(above.values & below.values) for above, below in pairwise(lines)), default=0)
    if len(lines) == 1 and len(lines[0].values) > 2:
        shared = len(lines[0].values & table.lines[0].cells.keys())
    return (
        is_tidy
        and shared >= (1 if table.rules.horizontal else 2)
        and not any(is_formula_or_code([*line.cells.values()]) for line in lines)
    )


def is_formula_or_code(line: Line) -> bool:
    words = [word for phrase in line for word in phrase.words]
    return any(word.text in OPERATORS for word in words) or (
        len(line) == 2 and all(word.style.font.monospaced for word in words)
    )


def count_aligned(column: list[Phrase]) -> int:
    """Count the phrases that share their left edge, right edge or centre with another."""
    aligned: set[Phrase] = set()
    for edge in ALIGNMENTS:
        for one, other in pairwise(sorted(column, key=edge)):
            if edge(other) - edge(one) < 0.15 * one.size:
                aligned |= {one, other}
    return len(aligned)


def is_contents(rows: list[Line]) -> bool:
    """Whether it is a table of contents or an index. Unlike a real table with leaders, these have no headings."""
    if all(len(row) == 2 and row[0].has_leader and PAGE_NUMBERS.fullmatch(row[1].text) for row in rows):
        return True
    pages = [
        int(row[-1].text)
        for row in rows
        if row[-1].text.isdecimal() and len(row[-1].text) < 5 and len(row) <= 3 and not row[-2].is_value
    ]
    rising = sum(before <= after for before, after in pairwise(pages))
    return any(row[-2].has_leader for row in rows) and len(pages) > 0.6 * len(rows) and rising >= 0.9 * (len(pages) - 1)
