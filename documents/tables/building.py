"""Building a file's tables, in the background or for whoever asks first."""

import os
import threading
from concurrent import futures
from contextlib import ExitStack, suppress
from itertools import chain, count
from pathlib import Path
from typing import Any

from django.db import connection, transaction
from django.db.models import QuerySet

from core.background import REINDEXING, enqueue
from core.ids import new_id
from documents.models import StoredFile, TableState, TextSource, TextStatus, stored_file_model, stored_file_models
from documents.readers.results import Refusal
from documents.sandbox import client
from documents.storage import store
from documents.storage.staging import scratch_folder
from documents.tables import kinds
from documents.tables.engine.delimited import HEAD_CHARS
from documents.text.causes import LOST
from documents.text.slices import read_slice

Entry = dict[str, Any]

first_askers = futures.ThreadPoolExecutor(2, thread_name_prefix="tables")
under_way: dict[str, futures.Future[None]] = {}
starting = threading.Lock()


def key_of(file: StoredFile, entry: Entry) -> str:
    return f"{file.namespace}/derived/{entry['file']}"


def due(model: type[StoredFile]) -> QuerySet[StoredFile]:
    return model.live().filter(table_state=TableState.DUE, text_status=TextStatus.READY)


def build_into(file: StoredFile, folder: Path) -> list[Entry]:
    with ExitStack() as copies:
        text = copies.enter_context(store().local_copy(file.text_key))
        is_workbook = file.text_source == TextSource.CONVERTED
        workbook = copies.enter_context(store().local_copy(file.key)) if is_workbook else None
        return client.build_tables(text, workbook, file.name, folder)


def give_names(file: StoredFile, entries: list[Entry]) -> None:
    """A table keeps its name whatever comes onto the shelf or leaves it, and when it is built again."""
    others = file.neighbours().filter(table_state__isnull=False).exclude(pk=file.pk).order_by()
    taken = {entry["name"] for tables in others.values_list("tables", flat=True) for entry in tables}
    earlier = {entry["sheet"]: entry["name"] for entry in file.tables}
    taken |= set(earlier.values())
    for entry in entries:
        choices = chain([entry["name"]], (f"{entry['name']}_{number}" for number in count(2)))
        entry["name"] = earlier.get(entry["sheet"]) or next(name for name in choices if name not in taken)
        taken.add(entry["name"])


@transaction.atomic
def publish(file: StoredFile, entries: list[Entry], cause: str) -> bool:
    """False if the file was trashed, read anew or built by someone else meanwhile."""
    row = due(type(file)).filter(pk=file.pk, text_read_at=file.text_read_at)
    if not row.select_for_update().only("pk").first():
        return False
    give_names(file, entries)
    row.update(table_state=TableState.BUILT, table_cause=cause, tables=entries)
    return True


def build(label: str, file_id: str) -> None:
    rows = due(stored_file_model(label)).filter(pk=file_id)
    if (file := rows.first()) is None:
        return
    entries: list[Entry] = []
    cause = ""
    try:
        if not kinds.state_for(file, read_slice(file, 0, HEAD_CHARS)):
            rows.filter(text_read_at=file.text_read_at).update(table_state=None)
            return
        with scratch_folder() as folder:
            entries = build_into(file, folder)
            for entry in entries:
                # A name of its own, so that neither a query nor a second builder meets a half-replaced file.
                built, entry["file"] = folder / entry["file"], f"table-{new_id()}.parquet"
                with built.open("r+b") as written:
                    os.fsync(written.fileno())
                store().place(built, key_of(file, entry))
    except Refusal as refusal:
        cause = refusal.cause
    except FileNotFoundError:
        entries, cause = [], LOST
    for unused in file.tables if publish(file, entries, cause) else entries:
        with suppress(OSError):
            store().delete(key_of(file, unused))


def build_soon(file: StoredFile) -> futures.Future[None]:
    """Here, instead of behind the queue. It goes on if the asker stops waiting."""

    def work() -> None:
        try:
            build(file._meta.label, file.pk)
        finally:
            connection.close()
            with starting:
                del under_way[file.pk]

    with starting:
        if file.pk not in under_way:
            under_way[file.pk] = first_askers.submit(work)
        return under_way[file.pk]


def build_backlog(label: str, after: str = "") -> None:
    """Files that were stored before there were tables, one to a task."""
    if (
        file_id := due(stored_file_model(label))
        .filter(pk__gt=after)
        .order_by("pk")
        .values_list("pk", flat=True)
        .first()
    ):
        try:
            build(label, file_id)
        finally:
            enqueue("documents.tasks.build_backlog", label, file_id, lane=REINDEXING)


def resume_building() -> None:
    for model in stored_file_models():
        if due(model).exists():
            enqueue("documents.tasks.build_backlog", model._meta.label, lane=REINDEXING)
