"""The web process extracts the text of a new upload itself, unless it is busy with another.

Converters are slow to start. The web process can warm up its own while the user is still choosing a file, but it
cannot warm up a task worker's, because it does not know which worker will get the task.
"""

import logging
import os
import threading
from concurrent.futures import Future
from contextlib import suppress
from functools import partial

from django.conf import settings
from django.db import DatabaseError, connection, transaction

from documents.models import StoredFile, TextStatus
from documents.sandbox import client
from documents.text import extraction

logger = logging.getLogger(__name__)

# `serve` sets this variable, except with `--only web`, which leaves background work to another machine.
ENABLING_VARIABLE = "READ_UPLOADS_IN_WEB_PROCESS"

busy = threading.Lock()
# A request for a file's text waits on the future under its id, instead of polling the database.
in_progress: dict[str, Future[None]] = {}


def is_worth_warming() -> bool:
    return ENABLING_VARIABLE in os.environ and settings.CONFIG.uploads.auto_convert_documents and not client.is_warm()


def queue_new(file: StoredFile) -> None:
    """The task is queued in any case. It does nothing if it finds the file claimed or read."""
    extraction.queue(file)
    if ENABLING_VARIABLE in os.environ and file.text_status == TextStatus.PENDING:
        transaction.on_commit(partial(start_reading, file))


def start_reading(file: StoredFile) -> None:
    if busy.acquire(blocking=False):
        in_progress[file.pk] = Future()
        threading.Thread(target=read, args=[file], name="eager-extraction", daemon=True).start()


def read(file: StoredFile) -> None:
    try:
        extraction.extract(file._meta.label, file.pk)
    except Exception:
        logger.warning("Could not read %s at once; the task cluster will", file.pk, exc_info=True)
        with suppress(DatabaseError):  # If this fails, the next startup queues the file.
            extraction.queue(file)
    finally:
        in_progress.pop(file.pk).set_result(None)
        busy.release()
        connection.close()
