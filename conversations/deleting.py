"""Deleting a chat. A long one vanishes in one transaction, and its rows then go in many."""

from collections.abc import Iterator
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from conversations.models import Event, Run, Thread
from conversations.search import index as chat_index
from conversations.threads import check_idle, get_thread, lock_thread
from core.background import enqueue
from core.owners import Owner
from core.turns import taking_turns
from documents.erasing import erase
from documents.search import index

ROWS_AT_ONCE = 500
# How long a request's own work is left alone, before a task sees to what a crash may have left of it.
SECONDS_BEFORE_CHECKING = 120


def batches_of(rows: QuerySet[Any]) -> Iterator[QuerySet[Any]]:
    """It ends only if each batch is deleted before the next is asked for."""
    while ids := list(rows.order_by().values_list("pk", flat=True)[:ROWS_AT_ONCE]):
        yield rows.filter(pk__in=ids)


def delete_in_turns(rows: QuerySet[Any]) -> None:
    for batch in taking_turns(batches_of(rows)):
        batch.delete()


def delete_thread(user: Owner, thread_id: str) -> None:
    thread = get_thread(user, thread_id)
    check_idle(thread)
    for file_id in thread.files.values_list("pk", flat=True):
        index.shrink(thread.files.filter(pk=file_id))
    chat_index.shrink(thread)
    with transaction.atomic():
        thread = lock_thread(user, thread_id)
        check_idle(thread)
        for file in thread.files.select_for_update().order_by("pk"):
            erase(file)
        chat_index.forget(thread)
        if thread.last_seq <= ROWS_AT_ONCE:
            thread.delete()
            return
        Thread.objects.filter(pk=thread_id).update(is_deleted=True, project=None)
        enqueue(finish_deleting, thread_id, lane=user.pk, delay=SECONDS_BEFORE_CHECKING)
    finish_deleting(thread_id)


def finish_deleting(thread_id: str) -> None:
    """Also a task."""
    deleted = Thread.with_deleted.filter(pk=thread_id, is_deleted=True)
    delete_in_turns(Event.objects.filter(thread_id=thread_id, thread__in=deleted))
    delete_in_turns(Run.objects.filter(thread__in=deleted))
    deleted.delete()
