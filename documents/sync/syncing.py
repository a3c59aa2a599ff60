"""Making a folder of a shelf match one on disk. Contents are compared by hash, so no stored file is read."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from core.errors import DomainError
from documents import paths
from documents.sync.disk import Hashes, Scan
from documents.sync.shelves import Held, Shelf

ACTIONS = ("added", "replaced", "moved", "trashed", "unchanged", "skipped", "failed")


class Step(NamedTuple):
    action: str
    path: str
    detail: str = ""


def failure(path: str, error: Exception) -> Step:
    return Step("failed", path, getattr(error, "strerror", None) or str(error))


class Sync:
    def __init__(self, shelf: Shelf, scan: Scan, hashes: Hashes, folder: str) -> None:
        self.shelf, self.scan, self.hashes, self.folder = shelf, scan, hashes, folder
        self.wanted: dict[str, str] = {}
        self.left_alone = {*scan.skipped, *scan.failed}
        self.by_content: dict[str, Held] = {}
        self.by_path: defaultdict[str, list[Held]] = defaultdict(list)
        for document in shelf.documents():
            self.remember(document)

    def steps(self, *, prune: bool) -> Iterator[Step]:
        yield from (Step("skipped", *item) for item in self.scan.skipped.items())
        yield from (Step("failed", *item) for item in self.scan.failed.items())
        for path, file in self.scan.files.items():
            try:
                self.wanted[path] = self.hashes.of(file)
            except OSError as error:
                self.left_alone.add(path)
                yield failure(path, error)

        unmatched = [path for path in self.wanted if not self.is_matched(path)]
        yield from (Step("unchanged", path) for path in self.wanted if self.is_matched(path))
        # Moves go first, and a twin last: its content is free only once its original has been replaced.
        waiting = {path for path in unmatched if self.awaits_its_original(path)}
        for path in sorted(unmatched, key=lambda path: (path in waiting, self.wanted[path] not in self.by_content)):
            waiting.discard(path)
            try:
                yield self.match(path, waiting)
            except (DomainError, OSError) as error:
                self.left_alone.add(path)
                yield failure(path, error)
        if prune and self.wanted:
            for document in sorted(filter(self.has_gone, self.by_content.values()), key=lambda held: held.path):
                self.shelf.trash(document)
                yield Step("trashed", document.path)

    def match(self, path: str, waiting: set[str]) -> Step:
        sha256, is_taken = self.wanted[path], path in self.by_path
        holder = self.by_content.get(sha256)
        if holder and self.has_gone(holder):
            self.shelf.move(holder, path)
            self.forget(holder)
            self.settle(path, holder._replace(path=path))
            return Step("moved", path, f"from {holder.path}")
        if holder and holder.path in waiting:  # Files that have exchanged their contents.
            self.shelf.trash(holder)
            self.forget(holder)
            holder = None
        if holder and not is_taken:
            return Step("skipped", path, f"The same content is at {holder.path}.")
        stored = self.shelf.put(path, self.scan.files[path], sha256)
        self.settle(path, stored := holder or stored)
        if stored.path != path:
            return Step("trashed" if is_taken else "skipped", path, f"The same content is at {stored.path}.")
        return Step("replaced" if is_taken else "added", path)

    def is_matched(self, path: str) -> bool:
        holder = self.by_content.get(self.wanted[path])
        return holder is not None and holder.path == path

    def awaits_its_original(self, path: str) -> bool:
        holder = self.by_content.get(self.wanted[path])
        return holder is not None and holder.path in self.wanted and not self.is_matched(holder.path)

    def has_gone(self, document: Held) -> bool:
        """Whether it lies in the synced folder, and no file on disk answers for it."""
        if not paths.is_within(paths.split(document.path)[0], self.folder):
            return False
        if not self.left_alone.isdisjoint(paths.trail(document.path)):
            return False
        if document.path not in self.wanted:
            return True
        return self.wanted[document.path] != document.sha256 and self.is_matched(document.path)

    def remember(self, document: Held) -> None:
        if document.sha256 not in self.by_content:
            self.by_content[document.sha256] = document
            self.by_path[document.path].append(document)

    def forget(self, document: Held) -> None:
        del self.by_content[document.sha256]
        self.by_path[document.path].remove(document)

    def settle(self, path: str, document: Held) -> None:
        """The document has replaced whatever was at the path."""
        for replaced in list(self.by_path[path]):
            self.forget(replaced)
        self.remember(document)
