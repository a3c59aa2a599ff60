"""Trashing and erasing chats. A long chat is hidden first, and then erased in many transactions."""

from collections.abc import Iterator
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone

from conversations.memory.retraction import unlink_facts
from conversations.models import Event, Run, Thread, ThreadFile
from conversations.search import index as chat_index
from conversations.threads import check_idle, lock_thread
from core.background import enqueue
from core.batching import with_pauses
from core.users import AuthUser
from documents.search import index
from documents.storage.erasing import purge_file

ROWS_AT_ONCE = 500
# After this delay, a task finishes a deletion that a crash may have interrupted.
SECONDS_BEFORE_CHECKING = 120


def batches_of(rows: QuerySet[Any]) -> Iterator[QuerySet[Any]]:
    """Yield the rows in batches. The caller must delete each batch, or this never ends."""
    while ids := list(rows.order_by().values_list("pk", flat=True)[:ROWS_AT_ONCE]):
        yield rows.filter(pk__in=ids)


def delete_in_batches(rows: QuerySet[Any]) -> None:
    for batch in with_pauses(batches_of(rows)):
        batch.delete()


@transaction.atomic
def trash_thread(user: AuthUser, thread_id: str) -> None:
    """Its files and search entries stay, because every lookup and search starts from the live threads."""
    thread = lock_thread(user, thread_id)
    check_idle(thread)
    thread.trashed_at = timezone.now()
    thread.save(update_fields=["trashed_at"])


def discard_if_empty(user: AuthUser, thread_id: str) -> bool:
    """Erase a chat that holds nothing. The pages create one for attached files, which may then be removed."""
    with transaction.atomic():
        thread = lock_thread(user, thread_id)
        if thread.last_seq or thread.title or thread.metadata or thread.files.exists():
            return False
        thread.trashed_at = timezone.now()
        thread.save(update_fields=["trashed_at"])
    erase_thread(Thread.trashed.filter(owner=user, pk=thread_id))
    return True


def erase_thread(row: QuerySet[Thread]) -> None:
    """`row` selects one trashed chat. It is read again under the lock, so a restore that comes first wins."""
    thread = get_object_or_404(row)
    files = ThreadFile.objects.filter(thread__in=row.values("pk"))
    for file_id in files.values_list("pk", flat=True):
        index.drop_later_batches(files.filter(pk=file_id))
    chat_index.drop_later_batches(thread)
    # Durable, because an outer transaction could roll the rows back after their files are gone.
    with transaction.atomic(durable=True):
        thread = get_object_or_404(row.select_for_update())
        for file in thread.files.select_for_update().order_by("pk"):
            purge_file(file)
        chat_index.forget(thread)
        unlink_facts(thread)
        if thread.last_seq <= ROWS_AT_ONCE:
            thread.delete()
            return
        row.update(is_deleted=True, project=None)
        enqueue("conversations.tasks.finish_deleting", thread.pk, lane=thread.owner_id, delay=SECONDS_BEFORE_CHECKING)
    finish_deleting(thread.pk)


def finish_deleting(thread_id: str) -> None:
    """Delete the rows of a thread that is marked as deleted. This is safe to repeat."""
    deleted = Thread.with_deleted.filter(pk=thread_id, is_deleted=True)
    delete_in_batches(Event.objects.filter(thread_id=thread_id, thread__in=deleted))
    delete_in_batches(Run.objects.filter(thread__in=deleted))
    deleted.delete()
