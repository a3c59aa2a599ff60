"""A column's values with their digits masked. A million numbers have a few dozen shapes, which are quick to judge."""

import re
from dataclasses import dataclass

from documents.tables.engine.database import Database, rows_of

MAX_SHAPES = 3000
PLACEHOLDER = re.compile(r"[$€£¥]? ?[-–—]{1,3} ?[$€£¥]?|#?n[/.]?a\.?|null|none|nan|nil|\?|\.{1,3}|#[a-z/0]+[!?]", re.I)


@dataclass(frozen=True)
class Shape:
    mask: str  # Every digit is a 9, except for a first digit that is 0.
    count: int
    example: str


@dataclass(frozen=True)
class Column:
    raw: str  # Its name in the table of text.
    name: str
    shapes: list[Shape]
    placeholders: list[Shape]


def survey(database: Database, raw: str, name: str, rows: str) -> Column:
    """A column with too many shapes to be anything but text gets none."""
    mask = f"translate(regexp_replace({raw}, '^([^0-9]*)0', '\\1' || chr(2)), '012345678' || chr(2), '9999999990')"
    found = rows_of(
        database,
        f"SELECT {mask}, count(*), min({raw}) FROM {rows} WHERE {raw} NOTNULL GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT ?",
        MAX_SHAPES + 1,
    )
    shapes = [Shape(*row) for row in found] if len(found) <= MAX_SHAPES else []
    placeholders = [shape for shape in shapes if PLACEHOLDER.fullmatch(shape.example)]
    return Column(raw, name, [shape for shape in shapes if shape not in placeholders], placeholders)


@dataclass(frozen=True)
class Typed:
    type: str
    expression: str
    decimals: int | None = None  # None for anything but a number.
