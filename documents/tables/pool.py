"""The child processes that run queries. They start when needed, and leave when idle."""

import atexit
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from django.utils.translation import gettext as _

from core.errors import TooBusy
from documents.sandbox.child import Child
from documents.tables.engine import limits

CHILDREN = 4
CHILDREN_FOR_ONE_OWNER = 2
SECONDS_IN_LINE = 30


class Pool:
    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        # Each free child with the tables that it last held, the latest last.
        self.free: dict[Child, object] = {Child(f"{limits.__package__}.worker", limits): None for _n in range(CHILDREN)}
        self.borrowers: list[str] = []
        self.freed = threading.Condition()

    @contextmanager
    def borrow(self, owner_id: str, tables: object) -> Iterator[Child]:
        def is_our_turn() -> bool:
            return bool(self.free) and self.borrowers.count(owner_id) < CHILDREN_FOR_ONE_OWNER

        with self.freed:
            if not self.freed.wait_for(is_our_turn, SECONDS_IN_LINE):
                raise TooBusy(_("Too many queries are running. Try again shortly."))
            latest = next(reversed(self.free))
            child = next((child for child, held in self.free.items() if held == tables and child.is_running), latest)
            del self.free[child]
            self.borrowers.append(owner_id)
        try:
            yield child
        finally:
            with self.freed:
                self.free[child] = tables
                self.borrowers.remove(owner_id)
                self.freed.notify_all()

    def stop(self) -> None:
        for child in list(self.free):
            child.stop()


pool = Pool()
atexit.register(pool.stop)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=pool.reset)
