from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from django.db import transaction
from django.db.models import Q, QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404

from conversations.deleting import erase_thread
from conversations.models import Thread
from core.batching import with_pauses
from core.errors import Forbidden
from core.users import AuthUser
from documents.models import BULKY_FIELDS, DocumentQuerySet
from documents.search import index
from documents.storage.erasing import purge_file
from documents.trashing import get_trashed_document, trashed_documents
from projects import activity
from projects.access import Access, trashed_projects
from projects.models import Project
from reviews.erasing import erase_review, finish_erasing, mark_erased
from trash import reserve
from trash.reviews import get_trashed_review, trashed_reviews


@dataclass(frozen=True)
class TrashItem:
    """A document, a chat, a review or a project in the trash, with the function that purges its kind."""

    id: str
    name: str
    purge: Callable[..., None]


def trashed_up_to(trashed_by: datetime | None) -> Q:
    return Q(trashed_at__lte=trashed_by) if trashed_by else Q()


def purge_document(user: AuthUser, document_id: str, *, trashed_by: datetime | None = None) -> None:
    """Erase a trashed document: its search entries, its files, and last its row.

    With `trashed_by`, a document that was restored and trashed again after that time is left alone.
    """
    get_trashed_document(user, document_id, Access.ADMINISTER)
    row = (
        trashed_documents(user, Access.ADMINISTER)
        .filter(trashed_up_to(trashed_by), pk=document_id)
        .defer(*BULKY_FIELDS)
    )
    reserve.retry_if_full(lambda: erase_document(row))


def erase_document(row: DocumentQuerySet) -> None:
    index.drop_later_batches(row)
    # Durable, because an outer transaction could roll the row back after its files are gone.
    with transaction.atomic(durable=True):
        document = get_object_or_404(row.select_for_update())
        activity.forget(document.project_id, document.pk)
        purge_file(document)


def purge_thread(user: AuthUser, thread_id: str, *, trashed_by: datetime | None = None) -> None:
    """Erase a trashed chat with its versions, files and search entries. `trashed_by` works as for a document."""
    row = Thread.trashed.filter(trashed_up_to(trashed_by), owner=user, pk=thread_id)
    reserve.retry_if_full(lambda: erase_thread(row))


def purge_review(user: AuthUser, review_id: str, *, trashed_by: datetime | None = None) -> None:
    get_trashed_review(user, review_id, Access.ADMINISTER)
    row = trashed_reviews(user, Access.ADMINISTER).filter(trashed_up_to(trashed_by), pk=review_id)
    reserve.retry_if_full(lambda: erase_review(row))


def purge_project(user: AuthUser, project_id: str, *, trashed_by: datetime | None = None) -> None:
    """Erase a trashed project with its instructions, facts and reviews. Its documents are purged separately."""
    row = trashed_projects(user).filter(trashed_up_to(trashed_by), pk=project_id)
    reserve.retry_if_full(lambda: erase_project(row))


def erase_project(row: QuerySet[Project]) -> None:
    with transaction.atomic(durable=True):
        project = get_object_or_404(row.select_for_update())
        review_ids = mark_erased(project.reviews.all())
        project.delete()
    for review_id in review_ids:
        finish_erasing(review_id)


def trash_items(user: AuthUser, trashed_by: datetime | None, *, with_threads: bool = True) -> Iterator[TrashItem]:
    """Yield the documents, the chats, the reviews and then the projects, each oldest first."""
    wanted = trashed_up_to(trashed_by)
    for pk, name in trashed_documents(user, Access.ADMINISTER).filter(wanted).reverse().values_list("pk", "name"):
        yield TrashItem(pk, name, purge_document)
    if with_threads:
        for pk, title in Thread.trashed.filter(wanted, owner=user).reverse().values_list("pk", "title"):
            yield TrashItem(pk, title, purge_thread)
    for pk, name in trashed_reviews(user, Access.ADMINISTER).filter(wanted).reverse().values_list("pk", "name"):
        yield TrashItem(pk, name, purge_review)
    for pk, name in trashed_projects(user).filter(wanted).reverse().values_list("pk", "name"):
        yield TrashItem(pk, name, purge_project)


def empty_trash(user: AuthUser, *, trashed_by: datetime | None = None, with_threads: bool = True) -> list[TrashItem]:
    """Return what was purged. With `trashed_by`, what was trashed after that time stays."""
    purged = []
    for item in with_pauses(list(trash_items(user, trashed_by, with_threads=with_threads))):
        with suppress(Http404, Forbidden):
            item.purge(user, item.id, trashed_by=trashed_by)
            purged.append(item)
    return purged
