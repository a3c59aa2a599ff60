import os
import shutil
import stat
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from django.core.files.storage import FileSystemStorage

from documents.storage import CHUNK_BYTES, Entry

FOLDER_RACE_ATTEMPTS = 20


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


class DiskStorage(FileSystemStorage):
    def path(self, name: str) -> str:
        path = super().path(name)
        return extended_length(path) if os.name == "nt" else path

    def in_folder(self, key: str, create: Callable[[Path], object]) -> Path:
        """Make the key's folder and call `create` with its path, although a purge may be pruning empty folders."""
        path = Path(self.path(key))
        for attempts_left in reversed(range(FOLDER_RACE_ATTEMPTS)):
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                create(path)
                break
            except (FileNotFoundError, FileExistsError):
                if not attempts_left:
                    raise
        return path

    def place(self, source: Path, key: str) -> None:
        target = self.in_folder(key, source.replace)
        # Any of these folders may be new, and a power cut loses an entry that its folder has not synced.
        for folder in target.parents[: key.count("/") + 1]:
            sync_folder(folder)

    def sizes(self, keys: Sequence[str]) -> list[int | None]:
        return [self._size(key) for key in keys]

    def _size(self, key: str) -> int | None:
        try:
            status = os.lstat(self.path(key))
        except (FileNotFoundError, NotADirectoryError):
            return None
        # A link could lead out of the owner's folder, so it does not count as the file.
        return status.st_size if stat.S_ISREG(status.st_mode) else None

    def read(self, key: str, start: int, length: int) -> Generator[bytes, None, None]:
        with Path(self.path(key)).open("rb") as file:
            file.seek(start)
            while length > 0 and (chunk := file.read(min(CHUNK_BYTES, length))):
                length -= len(chunk)
                yield chunk

    @contextmanager
    def local_copy(self, key: str) -> Iterator[Path]:
        yield Path(self.path(key))

    def delete_tree(self, prefix: str) -> None:
        folder = Path(self.path(prefix))
        if folder.is_symlink():
            folder.unlink()
        else:
            shutil.rmtree(folder, onerror=retry_if_read_only)
        self._prune_above(prefix)

    def delete(self, name: str) -> None:
        try:
            super().delete(name)
        except PermissionError as error:
            retry_if_read_only(os.unlink, self.path(name), (None, error))
        self._prune_above(name)

    def _prune_above(self, key: str) -> None:
        with suppress(OSError):
            for folder in Path(self.path(key)).parents[: key.count("/")]:
                folder.rmdir()

    def walk(self, prefix: str) -> Iterator[Entry]:
        root = Path(self.path(prefix))
        for folder, _folders, names in os.walk(root):
            inside = Path(folder).relative_to(root).as_posix()
            for name in names:
                with suppress(FileNotFoundError):
                    modified = datetime.fromtimestamp(Path(folder, name).lstat().st_mtime, UTC)
                    yield Entry(f"{prefix}/{name}" if inside == "." else f"{prefix}/{inside}/{name}", modified)
