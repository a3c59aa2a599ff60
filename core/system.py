"""Operating system helpers. Child processes use this module too, so it imports no Django."""

import errno
import os
from pathlib import Path

# SQLite reports SHMSIZE when it cannot create or grow the index of its write-ahead log.
SQLITE_ERRORS = {"SQLITE_FULL", "SQLITE_IOERR_SHMSIZE"}


def is_disk_full(error: BaseException) -> bool:
    if isinstance(error, OSError):
        return error.errno in {errno.ENOSPC, errno.EDQUOT}
    cause = error.__cause__ or error  # Django wraps the errors of the database's driver.
    return getattr(cause, "sqlite_errorname", "") in SQLITE_ERRORS or getattr(cause, "sqlstate", "") == "53100"


def take_standard_input() -> int:
    """Move standard input to a new file descriptor, which is returned, and leave an empty one in its place.

    On Windows, importing numpy and starting a worker both inspect standard input, and wait while a thread reads it.
    """
    taken = os.dup(0)
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    return taken
