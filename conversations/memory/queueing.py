"""Schedules memory extraction for when a chat is quiet, and retries it if the model could not be reached."""

from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from agent.catalog import Model
from conversations import routing
from conversations.models import Event, Extraction, Run, Thread
from core.background import MODEL_CALLS, enqueue

MEMORY_IS_ON = Q(project_memory_revision__isnull=False) | Q(personal_memory_revision__isnull=False)
# The messages of a batch share one request, so in a larger batch each would be cut too short.
RUNS_PER_BATCH = 20
CALL_TIMEOUT_SECONDS = 180
SHORTEST_PAUSE, LONGEST_PAUSE, LONGEST_COSTLY_PAUSE = 5, 600, 6 * 3600
# After this long, unread messages wait for the chat's next run.
RETRY_FOR = timedelta(days=14)


def unread(thread_id: str) -> QuerySet[Run]:
    """Return the runs that extraction has not read. One that was edited away waits until it is current again."""
    in_line = Event.objects.filter(run=OuterRef("pk"), event_type=Event.Type.HUMAN, is_current=True)
    return Run.objects.filter(MEMORY_IS_ON, Exists(in_line), thread_id=thread_id, extraction=None)


def queue(thread_id: str, delay: float = 0) -> None:
    enqueue("conversations.tasks.remember", thread_id, lane=MODEL_CALLS, delay=delay)


def queue_extraction(run: Run) -> None:
    if unread(run.thread_id).exists():
        queue(run.thread_id, delay=settings.CONFIG.memory.quiet_seconds)


@transaction.atomic
def claim_batch(thread_id: str) -> tuple[Extraction, Model] | None:
    """Take the thread's unread runs, unless more are following: the last run's own task then takes them all.

    The model is picked under the same lock, so that no run on another server can join the batch.
    """
    thread = Thread.objects.select_for_update(no_key=True).filter(pk=thread_id).first()
    last = thread.runs.first() if thread else None
    quiet_since = timezone.now() - timedelta(seconds=settings.CONFIG.memory.quiet_seconds)
    if thread is None or last is None or last.is_active or last.updated_at > quiet_since:
        return None
    oldest = list(unread(thread_id).reverse().values_list("pk", flat=True)[:RUNS_PER_BATCH])
    if not oldest or (model := routing.background_model_for(thread)) is None:
        return None
    # Deleting the postponed batches cancels their retries, so a chat never has more than one retry waiting.
    thread.extractions.filter(success=False, runs=None).delete()
    batch = Extraction.objects.create(thread=thread)
    thread.runs.filter(pk__in=oldest).update(extraction=batch)
    enqueue("conversations.tasks.recover_memory", str(batch.pk), lane=MODEL_CALLS, delay=2 * CALL_TIMEOUT_SECONDS)
    return batch, model


@transaction.atomic
def postpone(batch: Extraction, reason: str, *, seconds: float | None = None, is_costly: bool = False) -> None:
    """Mark the batch's runs as unread, and queue a retry. Without `seconds`, the pause grows with their age.

    A failure that `is_costly` holds up the worker or may be billed, so its pauses grow further.
    """
    Extraction.objects.filter(pk=batch.pk).update(success=False, error=reason)
    newest = batch.runs.first()
    batch.runs.update(extraction=None)
    if newest is None or (waited := timezone.now() - newest.updated_at) > RETRY_FOR:
        return
    pause = min(max(waited.total_seconds() / 2, SHORTEST_PAUSE), LONGEST_COSTLY_PAUSE if is_costly else LONGEST_PAUSE)
    enqueue("conversations.tasks.retry_memory", str(batch.pk), lane=MODEL_CALLS, delay=seconds or pause)


def resume(project_id: str) -> None:
    """Queue the chats whose extraction was waiting for the project to choose a model."""
    waiting = Run.objects.filter(MEMORY_IS_ON, thread__project_id=project_id, extraction=None)
    for thread_id in set(waiting.values_list("thread_id", flat=True)):
        queue(thread_id)


def retry_at_startup() -> None:
    """Retry failed batches now, because a restart often comes with corrected model settings."""
    failed = Extraction.objects.filter(success=False, runs=None, created_at__gt=timezone.now() - RETRY_FOR)
    for thread_id in set(failed.values_list("thread_id", flat=True)):
        queue(thread_id)


def recover(batch_id: str) -> None:
    """Postpone a batch that still has no outcome, because its worker died."""
    if batch := Extraction.objects.filter(pk=batch_id, success=None).first():
        postpone(batch, "The worker stopped before the model had answered.", is_costly=True)
