from django.db import transaction

from agent import catalog
from conversations.memory import queueing
from conversations.threads import lock_thread
from core.owners import Owner


@transaction.atomic
def choose_model(user: Owner, thread_id: str, model: str) -> None:
    """`model`, by id or name, answers the chat's later runs."""
    thread = lock_thread(user, thread_id)
    thread.model = catalog.id_of(model)
    thread.save(update_fields=["model"])
    queueing.queue(thread.pk)  # Its memory may have been waiting for this choice.
