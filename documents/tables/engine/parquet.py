"""Writes tables as Parquet files, and describes them."""

import glob
from collections.abc import Iterable, Iterator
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
SHORT_FILE_BYTES = 2**20


def as_csv(columns: Iterable[Iterable[str]]) -> Iterator[str]:
    """Quotes many rows at once, which is several times faster than csv.writer. No cell holds either separator."""
    cell_end, row_end = "\0", f"\0{STORED_NUMBER}\0"
    rows = map(cell_end.join, zip(*columns, strict=True))
    while batch := list(islice(rows, BATCH_ROWS)):
        text = row_end.join(batch).replace('"', '""').replace(row_end, '"\r\n"').replace(cell_end, '","')
        yield f'"{text.replace(STORED_NUMBER, "")}"\r\n'


class Folder:
    def __init__(self, database: Database, path: Path) -> None:
        self.database, self.path, self.count = database, path, 0

    def copy(self, select: str, names: list[str], types: list[str]) -> Entry:
        self.count += 1
        target = self.path / f"{self.count}.parquet"
        group = min(max(CELLS_OF_A_ROW_GROUP // len(names), 2048), 122_880)
        options = f"FORMAT parquet, COMPRESSION zstd, ROW_GROUP_SIZE {group}"
        [(rows,)] = rows_of(self.database, f"COPY ({select}) TO {literal(str(target))} ({options})")
        written = f"read_parquet({literal(glob.escape(str(target)))}, hive_partitioning = false)"
        sample = rows_of(self.database, f"FROM {written} LIMIT {SAMPLE_ROWS}")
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

    def write(self, names: list[str], types: list[str], columns: Iterable[Iterable[str]]) -> Entry:
        """The cells are text that DuckDB can read as their column's type. An empty one is NULL."""
        scratch = self.path / "cells.csv"
        with scratch.open("w", encoding="utf-8", errors="replace", newline="") as file:
            file.writelines(as_csv(columns))
        declared = ", ".join(f"c{at}: {literal(kind)}" for at, kind in enumerate(types))
        room = max(scratch.stat().st_size + 1024, SHORT_FILE_BYTES)
        options = f"""auto_detect = false, header = false, columns = {{{declared}}}, delim = ',', quote = '"',
            escape = '"', new_line = '\\r\\n', parallel = false, max_line_size = {room}, buffer_size = {room},
            hive_partitioning = false"""
        picks = ", ".join(f"c{at} AS {identifier(name)}" for at, name in enumerate(names))
        entry = self.copy(
            f"SELECT {picks} FROM read_csv({literal(glob.escape(str(scratch)))}, {options})", names, types
        )
        scratch.unlink()
        return entry
