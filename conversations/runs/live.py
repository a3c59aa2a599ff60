"""The runs of this process. Followers here are woken at once; other processes hear through a heartbeat."""

import asyncio
import logging
import threading
import time
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from functools import cache
from itertools import count

from django.conf import settings
from django.db import connection, transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from conversations.models import Event, Run
from conversations.runs.messages import Draft
from projects.errors import TooBusy

logger = logging.getLogger(__name__)

BEAT_SECONDS = 0.5
IDLE_BEATS_A_WRITE = 4


@dataclass
class LiveRun:
    id: str
    events: list[Event] = field(default_factory=list)
    draft: Draft | None = None
    saved_draft: Draft | None = None
    stop: Future[None] = field(default_factory=Future)
    server_is_stopping: bool = False
    released: threading.Event = field(default_factory=threading.Event)
    followers: dict[asyncio.Event, asyncio.AbstractEventLoop] = field(default_factory=dict)

    def ask_to_stop(self) -> None:
        with suppress(InvalidStateError):
            self.stop.set_result(None)

    def wake_followers(self) -> None:
        for changed, loop in list(self.followers.items()):
            if not changed.is_set() and not loop.is_closed():
                loop.call_soon_threadsafe(changed.set)

    def publish(self, events: list[Event]) -> None:
        self.events = [*self.events, *events]
        self.draft = None
        self.wake_followers()


running: dict[str, LiveRun] = {}
admitting = threading.Lock()


def reserve(run_id: str) -> LiveRun:
    limit = settings.CONFIG.runs.max_concurrent
    with admitting:
        if len(running) >= limit:
            raise TooBusy(
                _("The server is writing %(limit)d answers, its limit. Try again shortly.") % {"limit": limit}
            )
        start_heartbeat()
        live = running[run_id] = LiveRun(run_id)
    return live


def release(live: LiveRun) -> None:
    del running[live.id]
    live.released.set()
    live.wake_followers()


def beat(prove_alive: bool) -> None:
    runs = dict(running)
    rows = Run.objects.filter(pk__in=runs)
    for run_id, status, stop_requested in rows.values_list("pk", "status", "stop_requested"):
        if stop_requested or status != Run.Status.RUNNING:
            runs[run_id].ask_to_stop()
    grown = [(live, draft) for _id, live in sorted(runs.items()) if (draft := live.draft) and draft != live.saved_draft]
    if grown or prove_alive:
        with transaction.atomic():
            active = rows.filter(status=Run.Status.RUNNING)
            active.update(heartbeat_at=timezone.now())
            for live, draft in grown:
                Run.objects.filter(pk=live.id, status=Run.Status.RUNNING).update(draft=asdict(draft.presentable()))
                live.saved_draft = draft


@cache
def start_heartbeat() -> None:
    def forever() -> None:
        for number in count():
            time.sleep(BEAT_SECONDS + len(running) / 100)
            try:
                if running:
                    beat(prove_alive=number % IDLE_BEATS_A_WRITE == 0)
            except Exception as error:
                logger.warning("The runs' heartbeat failed: %s", error)
            finally:
                connection.close()

    threading.Thread(target=forever, name="run-heartbeat", daemon=True).start()


def stop_all() -> None:
    """When the server stops: end each run, so that it keeps what it had said."""
    runs, deadline = list(running.values()), time.monotonic() + 10
    for live in runs:
        live.server_is_stopping = True
        live.ask_to_stop()
    for live in runs:
        live.released.wait(max(deadline - time.monotonic(), 0))
