"""A zip as a stream of chunks, with paths that unpack on Windows, macOS and Linux."""

import hashlib
import re
import unicodedata
import zipfile
from collections import Counter
from collections.abc import Generator, Iterable
from datetime import UTC, datetime
from typing import Any

from documents.names import MAX_NAME_BYTES, WINDOWS_DEVICE, cut_to_bytes, numbered_name
from documents.paths import join
from documents.storage import CHUNK_BYTES

# A leading dot hides a file, and macOS takes "._name" for the attributes of "name".
UNPORTABLE = re.compile(r'[<>:"/\\|?*\x00-\x1f\x7f]|^[. ]|[. ]$')


def portable(name: str, max_bytes: int = MAX_NAME_BYTES) -> str:
    name = unicodedata.normalize("NFC", name)
    name = f"_{name}" if WINDOWS_DEVICE.fullmatch(name) else name
    return UNPORTABLE.sub("_", cut_to_bytes(name, max_bytes))


def folded(path: str) -> str:
    """Return one key for all paths that some file system would treat as the same."""
    return unicodedata.normalize("NFC", path.upper().casefold())


class UnseekableBuffer:
    """This has no `seek`, which makes zipfile stream: it writes each size after its entry and never goes back."""

    def __init__(self) -> None:
        self.waiting = bytearray()

    def write(self, data: bytes) -> int:
        self.waiting += data
        return len(data)

    def flush(self) -> None: ...

    def close(self) -> None: ...

    def take(self) -> bytes:
        chunk, self.waiting = bytes(self.waiting), bytearray()
        return chunk


class ZipWriter:
    def __init__(self) -> None:
        self.output = UnseekableBuffer()
        self.zip = zipfile.ZipFile(self.output, "w")
        self.taken: Counter[str] = Counter()
        self.folders: dict[tuple[str, str], str] = {}

    def folder_for(self, root: str, folder: str) -> str:
        """Map a shelf folder to one stable path in the zip. Folders that differ only in letter case stay apart."""
        for name in filter(None, folder.split("/")):
            if (root, name) not in self.folders:
                self.folders[root, name] = self.free_path(root, portable(name))
            root = self.folders[root, name]
        return root

    def free_path(self, folder: str, name: str) -> str:
        path = wanted = join(folder, name)
        while self.taken[folded(path)]:
            path = join(folder, numbered_name(name, self.taken[folded(wanted)]))
            self.taken[folded(wanted)] += 1
        self.taken[folded(path)] = 1
        return path

    def add(
        self, path: str, chunks: Iterable[bytes], modified: datetime, expected_size: int = 0
    ) -> Generator[bytes, None, dict[str, Any]]:
        """Yield the zip's next bytes, and return the entry's path, size and hash."""
        entry = zipfile.ZipInfo(path, modified.astimezone(UTC).timetuple()[:6])
        entry.compress_type, entry.external_attr = zipfile.ZIP_DEFLATED, 0o100644 << 16
        entry.file_size = expected_size  # From this, zipfile knows whether the entry needs zip64.
        digest = hashlib.sha256()
        with self.zip.open(entry, "w") as target:
            for chunk in chunks:
                digest.update(chunk)
                target.write(chunk)
                if len(self.output.waiting) >= CHUNK_BYTES:
                    yield self.output.take()
        return {"path": path, "size_bytes": entry.file_size, "sha256": digest.hexdigest()}

    def finish(self) -> bytes:
        """Return the central directory. Without it a zip does not open, so a broken download cannot look complete."""
        self.zip.close()
        return self.output.take()
