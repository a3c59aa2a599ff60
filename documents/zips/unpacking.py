"""Adds a zip's files to a shelf, keeping their folders. Each file is added in its own transaction."""

import hashlib
import re
import stat
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import takewhile
from pathlib import PurePosixPath
from typing import IO, NamedTuple

from django.utils.translation import gettext as _

from core.errors import DomainError
from core.users import AuthUser
from documents import paths, shelf
from documents.models import Document
from documents.names import clean_name
from documents.outcomes import Outcome, Result, outcome_of, outcome_of_refusal
from documents.storage import CHUNK_BYTES, quota
from documents.storage.staging import check_size
from documents.taken_paths import IfTaken
from documents.zips.entry_names import names_of
from documents.zips.reader import ZipReader, check_readable, too_many_files
from projects.access import Access, get_project

MAX_FILES = 100_000
LONG_PATH_SHOWN_CHARS = 100
LEAVING_TAKEN_PATHS = {IfTaken.SKIP, IfTaken.REFUSE}


class Member(NamedTuple):
    path: str
    entry: zipfile.ZipInfo

    @property
    def is_link(self) -> bool:
        return stat.S_ISLNK(self.entry.external_attr >> 16)


def members_of(entries: list[zipfile.ZipInfo]) -> list[Member]:
    named = (re.sub(r"^(\./)++", "", name.replace("\\", "/")) for name in names_of(entries))
    return [member for member in map(Member, named, entries) if member.path and not member.path.endswith("/")]


def left_out_part(path: str) -> str | None:
    """Return the path up to its first hidden or system name, if it has one. Too deep a path is refused later."""
    names = path[: paths.MAX_PATH_CHARS].split("/", paths.MAX_DEPTH)
    ends = (end for end, name in enumerate(names, 1) if name not in {".", ".."} and paths.LEFT_OUT.match(name))
    return next(("/".join(names[:end]) for end in ends), None)


@dataclass
class Unpacking:
    """The constructor raises for any problem with the zip as a whole, before anything is added."""

    user: AuthUser
    project_id: str
    zip_file: IO[bytes]
    zip_name: str
    folder: str
    if_taken: IfTaken

    def __post_init__(self) -> None:
        self.project = get_project(self.user, self.project_id, Access.EDIT, active=True)
        self.reader = ZipReader(self.zip_file)
        if len(self.reader.zip.infolist()) > MAX_FILES:
            raise too_many_files()
        members = members_of(self.reader.zip.infolist())
        self.left_out = sorted({part for member in members if (part := left_out_part(member.path))})
        self.members = [member for member in members if not left_out_part(member.path)]
        for member in self.members:
            check_readable(member.entry)
        tops = {member.path[: member.path.find("/") + 1] for member in self.members}
        self.folder = paths.clean_folder(self.folder)
        if len(tops) > 1 or "" in tops:  # Loose files get a folder, so they cannot clash with the shelf's.
            self.folder = paths.clean_folder(paths.join(self.folder, PurePosixPath(self.zip_name).stem))
        with quota.naming_owner(self.project):
            self.check_room()
        # These documents were already reported at their entry's path, so a later entry must not move or replace them.
        self.settled: set[str] = set()

    def check_room(self) -> None:
        """Only a zip that seems too large is hashed, to leave out the files that would store nothing."""
        room = quota.room_left(self.project.owner_id)
        if sum(member.entry.file_size for member in self.members) <= room:
            return
        documents, counted = Document.objects.on_shelf(self.project_id), set()
        for member in self.members:
            try:
                folder, name = self.place_of(member)
                if member.is_link or (self.if_taken in LEAVING_TAKEN_PATHS and documents.at(folder, name).exists()):
                    continue
                with self.reader.open(member.entry) as file:
                    sha256 = hashlib.file_digest(file, "sha256").hexdigest()  # type: ignore[call-overload]
            except DomainError:
                continue
            if sha256 not in counted and not documents.filter(sha256=sha256).exists():
                counted.add(sha256)
                room -= member.entry.file_size
            if room < 0:
                raise quota.QuotaExceeded

    @property
    def total(self) -> int:
        return len(self.left_out) + len(self.members)

    def outcomes(self, is_cancelled: Callable[[], bool] = lambda: False) -> Iterator[Outcome]:
        """Once cancelled, it still reports every file that it has handled."""
        for part in self.left_out:
            yield Outcome(paths.join(self.folder, part), Result.SKIPPED, _("Hidden and system files are left out."))
        twins = []
        for member in takewhile(lambda _member: not is_cancelled(), self.members):
            outcome = self.add(member)
            if outcome.result == Result.TWIN and self.if_taken == IfTaken.REPLACE:
                twins.append((member, outcome))  # A later file may replace the document that has its content.
            else:
                yield outcome
        for member, first in twins:
            yield first if is_cancelled() else self.add(member)

    def place_of(self, member: Member) -> tuple[str, str]:
        """Return the member's shelf folder and name, or raise if its path is invalid or it is too large."""
        check_size(member.entry.file_size)
        folder, name = paths.split(member.path)
        return paths.clean_folder(paths.join(self.folder, paths.clean_folder(folder))), clean_name(name)

    def add(self, member: Member) -> Outcome:
        path = paths.join(self.folder, member.path)
        if len(path) > paths.MAX_PATH_CHARS:
            path = f"{path[:LONG_PATH_SHOWN_CHARS]}…"
        if member.is_link:
            return Outcome(path, Result.SKIPPED, _("A link is not a file."))
        try:
            folder, name = self.place_of(member)
            path = paths.join(folder, name)
            return outcome_of(path, self.store(member, folder, name))
        except DomainError as error:
            return outcome_of_refusal(path, error)

    def store(self, member: Member, folder: str, name: str) -> shelf.Added:
        added = shelf.add_document(
            self.user,
            self.project_id,
            name=name,
            folder=folder,
            chunks=self.chunks(member),
            if_taken=self.if_taken,
            settled=self.settled,
        )
        if added.document.folder == folder and added.document.name in paths.spellings(name):
            self.settled.add(added.document.pk)
        return added

    def chunks(self, member: Member) -> Iterator[bytes]:
        with self.reader.open(member.entry) as file:
            yield from iter(partial(file.read, CHUNK_BYTES), b"")
