"""A whole result as a file that a spreadsheet opens without running any of its text."""

import csv
import json
import re
from collections.abc import Iterable, Iterator
from datetime import date, datetime
from decimal import Decimal
from itertools import chain
from pathlib import Path
from typing import Any

import xlsxwriter

from documents.tables.engine import limits
from documents.tables.engine.formulas import cell_as_text, without_inner_formulas
from documents.tables.engine.statement import Rejected
from documents.tables.engine.values import Column, for_json, size_of

Rows = Iterable[Iterable[Any]]

MAX_CELL_CHARS = 32_767
FIRST_YEAR = 1900  # of Excel's calendar
HOURS = re.compile(r"(\d+):(\d\d):(\d\d(?:\.\d+)?)")


def within_limits(rows: Iterator[tuple[Any, ...]]) -> Iterator[tuple[Any, ...]]:
    size = 0
    for number, row in enumerate(rows, 1):
        size += size_of(row)
        if number > limits.DOWNLOAD_ROWS or size > limits.DOWNLOAD_BYTES:
            raise Rejected("download_too_large")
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


def write_csv(columns: list[Column], rows: Rows, target: Path) -> None:
    # Without the byte order mark, Excel takes the file for a legacy encoding.
    with target.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows(map(for_csv, row) for row in chain([[each.name for each in columns]], rows))


def write_xlsx(columns: list[Column], rows: Rows, target: Path) -> None:
    with xlsxwriter.Workbook(
        target, {"constant_memory": True, "remove_timezone": True, "tmpdir": str(target.parent)}
    ) as workbook:
        sheet, bold = workbook.add_worksheet(), workbook.add_format({"bold": True})
        forms = ("yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss", "[h]:mm:ss")
        days, times, hours = (workbook.add_format({"num_format": form}) for form in forms)
        sheet.freeze_panes(1, 0)
        sheet.set_column(0, len(columns) - 1, 18)
        for number, row in enumerate(chain([[each.name for each in columns]], rows)):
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


WRITERS = {"csv": write_csv, "xlsx": write_xlsx}
