"""Hands a file to the reader for its kind."""

from collections.abc import Iterator
from pathlib import Path

from documents.filetypes import HEAD_BYTES, PARQUET, SPREADSHEET_XML, SQLITE, Kind, extension, identify, media_type_of
from documents.readers.base import parsing
from documents.tables.engine import delimited
from documents.tables.engine.database import Database
from documents.tables.engine.sheet import Sheet, TypedTable
from documents.tables.engine.sources import databases, documents, json_records, merges, repairs, spreadsheet_xml
from documents.tables.engine.sources.extensions import DOCUMENTS, JSON, JSON_LINES


def is_delimited(original: Path | None, file_name: str) -> bool:
    return original is None and extension(file_name) not in DOCUMENTS | JSON | JSON_LINES


def sheets_of(
    text: Path, original: Path | None, file_name: str, database: Database, scratch: Path
) -> Iterator[Sheet | TypedTable]:
    """`original` is None where the text holds all that is needed. Take each sheet's rows before the next sheet."""
    with parsing():
        if is_delimited(original, file_name):
            yield delimited.sheet_of(text)
        elif original:
            yield from from_original(text, original, file_name, database, scratch)
        elif extension(file_name) in DOCUMENTS:
            yield from documents.sheets_of(text.read_text("utf-8"))
        else:
            yield from json_records.sheets_of(text, is_lines=extension(file_name) in JSON_LINES)


def from_original(
    text: Path, original: Path, file_name: str, database: Database, scratch: Path
) -> Iterator[Sheet | TypedTable]:
    with original.open("rb") as file:
        head = file.read(HEAD_BYTES)
    media_type = media_type_of(file_name, head)
    if media_type == SQLITE:
        yield from databases.sqlite_sheets(original)
    elif media_type == PARQUET:
        yield databases.parquet_table(original, database)
    elif media_type == SPREADSHEET_XML:
        yield from spreadsheet_xml.sheets_of(original)
    elif identify(file_name, head) is Kind.OFFICE and extension(file_name) not in DOCUMENTS:
        yield from repairs.workbook_sheets(original, text.read_text("utf-8"), scratch)
    else:
        yield from documents.sheets_of(text.read_text("utf-8"), merges.in_document(original.read_bytes(), file_name))
