"""Queueing work for the task cluster.

Each task waits in a lane, and the cluster serves the lanes in turn. A user's files are one lane, so a large batch
delays only its owner.
"""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.db import DatabaseError, connection
from django.utils import timezone
from django_q.brokers.orm import ORM
from django_q.models import OrmQ
from django_q.tasks import async_task

logger = logging.getLogger(__name__)

# All users share these lanes, whose tasks can take minutes. Each gets a single worker.
MODEL_CALLS, SCANS, REINDEXING, REVIEWS = SLOW_LANES = ("model", "scans", "reindexing", "reviews")


class DelayingBroker(ORM):  # type: ignore[misc]
    """The cluster takes a queued task once its `lock` time has passed, which gives a delay without a scheduler."""

    lane = ""
    delay = 0.0

    def enqueue(self, task: str) -> object:
        due = timezone.now() + timedelta(seconds=self.delay)
        return OrmQ.objects.create(key=self.lane, payload=task, lock=due).pk

    @staticmethod
    def get_connection(list_key: str | None = None) -> object:
        # django-q2's version closes the caller's connection as a side effect.
        return OrmQ.objects


def enqueue(task: str, *ids: str, lane: str, delay: float = 0) -> None:
    """Queue the function with this dotted path in the current transaction.

    It may be delivered twice, so it must claim its own row. `lane` is the id of the user whose work it is, or one of
    SLOW_LANES.
    """
    broker = DelayingBroker()
    broker.lane = lane
    broker.delay = delay
    async_task(task, *ids, broker=broker)


@contextmanager
def renewing(renew: Callable[[], object], *, every: float) -> Iterator[None]:
    """Call `renew` on another thread every so many seconds, for as long as the block runs."""
    done = threading.Event()

    def repeat() -> None:
        while not done.wait(every):
            try:
                renew()
            except DatabaseError:
                logger.warning("Could not renew a claim or a lease", exc_info=True)
            finally:
                connection.close()

    threading.Thread(target=repeat, daemon=True).start()
    try:
        yield
    finally:
        done.set()
