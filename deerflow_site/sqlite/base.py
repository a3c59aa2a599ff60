"""Django's SQLite backend, with a queue for the write lock.

SQLite's busy handler backs off to 100 ms, and so misses the short gaps between another writer's transactions.
Here one waiter in each process tries every millisecond or two, and the others queue on a thread lock.
"""

import sqlite3
import threading
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from django.db import OperationalError
from django.db.backends.sqlite3 import base

from deerflow_site.sqlite import log
from trash import reserve

retry_lock = threading.Lock()


def is_busy(error: OperationalError) -> bool:
    # The low byte, since SQLite has several kinds of busy.
    return getattr(error.__cause__, "sqlite_errorcode", 0) & 0xFF == sqlite3.SQLITE_BUSY


class DatabaseWrapper(base.DatabaseWrapper):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.execute_wrappers.append(self.retry_while_busy)

    def get_new_connection(self, conn_params: dict[str, Any]) -> sqlite3.Connection:
        # The first connection creates the WAL index file. Without space for that, no command could even start.
        connection: sqlite3.Connection = reserve.retry_if_full(partial(super().get_new_connection, conn_params))
        connection.execute("PRAGMA busy_timeout = 1")
        return connection

    def commit(self) -> None:
        """This takes the place of SQLite's automatic checkpoints, in commands as in the server."""
        super().commit()
        if log.is_log_too_long(self.settings_dict["NAME"]):
            log.checkpoint(self.settings_dict["NAME"])

    def retry_while_busy(self, execute: Callable[..., Any], *statement: Any) -> Any:
        """A statement that met the lock has done nothing, so it can be repeated."""
        timeout = self.settings_dict["OPTIONS"]["timeout"]
        deadline, holds_retry_lock = time.monotonic() + timeout, False
        try:
            while True:
                try:
                    return execute(*statement)
                except OperationalError as error:
                    if not is_busy(error) or time.monotonic() > deadline:
                        raise
                holds_retry_lock = holds_retry_lock or retry_lock.acquire(timeout=timeout)
        finally:
            if holds_retry_lock:
                retry_lock.release()
