"""Watching a run from any process."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar

from asgiref.sync import sync_to_async
from django.db import InterfaceError, OperationalError, connection
from django.http import StreamingHttpResponse

from conversations.models import Event, Run
from conversations.runs import live
from conversations.runs.ending import fail_abandoned
from conversations.runs.messages import Draft

T = TypeVar("T")

POLL_SECONDS = 0.5
IDLE_SECONDS = 15.0


@dataclass(frozen=True)
class Progress:
    """The events since the last Progress, and the whole answer in the making after them. Empty while idle."""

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
            connection.close()

    return await sync_to_async(and_close)()


def stored_progress(run_id: str, after: int) -> tuple[Progress, bool]:
    row = Run.objects.filter(pk=run_id)
    fail_abandoned(row)
    run = row.first()
    events = list(Event.objects.filter(run_id=run_id, seq__gt=after))
    return Progress(events, Draft(**run.draft) if run and run.draft else None), not (run and run.is_active)


async def follow(run_id: str, *, pause: float = 0.02) -> AsyncGenerator[Progress, None]:
    """From the run's first event to its last, at most once each `pause`."""
    loop, changed = asyncio.get_running_loop(), asyncio.Event()
    here = live.running.get(run_id)
    seq, shown, spoke_at = 0, None, loop.time()
    if here:
        here.followers[changed] = loop
    try:
        while True:
            changed.clear()
            local, progress, ended = here and not here.released.is_set(), Progress([]), False
            if here and local:
                draft = here.draft
                progress = Progress([event for event in here.events if event.seq > seq], draft and draft.presentable())
            else:
                with suppress(OperationalError, InterfaceError):  # The run can outlast a database restart.
                    progress, ended = await from_database(lambda: stored_progress(run_id, seq))  # noqa: B023
            seq = progress.events[-1].seq if progress.events else seq
            ended = ended or any(event.ends_run for event in progress.events)
            draft = progress.draft if progress.draft and progress.draft.seq > seq and not ended else None
            grew = draft is not None and draft != shown
            if progress.events or grew or loop.time() - spoke_at >= IDLE_SECONDS:
                yield Progress(progress.events, draft if progress.events or grew else None)
                shown, spoke_at = draft, loop.time()
            if ended:
                return
            if grew:
                await asyncio.sleep(pause * (1 + len(live.running) / 10))
            with suppress(TimeoutError):
                await asyncio.wait_for(changed.wait(), spoke_at + IDLE_SECONDS - loop.time() if local else POLL_SECONDS)
    finally:
        if here:
            del here.followers[changed]


def streaming_response(body: AsyncIterator[str], content_type: str = "text/event-stream") -> StreamingHttpResponse:
    connection.close()  # It would otherwise stay with the request until the stream ends.
    headers = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}
    return StreamingHttpResponse(body, content_type=content_type, headers=headers)
