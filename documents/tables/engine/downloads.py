"""A whole result as a file that a spreadsheet opens without running any of its text."""

import csv
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from decimal import Decimal
from itertools import chain, islice
from pathlib import Path
from typing import Any

import xlsxwriter

from documents.tables.engine import layout, limits
from documents.tables.engine.formulas import cell_as_text, without_inner_formulas
from documents.tables.engine.statement import Rejected
from documents.tables.engine.values import Column, for_json, size_of

Rows = Iterator[tuple[Any, ...]]

FIRST_ROWS = 5
ROWS_THAT_SET_WIDTHS = 100
# Each row's height stays in memory, so those of later rows are left to the spreadsheet program.
ROWS_WITH_HEIGHTS = 10_000
NOTES_WIDTH = 80
MAX_CELL_CHARS = 32_767
# One tiny value gives its whole column many decimals, which are then not worth showing.
MAX_PADDED_DECIMALS = 4
FIRST_YEAR = 1900  # of Excel's calendar
HOURS = re.compile(r"(\d+):(\d\d):(\d\d(?:\.\d+)?)")
# Without this format, LibreOffice shows some of a styled column's truth values as 0 and 1.
TRUTH = '"TRUE";"TRUE";"FALSE"'
TOP = {"valign": "top"}
WRAPPED = TOP | {"text_wrap": True}


@dataclass
class Tally:
    """What has been written so far."""

    rows: int = 0
    size: int = 0
    first_rows: list[list[Any]] = field(default_factory=list)

    def within_limits(self, rows: Iterator[tuple[Any, ...]]) -> Iterator[tuple[Any, ...]]:
        for row in rows:
            self.rows += 1
            self.size += size_of(row)
            if self.rows > limits.DOWNLOAD_ROWS or self.size > limits.DOWNLOAD_BYTES:
                raise Rejected("download_too_large")
            if self.rows <= FIRST_ROWS and self.size <= limits.RESULT_BYTES:
                self.first_rows.append(list(map(for_json, row)))
            yield row


def as_cell(value: Any) -> Any:
    plain = for_json(value)
    return json.dumps(plain, ensure_ascii=False) if isinstance(plain, list | dict) else plain


def for_csv(cell: Any) -> Any:
    if isinstance(cell, str):
        return cell_as_text(cell)
    if isinstance(cell, Decimal):
        return format(cell, "f")
    plain = as_cell(cell)
    return without_inner_formulas(plain, ",") if isinstance(plain, str) else plain


def write_csv(columns: list[Column], rows: Rows, target: Path) -> int:
    """Return the number of cells that got an apostrophe."""
    guarded = 0
    # Without the byte order mark, Excel takes the file for a legacy encoding.
    with target.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        for row in chain([tuple(each.name for each in columns)], rows):
            writer.writerow(cells := list(map(for_csv, row)))
            guarded += sum(isinstance(cell, str) and cell != written for cell, written in zip(row, cells, strict=True))
    return guarded


def write_notes(workbook: Any, sheet: Any, notes: Mapping[str, Any]) -> None:
    """The notes get a sheet of their own, so that the header stays in the first row for filters and programs."""
    sheet.write_comment(0, 0, notes["pointer"])
    sheet.set_header(f"&L&B{notes['pointer']}")
    own, wrapped = workbook.add_worksheet(notes["title"]), workbook.add_format(WRAPPED)
    own.set_tab_color("#D55E00")
    own.set_column(0, 0, NOTES_WIDTH)
    layout.set_up_pages(own, [notes["title"]], [NOTES_WIDTH])
    own.write_string(0, 0, notes["title"], workbook.add_format({"bold": True}))
    for number, line in enumerate(notes["lines"], 1):
        layout.fit_row(own, number, [line], [NOTES_WIDTH])
        own.write_string(number, 0, line, wrapped)


def write_xlsx(columns: list[Column], rows: Rows, target: Path, notes: Mapping[str, Any]) -> int:
    """Return the number of cells whose text reads like a formula."""
    headers = tuple(each.name for each in columns)
    first_rows, formulas = [headers, *islice(rows, ROWS_THAT_SET_WIDTHS)], 0
    texts = [["" if cell is None else str(as_cell(cell)) for cell in cells] for cells in zip(*first_rows, strict=True)]
    widths = layout.widths_of(texts)
    with xlsxwriter.Workbook(
        target, {"constant_memory": True, "remove_timezone": True, "tmpdir": str(target.parent)} | layout.FONT
    ) as workbook:
        sheet = workbook.add_worksheet()
        wrapped, bold = workbook.add_format(WRAPPED), workbook.add_format(WRAPPED | {"bold": True})
        forms = ("yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss", "[h]:mm:ss", TRUTH)
        days, times, hours, truths = (workbook.add_format(TOP | {"num_format": form}) for form in forms)
        sheet.freeze_panes(1, 0)
        layout.set_up_pages(sheet, headers, widths)
        if notes.get("lines"):
            write_notes(workbook, sheet, notes)
        for column, width in enumerate(widths):
            decimals = columns[column].decimals or 0
            padded = {"num_format": f"0.{'0' * decimals}"} if 0 < decimals <= MAX_PADDED_DECIMALS else {}
            sheet.set_column(column, column, width, workbook.add_format(TOP | padded))
        for number, row in enumerate(chain(first_rows, rows)):
            if number <= ROWS_WITH_HEIGHTS:
                layout.fit_row(sheet, number, row, widths)
            for column, cell in enumerate(row):
                if isinstance(cell, date) and cell.year >= FIRST_YEAR:
                    sheet.write_datetime(number, column, cell, times if isinstance(cell, datetime) else days)
                elif number and columns[column].type == "INTERVAL" and (parts := HOURS.fullmatch(cell or "")):
                    seconds = int(parts[1]) * 3600 + int(parts[2]) * 60 + float(parts[3])
                    sheet.write_number(number, column, seconds / 86_400, hours)
                elif isinstance(cell, bool):
                    sheet.write_boolean(number, column, cell, truths)
                elif not isinstance(plain := as_cell(cell), str):
                    sheet.write(number, column, plain)
                elif len(plain) > MAX_CELL_CHARS:
                    raise Rejected("cell_too_long")
                else:
                    sheet.write_string(number, column, plain, wrapped if number else bold)
                    formulas += plain.startswith("=")
        sheet.autofilter(0, 0, number, len(columns) - 1)
    return formulas


def write(
    columns: list[Column], rows: Rows, target: Path, file_format: str, notes: Mapping[str, Any] = {}
) -> dict[str, Any]:
    """`notes` come from caveats.as_sheet. A CSV has no place for them."""
    tally = Tally()
    rows = tally.within_limits(rows)
    formulas = write_csv(columns, rows, target) if file_format == "csv" else write_xlsx(columns, rows, target, notes)
    is_truncated = len(tally.first_rows) < tally.rows
    return {"rows": tally.first_rows, "truncated": is_truncated, "row_count": tally.rows, "formulas": formulas}
