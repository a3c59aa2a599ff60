"""Renaming and moving change a document's labels. Its bytes stay where they are, and so does its date."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from django.db import transaction
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.translation import gettext as _

from core.background import enqueue
from core.errors import BadInput, Conflict
from core.owners import Owner
from core.read_as import AUTOMATIC
from core.turns import in_batches
from documents import paths
from documents.conversion.formats import extension
from documents.models import Document
from documents.names import clean_name
from documents.search import index, labels
from documents.selection import IDS_A_QUERY, Row, Selection
from documents.shelf import PathTaken, get_document, move_to_trash, replace_with
from documents.tables import kinds
from documents.text import extraction
from projects.services import get_project, lock_project

RELABEL_AT_ONCE_SECONDS = 0.3
REINDEX_AFTER_SECONDS = 30


def change_path(
    user: Owner,
    project_id: str,
    document_id: str,
    *,
    name: str | None = None,
    folder: str | None = None,
    replace: bool = False,
) -> Document:
    """A path that another document has is refused, unless that one is to be replaced."""
    seen = get_document(user, get_project(user, project_id, active=True).pk, document_id)
    name = None if name is None else clean_name(name)
    folder = None if folder is None else paths.clean_folder(folder)
    shelf = Document.objects.on_shelf(project_id)
    row = shelf.filter(pk=document_id)
    target = seen.folder if folder is None else folder
    if name and extension(name) != extension(seen.name) and (replace or not shelf.at(target, name).exists()):
        index.shrink(row)
        # In case the change is refused after all.
        enqueue(index.index_document, document_id, lane=user.pk, delay=REINDEX_AFTER_SECONDS)
    with transaction.atomic():
        project = lock_project(user, project_id, active=True)
        document = get_object_or_404(row.select_for_update())
        old_path, old_extension = document.path, extension(document.name)
        document.name, document.folder = name or document.name, document.folder if folder is None else folder
        if replace:
            replace_with(project, document, document.folder, document.name)
        elif document.path != old_path and shelf.at(document.folder, document.name).exclude(pk=document_id).exists():
            raise PathTaken(document.path)
        document.save(update_fields=["name", "folder"])
        if extension(document.name) != old_extension:
            read_as_its_new_type(document)
        elif document.path != old_path:
            labels.relabel(document)
    return document


def read_as_its_new_type(document: Document) -> None:
    document.read_as, document.table_state = AUTOMATIC, kinds.state_for(document)
    document.save(update_fields=["read_as_encoding", "read_as_source", "table_state"])
    extraction.withdraw_text(document)


def move_folder(user: Owner, project_id: str, folder: str, to: str) -> int:
    """Give a folder a new path, and say how many documents moved. It merges into a folder that has that path."""
    get_project(user, project_id, active=True)
    folder, to = named_folder(folder), paths.clean_folder(to)
    return move(user, project_id, Selection(folders=[folder]), lambda old: paths.join(to, paths.relative(old, folder)))


def move_into(user: Owner, project_id: str, selection: Selection, target: str) -> int:
    """The selected folders keep their names and what they hold."""
    target, chosen = paths.clean_folder(target), set(selection.folders)
    if any(paths.is_within(target, folder) for folder in chosen):
        raise BadInput(_("A folder cannot be moved into itself."))

    def new_folder(old: str) -> str:
        outermost = next((folder for folder in paths.trail(old) if folder in chosen), None)
        return paths.join(target, paths.relative(old, paths.split(outermost)[0])) if outermost else target

    return move(user, project_id, selection, new_folder)


def move(user: Owner, project_id: str, selection: Selection, new_folder: Callable[[str], str]) -> int:
    """All of them, or none if one would take another's path."""
    with transaction.atomic():
        lock_project(user, project_id, active=True)
        rows = locked_rows(project_id, selection)
        folders = {old: paths.clean_folder(new_folder(old)) for old in {row.folder for row in rows}}
        moving = [row for row in rows if folders[row.folder] != row.folder]
        check_paths_are_free(project_id, moving, folders)
        ids_by_folder = defaultdict(list)
        for row in moving:
            ids_by_folder[folders[row.folder]].append(row.pk)
        for folder, ids in ids_by_folder.items():
            for batch in in_batches(ids, IDS_A_QUERY):
                Document.objects.filter(pk__in=batch).update(folder=folder, label_due=True)
        enqueue(labels.catch_up, user.pk, lane=user.pk)
    labels.catch_up(user.pk, RELABEL_AT_ONCE_SECONDS)
    return len(moving)


def check_paths_are_free(project_id: str, moving: Sequence[Row], new_folders: dict[str, str]) -> None:
    """Documents that share a path already may move together."""
    leaving, shelf = {row.pk for row in moving}, Document.objects.on_shelf(project_id).order_by()
    came_from = {
        (folder, paths.composed(name)): folder
        for batch in in_batches(list(set(new_folders.values())), IDS_A_QUERY)
        for pk, folder, name in shelf.filter(folder__in=batch).values_list(*Row._fields)
        if pk not in leaving
    }
    for row in moving:
        place = new_folders[row.folder], paths.composed(row.name)
        if came_from.setdefault(place, row.folder) != row.folder:
            raise PathTaken(paths.join(*place))


def trash_folder(user: Owner, project_id: str, folder: str) -> int:
    get_project(user, project_id, active=True)
    return trash_selection(user, project_id, Selection(folders=[named_folder(folder)]))


@transaction.atomic
def trash_selection(user: Owner, project_id: str, selection: Selection, *, expected_count: int | None = None) -> int:
    project, now = lock_project(user, project_id, active=True), timezone.now()
    ids = [row.pk for row in locked_rows(project_id, selection)]
    if expected_count not in {None, len(ids)}:
        raise Conflict(_("The shelf has changed meanwhile, so nothing was moved to the trash. Choose again."))
    for batch in in_batches(ids, IDS_A_QUERY):
        move_to_trash(project, Document.objects.filter(pk__in=batch), now)
    return len(ids)


def named_folder(sent: str) -> str:
    if folder := paths.clean_folder(sent):
        return folder
    raise BadInput(_("Name a folder."))


def locked_rows(project_id: str, selection: Selection) -> list[Row]:
    """The caller holds the project's lock, so the shelf cannot change between reading and locking them."""
    rows = selection.rows(project_id)
    if not rows:
        raise Http404
    for batch in in_batches([row.pk for row in rows], IDS_A_QUERY):
        list(Document.objects.filter(pk__in=batch).order_by("pk").select_for_update().values_list("pk"))
    return rows
