"""Saves the result of an extraction: the new text, or the cause of the failure, replaces what the file had."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from django.db import transaction
from django.utils import timezone

from core.ids import new_id
from documents.filetypes import extension
from documents.models import BULKY_FIELDS, READER_VERSION, StoredFile, TextSource, TextStatus
from documents.readers.results import Cause, Converted
from documents.search import index
from documents.storage import store
from documents.tables import kinds
from documents.text import claims, followups, scanning
from documents.text.causes import LOST, TURNED_OFF, cause_for_name
from documents.text.slices import measure

RESULT_FIELDS = [
    *("text_status", "text_cause", "text_source", "text_name", "text_encoding", "text_chars", "text_offsets"),
    *("text_pages", "text_version", "text_read_at", "table_state"),
]


class Copy(NamedTuple):
    path: Path
    checksum: str


def durable_copy(text: Path) -> Copy:
    with text.open("r+b") as written:
        os.fsync(written.fileno())
    return Copy(text, store().checksum(text))


def publish(file: StoredFile, converted: Converted, text: Path) -> None:
    """Until the row changes, readers and search are served the text that it had."""
    is_replacing = file.text_status == TextStatus.READY
    with text.open("rb") as written:
        digest = hashlib.file_digest(written, "sha256").hexdigest()
    if is_replacing and digest == digest_of_text(file):
        return keep_text(file)
    if file.text_offsets:
        # Use a new name, or a request that still holds the old row would slice the new text with old offsets.
        file.text_name = f"converted-{new_id()}.md"
    file.text_status, file.text_cause = TextStatus.READY, ""
    file.text_version, file.text_read_at = READER_VERSION, timezone.now()
    file.text_encoding = file.read_as.encoding or converted.encoding
    file.text_pages = converted.pages
    file.scanned_pages = dict.fromkeys(map(str, converted.unscanned))
    file.text_source = TextSource.DECODED if converted.plain else TextSource.CONVERTED
    if converted.plain and digest == file.sha256:
        file.text_source = TextSource.ORIGINAL
    file.table_state = kinds.state_once_read(file, text)
    measure(file, text.open("rb"))
    entries = index.first_batch(file, text) if is_replacing else None
    copy = None if file.text_source == TextSource.ORIGINAL else durable_copy(text)
    if is_replacing:
        index.drop_later_batches(claims.still_unread(file))
    return settle(file, copy, entries)


def digest_of_text(file: StoredFile) -> str:
    digest = hashlib.sha256()
    with suppress(FileNotFoundError):
        for chunk in store().read(file.text_key, 0, file.text_offsets[-1]):
            digest.update(chunk)
    return digest.hexdigest()


def keep_text(file: StoredFile) -> None:
    claims.still_unread(file).filter(text_status=TextStatus.READY).update(
        text_version=READER_VERSION, **scanning.NO_SCAN
    )
    file.scanned_pages = {}


def refuse(file: StoredFile, cause: str) -> None:
    """Record a failure, unless the file has text already, which it keeps."""
    if file.text_status == TextStatus.READY:
        if cause not in {LOST, TURNED_OFF}:
            keep_text(file)
        elif file.is_scanning:
            # It leaves the queue of scans, and is taken up again like any outdated file.
            claims.still_unread(file).update(text_version=0)
        return
    file.text_status = TextStatus.NONE if cause in {Cause.BINARY, TURNED_OFF} else TextStatus.FAILED
    file.text_cause, file.scanned_pages = cause_for_name(cause, file.name), {}
    if not kinds.is_surely_tabular(file.name):
        file.table_state = None
    # A lost original may come back, so it counts as not yet tried.
    file.text_version = 0 if cause == LOST else READER_VERSION
    settle(file)


@transaction.atomic
def settle(file: StoredFile, copy: Copy | None = None, entries: index.Batch | None = None) -> None:
    row = claims.still_unread(file)
    # The lock keeps a purge from slipping between this check and the new file.
    before = row.select_for_update().defer(*BULKY_FIELDS).first()
    if before is None or extension(before.name) != extension(file.name):
        return
    if before.path != file.path:
        entries = None
    if copy:
        store().place(copy.path, file.text_key, copy.checksum)
    if before.text_name != file.text_name:
        transaction.on_commit(lambda: store().delete(before.derived_key), robust=True)
    index.forget(file)
    if entries:
        entries.save()
    indexing = {"indexed": False} | (entries.changes if entries else {})
    row.update(**{name: getattr(file, name) for name in RESULT_FIELDS}, **scanning.progress_of(file), **indexing)
    file.indexed = indexing["indexed"]
    followups.queue(file)
