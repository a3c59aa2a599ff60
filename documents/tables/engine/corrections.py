"""The user's corrections to how a table was read."""

import hashlib
import json
import re
from dataclasses import replace
from typing import Any

from documents.tables.engine.sheet import Area, shown
from documents.tables.engine.structure.frames import Frame, names_of
from documents.tables.engine.structure.grid import Grid
from documents.tables.engine.structure.headers import Head, find_head
from documents.tables.engine.table import Table, TableReader

Correction = dict[str, Any]

RANGE = re.compile(r"([A-Z]{1,3})([0-9]+):([A-Z]{1,3})([0-9]*)")


def letters_of(column: int) -> str:
    return (letters_of(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def column_of(letters: str) -> int:
    return sum(26**power * (ord(letter) - ord("A") + 1) for power, letter in enumerate(reversed(letters))) - 1


def top_of(frame: Frame) -> int:
    """A table that shares an earlier one's header starts with its body."""
    return next((row for row in frame.head.header[:1] if row >= frame.area.top), frame.head.start)


def range_of(frame: Frame) -> str:
    area = frame.area
    return f"{letters_of(area.left)}{top_of(frame) + 1}:{letters_of(area.right)}{max(area.bottom, top_of(frame)) + 1}"


def fingerprint_of(grid: Grid, frame: Frame) -> str:
    """A correction outlives its file only while the header stays the same."""
    return hashlib.sha256(json.dumps(names_of(grid, frame.area, frame.head)).encode()).hexdigest()[:16]


def label_of(grid: Grid, row: int, area: Area) -> str:
    return shown(next(iter(grid.filled(row, area)), ""))


def labelled_row(grid: Grid, area: Area, row: int, label: str) -> int | None:
    """`row` if it still has the label, or else the nearest row that has it: a replacement can move rows."""
    if area.top <= row <= area.bottom and label_of(grid, row, area) == shown(label):
        return row
    alike = (each for each in grid.filled_rows(area).tolist() if label_of(grid, each, area) == shown(label))
    return min(alike, key=lambda each: abs(each - row), default=None)


def area_of(grid: Grid, correction: Correction) -> Area | None:
    if not (found := RANGE.fullmatch(correction.get("range") or "")):
        return None
    last_row, last_column = grid.height - 1, grid.width - 1
    left, right = sorted(min(column_of(letters), last_column) for letters in (found[1], found[3]))
    top = min(max(int(found[2]) - 1, 0), last_row)
    area = Area(top, left, max(min(int(found[4] or grid.height) - 1, last_row), top), right)
    if found[4] and (before := correction.get("before")):
        following = grid.filled_rows(area._replace(top=area.bottom + 1, bottom=last_row))
        if not len(following) or label_of(grid, following[0], area) != shown(before):
            end = labelled_row(grid, area._replace(top=top + 1, bottom=last_row), area.bottom + 1, before)
            return area._replace(bottom=last_row if end is None else end - 1)
    return area


def corrected_frame(grid: Grid, frame: Frame, correction: Correction) -> Frame:
    area = area_of(grid, correction) or frame.area._replace(top=top_of(frame))
    count = correction.get("header_rows")
    if area.top == top_of(frame) and count in (None, frame.head.start - area.top):
        return replace(frame, area=area._replace(top=frame.area.top))
    if count is None:
        return Frame(area, find_head(grid, area), frame.caption)
    start = min(area.top + count, area.bottom + 1)
    return Frame(area, Head(start, header=grid.filled_rows(area._replace(bottom=start - 1)).tolist()), frame.caption)


def corrected(grid: Grid, frame: Frame, correction: Correction) -> Table:
    frame = corrected_frame(grid, frame, correction)
    area, chosen = frame.area._replace(top=top_of(frame)), {}
    for each in correction.get("rows") or []:
        row = labelled_row(grid, area, each["row"] - 1, each["label"]) if "label" in each else each["row"] - 1
        if row is not None:
            chosen[row] = bool(each["data"])
    table = TableReader(grid, frame, correction.get("columns") or {}, chosen).read()
    table.notes.add("corrected")
    return table
