from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from agent.catalog import background_model
from conversations.models import Extraction, Run, Thread
from core.background import MODEL_CALLS, enqueue

MAY_TEACH = Q(project_memory_revision__isnull=False) | Q(personal_memory_revision__isnull=False)


def queue_extraction(run: Run) -> None:
    if Run.objects.filter(MAY_TEACH, thread_id=run.thread_id, extraction=None).exists():
        enqueue(remember, run.thread_id, lane=MODEL_CALLS, delay=settings.CONFIG.memory.quiet_seconds)


@transaction.atomic
def claim_batch(thread_id: str) -> Extraction | None:
    """Take the thread's unread runs, unless more are following: the last run's own task then takes them all."""
    thread = Thread.objects.select_for_update(no_key=True).filter(pk=thread_id).first()
    last = thread.runs.first() if thread else None
    quiet_since = timezone.now() - timedelta(seconds=settings.CONFIG.memory.quiet_seconds)
    if thread is None or last is None or last.is_active or last.updated_at > quiet_since:
        return None
    unread = thread.runs.filter(MAY_TEACH, extraction=None)
    if not unread.exists():
        return None
    batch = Extraction.objects.create(thread=thread)
    unread.update(extraction=batch)
    return batch


@transaction.atomic
def put_off(batch: Extraction, seconds: float) -> None:
    """Its runs are unread again, and make up a later batch."""
    Extraction.objects.filter(pk=batch.pk).delete()
    enqueue(remember, batch.thread_id, lane=MODEL_CALLS, delay=seconds)


def give_back(batch: Extraction) -> None:
    """Its runs are unread again, and join the batch of the thread's next run."""
    batch.runs.update(extraction=None)


def remember(thread_id: str) -> None:
    from conversations.memory.extraction import extract  # Only task workers need it.

    if background_model() and (batch := claim_batch(thread_id)):
        extract(batch)
