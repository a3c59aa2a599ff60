"""Labels that hold for several rows: merged, written once for a group, or given by a heading or by indentation."""

import re
from collections import Counter
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from documents.tables.engine.sheet import STORED_NUMBER, Area
from documents.tables.engine.structure.grid import DATE, NUMBER, TEXT, YEAR, Flags, Grid, Rows, Texts
from documents.tables.engine.totals.labels import names_a_total

MAX_LEVELS = 6
MAX_OUTLINE_ROWS = 20_000
OUTLINE_CODE = re.compile(rf"{STORED_NUMBER}?[0-9]{{1,3}}(\.[0-9]{{1,2}})*\.?")

# The cells of a table's rows, by the number of their column on the sheet.
Cells = dict[int, Texts]


def repeat_merged(grid: Grid, rows: Rows, cells: Cells) -> int:
    """Repeats merged labels, and counts the cells that it filled. A merged amount would be added up twice."""
    filled, first = 0, min(cells)
    for (top, column), merge in grid.merges.items():
        if merge.bottom > top and column in cells and len(rows) and rows[0] <= top <= rows[-1]:
            text = grid.text[top, column]
            is_key = column == first and text.removeprefix(STORED_NUMBER).isdigit()
            if grid.kinds[top, column] in (TEXT, DATE) or is_key or holds_years(grid, rows, column):
                start, end = np.searchsorted(rows, [top + 1, merge.bottom + 1])
                cells[column][start:end] = text
                filled += int(end - start)
    return filled


def holds_years(grid: Grid, rows: Rows, column: int) -> bool:
    kinds = grid.kinds[rows[:200], column]
    return bool((kinds == YEAR).any() and not (kinds == NUMBER).any())


def shows_groups(labels: Texts, members: Texts, outer: Flags, is_laid_out: bool) -> bool:
    """In a plain export a label recurs, and its blanks are unknown. A group's label is written just once."""
    starts = np.flatnonzero(labels != "")
    outer_group, group = np.cumsum(outer), np.cumsum(labels != "")
    named = [(outer_group[at], labels[at]) for at in starts.tolist() if not names_a_total(labels[at])]
    if not named or len(set(named)) < len(named) or not labels[0]:
        return False
    pairs = [(number, member) for number, member in zip(group.tolist(), members, strict=True) if member]
    sizes = Counter(group[(members != "") | (labels == "")].tolist())
    if sum(size for size in sizes.values() if size > 1) < sizes.total() * 2 / 3:
        return False
    recurring = Counter(member for _number, member in set(pairs))
    share_recurring = sum(count for count in recurring.values() if count > 1) / max(len(pairs), 1)
    has_subtotals = sum(map(names_a_total, [*labels[starts], *(member for _number, member in pairs)])) > 1
    is_a_cross_table = len(set(pairs)) == len(pairs) and share_recurring > 0.5
    return is_a_cross_table or has_subtotals or (is_laid_out and len(named) > 1 and len(starts) <= 0.6 * len(labels))


def repeat_group_labels(grid: Grid, rows: Rows, cells: Cells) -> list[int]:
    """Fills the leading columns whose label is written once for each group, and says which they are."""
    labels: list[int] = []
    for column in cells:
        kinds = grid.kinds[rows, column]
        is_key = not labels and (kinds == NUMBER).any() and (kinds == 0).mean() >= 0.4 and grid.sheet.is_laid_out
        if (kinds == NUMBER).sum() > np.isin(kinds, (TEXT, YEAR, DATE)).sum() and not is_key:
            break
        labels.append(column)
    filled, outer = [], np.zeros(len(rows), bool)
    for at, (column, _following) in enumerate(pairwise(labels[:MAX_LEVELS])):
        own = cells[column]
        is_written = own != ""
        if is_written.all() and all(grid.kinds[rows, each].all() for each in labels[at:-1]):
            break
        has_member = np.any([cells[each] != "" for each in labels[at + 1 :]], axis=0)
        if (is_blank := ~is_written & has_member).any():
            if not shows_groups(own, cells[labels[at + 1]], outer, grid.sheet.is_laid_out):
                break
            source = np.maximum.accumulate(np.where(is_written | outer, np.arange(len(own)), 0))
            own[is_blank] = own[source[is_blank]]
            filled.append(column)
            outer |= is_written
        else:
            changes = np.append(True, own[1:] != own[:-1])
            if changes.mean() > 0.6:
                break
            outer |= changes
    return filled


def section_columns(grid: Grid, area: Area, headings: list[int], rows: Rows) -> list[Texts]:
    """The headings that each row stands under. Of several in a row, the first is the outer one."""
    runs: list[list[int]] = []
    for heading in headings:
        if runs and np.searchsorted(rows, heading) == np.searchsorted(rows, runs[-1][-1]):
            runs[-1].append(heading)
        else:
            runs.append([heading])
    depth = min(max(map(len, runs), default=0), MAX_LEVELS)
    paths = [[""] * depth]
    for run in runs:
        labels = [grid.filled(row, area)[0].rstrip(":： ") for row in run[-depth:]]
        paths.append(paths[-1][: depth - len(labels)] + labels)
    under = np.searchsorted([run[-1] for run in runs], rows)
    return [np.array(level, object)[under] for level in zip(*paths, strict=True)]


def depths_of(grid: Grid, rows: Rows, column: int) -> NDArray[np.intp]:
    """How far each row's label is indented. All are 0 if the spaces only align the text."""
    if not grid.indents:
        return np.zeros(len(rows), np.intp)
    depths = np.array([grid.indents.get((row, column), 0) for row in rows.tolist()], np.intp)
    for at in np.flatnonzero(grid.kinds[rows[1:], column] == 0) + 1:
        depths[at] = depths[at - 1]
    return depths if len(set(depths.tolist())) <= MAX_LEVELS else np.zeros_like(depths)


def outline_depths(codes: Texts) -> NDArray[np.intp] | None:
    """How deep each row lies in an outline such as 1, 1.1, 1.2, 2. None for any other column."""
    if not OUTLINE_CODE.fullmatch(codes[0]) or len(codes) > MAX_OUTLINE_ROWS:
        return None
    paths = [tuple(code.removeprefix(STORED_NUMBER).rstrip(".").split(".")) for code in codes]
    openings = [below == (*above, "1") for above, below in pairwise(paths) if len(below) > len(above)]
    is_outline = len(openings) > 1 and all(openings) and all(OUTLINE_CODE.fullmatch(code) for code in codes[:-1])
    return np.minimum([len(path) - 1 for path in paths], MAX_LEVELS - 1) if is_outline else None


def parent_columns(labels: Texts, depths: NDArray[np.intp]) -> list[Texts]:
    """For each level of indentation, the label of the row that each row is indented under."""
    if not depths.any():
        return []
    columns = np.full((MAX_LEVELS, len(labels)), "", object)
    parents: list[tuple[int, str]] = []
    for at, (label, depth) in enumerate(zip(labels, depths.tolist(), strict=True)):
        parents = [parent for parent in parents if parent[0] < depth]
        columns[: len(parents), at] = [name for _depth, name in parents]
        parents.append((depth, label))
    return list(columns)
