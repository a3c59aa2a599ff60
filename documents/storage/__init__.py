"""Django storages, extended with what a shelf needs: durable placement, ranged reads and whole-folder removal."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Protocol, cast

from django.core.files.storage import storages

CHUNK_BYTES = 256 * 1024


class StorageUnavailable(OSError):
    pass


@dataclass(frozen=True)
class StoredObject:
    key: str
    modified: datetime
    size: int | None  # None for anything but a plain file.


class FileStore(Protocol):
    def checksum(self, source: Path) -> str:
        """Compute the checksum for `place` in advance, so that no hashing happens under a lock."""

    def place(self, source: Path, key: str, checksum: str | None = None) -> None:
        """Give `key` the contents of the synced local file, whole or not at all. `source` may be consumed."""

    def move(self, key: str, new_key: str) -> None:
        """Afterwards the file counts as modified now. A crash can leave it at both keys, but never at neither."""

    def sizes(self, keys: Sequence[str]) -> list[int | None]:
        """Return each file's size, or None where there is no file."""

    def read(self, key: str, start: int, length: int) -> Generator[bytes, None, None]: ...

    def local_copy(self, key: str) -> AbstractContextManager[Path]: ...

    def delete_tree(self, prefix: str) -> None:
        """Remove everything under `prefix`. What is already gone is no error."""

    def delete(self, name: str) -> None: ...

    def walk(self, prefix: str) -> Iterator[StoredObject]: ...


def store() -> FileStore:
    return cast(FileStore, storages["default"])
