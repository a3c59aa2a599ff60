"""The runs of this process. Followers here are woken at once; other processes poll what the heartbeat saves."""

import asyncio
import logging
import threading
import time
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from functools import cache

from django.conf import settings
from django.db import connection, transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from conversations.models import Event, Run
from conversations.runs.messages import Draft
from core.errors import TooBusy

logger = logging.getLogger(__name__)

BEAT_SECONDS = 0.5
MAX_SECONDS_BETWEEN_WRITES = 2.0


@dataclass
class LiveRun:
    id: str
    events: list[Event] = field(default_factory=list)
    draft: Draft | None = None
    saved_draft: Draft | None = None
    # The fingerprints of the pinned blocks are saved with the run's next event, so that the model waits for no commit.
    unsaved_context: dict[str, str | None] | None = None
    stop: Future[None] = field(default_factory=Future)
    server_is_stopping: bool = False
    released: threading.Event = field(default_factory=threading.Event)
    followers: dict[asyncio.Event, asyncio.AbstractEventLoop] = field(default_factory=dict)

    def unsaved(self) -> list[Event]:
        context = self.unsaved_context
        return [Event(event_type=Event.Type.CONTEXT, category="context", content=context)] if context else []

    def ask_to_stop(self) -> None:
        with suppress(InvalidStateError):
            self.stop.set_result(None)

    def wake_followers(self) -> None:
        for changed, loop in list(self.followers.items()):
            if not changed.is_set() and not loop.is_closed():
                loop.call_soon_threadsafe(changed.set)

    def publish(self, events: list[Event]) -> None:
        self.events = [*self.events, *events]
        self.draft = self.unsaved_context = None
        self.wake_followers()


running: dict[str, LiveRun] = {}
running_lock = threading.Lock()


def reserve(run_id: str) -> LiveRun:
    limit = settings.CONFIG.runs.max_concurrent
    with running_lock:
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


def beat() -> None:
    runs, now = dict(running), timezone.now()
    rows, write_is_due = Run.objects.filter(pk__in=runs), False
    for run in rows.only("status", "stop_requested", "heartbeat_at"):
        if run.stop_requested or not run.is_active:
            runs[run.pk].ask_to_stop()
        else:
            write_is_due |= (now - run.heartbeat_at).total_seconds() >= MAX_SECONDS_BETWEEN_WRITES
    grown = {live.id: draft for live in runs.values() if (draft := live.draft) and draft != live.saved_draft}
    if not (grown or write_is_due):
        return
    stored = {run_id: asdict(draft.without_broken_characters()) for run_id, draft in grown.items()}
    with transaction.atomic():
        # Locked rows are skipped, so that one of them can neither deadlock the heartbeat nor delay it for other runs.
        unlocked = rows.filter(status=Run.Status.RUNNING).select_for_update(no_key=True, skip_locked=True)
        free = set(unlocked.values_list("pk", flat=True))
        Run.objects.filter(pk__in=free).update(heartbeat_at=timezone.now())
        for run_id in grown.keys() & free:
            Run.objects.filter(pk=run_id).update(draft=stored[run_id])
            runs[run_id].saved_draft = grown[run_id]


@cache
def start_heartbeat() -> None:
    def forever() -> None:
        while True:
            time.sleep(min(BEAT_SECONDS + len(running) / 100, MAX_SECONDS_BETWEEN_WRITES))
            try:
                if running:
                    beat()
            except Exception as error:
                logger.warning("The runs' heartbeat failed: %s", error)
            finally:
                connection.close()

    threading.Thread(target=forever, name="run-heartbeat", daemon=True).start()


def stop_all() -> None:
    """End each run before the server stops, so that its partial answer is saved."""
    runs, deadline = list(running.values()), time.monotonic() + 10
    for live in runs:
        live.server_is_stopping = True
        live.ask_to_stop()
    for live in runs:
        live.released.wait(max(deadline - time.monotonic(), 0))
