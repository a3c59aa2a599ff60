"""Reads a Git repository's configuration and its list of tracked files."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property, lru_cache
from pathlib import Path

from dulwich.config import ConfigFile, StackedConfig
from dulwich.index import read_index
from dulwich.object_format import get_object_format
from dulwich.repo import read_gitfile

from documents import paths

UNREADABLE = "Git's index or configuration cannot be read. It is damaged, or core.splitIndex is set."


@contextmanager
def reading(location: Path) -> Iterator[None]:
    """Going on without the repository would let --prune trash tracked files."""
    try:
        yield
    except OSError:
        raise
    except Exception as error:  # dulwich has no common class for what a damaged or newer repository raises.
        raise OSError(errno.EINVAL, UNREADABLE, str(location)) from error


def normalized(path: str, ignores_case: bool) -> str:
    return paths.composed(path).casefold() if ignores_case else paths.composed(path)


@lru_cache(maxsize=64)
def tracked_in(index: Path, stamp: tuple[int, ...], hash_name: str, ignores_case: bool) -> frozenset[str]:
    """Return the tracked files and their folders. `stamp` is only a cache key, which changes with the index."""
    # dulwich's Index class would refuse a sparse index.
    with index.open("rb") as file:
        names = [os.fsdecode(entry.name) for entry in read_index(file, get_object_format(hash_name))]
        if file.read(4) == b"link":
            raise ValueError("A split index lists only some of the tracked files.")
    return frozenset(part for name in names for part in paths.trail(normalized(name, ignores_case)))


def git_folders(top: Path) -> tuple[Path, Path]:
    """Return the checkout's Git folder, and the one that all worktrees share. In a worktree, .git is a file."""
    own = top / ".git"
    if own.is_file():
        with own.open("rb") as file:
            own = top / read_gitfile(file)
    pointer = own / "commondir"
    return own, own / os.fsdecode(pointer.read_bytes().strip()) if pointer.exists() else own


class Repository:
    """This replaces dulwich's Repo, which refuses any repository with an extension that it does not know."""

    def __init__(self, top: Path) -> None:
        with reading(top / ".git"):
            own, shared = git_folders(top)
            local = [ConfigFile.from_path(shared / "config")] if (shared / "config").exists() else []
            config = StackedConfig([*local, *StackedConfig.default_backends()])
            self.ignores_case = config.get_boolean(b"core", b"ignorecase", False)
        self.top, self.index, self.excludes = top, own / "index", shared / "info" / "exclude"
        self.hash_name = "sha1"
        with suppress(KeyError):
            self.hash_name = config.get(b"extensions", b"objectformat").decode()

    @cached_property
    def tracked(self) -> frozenset[str]:
        if not self.index.exists():
            return frozenset()
        status = self.index.stat()
        stamp = status.st_ino, status.st_size, status.st_mtime_ns
        with reading(self.index):
            return tracked_in(self.index, stamp, self.hash_name, self.ignores_case)

    def tracks(self, location: Path) -> bool:
        """A folder is tracked if a file beneath it is."""
        return normalized(location.relative_to(self.top).as_posix(), self.ignores_case) in self.tracked
