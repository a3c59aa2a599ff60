from collections.abc import Sequence

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from agent.errors import Stopped
from agent.reply import Reply
from conversations.models import Event, Run, Thread
from conversations.runs.messages import answer_id

POSITION_FIELDS = ("last_seq", "line_end")


def append(thread: Thread, run: Run, events: Sequence[Event]) -> list[Event]:
    """Save events at the end of the journal. The caller holds the thread's lock, and saves its POSITION_FIELDS."""
    for event in events:
        thread.last_seq += 1
        event.thread = thread
        event.run = run
        event.seq = thread.last_seq
        event.follows = thread.line_end
        if event.category == "message":
            thread.line_end = None
        if event.event_type == Event.Type.AI:
            event.content["id"] = answer_id(run.pk, event.seq)
    return Event.objects.bulk_create(events)


def lock_running(run: Run) -> Thread | None:
    """Lock and return the run's thread, or return None if the run has ended."""
    thread = Thread.objects.select_for_update(no_key=True).only(*POSITION_FIELDS).filter(pk=run.thread_id).first()
    return thread if Run.objects.filter(pk=run.pk, status=Run.Status.RUNNING).exists() else None


@transaction.atomic
def record(run: Run, message: Event, reply: Reply | None = None, *, after: Sequence[Event] = ()) -> list[Event]:
    """Save the events in `after` and then the message, and return them all."""
    thread = lock_running(run)
    if thread is None:
        raise Stopped
    events = append(thread, run, [*after, message])
    thread.save(update_fields=POSITION_FIELDS)
    Run.objects.filter(pk=run.pk).update(
        updated_at=timezone.now(),
        message_count=F("message_count") + 1,
        llm_call_count=F("llm_call_count") + int(reply is not None),
        total_input_tokens=F("total_input_tokens") + (reply.input_tokens if reply else 0),
        total_output_tokens=F("total_output_tokens") + (reply.output_tokens if reply else 0),
    )
    return events
