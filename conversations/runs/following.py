"""Follows a run's progress from any process."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from contextlib import aclosing, suppress
from dataclasses import dataclass
from functools import partial
from typing import TypeVar, cast

from asgiref.sync import sync_to_async
from django.db import InterfaceError, OperationalError, close_old_connections
from django.http import StreamingHttpResponse

from conversations.access import readable_chats
from conversations.models import Event, Run
from conversations.runs import live
from conversations.runs.ending import fail_abandoned
from conversations.runs.messages import Draft
from core.users import AuthUser

T = TypeVar("T")

POLL_SECONDS = 0.5
IDLE_SECONDS = 15.0
# Each part of a guest's stream costs a query, so theirs come fewer and larger.
GUEST_PAUSE_SECONDS = 0.1


@dataclass(frozen=True)
class Progress:
    """The events since the last Progress, and the whole draft that follows them. Both are empty while idle."""

    events: list[Event]
    draft: Draft | None = None

    @property
    def is_idle(self) -> bool:
        return not (self.events or self.draft)


async def from_database(read: Callable[[], T]) -> T:
    def and_close() -> T:
        try:
            return read()
        finally:
            close_old_connections()

    return await sync_to_async(and_close)()


def stored_progress(run_id: str, after: int) -> tuple[Progress, bool]:
    row = Run.objects.filter(pk=run_id)
    fail_abandoned(row)
    run = row.first()
    events = list(Event.objects.filter(run_id=run_id, seq__gt=after))
    return Progress(events, Draft(**run.draft) if run and run.draft else None), not (run and run.is_active)


def progress_in_memory(live_run: live.LiveRun, after: int) -> Progress:
    draft = live_run.draft  # Read before the events, so that a draft which has just become an event is not missed.
    return Progress(
        [event for event in live_run.events if event.seq > after], draft and draft.without_broken_characters()
    )


async def follow(run_id: str, *, pause: float = 0.02) -> AsyncGenerator[Progress, None]:
    """Yield the run's progress from its first event to its last, with at least `pause` seconds after each draft.

    A run in this process wakes us when it has news. One in another process is polled in the database.
    """
    loop = asyncio.get_running_loop()
    changed = asyncio.Event()
    live_run = live.running.get(run_id)
    last_seq = 0
    shown_draft = None
    yielded_at = loop.time()
    if live_run:
        live_run.followers[changed] = loop
    try:
        while True:
            changed.clear()
            progress = Progress([])
            has_ended = False
            if live_run and not live_run.released.is_set():
                progress = progress_in_memory(live_run, last_seq)
                longest_wait = IDLE_SECONDS
            else:
                with suppress(OperationalError, InterfaceError):  # The run can outlast a database restart.
                    progress, has_ended = await from_database(partial(stored_progress, run_id, last_seq))
                longest_wait = POLL_SECONDS
            if progress.events:
                last_seq = progress.events[-1].seq
            has_ended = has_ended or any(event.ends_run for event in progress.events)
            draft = progress.draft if progress.draft and progress.draft.seq > last_seq and not has_ended else None
            draft_grew = draft is not None and draft != shown_draft
            has_news = bool(progress.events) or draft_grew
            if has_news or loop.time() - yielded_at >= IDLE_SECONDS:
                yield Progress(progress.events, draft if has_news else None)
                shown_draft = draft
                yielded_at = loop.time()
            if has_ended:
                return
            if draft_grew:
                # The more answers stream at once, the fewer and larger the updates of each.
                await asyncio.sleep(pause * (1 + len(live.running) / 10))
            with suppress(TimeoutError):
                async with asyncio.timeout(min(longest_wait, yielded_at + IDLE_SECONDS - loop.time())):
                    await changed.wait()
    finally:
        if live_run:
            del live_run.followers[changed]


def is_shared_with(guest: AuthUser, run: Run) -> bool:
    return readable_chats(guest).filter(runs=run).exists()


async def while_shared(guest: AuthUser, run: Run, body: AsyncIterator[str]) -> AsyncIterator[str]:
    """End a member's stream of someone else's answer before it tells them anything that they may no longer read."""
    async with aclosing(cast(AsyncGenerator[str, None], body)):
        async for part in body:
            if not await from_database(partial(is_shared_with, guest, run)):
                return
            yield part
            await asyncio.sleep(GUEST_PAUSE_SECONDS)


def streaming_response(
    run: Run, body: AsyncIterator[str], content_type: str = "text/event-stream"
) -> StreamingHttpResponse:
    if run.thread.guest:
        body = while_shared(run.thread.guest, run, body)
    close_old_connections()  # Otherwise the request would hold a pooled connection until the stream ends.
    headers = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}
    return StreamingHttpResponse(body, content_type=content_type, headers=headers)
