import errno
import os
import shutil
import stat
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from django.core.files.storage import FileSystemStorage

from documents.storage import CHUNK_BYTES, StoredObject
from documents.storage.folders import extended_length, retry_if_read_only, sync_folder

FOLDER_RACE_ATTEMPTS = 20
LINKED = "A stored file's folder is a symbolic link"


def plain_size(status: os.stat_result) -> int | None:
    return status.st_size if stat.S_ISREG(status.st_mode) else None


def size_at(find: Callable[[str], str], key: str) -> int | None:
    try:
        return plain_size(os.lstat(find(key)))
    except OSError as error:
        if isinstance(error, FileNotFoundError | NotADirectoryError | PermissionError) or error.errno == errno.ELOOP:
            return None
        raise


class DiskStorage(FileSystemStorage):
    """No symbolic link below `users/<id>` is followed: it could lead to somebody else's files."""

    def path(self, name: str) -> str:
        path = super().path(name)
        return extended_length(path) if os.name == "nt" else path

    def _confined(self, key: str) -> str:
        """Return the key's path, or raise if one of its folders below the owner's is a symbolic link."""
        path = folder = self.path(key)
        for _level in range(key.count("/") - 2):
            folder = folder.rpartition(os.sep)[0]
            if os.path.islink(folder):  # noqa: PTH114 - pathlib would double the time.
                raise PermissionError(errno.EACCES, LINKED, folder)
        return path

    def _at(self, key: str) -> Path:
        return Path(self._confined(key))

    def _file_at(self, key: str) -> Path:
        if self.sizes([key]) == [None]:
            raise FileNotFoundError(errno.ENOENT, "No such stored file", key)
        return Path(self.path(key))

    def in_folder(self, key: str, create: Callable[[Path], object]) -> Path:
        """Make the key's folder and call `create` with its path, retrying if a purge prunes the empty folder."""
        path = self._at(key)
        for attempts_left in reversed(range(FOLDER_RACE_ATTEMPTS)):
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                create(path)
                break
            except (FileNotFoundError, FileExistsError):
                if not attempts_left:
                    raise
        return path

    def checksum(self, source: Path) -> str:
        return ""  # `place` only moves the file, so there is no transfer to verify.

    def place(self, source: Path, key: str, checksum: str | None = None) -> None:
        target = self.in_folder(key, source.replace)
        # Any of these folders may be new, and a power cut loses an entry that its folder has not synced.
        for folder in target.parents[: key.count("/") + 1]:
            sync_folder(folder)

    def move(self, key: str, new_key: str) -> None:
        source = self._at(key)
        if not source.is_symlink():
            os.utime(source)
        self.place(source, new_key)
        self._prune_above(key)

    def sizes(self, keys: Sequence[str]) -> list[int | None]:
        """A listing asks for a thousand keys, so it uses a symlink check that needs one lstat for each."""
        follows_dotdot = os.name != "nt"  # Windows resolves ".." in the text of a path, so the check cannot work there.
        find = partial(self._confined_by_climbing, {}) if len(keys) > 1 and follows_dotdot else self._confined
        return [size_at(find, key) for key in keys]

    def _confined_by_climbing(self, owners: dict[str, os.stat_result], key: str) -> str:
        """Climb back up with "..". If a symbolic link was crossed on the way down, that misses the owner's folder."""
        area, owner_id, *below = key.split("/")
        if owner_id not in owners:
            owners[owner_id] = Path(self.path(f"{area}/{owner_id}")).stat()
        path = self.path(key)
        if not os.path.samestat(os.lstat(path.rpartition("/")[0] + "/.." * (len(below) - 1)), owners[owner_id]):
            raise PermissionError(errno.EACCES, LINKED, path)
        return path

    def read(self, key: str, start: int, length: int) -> Generator[bytes, None, None]:
        with self._file_at(key).open("rb") as file:
            file.seek(start)
            while length > 0 and (chunk := file.read(min(CHUNK_BYTES, length))):
                length -= len(chunk)
                yield chunk

    @contextmanager
    def local_copy(self, key: str) -> Iterator[Path]:
        yield self._file_at(key)

    def delete_tree(self, prefix: str) -> None:
        folder = self._at(prefix)
        if folder.is_symlink() or folder.is_file():
            folder.unlink()
        else:
            shutil.rmtree(folder, onerror=retry_if_read_only)
        self._prune_above(prefix)

    def delete(self, name: str) -> None:
        path = self._at(name)
        try:
            path.unlink(missing_ok=True)
        except PermissionError as error:
            retry_if_read_only(os.unlink, str(path), (None, error))
        self._prune_above(name)

    def _prune_above(self, key: str) -> None:
        with suppress(OSError):
            for folder in Path(self.path(key)).parents[: key.count("/")]:
                with suppress(FileNotFoundError):
                    folder.rmdir()

    def walk(self, prefix: str) -> Iterator[StoredObject]:
        root = self._at(prefix)
        for folder, _folders, names in os.walk(root):
            inside = Path(prefix, Path(folder).relative_to(root)).as_posix()
            for name in names:
                with suppress(FileNotFoundError):
                    status = Path(folder, name).lstat()
                    yield StoredObject(
                        f"{inside}/{name}", datetime.fromtimestamp(status.st_mtime, UTC), plain_size(status)
                    )
