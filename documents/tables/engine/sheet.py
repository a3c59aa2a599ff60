"""A sheet or a delimited file as rows of text, and the record of what was decided about it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

# Starts a cell that a workbook stores as a number, so that no doubt about decimal marks applies to it.
STORED_NUMBER = "\x01"
PERCENT = "%"
MAX_EXAMPLE_CHARS = 80

Row = list[str]


class Notes(list[dict[str, Any]]):
    """Each has a `kind`, which documents.tables.notes puts into words."""

    def add(self, kind: str, **facts: object) -> None:
        # A column's name stays whole, because a result picks its notes by it.
        short = {name: shown(fact) for name, fact in facts.items() if isinstance(fact, str) and name != "column"}
        short |= {name: " / ".join(map(shown, fact)) for name, fact in facts.items() if isinstance(fact, list)}
        self.append({"kind": kind} | facts | short)


class Area(NamedTuple):
    """A rectangle of cells. It counts from 0, and includes its last row and column."""

    top: int
    left: int
    bottom: int
    right: int

    @property
    def height(self) -> int:
        return self.bottom - self.top + 1

    @property
    def width(self) -> int:
        return self.right - self.left + 1


@dataclass
class Sheet:
    """Cells whose structure has yet to be found. `rows` is read once, and includes the empty rows."""

    name: str | None
    rows: Iterable[Row]
    notes: Notes = field(default_factory=Notes)
    # A merged area has its text in its first cell only.
    merges: list[Area] = field(default_factory=list)
    # These three go by row and column. Spaces at the start of a cell count as indentation too.
    indents: dict[tuple[int, int], int] = field(default_factory=dict)
    units: dict[tuple[int, int], str] = field(default_factory=dict)
    struck: set[tuple[int, int]] = field(default_factory=set)
    # The page of each row, which becomes a column.
    pages: list[int] = field(default_factory=list)
    caption: str = ""
    # A program wrote it, as with JSON: the first row is the header, and every other row is data.
    is_records: bool = False
    # It was laid out for the eye, as in a workbook or a report, so a blank label can mean "as above".
    is_laid_out: bool = False


@dataclass
class TypedTable:
    """A table that brings its own column types. `select` gives its rows in the build's DuckDB connection."""

    name: str | None
    select: str
    notes: Notes = field(default_factory=Notes)


def as_typed(text: str) -> str:
    """So that it cannot pass for a stored number, and holds no NUL, which databases refuse."""
    return text.replace(STORED_NUMBER, "\ufffd").replace("\0", "\ufffd")


def shown(cell: str) -> str:
    text = " ".join(cell.replace(STORED_NUMBER, "").split())
    return text if len(text) <= MAX_EXAMPLE_CHARS else f"{text[:MAX_EXAMPLE_CHARS]}…"
