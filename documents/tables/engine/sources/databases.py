"""The tables of SQLite and Parquet files."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import duckdb

from documents.readers.base import parsing
from documents.readers.datasets import parquet, sqlite
from documents.readers.datasets.excerpt import size_remark
from documents.tables.engine.database import Database, identifier, rows_of
from documents.tables.engine.sheet import Notes, Row, Sheet, TypedTable, as_typed
from documents.tables.engine.sources.cells import cell_of


def sqlite_rows(database: sqlite.Database, table: sqlite.Table) -> Iterator[Row]:
    yield list(map(as_typed, table.columns))
    with parsing():
        for row in database.rows(table):
            yield [size_remark(value) if isinstance(value, bytes) else cell_of(value) for value in row]


def sqlite_sheets(path: Path) -> Iterator[Sheet]:
    """SQLite does not enforce a column's declared type, so the values decide it."""
    with closing(sqlite.Database(path.read_bytes())) as database:
        for table in database.tables:
            notes = Notes()
            if database.not_read:
                notes.add("not_stored", text=", ".join(database.not_read))
            yield Sheet(table.name, sqlite_rows(database, table), notes, is_records=True)


def parquet_table(path: Path, database: Database) -> TypedTable:
    types, _count = parquet.shape(database, path)
    # Reading every value here reports a damaged page as damage, and not as a crash while the table is written.
    try:
        rows_of(database, f"SELECT max(hash(COLUMNS(*))) FROM {parquet.relation(path)}")
    except duckdb.OutOfMemoryException:
        raise MemoryError from None
    notes, columns = Notes(), []
    for name, kind in types.items():
        is_zoned = kind == "TIMESTAMP WITH TIME ZONE"
        columns.append(f"{identifier(name)}{'::TIMESTAMP' if is_zoned else ''} AS {identifier(name)}")
        if is_zoned:
            notes.add("utc", column=name)
    return TypedTable(None, f"SELECT {', '.join(columns)} FROM {parquet.relation(path)}", notes)
