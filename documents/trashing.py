"""Moving documents to the trash. Many go in batches, so that other writers are not blocked for long."""

from collections.abc import Sequence
from typing import cast

from django.db import transaction
from django.http import Http404
from django.utils import timezone
from django.utils.translation import gettext as _

from core.batching import in_batches, with_pauses
from core.errors import Conflict
from core.users import AuthUser
from documents import activity
from documents.models import Document, DocumentQuerySet
from documents.selection import DOCUMENTS_PER_BATCH, PathRow, Selection, lock_unmoved, named_folder
from projects.access import Access, accessible, get_project, get_row, lock_project
from projects.activity import Kind
from projects.models import Project


def move_to_trash(project: Project, documents: DocumentQuerySet) -> None:
    """The caller has locked the project, and then the documents."""
    origin = {"project_id": project.pk, "project_name": project.name}
    documents.update(trashed_at=timezone.now(), trash_origin=origin)


def move_to_trash_by(user: AuthUser, project: Project, documents: DocumentQuerySet) -> None:
    activity.record(project, user, Kind.TRASHED, documents)
    move_to_trash(project, documents)


def trash_folder(user: AuthUser, project_id: str, folder: str) -> int:
    get_project(user, project_id, Access.EDIT, active=True)
    return trash_selection(user, project_id, Selection(folders=[named_folder(folder)]))


def trash_selection(user: AuthUser, project_id: str, selection: Selection, *, expected_count: int | None = None) -> int:
    rows = selection.rows(get_project(user, project_id, Access.EDIT, active=True).pk)
    if not rows:
        raise Http404
    if expected_count not in {None, len(rows)}:
        raise Conflict(_("The shelf has changed meanwhile, so nothing was moved to the trash. Choose again."))
    return trash_in_batches(user, project_id, rows, Access.EDIT, active=True)


def trash_most_of_shelf(user: AuthUser, project_id: str) -> None:
    """Trash all but one batch, so that the transaction which deletes the project stays short."""
    rows = Selection(folders=[""]).rows(get_project(user, project_id, Access.ADMINISTER).pk)
    trash_in_batches(user, project_id, rows[DOCUMENTS_PER_BATCH:], Access.ADMINISTER, active=False)


def trash_in_batches(user: AuthUser, project_id: str, rows: Sequence[PathRow], access: Access, *, active: bool) -> int:
    trashed = 0
    for batch in with_pauses(in_batches(rows, DOCUMENTS_PER_BATCH)):
        with transaction.atomic():
            project = lock_project(user, project_id, access, active=active)
            ids = [row.pk for row in lock_unmoved(project_id, batch)]
            move_to_trash_by(user, project, Document.objects.filter(pk__in=ids))
        trashed += len(ids)
    return trashed


def trashed_documents(user: AuthUser, access: Access) -> DocumentQuerySet:
    return accessible(Document.objects.trashed(), user, access)


def get_trashed_document(user: AuthUser, document_id: str, access: Access) -> Document:
    return cast(Document, get_row(Document.objects.trashed().filter(pk=document_id), user, access))
