"""A value that a program stored, as a cell of a sheet."""

import math

from documents.tables.engine.sheet import STORED_NUMBER, as_typed

# A whole number this long is an identifier, and a column of numbers could round it.
LONG_CODE = 10**15


def cell_of(value: str | float | None) -> str:
    if isinstance(value, str):
        return as_typed(value)
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int):
        return f"{STORED_NUMBER}{value}" if abs(value) < LONG_CODE else str(value)
    if math.isfinite(value):
        return f"{STORED_NUMBER}{value:.15g}"
    return "" if math.isnan(value) else str(value)
