"""Finding a chat in the trash, and bringing it back."""

import re

from django.db import transaction
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from conversations.memory.queueing import queue_extraction
from conversations.models import Thread
from conversations.threads import move_thread
from core.users import AuthUser
from projects.access import Access, lock_project


def filtered(threads: QuerySet[Thread], *, name: str, project_id: str) -> QuerySet[Thread]:
    """Each word of `name` must occur in the chat's title."""
    # Not icontains, which on SQLite ignores letter case only in ASCII.
    for word in name.split():
        threads = threads.filter(title__iregex=re.escape(word))
    return threads.filter(project_id=project_id) if project_id else threads


@transaction.atomic
def restore_thread(user: AuthUser, thread_id: str, project_id: str | None = None) -> Thread:
    """Without `project_id` the chat returns to its own project, or to none if that has been deleted."""
    if project_id:
        lock_project(user, project_id, Access.READ, active=True)
    thread = get_object_or_404(Thread.trashed.select_for_update(no_key=True), owner=user, pk=thread_id)
    thread.trashed_at = None
    thread.save(update_fields=["trashed_at"])
    if last_run := thread.runs.first():
        queue_extraction(last_run)
    return move_thread(user, thread_id, project_id) if project_id else thread
