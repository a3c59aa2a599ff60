"""The extensions of files that hold tables, apart from delimited ones."""

from documents.filetypes import TYPE_OF_EXTENSION, Kind, named_kind

WORKBOOKS = {"xlsx", "xlsm", "xltx", "xlsb", "xls", "ods"}
DATABASES = {"parquet", "sqlite", "sqlite3"}
JSON_LINES = {"jsonl", "ndjson"}
JSON = {"json"}
DOCUMENTS = {
    each for each in TYPE_OF_EXTENSION if named_kind(f"a.{each}") in (Kind.PDF, Kind.OFFICE, Kind.HTML, Kind.MAIL)
} - WORKBOOKS
