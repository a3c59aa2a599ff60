"""A SQLite file's stored rows. Nothing that the file defines is run: no view, trigger, virtual table or formula."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass

from .. import limits
from ..base import Reading, check_size
from ..results import Cause, Refusal
from .excerpt import excerpt

SIGNATURE = b"SQLite format 3\0"
PAGE_SIZE = slice(16, 18)
JOURNAL_MODE = slice(18, 20)
COMPUTED_ON_READING = 2  # in the `hidden` column of table_xinfo
# Full-text and spatial indexes keep their workings in ordinary tables with these endings.
INDEX_PARTS = ("config", "data", "docsize", "idx", "node", "parent", "rowid", "segdir", "segments", "stat")

Value = str | int | float | bytes | None


@dataclass(frozen=True)
class Table:
    name: str
    columns: list[str]


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def allow_plain_reading(action: int, _table: object, name: str | None, _schema: object, view: str | None) -> int:
    is_reading = action in (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ)
    is_counting = action == sqlite3.SQLITE_FUNCTION and name == "count"
    return sqlite3.SQLITE_OK if view is None and (is_reading or is_counting) else sqlite3.SQLITE_DENY


class Database:
    """A copy in memory, so SQLite can neither change the file nor open another beside it."""

    def __init__(self, data: bytes) -> None:
        # SQLite would fill a last page that was cut short with zeros, and read those as values.
        if not data.startswith(SIGNATURE) or len(data) % max(int.from_bytes(data[PAGE_SIZE]), 512):
            raise Refusal(Cause.DAMAGED)
        copy = bytearray(data)
        copy[JOURNAL_MODE] = b"\1\1"  # A database in memory cannot be in WAL mode.
        self.connection = sqlite3.connect(":memory:")
        self.connection.text_factory = lambda text: text.decode(errors="replace")
        self.connection.deserialize(copy)
        for setting in ("trusted_schema = OFF", "query_only = ON", "cell_size_check = ON"):
            self.connection.execute(f"PRAGMA {setting}")
        self.tables: list[Table] = []
        self.not_read: list[str] = []
        self.unpacked_bytes = 0
        self.list_tables()
        self.connection.set_authorizer(allow_plain_reading)

    def list_tables(self) -> None:
        listed = self.connection.execute(
            "SELECT name, type = 'table' AND rootpage > 0 AND sql LIKE 'CREATE TABLE%' FROM sqlite_master "
            r"WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite\_%' ESCAPE '\'"
        ).fetchall()
        self.not_read = [name for name, is_stored in listed if not is_stored]
        virtual = self.connection.execute("SELECT name FROM sqlite_master WHERE sql LIKE 'CREATE VIRTUAL%'")
        index_parts = {f"{name}_{part}" for (name,) in virtual for part in INDEX_PARTS}
        for name, is_stored in listed:
            if is_stored and name not in index_parts:
                columns = self.connection.execute(f"PRAGMA table_xinfo({quoted(name)})").fetchall()
                self.not_read += [f"{name}.{column[1]}" for column in columns if column[-1] == COMPUTED_ON_READING]
                self.tables.append(Table(name, [column[1] for column in columns if column[-1] != COMPUTED_ON_READING]))

    def count(self, table: Table) -> int:
        return int(self.connection.execute(f"SELECT count(*) FROM {quoted(table.name)} NOT INDEXED").fetchone()[0])

    def rows(self, table: Table) -> Iterator[tuple[Value, ...]]:
        """A column's default is stored once however many rows show it, so a small file can expand without limit."""
        columns = ", ".join(map(quoted, table.columns))
        for row in self.connection.execute(f"SELECT {columns} FROM {quoted(table.name)} NOT INDEXED"):
            self.unpacked_bytes += len(row) + sum([len(value) for value in row if isinstance(value, str | bytes)])
            check_size(self.unpacked_bytes, limits.UNPACKED_BYTES)
            yield row

    def close(self) -> None:
        self.connection.close()


def read(data: bytes) -> Reading:
    with closing(Database(data)) as database:
        parts = []
        for table in database.tables:
            heading = f"## {' '.join(table.name.split())}"
            parts += [heading, excerpt(table.columns, database.rows(table), database.count(table))]
        if database.not_read:
            parts.append(f"[Views and computed data, not read: {', '.join(database.not_read)}]")
        return Reading(parts)
