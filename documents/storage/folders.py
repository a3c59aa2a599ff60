"""Operating-system workarounds for local storage: fsync of folders, read-only files and long Windows paths."""

import os
import stat
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any


def extended_length(path: str) -> str:
    """The spelling of an absolute Windows path that is exempt from the 260-character limit."""
    if path.startswith("\\\\?\\"):
        return path
    return "\\\\?\\UNC\\" + path[2:] if path.startswith("\\\\") else "\\\\?\\" + path


def sync_folder(folder: Path) -> None:
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def make_writable(path: Path) -> None:
    with suppress(FileNotFoundError):
        mode = path.lstat().st_mode
        if not stat.S_ISLNK(mode):
            path.chmod(stat.S_IMODE(mode) | (stat.S_IRWXU if stat.S_ISDIR(mode) else stat.S_IWUSR))


def retry_if_read_only(remove: Callable[..., Any], name: str, failure: Any) -> None:
    error, path = failure[1], Path(name)
    if isinstance(error, FileNotFoundError):
        return
    if not isinstance(error, PermissionError) or remove not in (os.unlink, os.rmdir):
        raise error
    make_writable(path.parent)
    make_writable(path)
    with suppress(FileNotFoundError):
        remove(name)
