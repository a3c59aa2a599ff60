"""Extracts a file's text again, after an upgrade of the readers or when the user chooses "Read as"."""

import logging
import time

from django.conf import settings
from django.db import DatabaseError, transaction
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from core.background import REINDEXING, enqueue
from core.errors import BadInput
from core.users import AuthUser
from documents.activity import record_reading
from documents.filetypes import ReadAs
from documents.models import (
    READER_VERSION,
    Document,
    StoredFile,
    TextSource,
    stored_file_model,
    stored_file_models,
)
from documents.search import index
from documents.storage import StorageUnavailable
from documents.text import choices, claims, extraction, scanning, summaries

logger = logging.getLogger(__name__)

TASK_SECONDS = 5
POSTPONE_SECONDS = 5


def read_as(user: AuthUser, file: StoredFile, choice: ReadAs) -> None:
    """Keep the user's choice with the file, and read it again that way."""
    offered = choices.offered_for(file)
    if choice.encoding and not offered.encoding:
        raise BadInput(_("This kind of file has no encoding to choose."))
    if choice.as_source and not offered.source:
        raise BadInput(
            _("Only a web page, an e-mail, a notebook, a feed, an SVG or subtitles can be read as its source.")
        )
    row = type(file).live().filter(pk=file.pk)
    index.drop_later_batches(row)
    with transaction.atomic():
        record_reading(user, file)
        get_object_or_404(row.select_for_update().only("pk"))
        row.update(read_as_encoding=choice.encoding, read_as_source=choice.as_source)
        if isinstance(file, Document) and summaries.are_enabled():
            Document.objects.filter(pk=file.pk).update(summary=None, summary_due=True)
        file.read_as = choice
        extraction.withdraw_text(file)


def outdated(model: type[StoredFile]) -> QuerySet[StoredFile]:
    files = model.live().filter(claims.OUTDATED)
    return files if settings.CONFIG.uploads.auto_convert_documents else files.exclude(text_source=TextSource.CONVERTED)


def queue_outdated() -> None:
    for model in stored_file_models():
        if outdated(model).exists():
            enqueue("documents.tasks.read_outdated", model._meta.label, lane=REINDEXING)


def queue_if_outdated(file: StoredFile) -> None:
    """A document that was in the trash during an upgrade has missed its re-extraction."""
    if file.text_version < READER_VERSION and outdated(type(file)).filter(pk=file.pk).exists():
        enqueue("documents.tasks.read_outdated", file._meta.label, file.pk, lane=REINDEXING)


def read_outdated(model_label: str, from_id: str = "") -> None:
    """Re-extract outdated files. The task requeues itself often, and postpones itself while new uploads are read."""
    model, deadline = stored_file_model(model_label), time.monotonic() + TASK_SECONDS
    if claims.is_reading_new_files():
        enqueue("documents.tasks.read_outdated", model_label, from_id, lane=REINDEXING, delay=POSTPONE_SECONDS)
        return
    waiting = outdated(model).order_by("pk").values_list("pk", flat=True)
    file_id = waiting.filter(pk__gte=from_id).first()
    while file_id:
        try:
            has_more = reread_step(model, file_id)
        except (StorageUnavailable, DatabaseError):
            raise  # The task is delivered again when the outage is over.
        except Exception:
            logger.exception("Could not read %s again. It keeps its text, and the next start tries once more", file_id)
            has_more = False
        if not has_more:
            file_id = waiting.filter(pk__gt=file_id).first()
        if file_id and time.monotonic() > deadline:
            enqueue("documents.tasks.read_outdated", model_label, file_id, lane=REINDEXING)
            return


def reread_step(model: type[StoredFile], file_id: str) -> bool:
    """Re-extract the file, or OCR its next pages. Return True if pages are left."""
    with claims.claim(model, file_id, claims.OUTDATED) as file:
        if file is not None:
            with extraction.refusing(file):
                extraction.check_original(file)
                if not scanning.pages_left(file) or scanning.scan_next_pages(file):
                    extraction.convert_and_publish(file)
                return bool(scanning.pages_left(file))
    return False
