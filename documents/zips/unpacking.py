"""A zip's files as documents, in the folders that they have there. Each is added by itself."""

import re
import stat
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import PurePosixPath
from typing import IO, NamedTuple

from django.utils.translation import gettext as _

from core.errors import DomainError
from core.owners import Owner
from documents import paths, shelf
from documents.outcomes import Outcome, Result, outcome_of_adding
from documents.shelf import IfTaken
from documents.staging import check_size
from documents.storage import CHUNK_BYTES
from documents.zips.reader import ZipReader, check_readable, too_many_files
from projects.services import get_project

MAX_FILES = 100_000
NAMES_ARE_UTF8 = 0x800
# macOS and Linux write UTF-8 without saying so, and Windows the DOS code page of its language.
NAME_ENCODINGS = ["utf-8", "cp850", "cp852", "cp866", "gb18030", "big5hkscs", "cp932", "cp949"]


class Member(NamedTuple):
    path: str
    entry: zipfile.ZipInfo


def members_of(entries: list[zipfile.ZipInfo]) -> list[Member]:
    import chardet  # Few requests need it.

    # Since Python 3.12, `filename` differs from the original if the zip gives a name in Unicode as well.
    raw = (e for e in entries if not e.flag_bits & NAMES_ARE_UTF8 and e.filename == e.orig_filename)
    undeclared = {entry: entry.filename.encode("cp437") for entry in raw if not entry.filename.isascii()}
    encoding = chardet.detect(
        b"\n".join(undeclared.values()), include_encodings=NAME_ENCODINGS, no_match_encoding="cp850", compat_names=False
    )["encoding"]
    names = {entry: name.decode(encoding or "cp850", "replace") for entry, name in undeclared.items()}
    members = (Member(re.sub(r"^(\./)+", "", names.get(e, e.filename).replace("\\", "/")), e) for e in entries)
    return [member for member in members if member.path and not member.path.endswith("/")]


def left_out_part(path: str) -> str | None:
    """The path as far as its first name that is not taken."""
    parts = ((part, paths.split(part)[1]) for part in paths.trail(path))
    return next((part for part, name in parts if name not in {".", ".."} and paths.LEFT_OUT.match(name)), None)


@dataclass
class Unpacking:
    """Whatever is wrong with the zip as a whole is raised here, before anything is added."""

    user: Owner
    project_id: str
    zip_file: IO[bytes]
    zip_name: str
    folder: str
    if_taken: IfTaken

    def __post_init__(self) -> None:
        get_project(self.user, self.project_id, active=True)
        self.reader = ZipReader(self.zip_file)
        if len(self.reader.zip.infolist()) > MAX_FILES:
            raise too_many_files()
        members = members_of(self.reader.zip.infolist())
        self.left_out = sorted({part for member in members if (part := left_out_part(member.path))})
        self.members = [member for member in members if not left_out_part(member.path)]
        for member in self.members:
            check_readable(member.entry)
        tops = {member.path.partition("/")[0] for member in self.members}
        if len(tops) > 1:  # Loose files get a folder, as they would from a file manager.
            self.folder = paths.join(paths.clean_folder(self.folder), PurePosixPath(self.zip_name).stem)
        self.folder = paths.clean_folder(self.folder)

    @property
    def total(self) -> int:
        return len(self.left_out) + len(self.members)

    def outcomes(self) -> Iterator[Outcome]:
        for part in self.left_out:
            yield Outcome(paths.join(self.folder, part), Result.SKIPPED, _("Hidden and system files are left out."))
        twins = []
        for member in self.members:
            outcome = self.add(member)
            if outcome.is_elsewhere and self.if_taken == IfTaken.REPLACE:
                twins.append((member, outcome))  # A later file may replace the document that has its content.
            else:
                yield outcome
        for member, first in twins:
            outcome = self.add(member)
            has_replaced = first.result == Result.REPLACED and outcome.result != Result.FAILED
            yield outcome._replace(result=Result.REPLACED) if has_replaced else outcome

    def add(self, member: Member) -> Outcome:
        path, (folder, name) = paths.join(self.folder, member.path), paths.split(member.path)
        if stat.S_ISLNK(member.entry.external_attr >> 16):
            return Outcome(path, Result.SKIPPED, _("A link is not a file."))
        try:
            check_size(member.entry.file_size)
            folder = paths.join(self.folder, paths.clean_folder(folder))
            add = partial(shelf.add_document, self.user, self.project_id, if_taken=self.if_taken)
            return outcome_of_adding(
                paths.join(folder, name), partial(add, name=name, folder=folder, chunks=self.chunks(member))
            )
        except DomainError as error:
            return Outcome(path, Result.FAILED, str(error))

    def chunks(self, member: Member) -> Iterator[bytes]:
        with self.reader.open(member.entry) as file:
            yield from iter(partial(file.read, CHUNK_BYTES), b"")
