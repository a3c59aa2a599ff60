"""The tables that a query can name."""

import time
from collections.abc import Callable, Sequence
from concurrent import futures
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from django.db import connection
from django.http import Http404

from core.errors import ContentMissing, NoText
from documents.models import BULKY_FIELDS, StoredFile, TableState, TextStatus
from documents.search.collection import Files
from documents.tables import building, kinds, notes
from documents.text import reading
from documents.text.causes import cause_in_words

PATIENCE_SECONDS = 40.0


@dataclass(frozen=True)
class Table:
    name: str
    file: StoredFile
    entry: building.Entry

    @property
    def key(self) -> str:
        return building.key_of(self.file, self.entry)

    @property
    def notes(self) -> list[str]:
        return list(map(notes.in_words, self.entry["notes"]))

    @property
    def origin(self) -> dict[str, Any]:
        return {"table": self.name, **self.file.address, "name": self.file.name, "sheet": self.entry["sheet"]}

    @property
    def description(self) -> dict[str, Any]:
        return (
            self.origin
            | {key: self.entry[key] for key in ("rows", "columns", "types", "sample")}
            | {"notes": self.notes}
        )


@dataclass
class Catalog:
    tables: dict[str, Table] = field(default_factory=dict)
    pending: list[StoredFile] = field(default_factory=list)
    unread: list[dict[str, Any]] = field(default_factory=list)

    def add(self, file: StoredFile) -> None:
        if cause := file.text_cause or (file.table_cause if file.table_state == TableState.BUILT else ""):
            if kinds.is_surely_tabular(file.name):
                self.unread.append({**file.address, "name": file.name, "cause": cause_in_words(cause)})
        elif file.table_state == TableState.DUE or file.text_status != TextStatus.READY:
            self.pending.append(file)
        else:
            for entry in file.tables:
                # A restored document, or a chat's own file, can bring a name that is in use.
                name = f"{entry['name']}_{file.pk[:6]}" if entry["name"] in self.tables else entry["name"]
                self.tables[name] = Table(name, file, entry)

    def of_file(self, file: StoredFile) -> list[Table]:
        return [table for table in self.tables.values() if table.file.pk == file.pk]


def tabular(files: Files) -> Files:
    return files.filter(table_state__isnull=False)


def as_it_stands(collections: Sequence[Files]) -> Catalog:
    catalog = Catalog()
    for files in collections:
        for file in tabular(files).defer(*set(BULKY_FIELDS) - {"tables"}).order_by("-created_at", "pk"):
            catalog.add(file)
    return catalog


def build_now(files: Sequence[StoredFile], give_up: Callable[[], bool]) -> None:
    """The oldest first, which gives the plainest name to the first file that had it."""
    deadline = time.monotonic() + PATIENCE_SECONDS

    def has_to_stop() -> bool:
        return give_up() or time.monotonic() > deadline

    for file in reversed(files):
        with suppress(NoText, ContentMissing, reading.StillReading, Http404):
            if file.text_status == TextStatus.PENDING:
                reading.with_text(file, has_to_stop)
            attempt = building.build_soon(file)
            connection.close()  # Many waiting askers would otherwise empty PostgreSQL's pool.
            while not has_to_stop() and not futures.wait([attempt], 0.2).done:
                # The attempt may be queued behind other users' files, and the task cluster may finish first.
                is_due = building.due(type(file)).filter(pk=file.pk).exists()
                connection.close()
                if not is_due:
                    break
            if attempt.done():
                attempt.result()
        if has_to_stop():
            return


def built(
    collections: Sequence[Files], give_up: Callable[[], bool] = lambda: False, only: StoredFile | None = None
) -> Catalog:
    """With the missing tables built first, or those of `only`. What takes too long stays pending."""
    catalog = as_it_stands(collections)
    if wanted := [file for file in catalog.pending if only is None or file.pk == only.pk]:
        build_now(wanted, give_up)
        return as_it_stands(collections)
    return catalog
