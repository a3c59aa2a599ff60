"""A whole result as a file that a spreadsheet opens without running any of its text."""

import csv
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, datetime
from decimal import Decimal
from itertools import chain, islice
from pathlib import Path
from typing import Any
from unicodedata import east_asian_width

import xlsxwriter

from documents.tables.engine import limits
from documents.tables.engine.formulas import cell_as_text, without_inner_formulas
from documents.tables.engine.statement import Rejected
from documents.tables.engine.values import Column, for_json, size_of

Rows = Iterator[tuple[Any, ...]]

FIRST_ROWS = 5
ROWS_THAT_SET_WIDTHS = 100
NARROWEST, WIDEST = 10, 60
MAX_CELL_CHARS = 32_767
# One tiny value gives its whole column many decimals, which are then not worth showing.
MAX_PADDED_DECIMALS = 4
FIRST_YEAR = 1900  # of Excel's calendar
HOURS = re.compile(r"(\d+):(\d\d):(\d\d(?:\.\d+)?)")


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


def width_of(cell: Any) -> int:
    return sum(1 + (east_asian_width(letter) in "WF") for letter in str(as_cell(cell))[:WIDEST])


def write_xlsx(columns: list[Column], rows: Rows, target: Path) -> int:
    """Return the number of cells whose text reads like a formula."""
    first_rows, formulas = [tuple(each.name for each in columns), *islice(rows, ROWS_THAT_SET_WIDTHS)], 0
    with xlsxwriter.Workbook(
        target, {"constant_memory": True, "remove_timezone": True, "tmpdir": str(target.parent)}
    ) as workbook:
        sheet, bold = workbook.add_worksheet(), workbook.add_format({"bold": True})
        forms = ("yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss", "[h]:mm:ss")
        days, times, hours = (workbook.add_format({"num_format": form}) for form in forms)
        sheet.freeze_panes(1, 0)
        sheet.repeat_rows(0)
        for column, cells in enumerate(zip(*first_rows, strict=True)):
            decimals = columns[column].decimals or 0
            padded = {"num_format": f"0.{'0' * decimals}"} if 0 < decimals <= MAX_PADDED_DECIMALS else {}
            # Excel shows ### for a number that does not fit, and later rows may have longer ones.
            width = min(max(NARROWEST, *map(width_of, cells)) + 5, WIDEST)
            sheet.set_column(column, column, width, workbook.add_format(padded) if padded else None)
        for number, row in enumerate(chain(first_rows, rows)):
            for column, cell in enumerate(row):
                if isinstance(cell, date) and cell.year >= FIRST_YEAR:
                    sheet.write_datetime(number, column, cell, times if isinstance(cell, datetime) else days)
                elif number and columns[column].type == "INTERVAL" and (parts := HOURS.fullmatch(cell or "")):
                    seconds = int(parts[1]) * 3600 + int(parts[2]) * 60 + float(parts[3])
                    sheet.write_number(number, column, seconds / 86_400, hours)
                elif not isinstance(plain := as_cell(cell), str):
                    sheet.write(number, column, plain)
                elif len(plain) > MAX_CELL_CHARS:
                    raise Rejected("cell_too_long")
                else:
                    sheet.write_string(number, column, plain, None if number else bold)
                    formulas += plain.startswith("=")
        sheet.autofilter(0, 0, number, len(columns) - 1)
    return formulas


WRITERS = {"csv": write_csv, "xlsx": write_xlsx}


def write(columns: list[Column], rows: Rows, target: Path, file_format: str) -> dict[str, Any]:
    tally = Tally()
    formulas = WRITERS[file_format](columns, tally.within_limits(rows), target)
    is_truncated = len(tally.first_rows) < tally.rows
    return {"rows": tally.first_rows, "truncated": is_truncated, "row_count": tally.rows, "formulas": formulas}
