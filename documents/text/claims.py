"""One worker at a time reads a file, in any process. A claim lapses soon after its holder dies."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from django.db import DatabaseError, connection
from django.db.models import Q, QuerySet
from django.utils import timezone

from core.ids import new_id
from documents.models import READER_VERSION, StoredFile, TextStatus

logger = logging.getLogger(__name__)

LEASE_SECONDS = 15
PENDING = Q(text_status=TextStatus.PENDING)
OUTDATED = Q(text_version__lt=READER_VERSION) & ~PENDING


def lease_end() -> datetime:
    return timezone.now() + timedelta(seconds=LEASE_SECONDS)


def unclaimed() -> Q:
    return Q(text_claim="") | Q(text_claimed_until__lt=timezone.now())


def still_unread(file: StoredFile) -> QuerySet[StoredFile]:
    """Match the file's row, unless it was trashed, purged, read or given another "Read as" choice meanwhile.

    The claim is not checked: on a busy machine a live worker's claim can lapse, and its result is still valid.
    """
    as_chosen = {"read_as_encoding": file.read_as_encoding, "read_as_source": file.read_as_source}
    return type(file).live().filter(PENDING | OUTDATED, pk=file.pk, **as_chosen)


@contextmanager
def claim(model: type[StoredFile], file_id: str, state: Q = PENDING) -> Iterator[StoredFile | None]:
    token, done = new_id(), threading.Event()
    waiting = model.live().filter(unclaimed(), state, pk=file_id)
    if not waiting.update(text_claim=token, text_claimed_until=lease_end()):
        yield None
        return
    mine = model.rows().filter(pk=file_id, text_claim=token)

    def renew() -> None:
        while not done.wait(LEASE_SECONDS / 3):
            try:
                mine.update(text_claimed_until=lease_end())
            except DatabaseError:
                logger.warning("Could not renew the claim on %s", file_id, exc_info=True)
            finally:
                connection.close()

    threading.Thread(target=renew, daemon=True).start()
    try:
        yield mine.first()
    finally:
        done.set()
        mine.update(text_claim="", text_claimed_until=timezone.now())
