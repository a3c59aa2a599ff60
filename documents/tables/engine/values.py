"""A query's result as plain Python values."""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal
from typing import Any

from documents.tables.engine.database import Database, rows_of

# JSON's readers hold no more than this exactly.
JSON_DIGITS = 15


@dataclass(frozen=True)
class Column:
    name: str
    type: str

    @property
    def decimals(self) -> int | None:
        """The scale of a DECIMAL. JSON's numbers lose their trailing zeros, which a page puts back by this."""
        found = re.fullmatch(r"DECIMAL\(\d+,(\d+)\)", self.type)
        return int(found[1]) if found else None


@contextmanager
def result_of(database: Database, sql: str) -> Iterator[tuple[list[Column], Iterator[tuple[Any, ...]]]]:
    """The columns and the rows. Rows that are not taken are not computed."""
    try:
        database.execute(sql)
        columns = [Column(column[0], str(column[1])) for column in database.description]
        if any("INTERVAL" in column.type for column in columns):
            database.abort()
            database.execute(with_intervals_as_text(database, sql, columns))
        yield columns, iter(database.fetchone, None)
    finally:
        database.abort()


def with_intervals_as_text(database: Database, sql: str, columns: list[Column]) -> str:
    """A timedelta has no months or years, so DuckDB has to write them out itself."""
    picks = (
        f"#{number}::{re.sub(r'INTERVAL(?=$|[,)[])', 'VARCHAR', column.type)}"
        if "INTERVAL" in column.type
        else f"#{number}"
        for number, column in enumerate(columns, 1)
    )
    [(statement,)] = rows_of(database, "SELECT json_deserialize_sql(json_serialize_sql(?))", sql)
    return f"SELECT {', '.join(picks)} FROM ({statement})"


def duration_as_text(duration: timedelta) -> str:
    """Write it in hours, as DuckDB and spreadsheets do: 30:00:00."""
    hours, rest = divmod(abs(duration), timedelta(hours=1))
    return f"{'-' * (duration < timedelta(0))}{hours:02}{str(rest)[1:]}"


def for_json(value: Any) -> Any:
    if value is None or isinstance(value, bool | str):
        return value
    if isinstance(value, float):
        return float(f"{value:.{JSON_DIGITS}g}") if math.isfinite(value) else str(value)
    if isinstance(value, int):
        return value if abs(value) <= 2**53 else str(value)
    if isinstance(value, Decimal):
        return float(value) if Decimal(repr(float(value))) == value else format(value, "f")
    if isinstance(value, timedelta):
        return duration_as_text(value)
    if isinstance(value, list | tuple):
        return list(map(for_json, value))
    if isinstance(value, dict):
        return {str(key): for_json(each) for key, each in value.items()}
    return str(value)


def size_of(row: tuple[Any, ...]) -> int:
    return sum(
        len(cell) if isinstance(cell, str) else len(str(cell)) if isinstance(cell, list | dict | bytes | tuple) else 8
        for cell in row
    )
