"""Making a folder of a shelf match a directory. Contents are compared by hash, so no stored file is read.

A sync replaces, moves and prunes only the directory's own documents: those that it added or adopted.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from core.errors import Conflict, DomainError
from documents import paths
from documents.sync.disk import HashCache, Scan
from documents.sync.shelves import Shelf, ShelfDocument

ACTIONS = ("added", "replaced", "moved", "trashed", "unchanged", "skipped", "failed")


class Step(NamedTuple):
    action: str
    path: str
    detail: str = ""


class Sync:
    def __init__(
        self, shelf: Shelf, scan: Scan, hashes: HashCache, folder: str, unsettled: Collection[str] = ()
    ) -> None:
        """The `unsettled` paths are still changing, and are left for a later sync."""
        self.shelf, self.scan, self.hashes, self.folder = shelf, scan, hashes, folder
        self.wanted: dict[str, str] = {}
        self.left_alone = {*scan.skipped, *scan.failed, *unsettled}
        # These documents belong to someone else, and caused a file to be skipped.
        self.obstacles: set[ShelfDocument] = set()
        self.had_conflict = False
        self.by_content: dict[str, ShelfDocument] = {}
        self.by_path: defaultdict[str, list[ShelfDocument]] = defaultdict(list)
        for document in shelf.documents():
            self.remember(document)

    def steps(self, *, prune: bool) -> Iterator[Step]:
        yield from (Step("skipped", *item) for item in self.scan.skipped.items())
        yield from (Step("failed", *item) for item in self.scan.failed.items())
        for path, file in self.scan.files.items():
            try:
                if path not in self.left_alone:
                    self.wanted[path] = self.hashes.of(file)
            except OSError as error:
                yield self.failure(path, error)
        self.adopt()

        unmatched = [path for path in self.wanted if not self.is_matched(path)]
        yield from (Step("unchanged", path) for path in self.wanted if self.is_matched(path))
        # Moves go first, and a twin last: its content is free only once its original has been replaced.
        waiting = {path for path in unmatched if self.awaits_its_original(path)}
        for path in sorted(unmatched, key=lambda path: (path in waiting, self.wanted[path] not in self.by_content)):
            waiting.discard(path)
            try:
                yield self.match(path, waiting)
            except (DomainError, OSError) as error:
                yield self.failure(path, error)
        if prune and self.scan.files:
            for document in sorted(filter(self.is_stale, self.by_content.values()), key=lambda each: each.path):
                try:
                    self.shelf.trash(document)
                    yield Step("trashed", document.path)
                except Conflict as error:
                    yield self.failure(document.path, error)

    def failure(self, path: str, error: Exception) -> Step:
        self.left_alone.add(path)
        if isinstance(error, Conflict):
            self.had_conflict = True
            return Step("skipped", path, str(error))
        return Step("failed", path, getattr(error, "strerror", None) or str(error))

    def adopt(self) -> None:
        """Take over the document at each file's path, unless a person put other content there."""
        to_adopt = []
        for path, sha256 in self.wanted.items():
            fitting = [each for each in self.by_path[path] if each.sha256 == sha256 or each.synced_from != ""]
            best = max(
                fitting, key=lambda each: (each.sha256 == sha256, self.owns(each), each.updated_at), default=None
            )
            if best and not self.owns(best):
                to_adopt.append(best)
        adopted = set(self.shelf.adopt(to_adopt)) if to_adopt else set()
        self.had_conflict = len(adopted) < len(to_adopt)
        for document in to_adopt:
            self.forget(document)
            if document.id in adopted:
                self.remember(document._replace(synced_from=self.shelf.source))

    def match(self, path: str, waiting: set[str]) -> Step:
        sha256, is_taken = self.wanted[path], bool(self.by_path[path])
        if is_taken and not any(map(self.owns, self.by_path[path])):
            self.obstacles.update(self.by_path[path])
            return Step("skipped", path, "A document that was put there by hand has this path. Move it or trash it.")
        holder = self.by_content.get(sha256)
        if holder and self.is_stale(holder):
            self.shelf.move(holder, path)
            self.forget(holder)
            self.record_replacement(path, holder._replace(path=path))
            return Step("moved", path, f"from {holder.path}")
        if holder and holder.path in waiting and self.owns(holder):  # Two files have swapped their contents.
            self.shelf.trash(holder)
            self.forget(holder)
            holder = None
        if is_taken or not holder:
            stored = self.shelf.put(path, self.scan.files[path], sha256)
            self.record_replacement(path, holder := holder or stored)
        if holder.path == path:
            return Step("replaced" if is_taken else "added", path)
        if not self.owns(holder):
            self.obstacles.add(holder)
        return Step("trashed" if is_taken else "skipped", path, f"The same content is at {holder.path}.")

    def is_outdated(self) -> bool:
        """Whether the shelf has changed so that a skipped file could now be synced."""
        return self.had_conflict or (bool(self.obstacles) and not self.obstacles <= set(self.shelf.documents()))

    def spared(self) -> int:
        """Count the documents that were not pruned only because the directory does not own them."""
        return sum(self.has_no_file(each) and not self.owns(each) for each in self.by_content.values())

    def owns(self, document: ShelfDocument) -> bool:
        return document.synced_from == self.shelf.source

    def is_matched(self, path: str) -> bool:
        holder = self.by_content.get(self.wanted[path])
        return holder is not None and holder.path == path

    def awaits_its_original(self, path: str) -> bool:
        holder = self.by_content.get(self.wanted[path])
        return holder is not None and holder.path in self.wanted and not self.is_matched(holder.path)

    def is_stale(self, document: ShelfDocument) -> bool:
        return self.owns(document) and self.has_no_file(document)

    def has_no_file(self, document: ShelfDocument) -> bool:
        """Whether the document lies in the synced folder, and no file on disk corresponds to it."""
        if not paths.is_within(paths.split(document.path)[0], self.folder):
            return False
        if not self.left_alone.isdisjoint(paths.trail(document.path)):
            return False
        if document.path not in self.wanted:
            return True
        return self.wanted[document.path] != document.sha256 and self.is_matched(document.path)

    def remember(self, document: ShelfDocument) -> None:
        if document.sha256 not in self.by_content:
            self.by_content[document.sha256] = document
            self.by_path[document.path].append(document)

    def forget(self, document: ShelfDocument) -> None:
        del self.by_content[document.sha256]
        self.by_path[document.path].remove(document)

    def record_replacement(self, path: str, document: ShelfDocument) -> None:
        """Record that the document has replaced whatever the directory owned at the path."""
        for replaced in list(filter(self.owns, self.by_path[path])):
            self.forget(replaced)
        self.remember(document)
