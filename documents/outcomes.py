"""What became of an uploaded or unpacked file, in the words that the shelf's page shows."""

from enum import StrEnum, auto
from typing import NamedTuple

from django.utils.translation import gettext as _

from core.errors import DomainError
from documents import paths
from documents.shelf import Added, EmptyFile
from documents.taken_paths import PathTaken


class Result(StrEnum):
    ADDED = auto()
    REPLACED = auto()
    UNCHANGED = auto()
    TWIN = auto()  # Its content is on the shelf at another path.
    TAKEN = auto()  # Its path belongs to a document with other content.
    SKIPPED = auto()
    FAILED = auto()


class Outcome(NamedTuple):
    path: str
    result: Result
    reason: str = ""


def outcome_of_refusal(path: str, refusal: DomainError) -> Outcome:
    if isinstance(refusal, PathTaken):
        return Outcome(path, Result.TAKEN, _("Another document has this name."))
    return Outcome(path, Result.SKIPPED if isinstance(refusal, EmptyFile) else Result.FAILED, str(refusal))


def outcome_of(path: str, added: Added) -> Outcome:
    """`path` is the one that was asked for, which the document need not have got."""
    if added.moved_from:
        return Outcome(path, Result.REPLACED, _("Moved here from “%(name)s”") % {"name": added.moved_from})
    if paths.composed(added.document.path) == paths.composed(path):
        return Outcome(path, Result.REPLACED if added.replaced else Result.ADDED if added.is_new else Result.UNCHANGED)
    reason = _("Added as “%(name)s”") if added.is_new else _("Already there as “%(name)s”")
    result = Result.ADDED if added.is_new else Result.REPLACED if added.replaced else Result.TWIN
    return Outcome(path, result, reason % {"name": added.document.path})
