"""A sheet or a delimited file as rows of text, and the record of what was decided about it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

# Starts a cell that a workbook stores as a number, so that no doubt about decimal marks applies to it.
STORED_NUMBER = "\x01"
MAX_EXAMPLE_CHARS = 80

Row = list[str]


class Notes(list[dict[str, Any]]):
    """Each has a `kind`, which documents.tables.notes puts into words."""

    def add(self, kind: str, **facts: object) -> None:
        self.append(
            {"kind": kind} | {name: shown(fact) if isinstance(fact, str) else fact for name, fact in facts.items()}
        )


@dataclass
class Sheet:
    name: str | None
    rows: Iterable[Row]
    notes: Notes = field(default_factory=Notes)


def as_typed(text: str) -> str:
    """So that it cannot pass for a stored number, and holds no NUL, which databases refuse."""
    return text.replace(STORED_NUMBER, "\ufffd").replace("\0", "\ufffd")


def shown(cell: str) -> str:
    text = " ".join(cell.replace(STORED_NUMBER, "").split())
    return text if len(text) <= MAX_EXAMPLE_CHARS else f"{text[:MAX_EXAMPLE_CHARS]}…"
