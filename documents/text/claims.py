"""One worker at a time reads a file, in any process. A claim lapses soon after its holder dies."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone

from core.background import renewing
from core.ids import new_id
from documents.models import READER_VERSION, StoredFile, TextStatus, stored_file_models

LEASE_SECONDS = 15
PENDING = Q(text_status=TextStatus.PENDING)
# The file's own text is published, and OCR is still to add to it.
SCANNING = Q(text_status=TextStatus.READY, text_version=READER_VERSION, scan_total__gt=0)
OUTDATED = Q(text_version__lt=READER_VERSION) & ~PENDING


def lease_end() -> datetime:
    return timezone.now() + timedelta(seconds=LEASE_SECONDS)


def unclaimed() -> Q:
    return Q(text_claim="") | Q(text_claimed_until__lt=timezone.now())


def is_reading_new_files() -> bool:
    now = timezone.now()
    being_read = (model.live().filter(PENDING, text_claimed_until__gt=now) for model in stored_file_models())
    return any(files.exists() for files in being_read)


def still_unread(file: StoredFile) -> QuerySet[StoredFile]:
    """Match the file's row, unless it was trashed, purged, read or given another "Read as" choice meanwhile.

    The claim is not checked: on a busy machine a live worker's claim can lapse, and its result is still valid.
    """
    as_chosen = {"read_as_encoding": file.read_as_encoding, "read_as_source": file.read_as_source}
    return type(file).live().filter(PENDING | SCANNING | OUTDATED, pk=file.pk, **as_chosen)


@contextmanager
def claim(model: type[StoredFile], file_id: str, state: Q = PENDING) -> Iterator[StoredFile | None]:
    token = new_id()
    waiting = model.live().filter(unclaimed(), state, pk=file_id)
    if not waiting.update(text_claim=token, text_claimed_until=lease_end()):
        yield None
        return
    mine = model.rows().filter(pk=file_id, text_claim=token)
    try:
        with renewing(lambda: mine.update(text_claimed_until=lease_end()), every=LEASE_SECONDS / 3):
            yield mine.first()
    finally:
        mine.update(text_claim="", text_claimed_until=timezone.now())
