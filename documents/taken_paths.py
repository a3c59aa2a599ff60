"""Resolves path conflicts for uploads, moves and restores alike. The caller chooses the outcome with IfTaken.

The functions that write expect their caller to hold the project's lock, and the lock on the row of the document that
arrives.
"""

from bisect import bisect_left
from collections.abc import Container, Mapping
from dataclasses import dataclass, field
from enum import StrEnum, auto
from itertools import count
from typing import NamedTuple

from django.utils.translation import gettext as _

from core.batching import in_batches
from core.errors import Conflict
from documents import paths
from documents.forwarding import forward
from documents.models import BULKY_FIELDS, Document
from documents.names import numbered_name
from documents.renaming import set_path
from documents.tables import succession
from documents.trashing import move_to_trash
from projects.models import Project

PLACES_PER_QUERY = 100


class IfTaken(StrEnum):
    REPLACE = auto()  # The document that has the path goes to the trash.
    RENAME = auto()  # The one that arrives gains a number.
    SKIP = auto()  # The one that arrives stays where it was, and PathTaken says so. The rest of its batch goes on.
    REFUSE = auto()  # As SKIP, but the whole batch stays. The pages then ask.
    ADD = auto()  # Both have the path, and only their ids tell them apart. The pages never offer this.


KEEPING_BOTH = {IfTaken.RENAME, IfTaken.ADD}


class ShelfPath(NamedTuple):
    folder: str
    name: str

    @property
    def path(self) -> str:
        return paths.join(*self)

    def composed(self) -> "ShelfPath":
        return ShelfPath(self.folder, paths.composed(self.name))


class PathTaken(Conflict):
    def __init__(self, path: str, count: int = 1, *, has_batch: bool = False) -> None:
        """`count` is the number of taken paths in the batch, of which `path` is the first."""
        super().__init__(_("There already is a document at “%(path)s”.") % {"path": path})
        self.path, self.count, self.has_batch = path, count, has_batch


class Room(NamedTuple):
    name: str
    replaced: list[str]


def make_room(
    project: Project,
    document: Document,
    place: ShelfPath,
    if_taken: IfTaken,
    *,
    batch: Container[str] = (),
    synced_from: str = "",
) -> Room:
    """Resolve a conflict at `place`. Return the name to use, and the id of any document that was trashed for it.

    Documents of one `batch` never replace each other, and a sync replaces only a document of its own.
    """
    others = Document.objects.on_shelf(project.pk).at(*place).exclude(pk=document.pk)
    holders = list(others.order_by("pk").select_for_update().defer(*BULKY_FIELDS))
    if not holders or if_taken == IfTaken.ADD:
        return Room(place.name, [])
    if synced_from:
        holders = [holder for holder in holders if holder.synced_from == synced_from]
    if if_taken in {IfTaken.SKIP, IfTaken.REFUSE} or not holders:
        raise PathTaken(place.path)
    if if_taken == IfTaken.RENAME or any(holder.pk in batch for holder in holders):
        return Room(free_name(project, document, place), [])
    # Of several that share the path, only the newest is replaced. The others get names of their own.
    *older, newest = sorted(holders, key=lambda holder: holder.updated_at)
    for holder in older:
        set_path(holder, place.folder, free_name(project, holder, place))
    move_to_trash(project, Document.objects.filter(pk=newest.pk))
    forward([newest.pk], document, same_content=False)
    return Room(place.name, [newest.pk])


def take_path(
    project: Project,
    document: Document,
    place: ShelfPath,
    if_taken: IfTaken,
    *,
    batch: Container[str] = (),
    synced_from: str = "",
) -> list[str]:
    """Put a saved document at the place, and return the ids of what it replaced."""
    room = make_room(project, document, place, if_taken, batch=batch, synced_from=synced_from)
    set_path(document, place.folder, room.name, synced_from)
    succession.inherit(document, room.replaced)
    return room.replaced


def place_twin(
    project: Project, twin: Document, place: ShelfPath, if_taken: IfTaken, *, batch: Container[str] = ()
) -> list[str]:
    """Handle content that the shelf already has. Its document moves only if it is to replace another."""
    holders = list(Document.objects.on_shelf(project.pk).at(*place).values_list("pk", flat=True))
    if if_taken == IfTaken.REPLACE:
        others = [pk for pk in holders if pk != twin.pk]
        return take_path(project, twin, place, if_taken) if others and not any(pk in batch for pk in others) else []
    if holders and twin.pk not in holders and if_taken not in KEEPING_BOTH:
        raise PathTaken(place.path)
    return []


def free_name(project: Project, document: Document, place: ShelfPath) -> str:
    """Find a free number by exponential and then binary search, which needs few queries however many are taken."""
    others = Document.objects.on_shelf(project.pk).exclude(pk=document.pk)

    def is_free(number: int) -> bool:
        return not others.at(place.folder, numbered_name(place.name, number)).exists()

    free = next(filter(is_free, (2**power for power in count())))
    return numbered_name(place.name, bisect_left(range(free), True, lo=free // 2 + 1, key=is_free))


def clashing(project_id: str, wanted: Mapping[str, ShelfPath], *, leaving: Container[str] = ()) -> list[str]:
    """Return the ids whose place is wanted by an earlier one, or held by a document that is not `leaving`."""
    shelf, taken = Document.objects.on_shelf(project_id).order_by(), set()
    for places in in_batches(sorted(set(wanted.values())), PLACES_PER_QUERY):
        names = {spelling for place in places for spelling in paths.spellings(place.name)}
        rows = shelf.filter(folder__in={place.folder for place in places}, name__in=names)
        held = rows.values_list("pk", "folder", "name")
        taken |= {ShelfPath(*place).composed() for pk, *place in held if pk not in leaving}
    ids = []
    for pk, place in wanted.items():
        if place.composed() in taken:
            ids.append(pk)
        taken.add(place.composed())
    return ids


def without_refusing(if_taken: IfTaken) -> IfTaken:
    """A bulk change that has begun to commit can no longer be refused, so a path taken meanwhile keeps both."""
    return IfTaken.RENAME if if_taken == IfTaken.REFUSE else if_taken


@dataclass
class Clashes:
    """How the path conflicts of a batch were resolved."""

    replaced: list[str] = field(default_factory=list)  # The ids of the documents that went to the trash.
    renamed: list[str] = field(default_factory=list)  # The new paths.
    skipped: list[str] = field(default_factory=list)  # The paths that were wanted.
