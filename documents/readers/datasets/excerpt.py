"""The text of a database's table: its first rows. SQL reaches the rest."""

from collections.abc import Iterable, Sequence
from itertools import islice

from ..office.markdown import table
from ..office.placeholders import table_cell

ROWS = 1000
CHARACTERS = 500_000
CELL_CHARACTERS = 2000


def size_remark(data: bytes) -> str:
    return f"[{len(data)} bytes]"


def cell_text(value: object) -> str:
    text = "" if value is None else size_remark(value) if isinstance(value, bytes) else str(value)
    return table_cell(text if len(text) <= CELL_CHARACTERS else f"{text[:CELL_CHARACTERS]}…")


def excerpt(columns: Sequence[str], rows: Iterable[Sequence[object]], count: int) -> str:
    shown, size = [], 0
    for row in islice(rows, ROWS):
        shown.append(list(map(cell_text, row)))
        size += sum(map(len, shown[-1])) + len(" | ") * len(row)
        if size > CHARACTERS:
            break
    remark = f"[Only the first {len(shown)} of {count} rows are shown. Query the table for the rest.]\n\n"
    return (remark if len(shown) < count else "") + table([list(map(cell_text, columns)), *shown])
