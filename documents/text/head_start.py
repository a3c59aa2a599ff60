"""The web process reads a new upload itself when it has nothing else to read.

Each worker of the task cluster has a converter of its own, and which one will take a task is not known. The web
process can start its converter while the file is still being chosen.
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

# `serve` sets it for its web processes, unless they are to leave background work to another machine.
SWITCH = "READ_UPLOADS_IN_WEB_PROCESS"

one_at_a_time = threading.Lock()
# By the file's id. Whoever wants its text can wait on this, and need not keep asking the database.
under_way: dict[str, Future[None]] = {}


def is_worth_warming() -> bool:
    return SWITCH in os.environ and settings.CONFIG.uploads.auto_convert_documents and not client.is_warm()


def queue_new(file: StoredFile) -> None:
    """The task is queued in any case. It does nothing if it finds the file claimed or read."""
    extraction.queue(file)
    if SWITCH in os.environ and file.text_status == TextStatus.PENDING:
        transaction.on_commit(partial(start_reading, file))


def start_reading(file: StoredFile) -> None:
    if one_at_a_time.acquire(blocking=False):
        under_way[file.pk] = Future()
        threading.Thread(target=read, args=[file], name="head-start", daemon=True).start()


def read(file: StoredFile) -> None:
    try:
        extraction.extract(file._meta.label, file.pk)
    except Exception:
        logger.warning("Could not read %s at once; the task cluster will", file.pk, exc_info=True)
        with suppress(DatabaseError):  # The next start queues it too.
            extraction.queue(file)
    finally:
        under_way.pop(file.pk).set_result(None)
        one_at_a_time.release()
        connection.close()
