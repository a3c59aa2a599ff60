"""The tables that a query can name."""

import time
from collections.abc import Callable, Collection, Iterable, Sequence
from concurrent import futures
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from django.db import connection
from django.http import Http404

from core.errors import ContentMissing, NoText
from documents.models import BULKY_FIELDS, Document, StoredFile, TableState, TextStatus
from documents.search.collection import Files
from documents.storage import store
from documents.tables import building, kinds, notes
from documents.tables.computed import ComputedTable, computed_from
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
        """The key identifies the table within its file, across rebuilds."""
        return str(self.entry["key"])

    @property
    def storage_key(self) -> str:
        return building.storage_key(self.file, self.entry)

    def local_copy(self) -> AbstractContextManager[Path]:
        return store().local_copy(self.storage_key)

    @property
    def is_auxiliary(self) -> bool:
        return bool(self.entry["auxiliary"])

    @property
    def correction(self) -> dict[str, Any]:
        """Return the user's correction, unless it was made for another header."""
        stored = self.file.table_corrections.get(self.key, {})
        return dict(stored) if stored and stored["header"] == self.entry["header"] else {}

    @property
    def notes(self) -> list[str]:
        return list(map(notes.in_words, self.entry["notes"]))

    def notes_on(self, columns: Collection[str]) -> list[str]:
        """Return the notes on these columns, and those on the table as a whole."""
        return [notes.in_words(note) for note in self.entry["notes"] if note.get("column") in {None, *columns}]

    @property
    def origin(self) -> dict[str, Any]:
        origin = {"table": self.name, **self.file.address, "name": self.file.name, "sheet": self.entry["sheet"]}
        pages = [[note["first"], note["last"]] for note in self.entry["notes"] if note["kind"] == "pages"]
        return origin | ({"pages": pages[0]} if pages else {})

    @property
    def description(self) -> dict[str, Any]:
        described = self.origin | {key: self.entry[key] for key in ("rows", "columns", "types", "sample")}
        optional = {key: self.entry.get(key) for key in ("caption", "auxiliary", "left_out")}
        return described | {"notes": self.notes} | {key: value for key, value in optional.items() if value}


AnyTable = Table | ComputedTable


@dataclass
class Catalog:
    tables: dict[str, Table] = field(default_factory=dict)
    # Files whose text or tables are being made, whose tables nobody has asked for, and that could not be read.
    pending: list[StoredFile] = field(default_factory=list)
    on_request: list[StoredFile] = field(default_factory=list)
    failed: list[StoredFile] = field(default_factory=list)
    collections: Sequence[Files] = ()

    @cached_property
    def queryable(self) -> dict[str, AnyTable]:
        """The files' tables, and the computed ones."""
        tables: dict[str, AnyTable] = dict(self.tables)
        for table in (each for files in self.collections for each in computed_from(files)):
            while table.name in tables:
                table.name = f"shelf_{table.name}"
            tables[table.name] = table
        return tables

    @property
    def unread(self) -> list[dict[str, Any]]:
        return [{**file.address, "name": file.name, "cause": why_unread(file)} for file in self.failed]

    def of_file(self, file: StoredFile) -> list[Table]:
        return [table for table in self.tables.values() if table.file.pk == file.pk]

    def auxiliary(self, table: Table, role: str) -> Table | None:
        """The tables of one sheet share its raw cells."""
        for other in self.of_file(table.file):
            if other.entry["role"] == role and (
                other.entry["sheet"] == table.entry["sheet"] if role == "cells" else other.entry["of"] == table.key
            ):
                return other
        return None


def why_unread(file: StoredFile) -> str | None:
    return cause_in_words(file.text_cause or (file.table_cause if file.table_state == TableState.BUILT else ""))


def tabular(files: Files) -> Files:
    return files.filter(table_state__isnull=False)


def named_tables(built_files: Iterable[StoredFile], chat_names: Collection[str]) -> dict[str, Table]:
    """A chat's file keeps its name when a later document gets the same. In that chat, the document's gains a prefix."""
    pairs = [(file, entry) for file in built_files for entry in file.tables]
    given: dict[tuple[str, str], str] = {}
    taken: set[str] = set()
    for file, entry in sorted(pairs, key=lambda pair: bool(pair[1]["auxiliary"])):
        if entry["auxiliary"]:
            name = f"{given[file.pk, entry['of']]}_{entry['role']}"
        else:
            name = file.table_names.get(entry["key"], entry["name"])
            name = f"shelf_{name}" if isinstance(file, Document) and name in chat_names else name
        name = f"{name}_{file.pk[:6]}" if name in taken else name
        given[file.pk, entry["key"]] = name
        taken.add(name)
    tables = (Table(given[file.pk, entry["key"]], file, entry) for file, entry in pairs)
    return {table.name: table for table in tables}


def current(collections: Sequence[Files]) -> Catalog:
    """Return the catalog as it is, without building anything."""
    catalog, built_files, chat_names = Catalog(collections=collections), [], set()
    for files in collections:
        for file in tabular(files).defer(*set(BULKY_FIELDS) - {"tables"}).order_by("-created_at", "pk"):
            if not isinstance(file, Document):
                chat_names.update(file.table_names.values())
            if why_unread(file):
                if kinds.is_surely_tabular(file.name) or not file.text_cause:
                    catalog.failed.append(file)
            elif file.table_state == TableState.ON_REQUEST:
                catalog.on_request.append(file)
            elif file.table_state == TableState.DUE or file.text_status != TextStatus.READY:
                catalog.pending.append(file)
            else:
                built_files.append(file)
    catalog.tables = named_tables(built_files, chat_names)
    return catalog


def build_and_wait(file: StoredFile, has_to_stop: Callable[[], bool]) -> None:
    if file.text_status == TextStatus.PENDING:
        reading.with_text(file, has_to_stop)
    if file.table_state != TableState.DUE:
        building.request_build(file)
    attempt = building.build_in_thread(file)
    connection.close()  # Many waiting requests would otherwise empty PostgreSQL's pool.
    while not has_to_stop() and not futures.wait([attempt], 0.2).done:
        # The attempt may be queued behind other users' files, and the task cluster may finish first.
        is_due = building.due(type(file)).filter(pk=file.pk).exists()
        connection.close()
        if not is_due:
            break
    if attempt.done():
        attempt.result()


def built(
    collections: Sequence[Files],
    choose: Callable[[Catalog], Iterable[StoredFile]] = lambda known: known.pending,
    give_up: Callable[[], bool] = lambda: False,
) -> Catalog:
    """Build the files that `choose` picks, and return the catalog. What takes too long is left as it is."""
    catalog, deadline = current(collections), time.monotonic() + PATIENCE_SECONDS

    def has_to_stop() -> bool:
        return give_up() or time.monotonic() > deadline

    # The oldest goes first, which gives the plainest name to the first file that had it.
    chosen = sorted(choose(catalog), key=lambda file: file.created_at)
    for file in chosen:
        with suppress(NoText, ContentMissing, reading.StillReading, Http404):
            build_and_wait(file, has_to_stop)
        if has_to_stop():
            break
    return current(collections) if chosen else catalog


def built_for(collections: Sequence[Files], file: StoredFile, give_up: Callable[[], bool] = lambda: False) -> Catalog:
    return built(collections, lambda known: {file} & {*known.pending, *known.on_request}, give_up)
