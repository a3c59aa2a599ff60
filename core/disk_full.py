"""Free of Django, so that the converter's process can use it too."""

import errno

# SQLite gives the second when it cannot create or grow the index of its log.
SQLITE_ERRORS = {"SQLITE_FULL", "SQLITE_IOERR_SHMSIZE"}


def is_disk_full(error: BaseException) -> bool:
    if isinstance(error, OSError):
        return error.errno in {errno.ENOSPC, errno.EDQUOT}
    cause = error.__cause__ or error  # Django wraps the errors of the database's driver.
    return getattr(cause, "sqlite_errorname", "") in SQLITE_ERRORS or getattr(cause, "sqlstate", "") == "53100"
