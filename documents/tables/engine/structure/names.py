"""The names of a table's columns, from all the rows of its header."""

import re
from collections import Counter

from documents.tables.engine.sheet import STORED_NUMBER, Area, Notes
from documents.tables.engine.structure.grid import Grid

UNIT_LABEL = re.compile(r"units?:?|单位", re.I)


def on_one_line(cell: str) -> str:
    return " ".join(cell.replace(STORED_NUMBER, "").split())


def header_levels(grid: Grid, area: Area, rows: list[int]) -> list[tuple[str, ...]]:
    """For each column of the area, the labels that stand over it, from the top down."""
    written = [[on_one_line(cell) for cell in grid.cells(row, area)] for row in rows]
    levels: list[list[str]] = [[] for _ in range(area.width)]
    group_starts: set[int] = set()
    for number, (row, cells) in enumerate(zip(rows, written, strict=True)):
        has_more_below = [any(column) for column in zip(*written[number + 1 :], strict=True)] or [False] * area.width
        if number and UNIT_LABEL.fullmatch(cells[0]):
            cells[0] = ""
        has_merges = any(grid.is_merged_across(row, area.left + at) for at, cell in enumerate(cells) if cell)
        label, merged_to, spreads = "", -1, False
        for at, cell in enumerate(cells):
            if cell:
                merge = grid.merges.get((row, area.left + at))
                label, merged_to = cell, merge.right - area.left if merge else at
                # Without merges, a label holds until the next one, but the first column's own name does not.
                spreads = not has_merges and (at > 0 or has_more_below[0])
            elif at in group_starts:
                spreads = False
            if (at <= merged_to or (spreads and has_more_below[at])) and levels[at][-1:] != [label]:
                levels[at].append(label)
        group_starts |= {at for at, cell in enumerate(cells) if cell}
    return [tuple(each) for each in levels]


def written_names(grid: Grid, area: Area, header: list[int], details: list[int]) -> list[str]:
    """Details of the columns go into the names only as far as they tell equal names apart."""
    names = [" ".join(levels) for levels in header_levels(grid, area, header)]
    for row in details:
        cells, counts = [on_one_line(cell) for cell in grid.cells(row, area)], Counter(names)
        variants = Counter(name for name, _cell in set(zip(names, cells, strict=True)))
        names = [
            f"{name} {cell}" if name and counts[name] > 1 and variants[name] > 1 else name
            for name, cell in zip(names, cells, strict=True)
        ]
    return names


def unique_names(given: dict[int, str], notes: Notes) -> list[str]:
    """`given` goes by the number of the column. SQL ignores letter case, so names must differ in more."""
    names: list[str] = []
    taken, has_header = {name.casefold() for name in given.values()}, any(given.values())
    used: set[str] = set()
    repeats: Counter[str] = Counter()
    for number, name in given.items():
        chosen = stem = name or f"column_{number}"
        while chosen.casefold() in used or (chosen != name and chosen.casefold() in taken):
            repeats[stem] += 1
            chosen = f"{stem}_{repeats[stem] + 1}"
        if has_header and chosen != name:
            notes.add("repeated_header" if name else "empty_header", number=number, header=name, column=chosen)
        used.add(chosen.casefold())
        names.append(chosen)
    return names


def free_name(name: str, taken: list[str]) -> str:
    """For a column that we add beside the file's own."""
    used = {each.casefold() for each in taken}
    choices = (name, *(f"{name}_{number}" for number in range(2, len(taken) + 3)))
    return next(each for each in choices if each.casefold() not in used)
