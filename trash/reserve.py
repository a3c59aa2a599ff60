"""A file that reserves disk space. On a full disk it is released, because logging in and deleting need space too."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TypeVar

from django.conf import settings
from django.core.files import locks

from core.system import is_disk_full

T = TypeVar("T")

MIN_BYTES = 8 * 1024 * 1024
# Deleting a project rewrites the rows of all its documents in one transaction, and SQLite's log has to hold them.
BYTES_PER_THOUSAND_DOCUMENTS = 2 * 1024 * 1024
# A file system can refuse a large write whole, although most of it would fit.
WRITE_BYTES = 64 * 1024

wanted_bytes = MIN_BYTES


def path() -> Path:
    return Path(settings.DATA_DIR, "reserve")


def size_for(documents: int) -> None:
    global wanted_bytes
    wanted_bytes = MIN_BYTES + documents // 1000 * BYTES_PER_THOUSAND_DOCUMENTS


def missing_bytes() -> int:
    """Negative if the reserve is larger than it has to be."""
    try:
        return wanted_bytes - path().stat().st_size
    except FileNotFoundError:
        return wanted_bytes


def is_disk_tight() -> bool:
    """Whether the disk would be nearly full with the whole reserve in place."""
    return shutil.disk_usage(settings.DATA_DIR).free - missing_bytes() < MIN_BYTES


def lock_file() -> BinaryIO:
    """Everyone who is using the reserve's space, in any process, holds a shared lock on this empty file."""
    return path().with_suffix(".lock").open("ab")


def refill() -> None:
    """Refill the reserve as far as the disk allows, unless someone is still using its space."""
    if not missing_bytes():
        return
    with suppress(OSError), lock_file() as lock:
        if locks.lock(lock, locks.LOCK_EX | locks.LOCK_NB):
            with path().open("ab", buffering=0) as file:
                while file.tell() < wanted_bytes:
                    file.write(os.urandom(WRITE_BYTES))  # Zeros would take no space on a file system that compresses.
                file.truncate(wanted_bytes)


@contextmanager
def released() -> Iterator[None]:
    try:
        with lock_file() as lock:
            locks.lock(lock, locks.LOCK_SH)
            path().unlink(missing_ok=True)
            yield
    finally:
        refill()


def retry_if_full(work: Callable[[], T]) -> T:
    """Call `work`, and if it meets a full disk, call it once more with the reserve's space."""
    try:
        return work()
    except Exception as error:
        if not is_disk_full(error):
            raise
    with released():
        return work()
