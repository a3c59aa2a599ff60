"""Files need a chat to wait in, so the pages make one for them. It goes again if they do."""

from django.db import transaction

from conversations.deleting import erase_thread, trash_thread
from conversations.models import Thread
from conversations.threads import lock_thread
from core.owners import Owner


def discard_if_empty(user: Owner, thread_id: str) -> bool:
    with transaction.atomic():
        thread = lock_thread(user, thread_id)
        if thread.last_seq or thread.title or thread.metadata or thread.files.exists():
            return False
        trash_thread(user, thread_id)
    erase_thread(Thread.trashed.filter(owner=user, pk=thread_id))
    return True
