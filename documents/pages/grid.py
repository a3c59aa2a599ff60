"""Tables in the preview, and results as downloads."""

from collections.abc import Generator, Sequence
from pathlib import PurePath
from typing import Any

from django.core.paginator import Paginator
from django.http import HttpResponseBase

from core.errors import TooBusy, Unprocessable
from documents.models import StoredFile
from documents.search.collection import Files
from documents.storage import CHUNK_BYTES
from documents.storage.serving import content_type_of, disposition, streamed
from documents.storage.staging import scratch_folder
from documents.tables import catalog, querying

ROWS_A_PAGE = 100
FORMATS = ("csv", "xlsx")


def grid_of(file: StoredFile, collections: Sequence[Files], sheet: int, page: int, sql: str) -> dict[str, Any]:
    """One page of one of the file's tables, or else the result of `sql`."""
    known = catalog.built(collections, only=file)
    tables = known.of_file(file)
    if not tables:
        causes = [each["cause"] for each in known.unread if file.address.items() <= each.items()]
        return {"still_reading": file in known.pending, "problem": "".join(causes)}
    table = tables[min(sheet, len(tables)) - 1]
    whole = f"SELECT * FROM {table.name}"
    rows = Paginator(range(table.entry["rows"]), ROWS_A_PAGE).get_page(page)
    context = {"tables": tables, "table": table, "sql": sql or whole, "rows": None if sql else rows}
    try:
        asked = sql or f"{whole} LIMIT {ROWS_A_PAGE} OFFSET {(rows.number - 1) * ROWS_A_PAGE}"
        result = querying.query(file.owner_id, collections, asked)
    except (Unprocessable, TooBusy) as error:
        return context | {"sql_error": str(error)}
    queried = [each for each in result.tables if each.file == file]
    return context | {"result": result, "table": queried[0] if queried else table}


def download_response(
    owner_id: str, collections: Sequence[Files], sql: str, name: str, file_format: str
) -> HttpResponseBase:
    def chunks() -> Generator[bytes, None, None]:
        with scratch_folder() as folder:
            querying.write_result(owner_id, collections, sql, folder / "result", file_format)
            with (folder / "result").open("rb") as file:
                yield from iter(lambda: file.read(CHUNK_BYTES), b"")

    response, name = streamed(chunks()), f"{PurePath(name).stem}-result.{file_format}"
    response["Content-Type"] = content_type_of(name) or "application/octet-stream"
    response["Content-Disposition"] = disposition(name, inline=False)
    response["Cache-Control"] = "no-store"
    return response
