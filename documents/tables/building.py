"""Building a file's tables, in the background or for whoever asks first."""

import os
import threading
from concurrent import futures
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from django.db import connection, transaction
from django.db.models import Q, QuerySet

from core.background import REINDEXING, enqueue
from core.ids import new_id
from documents.models import StoredFile, TableState, TextStatus, stored_file_model, stored_file_models
from documents.readers.results import Refusal
from documents.sandbox import client
from documents.storage import store
from documents.storage.staging import scratch_folder
from documents.tables import kinds, names
from documents.tables.engine.delimited import HEAD_CHARS
from documents.text.causes import LOST
from documents.text.slices import read_slice

# The engine's description of one table, as StoredFile.tables holds it.
Entry = dict[str, Any]

builder_threads = futures.ThreadPoolExecutor(2, thread_name_prefix="tables")
under_way: dict[str, futures.Future[None]] = {}
under_way_lock = threading.Lock()


def storage_key(file: StoredFile, entry: Entry) -> str:
    return f"{file.namespace}/derived/{entry['file']}"


def due(model: type[StoredFile]) -> QuerySet[StoredFile]:
    return model.live().filter(table_state=TableState.DUE, text_status=TextStatus.READY)


def queue(file: StoredFile) -> None:
    enqueue("documents.tasks.build_tables", file._meta.label, file.pk, lane=file.owner_id)


@transaction.atomic
def request_build(file: StoredFile) -> None:
    """Make the file due if its tables wait to be asked for, or if their last build failed."""
    unbuilt = Q(table_state=TableState.ON_REQUEST) | Q(table_state=TableState.BUILT) & ~Q(table_cause="")
    if type(file).live().filter(unbuilt, pk=file.pk).update(table_state=TableState.DUE):
        queue(file)


def build_into(file: StoredFile, folder: Path) -> list[Entry]:
    with ExitStack() as copies:
        text = copies.enter_context(store().local_copy(file.text_key))
        original = copies.enter_context(store().local_copy(file.key)) if kinds.needs_original(file) else None
        job = "documents.tables.engine.building:build"
        return list(
            client.run(
                job,
                text=text,
                workbook=original,
                file_name=file.name,
                folder=folder,
                corrections=file.table_corrections,
            )
        )


@transaction.atomic
def publish(file: StoredFile, entries: list[Entry], cause: str) -> list[Entry]:
    """Save the new tables in the file's row, and return those that are no longer needed.

    Those are the new ones if the file was trashed, read anew, corrected or built by someone else meanwhile.
    """
    file.lock_neighbours()  # Two builds at once could otherwise take the same name.
    row = due(type(file)).filter(pk=file.pk, text_read_at=file.text_read_at)
    current = row.select_for_update().first()
    if current is None or current.table_corrections != file.table_corrections:
        return entries
    state = TableState.BUILT if entries or cause or current.table_corrections else None
    row.update(table_state=state, table_cause=cause, tables=entries, table_names=names.assign(current, entries))
    return list(current.tables)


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
                # Each build writes new files, so that neither a query nor a second builder meets a half-replaced one.
                built, entry["file"] = folder / entry["file"], f"table-{new_id()}.parquet"
                with built.open("r+b") as written:
                    os.fsync(written.fileno())
                store().place(built, storage_key(file, entry))
    except Refusal as refusal:
        cause = refusal.cause
    except FileNotFoundError:
        entries, cause = [], LOST
    for unused in publish(file, entries, cause):
        with suppress(OSError):
            store().delete(storage_key(file, unused))


def build_in_thread(file: StoredFile) -> futures.Future[None]:
    """Build the tables now, in this process. The build goes on if the caller stops waiting."""

    def work() -> None:
        try:
            build(file._meta.label, file.pk)
        finally:
            connection.close()
            with under_way_lock:
                del under_way[file.pk]

    with under_way_lock:
        if file.pk not in under_way:
            under_way[file.pk] = builder_threads.submit(work)
        return under_way[file.pk]


def build_backlog(label: str, after: str = "") -> None:
    """Build one of the files that an upgrade left due, and queue the next."""
    waiting = due(stored_file_model(label)).filter(pk__gt=after).order_by("pk")
    if file_id := waiting.values_list("pk", flat=True).first():
        try:
            build(label, file_id)
        finally:
            enqueue("documents.tasks.build_backlog", label, file_id, lane=REINDEXING)


def resume_building() -> None:
    for model in stored_file_models():
        if due(model).exists():
            enqueue("documents.tasks.build_backlog", model._meta.label, lane=REINDEXING)
