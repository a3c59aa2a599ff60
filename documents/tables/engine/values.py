"""A query's result as plain Python values."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from typing import Any

from documents.tables.engine.database import Database

# JSON's readers hold no more than this exactly.
JSON_DIGITS = 15


@contextmanager
def result_of(database: Database, sql: str) -> Iterator[tuple[list[str], Iterator[tuple[Any, ...]]]]:
    """The columns and the rows. Rows that are not taken are not worked out."""
    try:
        database.execute(sql)
        yield [column[0] for column in database.description], iter(database.fetchone, None)
    finally:
        database.abort()


def for_json(value: Any) -> Any:
    if value is None or isinstance(value, bool | str):
        return value
    if isinstance(value, float):
        return float(f"{value:.{JSON_DIGITS}g}") if math.isfinite(value) else str(value)
    if isinstance(value, int):
        return value if abs(value) <= 2**53 else str(value)
    if isinstance(value, Decimal):
        return float(value) if Decimal(repr(float(value))) == value else format(value, "f")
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
