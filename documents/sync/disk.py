"""The files in a folder on disk that belong on a shelf."""

import hashlib
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from core.errors import DomainError
from documents import paths
from documents.names import clean_name
from documents.sync.gitignore import Rules, rules_above

# A file's inode, size and times, which change when it is written.
Stamp = tuple[int, ...]


class DiskFile(NamedTuple):
    location: str
    stamp: Stamp
    size: int


@dataclass
class Scan:
    # All three are keyed by the path on the shelf.
    files: dict[str, DiskFile] = field(default_factory=dict)
    # These two hold the reason why a path cannot be synced. A sync leaves the documents at such paths alone.
    skipped: dict[str, str] = field(default_factory=dict)
    failed: dict[str, str] = field(default_factory=dict)
    left_out: int = 0


class HashCache:
    """Caches each file's SHA-256, so that --watch reads only the files that changed."""

    def __init__(self) -> None:
        self.known: dict[str, tuple[Stamp, str]] = {}

    def of(self, file: DiskFile) -> str:
        if self.known.get(file.location, (None,))[0] != file.stamp:
            with Path(file.location).open("rb") as content:
                self.known[file.location] = file.stamp, hashlib.file_digest(content, "sha256").hexdigest()
        return self.known[file.location][1]


def scan(directory: Path, folder: str) -> Scan:
    """Raises OSError if the directory itself cannot be read."""
    found, directory = Scan(), directory.resolve()
    add_directory(found, directory, folder, rules_above(directory))
    return found


def add_directory(found: Scan, directory: Path, folder: str, outer_rules: Rules) -> None:
    rules = outer_rules.inside(directory)
    with os.scandir(directory) as entries:
        in_order = sorted(entries, key=lambda entry: entry.name)
    for entry in in_order:
        path = paths.join(folder, paths.composed(entry.name).strip())
        try:
            is_dir = entry.is_dir(follow_symlinks=False)
            if paths.LEFT_OUT.match(entry.name) or rules.ignores(entry.path, is_dir=is_dir):
                found.left_out += 1
            elif entry.is_symlink():
                found.skipped[path] = "A link is not followed."
            elif is_dir:
                add_directory(found, Path(entry.path), paths.clean_folder(path), rules)
            else:
                add_file(found, entry, path)
        except (OSError, DomainError) as error:
            found.failed[path] = getattr(error, "strerror", None) or str(error)


def add_file(found: Scan, entry: os.DirEntry[str], path: str) -> None:
    clean_name(entry.name)
    status = entry.stat()
    if not entry.is_file():
        found.skipped[path] = "Not a regular file."
    elif not status.st_size:
        found.skipped[path] = "The file is empty."
    elif path in found.files:
        found.failed[path] = "Another file's name differs from it only in spaces or in how accents are encoded."
    else:
        stamp = status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
        found.files[path] = DiskFile(entry.path, stamp, status.st_size)
