"""Django's SQLite backend with a pool, since opening a connection costs more than most requests' queries."""

import sqlite3
import threading
import time
from collections import defaultdict
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from django.db.backends.sqlite3 import base

MAX_IDLE = 8
EMPTY_LOG_EVERY_SECONDS = 5

pooling = threading.Event()
idle: defaultdict[Path, list[sqlite3.Connection]] = defaultdict(list)


def empty_logs() -> None:
    """Until the write-ahead log is moved into the database and cut, both still hold deleted text."""
    while True:
        time.sleep(EMPTY_LOG_EVERY_SECONDS)
        for path in list(idle):
            # Without a timeout, since it would hold up writers while it waited for a reader.
            with suppress(sqlite3.Error), closing(sqlite3.connect(f"{path.as_uri()}?mode=rw", 0, uri=True)) as database:
                database.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def start_pool() -> None:
    """Not for a process that forks: SQLite's connections cannot be inherited."""
    threading.Thread(target=empty_logs, name="sqlite-log", daemon=True).start()
    pooling.set()


def close_idle() -> None:
    for connections in list(idle.values()):
        with suppress(IndexError):
            while True:
                connections.pop().close()


class DatabaseWrapper(base.DatabaseWrapper):
    @property
    def pool(self) -> list[sqlite3.Connection]:
        return idle[Path(self.settings_dict["NAME"])]

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        with suppress(IndexError):
            return self.pool.pop()
        return super().get_new_connection(conn_params)

    def _close(self) -> None:
        is_clean = not (self.in_atomic_block or self.connection.in_transaction or self.errors_occurred)
        if pooling.is_set() and is_clean and len(self.pool) < MAX_IDLE:
            self.pool.append(self.connection)
        else:
            super()._close()  # type: ignore[misc]
