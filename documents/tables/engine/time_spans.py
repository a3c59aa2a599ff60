"""Lengths of time, such as 38:15. As text, 9:30 would sort after 112:00."""

import re

from documents.tables.engine.shapes import Column, Typed
from documents.tables.engine.sheet import STORED_NUMBER, Notes

DURATION = re.compile(rf"{STORED_NUMBER}?(-?)([0-9]{{1,6}}):([0-9]{{2}})(?::([0-9]{{2}}(?:\.[0-9]{{1,6}})?))?")
TIME_OF_DAY = re.compile(r"([01]\d|2[0-3]):.*")


def as_duration(column: Column, notes: Notes, *, is_chosen: bool = False) -> Typed | None:
    """Times of day such as 09:30 stay text, which sorts them rightly."""
    shapes = [shape for shape in column.shapes if DURATION.fullmatch(shape.mask)]
    cells = [cell for shape in shapes for cell in shape.cells]
    if not is_chosen and (not column.mostly(shapes) or all(map(TIME_OF_DAY.fullmatch, cells))):
        return None
    seconds = {
        cell: (-1 if found[1] else 1) * (int(found[2]) * 3600 + int(found[3]) * 60 + float(found[4] or 0))
        for cell in cells
        if (found := DURATION.fullmatch(cell)) and int(found[3]) < 60
    }
    if short := next((shape for shape in shapes if shape.mask.count(":") == 1), None):
        notes.add("hours_and_minutes", column=column.name, example=short.example)
    values = {cell: as_clock(each) for cell, each in seconds.items()}
    return Typed("INTERVAL", values, amounts=seconds, decimals=0, choice={"type": "duration"})


def as_clock(seconds: float) -> str:
    minutes, rest = divmod(abs(seconds), 60)
    return f"{'-' * (seconds < 0)}{minutes // 60:.0f}:{minutes % 60:02.0f}:{rest:09.6f}"
