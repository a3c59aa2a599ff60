"""What a sync may do to a shelf. Each write checks under the lock that the document is still that directory's own.

A `source` names the directory. A person who moves, renames or restores a document clears its `synced_from`.
Two members may each have a directory of the same name, so what is stored names the user as well.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from core.batching import in_batches, with_pauses
from core.errors import Conflict
from core.users import AuthUser
from documents import paths, shelf
from documents.models import Document
from documents.move import move_one
from documents.names import clean_name
from documents.renaming import prepare_for_name
from documents.selection import DOCUMENTS_PER_BATCH, Selection, lock_unmoved
from documents.taken_paths import IfTaken, ShelfPath
from documents.trashing import move_to_trash_by
from projects.access import Access, get_project, lock_project

FIELDS = ("id", "folder", "name", "sha256", "synced_from", "updated_at")


def origin_of(user: AuthUser, source: str) -> str:
    return f"{user.pk}:{source}"


def as_seen_by(user: AuthUser, document: dict[str, Any]) -> dict[str, Any]:
    """Another member's sync counts as a person, whose documents this one leaves alone."""
    if not document["synced_from"]:
        return document
    user_id, _colon, source = document["synced_from"].partition(":")
    return document | {"synced_from": source if user_id == user.pk else ""}


def listing(user: AuthUser, project_id: str, *, after: str = "", limit: int | None = None) -> list[dict[str, Any]]:
    """Paginate by hash, so that documents added or trashed meanwhile do not shift the pages."""
    rest = shelf.searchable(get_project(user, project_id, Access.READ)).filter(sha256__gt=after)
    return [as_seen_by(user, row) for row in rest.order_by("sha256").values(*FIELDS)[:limit]]


def adopt(user: AuthUser, project_id: str, source: str, paths_by_id: Mapping[str, str]) -> list[str]:
    """Make documents the directory's own, and return the ids of those that still had these paths."""
    rows = Selection(ids=paths_by_id).rows(get_project(user, project_id, Access.EDIT, active=True).pk)
    rows = [row for row in rows if paths.join(row.folder, paths.composed(row.name)) == paths_by_id[row.pk]]
    adopted = []
    for batch in with_pauses(in_batches(rows, DOCUMENTS_PER_BATCH)):
        with transaction.atomic():
            lock_project(user, project_id, Access.EDIT, active=True)
            ids = [row.pk for row in lock_unmoved(project_id, batch)]
            Document.objects.filter(pk__in=ids).update(synced_from=origin_of(user, source))
        adopted += ids
    return adopted


def put(
    user: AuthUser, project_id: str, source: str, *, folder: str, name: str, chunks: Iterable[bytes]
) -> dict[str, Any]:
    """Store the file, and return the document that has its content, which may be at another path."""
    origin = origin_of(user, source)
    added = shelf.add_document(
        user, project_id, name=name, folder=folder, chunks=chunks, if_taken=IfTaken.REPLACE, synced_from=origin
    )
    return as_seen_by(user, {field: getattr(added.document, field) for field in FIELDS})


def move(user: AuthUser, project_id: str, source: str, document_id: str, *, folder: str, name: str) -> None:
    origin = origin_of(user, source)
    own = Document.live().filter(project=get_project(user, project_id, Access.EDIT, active=True), synced_from=origin)
    place = ShelfPath(paths.clean_folder(folder), clean_name(name))
    prepare_for_name(still_own(own, document_id), place.name)
    with transaction.atomic():
        project = lock_project(user, project_id, Access.EDIT, active=True)
        document = still_own(own.select_for_update(), document_id)
        move_one(user, project, document, place, IfTaken.REPLACE, synced_from=origin)


@transaction.atomic
def trash(user: AuthUser, project_id: str, source: str, document_id: str) -> None:
    project = lock_project(user, project_id, Access.EDIT, active=True)
    own = Document.live().filter(project=project, synced_from=origin_of(user, source))
    still_own(own.select_for_update(), document_id)
    move_to_trash_by(user, project, Document.objects.filter(pk=document_id))


def still_own(own: QuerySet[Document], document_id: str) -> Document:
    if document := own.filter(pk=document_id).first():
        return document
    raise Conflict(_("Someone else has moved, replaced or trashed its document meanwhile."))
