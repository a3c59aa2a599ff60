"""Which queued task runs next."""

from collections import Counter
from datetime import datetime
from itertools import count

from django.conf import settings
from django.db.models import Min
from django.utils import timezone
from django_q.models import OrmQ

from core.background import SLOW_LANES

# This is below TASK_WORKERS, so that one user cannot occupy every worker.
WORKERS_FOR_ONE_USER = 2


class Lanes:
    """One cluster's view of the queue. It picks a task only when a worker is free, so new lanes never wait long."""

    def __init__(self) -> None:
        self.handed_out: set[int] = set()
        self.last_served: dict[str, int] = {}
        self.counter = count(1)

    def busy_workers(self) -> Counter[str]:
        """Count the running tasks of each lane. A finished task has no row, and a dead worker's lease has expired."""
        running = dict(OrmQ.objects.filter(pk__in=self.handed_out, lock__gt=timezone.now()).values_list("pk", "key"))
        self.handed_out = set(running)
        return Counter(running.values())

    def take_next(self, lease_end: datetime) -> OrmQ | None:
        """Lease the oldest due task of the lane that was served least recently."""
        busy = self.busy_workers()
        if busy.total() >= settings.TASK_WORKERS:
            return None
        full = [lane for lane in busy if busy[lane] >= (1 if lane in SLOW_LANES else WORKERS_FOR_ONE_USER)]
        due = OrmQ.objects.filter(lock__lt=timezone.now())
        oldest = dict(due.exclude(key__in=full).order_by().values_list("key").annotate(Min("pk")))
        for lane in sorted(oldest, key=lambda lane: (self.last_served.get(lane, 0), oldest[lane])):
            row = due.filter(pk=oldest[lane])
            task = row.first()
            if task and row.update(lock=lease_end):  # Another cluster may have leased it first.
                self.handed_out.add(task.pk)
                self.last_served[lane] = next(self.counter)
                return task
        return None
