"""Writes tables as Parquet files, and describes them."""

import glob
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from documents.readers.base import check_size
from documents.tables.engine import limits
from documents.tables.engine.database import Database, identifier, literal, rows_of
from documents.tables.engine.sheet import STORED_NUMBER, shown
from documents.tables.engine.values import for_json

Entry = dict[str, Any]

SAMPLE_ROWS = 3
BATCH_ROWS = 2000
# DuckDB holds a whole group of rows in memory while it writes.
CELLS_OF_A_ROW_GROUP = 2_000_000
SPARE_BUFFER_BYTES = 2**20


def as_csv(rows: Iterable[Iterable[str]]) -> Iterator[str]:
    """Quotes many rows at once, which is several times faster than csv.writer. No cell holds either separator."""
    cell_end, row_end = "\0", f"\0{STORED_NUMBER}\0"
    lines = map(cell_end.join, rows)
    while batch := list(islice(lines, BATCH_ROWS)):
        text = row_end.join(batch).replace('"', '""').replace(row_end, '"\r\n"').replace(cell_end, '","')
        yield f'"{text.replace(STORED_NUMBER, "")}"\r\n'


class Folder:
    def __init__(self, database: Database, path: Path) -> None:
        self.database, self.path, self.count = database, path, 0

    def relation(self, file: str) -> str:
        return f"read_parquet({literal(glob.escape(str(self.path / file)))}, hive_partitioning = false)"

    def copy(self, select: str, names: list[str], types: list[str]) -> Entry:
        self.count += 1
        target = self.path / f"{self.count}.parquet"
        group = min(max(CELLS_OF_A_ROW_GROUP // len(names), 2048), 122_880)
        options = f"FORMAT parquet, COMPRESSION zstd, ROW_GROUP_SIZE {group}"
        [(rows,)] = rows_of(self.database, f"COPY ({select}) TO {literal(str(target))} ({options})")
        sample = rows_of(self.database, f"FROM {self.relation(target.name)} LIMIT {SAMPLE_ROWS}")
        return {
            "file": target.name,
            "rows": rows,
            "columns": names,
            "types": types,
            "sample": [[shown(cell) if isinstance(cell, str) else for_json(cell) for cell in row] for row in sample],
        }

    def write_query(self, select: str) -> Entry:
        columns = rows_of(self.database, f"DESCRIBE {select}")
        check_size(len(columns), limits.COLUMNS)
        return self.copy(select, [column[0] for column in columns], [column[1] for column in columns])

    @contextmanager
    def staged(self, types: list[str], rows: Iterable[Iterable[str]]) -> Iterator[str]:
        """Gives SQL for the rows, with the columns c0, c1 and so on. An empty cell is NULL."""
        scratch = self.path / "cells.csv"
        try:
            with scratch.open("wb") as file:
                longest = max((file.write(text.encode(errors="replace")) for text in as_csv(rows)), default=0)
            declared = ", ".join(f"c{at}: {literal(kind)}" for at, kind in enumerate(types))
            room = longest + SPARE_BUFFER_BYTES
            options = f"""auto_detect = false, header = false, columns = {{{declared}}}, delim = ',', quote = '"',
                escape = '"', new_line = '\\r\\n', parallel = false, max_line_size = {room}, buffer_size = {room},
                hive_partitioning = false"""
            # One thread reads the file in any case, and with two DuckDB holds all of it in memory.
            rows_of(self.database, "SET threads = 1")
            yield f"read_csv({literal(glob.escape(str(scratch)))}, {options})"
        finally:
            scratch.unlink(missing_ok=True)
        rows_of(self.database, f"SET threads = {limits.THREADS}")

    def write(self, names: list[str], types: list[str], columns: Iterable[Iterable[str]]) -> Entry:
        """The cells are text that DuckDB can read as their column's type."""
        picks = ", ".join(f"c{at} AS {identifier(name)}" for at, name in enumerate(names))
        with self.staged(types, zip(*columns, strict=True)) as rows:
            return self.copy(f"SELECT {picks} FROM {rows}", names, types)
