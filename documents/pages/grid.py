"""Tables in the preview, and results as downloads."""

from collections import Counter
from collections.abc import Callable, Generator, Sequence
from functools import partial
from pathlib import Path, PurePath
from typing import Any

from django.core.paginator import Paginator
from django.http import HttpResponseBase

from core.errors import TooBusy, Unprocessable
from documents.models import StoredFile
from documents.pages.table_corrections import COLUMN_TYPES, column_controls
from documents.search.collection import Files
from documents.storage import CHUNK_BYTES
from documents.storage.serving import content_type_of, disposition, streamed
from documents.storage.staging import scratch_folder
from documents.tables import catalog, querying
from documents.tables.catalog import Catalog, Table
from documents.tables.corrections import MAX_HEADER_ROWS
from documents.tables.grid import page_of_cells, page_of_table

ROWS_A_PAGE = 100
FORMATS = ("csv", "xlsx")


def tab_labels(tables: Sequence[Table]) -> list[str]:
    on_sheet = Counter(table.entry["sheet"] for table in tables)
    return [
        sheet if (sheet := table.entry["sheet"]) and on_sheet[sheet] == 1 else table.entry.get("caption") or table.name
        for table in tables
    ]


def reading_of(known: Catalog, table: Table, page: int, *, wants_cells: bool, can_correct: bool) -> dict[str, Any]:
    """One page of the table or, for correcting its range, of its sheet's cells."""
    cells = known.auxiliary(table, "cells") if can_correct and table.entry.get("range") else None
    shown = cells if cells and wants_cells else table
    rows = Paginator(range(shown.entry["rows"]), ROWS_A_PAGE).get_page(page)
    start, context = (rows.number - 1) * ROWS_A_PAGE, {"rows": rows, "can_correct": bool(cells)}
    if shown is cells:
        context |= {"shows_cells": True, "max_header_rows": MAX_HEADER_ROWS}
        return context | {"page": page_of_cells(shown, table, start, ROWS_A_PAGE)}
    if cells:
        context["controls"] = column_controls(table)
        context["column_types"] = [(key, str(label)) for key, (label, _choice) in COLUMN_TYPES.items()]
    return context | {"page": page_of_table(known, table, start, ROWS_A_PAGE)}


def grid_of(
    file: StoredFile, collections: Sequence[Files], sheet: int | str, page: int, sql: str, **options: bool
) -> dict[str, Any]:
    """One page of one of the file's tables, or else the result of `sql`.

    `sheet` is the number of its tab, or the name of its sheet. The options are those of `reading_of`.
    """
    known = catalog.built_for(collections, file)
    tables = [table for table in known.of_file(file) if not table.is_auxiliary]
    if not tables:
        causes = [catalog.why_unread(each) for each in known.failed if each == file]
        return {"still_reading": file in known.pending, "problem": causes[0] if causes else "", "is_empty": True}
    if isinstance(sheet, str):
        sheet = next((number for number, each in enumerate(tables, 1) if each.entry["sheet"] == sheet), 1)
    table = tables[min(sheet, len(tables)) - 1]
    context: dict[str, Any] = {"tabs": tab_labels(tables), "sql": sql or f"SELECT * FROM {table.name}"}
    try:
        if sql:
            context["result"] = result = querying.query(file.owner_id, collections, sql)
            table = next((each for each in tables if each in result.tables), table)
            context["notes"] = result.notes
        else:
            context |= reading_of(known, table, page, **options) | {"notes": table.notes}
    except (Unprocessable, TooBusy) as error:
        context["sql_error"] = str(error)
    return context | {"table": table, "sheet": tables.index(table) + 1}


def download_response(
    owner_id: str, collections: Sequence[Files], sql: str, name: str, file_format: str
) -> HttpResponseBase:
    write = partial(querying.write_result, owner_id, collections, sql)
    return spreadsheet_response(write, f"{PurePath(name).stem}-result", file_format)


def spreadsheet_response(write: Callable[[Path, str], object], stem: str, file_format: str) -> HttpResponseBase:
    def chunks() -> Generator[bytes, None, None]:
        with scratch_folder() as folder:
            write(folder / "result", file_format)
            with (folder / "result").open("rb") as file:
                yield from iter(lambda: file.read(CHUNK_BYTES), b"")

    response, name = streamed(chunks()), f"{stem}.{file_format}"
    response["Content-Type"] = content_type_of(name) or "application/octet-stream"
    response["Content-Disposition"] = disposition(name, inline=False)
    response["Cache-Control"] = "no-store"
    return response
