"""Extracts the text of a stored file, and publishes it."""

import io
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings
from django.db import transaction

from core.background import MODEL_CALLS, REINDEXING, SCANS, enqueue
from documents import filetypes
from documents.filetypes import AUTOMATIC
from documents.models import READER_VERSION, StoredFile, TextSource, TextStatus, stored_file_model, stored_file_models
from documents.readers import plain
from documents.readers.results import Converted, NeedsScan, Refusal
from documents.sandbox import client
from documents.search import index
from documents.storage import store
from documents.storage.staging import Staged, scratch_file
from documents.storage.storing import damaged_ids
from documents.tables import kinds
from documents.text import claims, followups, scanning, summaries
from documents.text.causes import LOST, TURNED_OFF
from documents.text.publishing import publish, refuse
from documents.text.slices import measure

logger = logging.getLogger(__name__)

# Text files up to this size are decoded in the calling process: that is quicker than asking the converter.
SMALL_BYTES = 128 * 1024


def needs_converter(file: StoredFile, path: Path) -> bool:
    with path.open("rb") as original:
        return filetypes.needs_converter(file.name, original.read(filetypes.HEAD_BYTES), as_source=file.read_as_source)


def read_at_once(file: StoredFile, staged: Staged) -> str | None:
    """Mark a new, unsaved row as ready if it is a small file that already is its own text, and return that text."""
    file.table_state = kinds.state_for(file)
    if staged.size > SMALL_BYTES or file.read_as != AUTOMATIC or needs_converter(file, staged.path):
        return None
    data = staged.path.read_bytes()
    try:
        text = plain.decode(data)[0]
    except Refusal:
        return None
    if text.encode() != data:
        return None
    file.text_status, file.text_source, file.text_version = TextStatus.READY, TextSource.ORIGINAL, READER_VERSION
    file.table_state = kinds.state_for(file, text)
    measure(file, io.BytesIO(data))
    return text


def queue(file: StoredFile, *, delay: float = 0) -> None:
    """Queue whatever background work the file still needs."""
    if file.text_status == TextStatus.PENDING:
        enqueue("documents.tasks.extract", file._meta.label, file.pk, lane=file.owner_id, delay=delay)
    else:
        followups.queue(file)


def resume_unfinished() -> None:
    """Requeue the work of a server that stopped, delayed until its claims have lapsed."""
    for model in stored_file_models():
        for file in model.live().filter(text_status=TextStatus.PENDING).only("owner_id", "text_status"):
            queue(file, delay=claims.LEASE_SECONDS)
        if index.awaiting_index(model).exists():
            enqueue("documents.tasks.index_backlog", model._meta.label, lane=REINDEXING)
    if any(model.live().filter(claims.SCANNING).exists() for model in stored_file_models()):
        enqueue("documents.tasks.scan", lane=SCANS, delay=claims.LEASE_SECONDS)
    if summaries.waiting().exists():
        enqueue(
            "documents.tasks.summarize_next", lane=MODEL_CALLS, delay=settings.CONFIG.projects.summary_timeout_seconds
        )


@transaction.atomic
def start_again(file: StoredFile) -> None:
    """Forget a failure, or text whose stored copy was lost, and read the file anew, unless that has happened since."""
    unchanged = type(file).live().filter(pk=file.pk, text_status=file.text_status, text_name=file.text_name)
    if unchanged.exclude(text_status=TextStatus.PENDING).select_for_update().only("pk").first():
        withdraw_text(file)


def withdraw_text(file: StoredFile) -> None:
    """The caller holds the lock on the file's row."""
    no_text = {"text_cause": "", "text_source": "", "text_chars": 0, "text_claim": ""}
    type(file).rows().filter(pk=file.pk).update(text_status=TextStatus.PENDING, **no_text, **scanning.NO_SCAN)
    file.text_status = TextStatus.PENDING
    index.forget(file)
    queue(file)


def read_again(file: StoredFile) -> None:
    """Retry at the user's request. Keep text that is ready, since the request may come from an outdated page."""
    if file.text_status != TextStatus.READY:
        start_again(file)


def extract(model_label: str, file_id: str) -> None:
    with claims.claim(stored_file_model(model_label), file_id) as file:
        if file is None:
            return
        with refusing(file):
            check_original(file)
            if not scanning.pages_left(file):
                convert_and_publish(file)
    if file.text_status == TextStatus.PENDING and scanning.pages_left(file):
        enqueue("documents.tasks.scan", lane=SCANS)


def scan() -> None:
    """OCR a few pages of the scan that has waited longest. All scans share one worker, so other files go on."""
    waiting = scanning.next_waiting()
    if waiting is None:
        return
    if scanning.can_wait(waiting):
        enqueue("documents.tasks.scan", lane=SCANS, delay=scanning.POSTPONE_SECONDS)
        return
    try:
        with claims.claim(type(waiting), waiting.pk, claims.PENDING | claims.SCANNING) as file:
            if file is None:
                return
            with refusing(file):
                check_original(file)
                if scanning.scan_next_pages(file):
                    convert_and_publish(file)
    except OSError:
        logger.warning("Scanning %s failed; trying again in a minute", waiting.pk, exc_info=True)
        enqueue("documents.tasks.scan", lane=SCANS, delay=60)
    else:
        enqueue("documents.tasks.scan", lane=SCANS)


def check_original(file: StoredFile) -> None:
    if damaged_ids([file]):
        raise FileNotFoundError(file.key)


@contextmanager
def refusing(file: StoredFile) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        refuse(file, refusal.cause)
    except FileNotFoundError:
        refuse(file, LOST)


def convert_and_publish(file: StoredFile) -> None:
    with store().local_copy(file.key) as source, scratch_file() as target:
        outcome: Converted | NeedsScan
        convertible = needs_converter(file, source)
        if convertible and not settings.CONFIG.uploads.auto_convert_documents:
            return refuse(file, TURNED_OFF)
        if convertible or file.size_bytes > SMALL_BYTES:
            outcome = client.convert(source, file.name, target, scanning.pages_read(file), file.read_as)
        else:
            text, guessed = plain.decode(source.read_bytes(), file.read_as.encoding)
            target.write_bytes(text.encode())
            outcome = Converted(encoding=guessed, pages=[], plain=True)
        if isinstance(outcome, NeedsScan):
            return scanning.begin(file, outcome.pages)
        if outcome.unscanned and file.text_status == TextStatus.READY:
            # The text of an older reader is whole, so it stays until the new one is.
            return scanning.begin(file, outcome.unscanned)
        return publish(file, outcome, target)
