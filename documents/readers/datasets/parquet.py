"""A Parquet file, read by DuckDB."""

import glob
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from .. import limits
from ..base import Reading, check_size
from ..results import Cause, Refusal
from .excerpt import CELL_CHARACTERS, ROWS, excerpt

ENCRYPTED = b"PARE"
# A run of equal values takes a few bytes however long it is, so the file's size bounds nothing.
MAX_CELLS = 500_000_000


def relation(path: Path) -> str:
    """DuckDB would take a star in the path for a pattern, and a folder called a=b for a column."""
    pattern = glob.escape(str(path)).replace("'", "''")
    return f"read_parquet('{pattern}', hive_partitioning = false)"


def shape(database: duckdb.DuckDBPyConnection, path: Path) -> tuple[dict[str, str], int]:
    """The type of each column, and the number of rows."""
    types = {name: kind for name, kind, *_ in database.execute(f"DESCRIBE FROM {relation(path)}").fetchall()}
    [(count,)] = database.execute(f"SELECT count(*) FROM {relation(path)}").fetchall()
    check_size(count * len(types), MAX_CELLS)
    return types, count


def read(data: bytes) -> Reading:
    if data.startswith(ENCRYPTED):
        raise Refusal(Cause.PASSWORD)
    config: dict[str, str | bool | int | float | list[str]] = {
        "threads": 1,
        "memory_limit": f"{limits.MEMORY_BYTES // 2}B",
        "temp_directory": "",
        "autoinstall_known_extensions": False,
        "autoload_known_extensions": False,
    }
    with TemporaryDirectory() as folder, duckdb.connect(config=config) as database:
        path = Path(folder, "file.parquet")
        path.write_bytes(data)
        try:
            database.execute("SET TimeZone = 'UTC'")
            types, count = shape(database, path)
            first_rows = f"SELECT left(COLUMNS(*)::VARCHAR, {CELL_CHARACTERS + 1}) FROM {relation(path)} LIMIT {ROWS}"
            return Reading([excerpt(list(types), database.execute(first_rows).fetchall(), count)])
        except duckdb.OutOfMemoryException:
            raise MemoryError from None
