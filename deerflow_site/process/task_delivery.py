"""How the cluster takes tasks from the queue, so that neither an outage nor a worker's crash loses one.

A task's row stays in the queue until the task has ended. Its worker renews a short lease on it, and once that
lapses any cluster takes it again.
"""

import logging
import time
from contextlib import suppress
from datetime import datetime, timedelta
from functools import cached_property

from django.db import Error as DatabaseError
from django.db import InterfaceError, OperationalError, connection
from django.utils import timezone
from django.utils.module_loading import import_string
from django_q.brokers.orm import ORM
from django_q.models import OrmQ
from django_q.signing import SignedPackage

from core.background import renewing
from core.system import is_disk_full
from deerflow_site.process.lanes import Lanes
from documents.storage import StorageUnavailable
from documents.text import claims

logger = logging.getLogger(__name__)

RENEW_SECONDS = 3
# The lease must outlast a dead worker's claim on a file, or the retry would find it taken and do nothing.
LEASE_SECONDS = claims.LEASE_SECONDS + 2 * RENEW_SECONDS
MAX_DEATHS = 5
IDLE_POLL_SECONDS = 0.1
BUSY_POLL_SECONDS = 0.02


def lease_end() -> datetime:
    return timezone.now() + timedelta(seconds=LEASE_SECONDS)


class LeasingBroker(ORM):  # type: ignore[misc]
    @staticmethod
    def get_connection(list_key: str | None = None) -> object:
        # django-q2's version connects before the fork, and every worker would then share that socket.
        return OrmQ.objects

    @cached_property
    def lanes(self) -> Lanes:
        return Lanes()

    def dequeue(self) -> list[tuple[int, str]]:
        try:
            taken = self.lanes.take_next(lease_end())
        except DatabaseError as error:
            logger.error("The task queue is unavailable: %s", error)
            connection.close()
            time.sleep(1)
            return []
        if taken is None:
            time.sleep(BUSY_POLL_SECONDS if self.lanes.handed_out else IDLE_POLL_SECONDS)
            return []
        wrapper = {"name": "attempt", "func": f"{__name__}.attempt", "kwargs": {}}
        return [(taken.pk, SignedPackage.dumps(wrapper | {"id": taken.pk, "args": (taken.pk, taken.payload)}))]

    def acknowledge(self, task_id: int) -> None:
        """`attempt` removes the row itself."""


def is_outage(error: BaseException) -> bool:
    return is_disk_full(error) or isinstance(error, StorageUnavailable | OperationalError | InterfaceError)


def run(row_id: int, payload: str) -> None:
    task = SignedPackage.loads(payload)
    deaths = task.get("deaths", 0)
    if deaths >= MAX_DEATHS:
        raise RuntimeError(f"{task['func']}{task['args']} has ended its worker {deaths} times")
    # Count the crash in advance, since a dead worker cannot. The filter on the payload stops a duplicate delivery.
    started = SignedPackage.dumps(task | {"deaths": deaths + 1})
    row = OrmQ.objects.filter(pk=row_id)
    if row.filter(payload=payload).update(payload=started, lock=lease_end()):
        with renewing(lambda: row.update(lock=lease_end()), every=RENEW_SECONDS):
            import_string(task["func"])(*task["args"])
        row.delete()


def attempt(row_id: int, payload: str) -> None:
    try:
        run(row_id, payload)
    except BaseException as error:  # django-q2 ends an overdue task with a SystemExit.
        row = OrmQ.objects.filter(pk=row_id)
        with suppress(DatabaseError):
            if is_outage(error):
                logger.warning("A task will be tried again in %d seconds: %s", LEASE_SECONDS, error)
                row.update(payload=payload, lock=lease_end())
            else:
                logger.exception("A task failed and is dropped")
                row.delete()
