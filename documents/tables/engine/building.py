"""From a file to a typed Parquet file for each of its tables."""

import csv
import glob
import re
import unicodedata
from pathlib import Path, PurePath
from typing import Any

import duckdb

from documents.readers import limits as reading_limits
from documents.readers.base import check_size, parsing
from documents.tables.engine import delimited, limits, totals, workbooks
from documents.tables.engine.columns import types_of
from documents.tables.engine.database import Database, connect, identifier, literal, rows_of
from documents.tables.engine.layout import Layout, column_names
from documents.tables.engine.shapes import Typed
from documents.tables.engine.sheet import Notes, Sheet, shown
from documents.tables.engine.values import for_json

SAMPLE_ROWS = 3
MAX_NAME_CHARS = 60


def name_for(database: Database, *parts: str | None) -> str:
    """One that SQL takes without quotes."""

    def words(part: str) -> str:
        kept = (
            each if unicodedata.category(each)[0] in "LNM" else " "
            for each in unicodedata.normalize("NFKC", part).lower()
        )
        return "_".join("".join(kept).split())[:MAX_NAME_CHARS].strip("_")

    name = "_".join(dict.fromkeys(filter(None, (words(part) for part in parts if part)))) or "table"
    reserved = "SELECT 1 FROM duckdb_keywords() WHERE keyword_name = ? AND keyword_category != 'unreserved'"
    return f"t_{name}" if re.match("[0-9]", name) or rows_of(database, reserved, name) else name


def load_as_text(database: Database, layout: Layout, scratch: Path) -> int:
    """Makes the table `raw`, and says how many rows it has."""
    count = 0
    with scratch.open("w", encoding="utf-8", errors="replace", newline="") as file:
        writer = csv.writer(file, lineterminator="\r\n")
        for count, row in enumerate(layout.data(), 1):
            writer.writerow([count, *row])
    check_size(layout.width, limits.COLUMNS)
    raw_columns = [f"c{number}" for number in range(layout.width)]
    declared = ", ".join(["place: 'BIGINT'", *(f"{raw}: 'VARCHAR'" for raw in raw_columns)])
    trimmed = [
        f"nullif(trim({raw}, ' ' || chr(9) || chr(10) || chr(160) || chr(12288)), '') AS {raw}" for raw in raw_columns
    ]
    longest_line = max(scratch.stat().st_size, 1024)
    options = f"""auto_detect = false, header = false, columns = {{{declared}}}, delim = ',', quote = '"', escape = '"',
        new_line = '\\r\\n', null_padding = true, parallel = false, max_line_size = {longest_line}"""
    source = f"read_csv({literal(glob.escape(str(scratch)))}, {options})"
    rows_of(database, f"CREATE TABLE raw AS SELECT {', '.join(['place', *trimmed])} FROM {source}")
    scratch.unlink()
    return count


def drop_totals_and_type(database: Database, names: dict[str, str], count: int, notes: Notes) -> list[Typed]:
    """A total's label would make a column of dates or years text, so columns are first judged without such rows."""
    suspects, first_notes = totals.mark_suspects(database, list(names), count, notes), Notes()
    types = types_of(database, names, "(FROM raw ANTI JOIN suspects USING (place))" if suspects else "raw", first_notes)
    dropped = totals.totals_in(database, list(names), types, notes) if suspects else []
    rows_of(database, "DELETE FROM raw WHERE list_contains(?::BIGINT[], place)", dropped)
    if len(dropped) < suspects:
        return types_of(database, names, "raw", notes)
    notes += first_notes
    return types


def table_of(database: Database, sheet: Sheet, file_name: str, target: Path) -> dict[str, Any] | None:
    layout = Layout(sheet)
    rows_of(database, "DROP TABLE IF EXISTS raw; DROP TABLE IF EXISTS suspects")
    count = load_as_text(database, layout, target.with_suffix(".csv"))
    if not layout.width:
        return None
    names = {f"c{number}": name for number, name in enumerate(column_names(layout.names, layout.width, sheet.notes))}
    types = drop_totals_and_type(database, names, count, sheet.notes)
    picks = ", ".join(
        f"{typed.expression} AS {identifier(name)}" for typed, name in zip(types, names.values(), strict=True)
    )
    [(rows,)] = rows_of(
        database, f"COPY (SELECT {picks} FROM raw) TO {literal(str(target))} (FORMAT parquet, COMPRESSION zstd)"
    )
    sample = rows_of(database, f"SELECT {picks} FROM raw LIMIT {SAMPLE_ROWS}")
    return {
        "name": name_for(database, PurePath(file_name).stem, sheet.name),
        "sheet": sheet.name,
        "file": target.name,
        "rows": rows,
        "columns": list(names.values()),
        "types": [typed.type for typed in types],
        "sample": [[shown(cell) if isinstance(cell, str) else for_json(cell) for cell in row] for row in sample],
        "notes": sheet.notes,
    }


def build(text: Path, workbook: Path | None, file_name: str, folder: Path) -> list[dict[str, Any]]:
    """From the `workbook` if there is one, or else from the delimited `text`."""
    with connect(reading_limits.MEMORY_BYTES // 2) as database:
        with parsing():
            sheets = (
                list(workbooks.sheets_of(workbook, text.read_text("utf-8"))) if workbook else [delimited.sheet_of(text)]
            )
        try:
            tables = [
                table_of(database, sheet, file_name, folder / f"{number}.parquet")
                for number, sheet in enumerate(sheets)
            ]
        except duckdb.OutOfMemoryException:
            raise MemoryError from None
    return [table for table in tables if table]
