"""A workbook's stored values, which are more exact than the text that its cells show."""

import re
from collections.abc import Iterator
from datetime import datetime, time, timedelta
from itertools import repeat
from pathlib import Path
from typing import Any

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from documents.tables.engine.cell_styles import apply_styles, styles_of
from documents.tables.engine.numbers import MAX_COUNTING_DIGITS
from documents.tables.engine.sheet import STORED_NUMBER, Area, Notes, Row, Sheet, as_typed

CELL_ERROR = re.compile(r"\| (?:#(?:N/A|DIV/0!|REF!|VALUE!|NAME\?|NUM!|NULL!) |\[formula with no saved result)")
ZERO_PADDED = re.compile(r"0\d+")


def number_as_text(number: float) -> str:
    # Spreadsheets calculate in binary, and so store 0.1 as 0.0999999999999943 after a subtraction.
    rounded = round(number, 6)
    return f"{rounded if rounded and abs(number - rounded) < 1e-9 else number:.15g}"


def as_text(value: Any) -> str:
    if isinstance(value, str):
        return as_typed(value)
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        is_a_long_code = 10**MAX_COUNTING_DIGITS <= value < 10**20
        return f"{value:.0f}" if is_a_long_code else STORED_NUMBER + number_as_text(value)
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        return f"{STORED_NUMBER}{'-' * (value.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(value.date() if isinstance(value, datetime) and value.time() == time() else value)


def padded_numbers(text: str) -> dict[tuple[int, str], str]:
    """By column and value, the cells that are formatted with leading zeros, such as postcodes."""
    lines = (line for line in text.splitlines() if "| 0" in line)
    cells = (
        each
        for line in lines
        for each in enumerate(re.split(r" (?<!\\)\| ", line.removeprefix("| ").removesuffix(" |")))
    )
    return {
        (column, f"{STORED_NUMBER}{cell.lstrip('0') or 0}"): cell
        for column, cell in cells
        if ZERO_PADDED.fullmatch(cell)
    }


def in_place(rows: list[Row], top: int, left: int) -> Iterator[Row]:
    """calamine starts at the first filled cell, and users know a cell by its place on the sheet."""
    yield from repeat([], top)
    yield from ([""] * left + row for row in rows)


def sheets_of(path: Path, text: str) -> Iterator[Sheet]:
    """`text` is the workbook as it was read for the agent. It shows what the stored values leave out."""
    sections = re.split(r"^## ", text, flags=re.M)[1:]
    with path.open("rb") as file:
        workbook = CalamineWorkbook.from_filelike(file)
    styles = styles_of(path)
    for entry in workbook.sheets_metadata:
        if entry.typ != SheetTypeEnum.WorkSheet:
            continue
        source, notes = workbook.get_sheet_by_name(entry.name), Notes()
        rows = [list(map(as_text, row)) for row in source.to_python()]
        titles = (f"{entry.name}\n", f"{entry.name} (hidden sheet)\n")
        section = next((each for each in sections if each.startswith(titles)), "")
        if padded := padded_numbers(section):
            rows = [[padded.get(cell, cell[1]) for cell in enumerate(row)] for row in rows]
        if entry.visible != SheetVisibleEnum.Visible or "hidden or filtered out" in section:
            notes.add("hidden")
        if errors := len(CELL_ERROR.findall(section)):
            notes.add("cell_errors", count=errors)
        merges = [Area(*first, *last) for first, last in source.merged_cell_ranges or []]
        sheet = Sheet(entry.name, in_place(rows, *source.start or (0, 0)), notes, merges, is_laid_out=True)
        apply_styles(sheet, styles.get(entry.name, []))
        yield sheet
