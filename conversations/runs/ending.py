from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from conversations.memory.queueing import queue_extraction
from conversations.models import Event, Run, Thread
from conversations.runs import journal, live, messages
from conversations.search import index

HEARTBEAT_TIMEOUT = timedelta(seconds=15)
THREAD_STATUS = {Run.Status.SUCCESS: Thread.Status.IDLE, Run.Status.INTERRUPTED: Thread.Status.INTERRUPTED}


@dataclass(frozen=True)
class Outcome:
    status: Run.Status
    reason: str | None = None
    error: str | None = None


@transaction.atomic
def end_run(run: Run, outcome: Outcome, draft: messages.Draft | None, unsaved: Sequence[Event] = ()) -> list[Event]:
    """Close the run and keep its partial answer. Return its last events, or none if it was already closed."""
    thread = journal.lock_running(run)
    if thread is None:
        return []
    closing = [] if outcome.status == Run.Status.SUCCESS else messages.missing_results(list(run.events.all()))
    if draft and draft.seq > thread.last_seq and (draft.content or draft.reasoning):
        closing.append(messages.unfinished(draft))
    last = Event(event_type=Event.Type.END, category="lifecycle", content={"status": outcome.status})
    if outcome.status == Run.Status.INTERRUPTED and Run.objects.filter(pk=run.pk, stopped_by_operator=True).exists():
        last.content["by_operator"] = True
    if outcome.error:
        last.event_type, last.content = Event.Type.ERROR, {"name": outcome.reason, "message": outcome.error}
    events = journal.append(thread, run, [*unsaved, *closing, last])

    thread.status, thread.updated_at = THREAD_STATUS.get(outcome.status, Thread.Status.ERROR), timezone.now()
    thread.save(update_fields=[*journal.POSITION_FIELDS, "status", "updated_at"])
    Run.objects.filter(pk=run.pk).update(
        status=outcome.status,
        stop_reason=outcome.reason,
        draft=None,
        message_count=F("message_count") + len(closing),
        updated_at=thread.updated_at,
    )
    index.queue(thread.owner_id)
    queue_extraction(run)
    return events


def server_stopped() -> Outcome:
    return Outcome(Run.Status.ERROR, "server_stopped", _("The server stopped while this answer was being written."))


def fail_abandoned(runs: QuerySet[Run]) -> bool:
    """End those of `runs` whose heartbeat has stopped, and return whether there were any."""
    silent = runs.filter(status=Run.Status.RUNNING, heartbeat_at__lt=timezone.now() - HEARTBEAT_TIMEOUT)
    ended = False
    # This process's own runs are alive, however long a busy database has held up their heartbeat.
    for suspect in [run for run in silent.only("thread_id") if run.pk not in live.running]:
        with transaction.atomic():
            if journal.lock_running(suspect) and (run := silent.filter(pk=suspect.pk).first()):
                end_run(run, server_stopped(), run.draft and messages.Draft(**run.draft))
                ended = True
    return ended


def fail_if_abandoned(thread: Thread) -> Thread:
    if thread.status == Thread.Status.BUSY and fail_abandoned(thread.runs.all()):
        thread.refresh_from_db()
    return thread
