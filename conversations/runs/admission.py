"""Starting and stopping runs. Admission reads a thread's project and never changes it."""

import contextvars
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.db import connection, transaction
from django.db.models import TextField
from django.db.models.fields.json import KT
from django.db.models.functions import Cast
from django.shortcuts import get_object_or_404
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from agent import catalog
from conversations import threads
from conversations.context.pinning import Pinned, pin
from conversations.models import Event, Run, Thread, ThreadFile
from conversations.runs import journal, live, messages
from conversations.runs.ending import SILENCE_BEFORE_DEATH, fail_abandoned
from conversations.runs.execution import execute
from core.errors import Conflict, Unprocessable
from core.owners import Owner
from documents.models import SourceKind

MAX_MESSAGE_CHARS = 500_000
TITLE_CHARS = 60


@dataclass(frozen=True)
class UserMessage:
    text: str
    filenames: Sequence[str] = ()
    # Chosen by the sender. A thread stores the message with this id once, however often it is sent.
    id: str | None = None


@dataclass(frozen=True)
class NewThread:
    """Asks for the run's thread to be created, if it does not exist, together with the run."""

    project_id: str | None = None


class AlreadySent(Exception):
    def __init__(self, run: Run) -> None:
        self.run = run


def get_run(user: Owner, thread_id: str, run_id: str) -> Run:
    return get_object_or_404(threads.get_thread(user, thread_id).runs, pk=run_id)


def title_from(message: UserMessage) -> str:
    line = " ".join((message.text.strip().lstrip("#> ")[:1000] or ", ".join(message.filenames)).split())
    if len(line) <= TITLE_CHARS:
        return line
    whole_words = line[:TITLE_CHARS].rpartition(" ")[0]
    return (whole_words if len(whole_words) > TITLE_CHARS // 2 else line[: TITLE_CHARS - 1]) + "…"


def attachments(thread: Thread, message: UserMessage) -> list[ThreadFile]:
    if not (message.text.strip() or message.filenames):
        raise Unprocessable(_("The message is empty."))
    if len(message.text) > MAX_MESSAGE_CHARS:
        raise Unprocessable(
            _("A message can have %(limit)d characters. Attach longer text as a file.") % {"limit": MAX_MESSAGE_CHARS}
        )
    if not message.filenames:
        return []
    found = {file.name: file for file in thread.files.filter(kind=SourceKind.UPLOAD, name__in=message.filenames)}
    for name in message.filenames:
        if name not in found:
            raise Unprocessable(_("“%(name)s” has not been uploaded to this conversation.") % {"name": name})
    return [found[name] for name in dict.fromkeys(message.filenames)]


def can_retry(last_message: Event | None) -> bool:
    """Whether the conversation ends without a whole answer from a model."""
    if last_message is None:
        return False
    return last_message.event_type != Event.Type.AI or bool({"partial", "search_results"} & last_message.extras.keys())


def not_yet_stored(thread: Thread, sent: Sequence[UserMessage]) -> list[UserMessage]:
    """Raises AlreadySent, with the run that answers them, if the thread holds them all."""
    ids = [message.id for message in sent if message.id]
    held = dict(
        thread.messages()
        .annotate(key=Cast(KT("content__id"), TextField()))
        .filter(key__in=ids)
        .values_list("key", "run_id")
    )
    new = list({message.id or place: message for place, message in enumerate(sent) if message.id not in held}.values())
    if new or not sent:
        return new
    if (run := thread.runs.filter(pk=held[ids[-1]]).first()) is None:
        raise Conflict(_("This conversation already holds that message, from before it was branched or imported."))
    raise AlreadySent(run)


@transaction.atomic(durable=True)
def admit(
    user: Owner, run: Run, sent: Sequence[UserMessage], create: NewThread | None, model_id: str
) -> tuple[Pinned, list[Event]]:
    if create:
        threads.create_thread(user, thread_id=run.thread_id, project_id=create.project_id)
    thread = run.thread = threads.lock_thread(user, run.thread_id)
    sent = not_yet_stored(thread, sent)
    threads.check_idle(thread)
    if not sent and not can_retry(thread.messages().last()):
        raise Unprocessable(_("There is no unanswered message to retry."))
    attached = [attachments(thread, message) for message in sent]
    thread.model = model_id or thread.model
    pinned = pin(user, thread.project_id, thread.model)

    if sent:
        run.project_memory_revision = pinned.project_memory_revision
        run.personal_memory_revision = pinned.personal_memory_revision
    run.message_count, run.heartbeat_at = len(sent), timezone.now()
    run.save(force_insert=True)
    start = Event(event_type=Event.Type.START, category="lifecycle", content={})
    asked = [messages.human(message.text, files, message.id) for message, files in zip(sent, attached, strict=True)]
    events = journal.number(thread, run, [start, *asked])
    for event, files in zip(asked, attached, strict=True):
        if files:
            thread.files.filter(pk__in=[file.pk for file in files], message_seq=None).update(message_seq=event.seq)

    thread.title = thread.title or (title_from(sent[0]) if sent else "")
    thread.status, thread.updated_at = Thread.Status.BUSY, timezone.now()
    thread.save(update_fields=["title", "model", "status", "updated_at", "last_seq"])
    return pinned, events


def interrupt_for(user: Owner, thread_id: str, sent: Sequence[UserMessage]) -> None:
    thread = Thread.objects.filter(owner=user, pk=thread_id).first()
    if thread is None:
        return
    # A message that will be refused, or was sent before, must not cost the answer under way.
    for message in not_yet_stored(thread, sent):
        attachments(thread, message)
    for current in thread.runs.filter(status=Run.Status.RUNNING):
        request_stop(current)
        wait_until_ended(current)


def launch(user: Owner, run: Run, sent: Sequence[UserMessage], create: NewThread | None, model_id: str) -> None:
    live_run = live.reserve(run.pk)
    try:
        pinned, events = admit(user, run, sent, create, model_id)
        live_run.publish(events)
        # An empty context: the request's own would share its database connection and outlive it.
        work = (execute, user, run, pinned, live_run, translation.get_language(), timezone.get_current_timezone())
        threading.Thread(target=contextvars.Context().run, args=work, name="run", daemon=True).start()
    except BaseException:
        live.release(live_run)
        raise


def start_run(
    user: Owner,
    thread_id: str,
    sent: Sequence[UserMessage],
    *,
    create: NewThread | None = None,
    model: str = "",
    **options: Any,
) -> Run:
    """Store the messages and start answering in the background. With no messages, answer the last one again.

    Messages that the thread already holds start nothing, and get the run that they started the first time.
    A `model`, by id or name, answers this run and the thread's later ones.
    """
    run, model_id = Run(thread_id=thread_id, **options), catalog.id_of(model)
    try:
        if run.multitask_strategy == "interrupt":
            interrupt_for(user, thread_id, sent)
        launch(user, run, sent, create, model_id)
    except AlreadySent as repeat:
        return repeat.run
    return run


def request_stop(run: Run) -> bool:
    active = Run.objects.filter(pk=run.pk, status=Run.Status.RUNNING).update(stop_requested=True)
    if live_run := live.running.get(run.pk):
        live_run.ask_to_stop()
    return bool(active)


def wait_until_ended(run: Run) -> None:
    row = Run.objects.filter(pk=run.pk, status=Run.Status.RUNNING)
    deadline = time.monotonic() + SILENCE_BEFORE_DEATH.total_seconds() + 5
    while row.exists() and not fail_abandoned(row) and time.monotonic() < deadline:
        connection.close()
        time.sleep(0.05)


def stop_run(user: Owner, thread_id: str, run_id: str, *, wait: bool = False) -> None:
    run = get_run(user, thread_id, run_id)
    if not request_stop(run):
        raise Conflict(_("This answer has already ended."))
    if wait:
        wait_until_ended(run)
