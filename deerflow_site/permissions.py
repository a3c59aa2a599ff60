"""Sets file modes so that other accounts on the machine cannot read the data folder."""

import os
import stat
from contextlib import suppress
from pathlib import Path

OTHERS = stat.S_IRWXG | stat.S_IRWXO
# These get a private mode too, because we may not own the folder, and `files` may be a symlink out of it.
ENTRIES = ("db.sqlite3", "db.sqlite3-wal", "db.sqlite3-shm", "files", "secret_key", "config.yaml")


def statuses(folder: Path) -> dict[Path, os.stat_result]:
    found = {}
    for path in (folder, *(folder / name for name in ENTRIES)):
        with suppress(OSError):
            found[path] = path.stat()
    return found


def make_private(folder: Path) -> None:
    """Remove group and other access from the data folder, and set the umask for every file created later."""
    if os.name != "posix":
        return
    os.umask(OTHERS)
    found = statuses(folder)
    # When root runs a command on a service's folder, the service may read root's files through its group.
    account = os.geteuid() or max(status.st_uid for status in found.values())
    for path, status in found.items():
        is_shared_folder = status.st_mode & stat.S_ISVTX  # Making /tmp private would break the machine.
        if status.st_mode & OTHERS and status.st_uid == account and not is_shared_folder:
            with suppress(OSError):  # `serve` warns of what stays open.
                path.chmod(stat.S_IMODE(status.st_mode) & ~OTHERS)


def open_to_others(folder: Path) -> list[Path]:
    """Return what `make_private` could not protect, such as files on a file system without modes."""
    opened = [path for path, status in statuses(folder).items() if status.st_mode & OTHERS]
    return opened[1:] if os.name == "posix" and folder in opened else []
