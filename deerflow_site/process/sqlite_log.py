"""Until SQLite's write-ahead log is moved into the database and cut, both files still hold deleted text."""

import sqlite3
import threading
import time
from contextlib import suppress

from django.db import connection

EMPTY_EVERY_SECONDS = 5


def empty_for_ever(path: str) -> None:
    # It stays open, which also spares each request the checkpoint that closing the last connection would start.
    # It has no timeout, since it would hold up every writer while it waited for a reader.
    database = sqlite3.connect(path, timeout=0)
    while True:
        with suppress(sqlite3.Error):
            database.execute("PRAGMA wal_checkpoint(PASSIVE)")  # Most of the copying, while others may still write.
            database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        time.sleep(EMPTY_EVERY_SECONDS)


def keep_empty() -> None:
    if connection.vendor == "sqlite":
        path = connection.settings_dict["NAME"]
        threading.Thread(target=empty_for_ever, args=[path], name="sqlite-log", daemon=True).start()
