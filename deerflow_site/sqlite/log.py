"""Checkpoints: moving SQLite's write-ahead log into the database, and truncating it.

Before SQLite 3.51.3, a checkpoint that starts just as another connection's commit resets the log can lose a later
commit (the "WAL-reset bug"). So no connection checkpoints by itself, and ours run under the write lock, where nobody
can commit. The checkpoint on closing the last connection is safe, since it locks the whole database.
"""

import shutil
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

# With no size limit, the commit that resets the log would leave the old text in the rest of its file.
PRAGMAS = "PRAGMA synchronous=FULL; PRAGMA wal_autocheckpoint=0; PRAGMA journal_size_limit=0"
MAX_LOG_BYTES = 4 * 1024 * 1024
ONE_PAGE_LOG_BYTES = 32 + 24 + 4096  # The file's header, the page's header and the page.
LOCK_WAIT_SECONDS = 0.2


def connect(database: str | Path) -> sqlite3.Connection:
    connection = sqlite3.connect(database, timeout=LOCK_WAIT_SECONDS, isolation_level=None)
    connection.executescript(PRAGMAS)
    return connection


def size_of_log(database: str | Path) -> int:
    try:
        return Path(f"{database}-wal").stat().st_size
    except OSError:
        return 0


def checkpoint(database: str | Path) -> None:
    """Checkpoint and truncate the log. On a busy database or a full disk, give up: the next call catches up."""
    with suppress(sqlite3.Error), closing(connect(database)) as writer, closing(connect(database)) as checkpointer:
        writer.execute("BEGIN IMMEDIATE")
        _busy, pages, moved = checkpointer.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchone()
        writer.execute("ROLLBACK")
        # The file's size counts, since a transaction that failed leaves pages in it that belong to no commit.
        if pages == moved and size_of_log(database) > ONE_PAGE_LOG_BYTES:
            # The first write after a whole checkpoint resets the log. This one changes nothing, and leaves one page.
            writer.execute("PRAGMA user_version = 0")


def is_log_too_long(database: str | Path) -> bool:
    """On a disk that is nearly full, the log has to reuse its space sooner."""
    size = size_of_log(database)
    return size > ONE_PAGE_LOG_BYTES and size > min(MAX_LOG_BYTES, shutil.disk_usage(database).free // 8)
