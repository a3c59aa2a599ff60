"""Starting and stopping runs. Admission reads a thread's project and never changes it."""

import contextvars
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.db import connection, transaction
from django.db.models import Q
from django.shortcuts import get_object_or_404
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from agent import catalog
from conversations import chosen_sources, routing, threads, versions
from conversations.context.pinning import Basis, pin, read_basis
from conversations.models import Event, Run, Thread, ThreadFile, of_another_version
from conversations.runs import journal, live, messages
from conversations.runs.ending import HEARTBEAT_TIMEOUT, fail_abandoned
from conversations.runs.execution import execute
from conversations.runs.run_request import (
    AdmissionPlan,
    AlreadySent,
    RunRequest,
    check_shown,
    check_shown_model,
    not_yet_stored,
    plan_for,
    title_after,
)
from core import site_address
from core.errors import Conflict
from core.users import AuthUser
from projects import memory
from projects.models import Project


@dataclass(frozen=True)
class NewThread:
    """Asks for the run's thread to be created, if it does not exist, together with the run."""

    project_id: str | None = None


def read_run(user: AuthUser, thread_id: str, run_id: str) -> Run:
    return get_object_or_404(threads.read_thread(user, thread_id).runs, pk=run_id)


def claim_uploads(thread: Thread, message: Event, files: Sequence[ThreadFile]) -> None:
    unclaimed = thread.files.filter(Q(message_seq=None) | of_another_version())
    unclaimed.filter(pk__in=[file.pk for file in files]).update(message_seq=message.seq)


def store(thread: Thread, run: Run, plan: AdmissionPlan) -> list[Event]:
    start = Event(event_type=Event.Type.START, category="lifecycle", content={} if plan.sent else {"again": True})
    questions = [messages.human(message.text, files, message.id) for message, files in plan.sent]
    events = journal.append(thread, run, [start, *questions])
    for question, (_message, files) in zip(questions, plan.sent, strict=True):
        if files:
            claim_uploads(thread, question, files)
    if plan.after is not None:
        versions.choose_summary(thread)
    return events


def set_fences(user: AuthUser, run: Run, project: Project | None) -> None:
    """Note the revision of each pool that may learn from the run."""
    if not settings.CONFIG.memory.enabled:
        return
    if project and project.memory_enabled and project.is_active and project.can_edit:
        run.project_memory_revision = project.memory_revision
    if (personal := memory.get_pool(user, None)).memory_enabled:
        run.personal_memory_revision = personal.memory_revision


@transaction.atomic(durable=True)
def admit(
    user: AuthUser, run: Run, request: RunRequest, create: NewThread | None, model_id: str
) -> tuple[Basis, list[Event]]:
    if create:
        threads.create_thread(user, thread_id=run.thread_id, project_id=create.project_id)
    thread = run.thread = threads.lock_thread(user, run.thread_id)
    thread.model = model_id or thread.model
    new = not_yet_stored(thread, request)
    threads.check_idle(thread)
    check_shown(thread, request.shown)
    if request.sources is not None:
        chosen_sources.limit_to(thread, request.sources)
    plan = plan_for(thread, request, new)
    if plan.after is not None:
        versions.end_line_at(thread, plan.after)  # This retracts facts, so it comes before they are read.

    basis = read_basis(user, thread)
    if basis.model_was_removed:
        raise routing.ModelRemoved
    if basis.model:
        check_shown_model(basis.model, model_id or request.shown.model_id)
        thread.last_model = basis.model.id

    if new:
        set_fences(user, run, basis.project)
    run.message_count, run.heartbeat_at = len(new), timezone.now()
    run.pinned_project_id = thread.project_id
    run.save(force_insert=True)
    events = store(thread, run, plan)

    thread.title = title_after(thread, plan)
    thread.status, thread.updated_at = Thread.Status.BUSY, timezone.now()
    thread.revision += 1
    if request.with_waiting_uploads:
        thread.uploads_sent_until = thread.updated_at
    changed = ["title", "model", "last_model", "status", "updated_at", "revision", "uploads_sent_until"]
    if request.sources is not None:
        changed.append("sources")
    if plan.after is not None:
        changed += versions.LINE_FIELDS
    thread.save(update_fields=[*changed, *journal.POSITION_FIELDS])
    return basis, events


def interrupt_for(user: AuthUser, thread_id: str, request: RunRequest, model_id: str) -> None:
    thread = Thread.objects.filter(owner=user, pk=thread_id).first()
    if thread is None:
        return
    # Check first, so that a refused or repeated request does not stop the running answer.
    if request.sent or request.regenerate:
        plan_for(thread, request, not_yet_stored(thread, request))
    if request.sources is not None:
        chosen_sources.limit_to(thread, request.sources)
    if not model_id and (models := catalog.all_models()) and routing.model_of(models, thread, thread.project) is None:
        raise routing.ModelRemoved
    for current in thread.runs.filter(status=Run.Status.RUNNING):
        request_stop(current)
        wait_until_ended(current)


def launch(user: AuthUser, run: Run, request: RunRequest, create: NewThread | None, model_id: str) -> None:
    live_run = live.reserve(run.pk)
    try:
        basis, events = admit(user, run, request, create, model_id)
        live_run.publish(events)
        pinned = pin(basis, run.thread, events)
        # The thread gets an empty context. In the request's, it would share a database connection that it outlives.
        of_the_request = translation.get_language(), timezone.get_current_timezone(), site_address.current()
        work = (execute, user, run, pinned, live_run, *of_the_request)
        threading.Thread(target=contextvars.Context().run, args=work, name="run", daemon=True).start()
    except BaseException:
        live.release(live_run)
        raise


def start_run(
    user: AuthUser,
    thread_id: str,
    request: RunRequest,
    *,
    create: NewThread | None = None,
    model: str = "",
    **options: Any,
) -> Run:
    """Store what was asked, and start answering in the background.

    Messages that the thread already holds start nothing, and get the run that they started the first time.
    A `model`, by id or name, answers this run and the thread's later ones.
    """
    run, model_id = Run(thread_id=thread_id, **options), catalog.id_of(model)
    try:
        if run.multitask_strategy == "interrupt":
            interrupt_for(user, thread_id, request, model_id)
        launch(user, run, request, create, model_id)
    except AlreadySent as repeat:
        return repeat.run
    return run


def request_stop(run: Run, *, by_operator: bool = False) -> bool:
    row = Run.objects.filter(pk=run.pk, status=Run.Status.RUNNING)
    active = row.update(stop_requested=True, stopped_by_operator=by_operator)
    if live_run := live.running.get(run.pk):
        live_run.ask_to_stop()
    return bool(active)


def wait_until_ended(run: Run) -> None:
    row = Run.objects.filter(pk=run.pk, status=Run.Status.RUNNING)
    deadline = time.monotonic() + HEARTBEAT_TIMEOUT.total_seconds() + 5
    while row.exists() and not fail_abandoned(row) and time.monotonic() < deadline:
        connection.close()
        time.sleep(0.05)


def stop_run(user: AuthUser, thread_id: str, run_id: str, *, wait: bool = False, by_operator: bool = False) -> None:
    run = get_object_or_404(threads.get_thread(user, thread_id).runs, pk=run_id)
    if not request_stop(run, by_operator=by_operator):
        raise Conflict(_("This answer has already ended."))
    if wait:
        wait_until_ended(run)
