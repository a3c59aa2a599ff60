"""Renaming and moving documents and folders."""

from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass, field
from graphlib import TopologicalSorter
from itertools import groupby
from typing import Any

from django.conf import settings
from django.db import transaction
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.utils.module_loading import import_string
from django.utils.translation import gettext as _

from core.background import enqueue
from core.batching import in_batches, with_pauses
from core.errors import BadInput, Conflict
from core.stale_forms import check_seen
from core.users import AuthUser
from documents import activity, paths
from documents.listing import direct_counts
from documents.models import BULKY_FIELDS, Document
from documents.names import clean_name
from documents.renaming import prepare_for_name
from documents.search import path_terms
from documents.selection import DOCUMENTS_PER_BATCH, PathRow, Selection, lock_unmoved, named_folder
from documents.shelf import get_document
from documents.taken_paths import Clashes, IfTaken, PathTaken, ShelfPath, clashing, take_path, without_refusing
from projects import activity as project_activity
from projects.access import Access, get_project, lock_project
from projects.activity import Kind
from projects.models import Project

RELABEL_AT_ONCE_SECONDS = 0.3
RELABEL_AFTER_SECONDS = 60


class FolderExists(Conflict):
    def __init__(self, folder: str) -> None:
        super().__init__(_("There already is a folder “%(folder)s”.") % {"folder": folder})


@dataclass
class Moved:
    count: int = 0
    clashes: Clashes = field(default_factory=Clashes)


def change_path(
    user: AuthUser,
    project_id: str,
    document_id: str,
    *,
    name: str | None = None,
    folder: str | None = None,
    if_taken: IfTaken = IfTaken.REFUSE,
    seen_name: str | None = None,
) -> tuple[Document, list[str]]:
    """Rename or move a document. Return it with the ids of the documents that it replaced."""
    seen = get_document(user, get_project(user, project_id, Access.EDIT, active=True).pk, document_id, Access.EDIT)
    name = None if name is None else clean_name(name)
    folder = None if folder is None else paths.clean_folder(folder)

    def place_for(document: Document) -> ShelfPath:
        return ShelfPath(document.folder if folder is None else folder, name or document.name)

    shelf = Document.objects.on_shelf(project_id)
    if if_taken not in {IfTaken.SKIP, IfTaken.REFUSE} or not shelf.at(*place_for(seen)).exists():
        prepare_for_name(seen, place_for(seen).name)
    with transaction.atomic():
        project = lock_project(user, project_id, Access.EDIT, active=True)
        document = get_object_or_404(shelf.select_for_update(), pk=document_id)
        if place_for(document).path == document.path:
            return document, []
        check_seen(seen_name, document.name)
        return document, move_one(user, project, document, place_for(document), if_taken)


def move_one(
    user: AuthUser, project: Project, document: Document, place: ShelfPath, if_taken: IfTaken, **options: Any
) -> list[str]:
    """Do as `take_path` does, and note it in the project's activity."""
    old_path = document.path
    replaced = take_path(project, document, place, if_taken, **options)
    kind, detail = Kind.REPLACED if replaced else Kind.MOVED, f"{old_path} → {document.path}"
    project_activity.record(project, user, kind, document.path, detail=detail, row_ids=[document.pk])
    return replaced


def move_folder(user: AuthUser, project_id: str, folder: str, to: str, *, merge: bool, if_taken: IfTaken) -> Moved:
    """Give a folder a new path."""
    project = get_project(user, project_id, Access.EDIT, active=True)
    folder, to = named_folder(folder), paths.clean_folder(to)

    def new_folder(old: str) -> str:
        return paths.join(to, paths.relative(old, folder))

    return move(user, project, Selection(folders=[folder]), new_folder, merge=merge, if_taken=if_taken)


def move_into(
    user: AuthUser, project_id: str, selection: Selection, target: str, *, merge: bool, if_taken: IfTaken
) -> Moved:
    """The selected folders keep their names and what they hold."""
    project = get_project(user, project_id, Access.EDIT, active=True)
    target, chosen = paths.clean_folder(target), set(selection.folders)
    if any(paths.is_within(target, folder) for folder in chosen):
        raise BadInput(_("A folder cannot be moved into itself."))

    def new_folder(old: str) -> str:
        outermost = next((folder for folder in paths.trail(old) if folder in chosen), None)
        return paths.join(target, paths.relative(old, paths.split(outermost)[0])) if outermost else target

    return move(user, project, selection, new_folder, merge=merge, if_taken=if_taken)


def move(
    user: AuthUser,
    project: Project,
    selection: Selection,
    new_folder: Callable[[str], str],
    *,
    merge: bool,
    if_taken: IfTaken,
) -> Moved:
    """First check, without a lock, everything that can refuse the move. Then move the documents in batches."""
    project_id, owner_id = project.pk, project.owner_id
    rows = selection.rows(project_id)
    if not rows:
        raise Http404
    targets = {old: paths.clean_folder(new_folder(old)) for old in {row.folder for row in rows}}
    targets = {old: new for old, new in targets.items() if new != old}
    rows = in_moving_order(rows, targets)
    if not merge:
        arriving = {new_folder(old) for old in selection.folders if new_folder(old) != old}
        check_folders_are_new(project_id, arriving, targets)
    origins = {row.pk: row.folder for row in rows}
    if if_taken == IfTaken.REFUSE:
        check_paths_are_free(project_id, rows, targets, origins)

    # This delayed task updates the search index if this process dies before it does so below.
    enqueue("documents.tasks.relabel", owner_id, lane=owner_id, delay=RELABEL_AFTER_SECONDS)
    moved, blocked = Moved(), []
    for batch in with_pauses(in_batches(rows, DOCUMENTS_PER_BATCH)):
        count, others = move_to_free_paths(user, project_id, batch, targets)
        moved.count += count
        blocked += others
    for row in with_pauses(blocked):
        move_to_taken_path(user, project_id, row, targets[row.folder], without_refusing(if_taken), origins, moved)
    import_string(settings.AFTER_MOVING_FOLDERS)(project_id, {old: new_folder(old) for old in selection.folders})
    path_terms.relabel_moved(owner_id, RELABEL_AT_ONCE_SECONDS)
    return moved


def in_moving_order(rows: Sequence[PathRow], targets: Mapping[str, str]) -> list[PathRow]:
    """When `a` becomes `a/b`, what lies in `a/b` has to leave before what lies in `a` can arrive."""
    order = TopologicalSorter({old: [targets[old]] for old in sorted(targets)}).static_order()
    position_of = {folder: position for position, folder in enumerate(order)}
    return sorted((row for row in rows if row.folder in targets), key=lambda row: position_of[row.folder])


def check_folders_are_new(project_id: str, arriving: set[str], leaving: Container[str]) -> None:
    staying = (folder for folder in direct_counts(Document.objects.on_shelf(project_id)) if folder not in leaving)
    if existing := arriving.intersection(outer for folder in staying for outer in paths.trail(folder)):
        raise FolderExists(min(existing))


def check_paths_are_free(
    project_id: str, rows: Sequence[PathRow], targets: Mapping[str, str], ids: Container[str]
) -> None:
    """Documents that share a path already may move together."""
    one_per_path = {ShelfPath(row.folder, row.name).composed(): row for row in rows}.values()
    wanted = {row.pk: ShelfPath(targets[row.folder], row.name) for row in one_per_path}
    if taken := clashing(project_id, wanted, leaving=ids):
        raise PathTaken(wanted[taken[0]].path, len(taken), has_batch=len(rows) > 1)


@transaction.atomic
def move_to_free_paths(
    user: AuthUser, project_id: str, rows: Sequence[PathRow], targets: Mapping[str, str]
) -> tuple[int, list[PathRow]]:
    """Return the number moved, and the rows whose new paths are taken."""
    project = lock_project(user, project_id, Access.EDIT, active=True)
    rows = lock_unmoved(project_id, rows)
    taken = set(clashing(project_id, {row.pk: ShelfPath(targets[row.folder], row.name) for row in rows}))
    free = [row for row in rows if row.pk not in taken]
    for folder, group in groupby(free, key=lambda row: targets[row.folder]):
        Document.objects.filter(pk__in=[row.pk for row in group]).update(folder=folder, label_due=True, synced_from="")
    detail = ", ".join(dict.fromkeys(f"{row.folder}/ → {targets[row.folder]}/" for row in free))
    activity.record(project, user, Kind.MOVED, Document.objects.filter(pk__in=[row.pk for row in free]), detail)
    return len(free), [row for row in rows if row.pk in taken]


@transaction.atomic
def move_to_taken_path(
    user: AuthUser,
    project_id: str,
    row: PathRow,
    folder: str,
    if_taken: IfTaken,
    origins: Mapping[str, str],
    moved: Moved,
) -> None:
    project = lock_project(user, project_id, Access.EDIT, active=True)
    if not lock_unmoved(project_id, [row]):
        return
    document = Document.objects.defer(*BULKY_FIELDS).get(pk=row.pk)
    holders = Document.objects.on_shelf(project_id).at(folder, row.name).values_list("pk", flat=True)
    if all(origins.get(pk) == row.folder for pk in holders):  # They already shared the old path.
        if_taken = IfTaken.ADD
    try:
        moved.clashes.replaced += move_one(
            user, project, document, ShelfPath(folder, row.name), if_taken, batch=origins
        )
    except PathTaken as taken:
        moved.clashes.skipped.append(taken.path)
        return
    moved.count += 1
    if document.name != row.name:
        moved.clashes.renamed.append(document.path)
