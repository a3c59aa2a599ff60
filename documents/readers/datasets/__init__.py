"""Files that hold only tables: SQLite, Parquet and Excel's XML Spreadsheet."""

from documents.filetypes import HEAD_BYTES, SPREADSHEET_XML, SQLITE, media_type_of

from ..base import InputFile, Reading


def read(source: InputFile) -> Reading:
    media_type = media_type_of(source.name, source.data[:HEAD_BYTES])
    if media_type == SQLITE:
        from . import sqlite

        return sqlite.read(source.data)
    if media_type == SPREADSHEET_XML:
        from . import spreadsheet_xml

        return spreadsheet_xml.read(source.data)
    from . import parquet

    return parquet.read(source.data)
