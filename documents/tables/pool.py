"""The child processes that run queries. They start when needed, and leave when idle."""

import atexit
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.utils.translation import gettext as _

from core.errors import TooBusy, Unprocessable
from documents.sandbox.child import Child
from documents.tables.engine import limits

CHILDREN = 4
CHILDREN_FOR_ONE_OWNER = 2
SECONDS_IN_LINE = 30
POLL_SECONDS = 0.1


class Cancelled(Unprocessable):
    def __init__(self) -> None:
        super().__init__(_("The query was stopped."))


@contextmanager
def killed_on(give_up: Callable[[], bool], child: Child) -> Iterator[None]:
    """The borrowing thread is blocked while the child works, so another thread watches."""
    is_returned = threading.Event()

    def watch() -> None:
        while not is_returned.wait(POLL_SECONDS):
            if give_up() and (process := child.process):
                process.kill()

    watcher = threading.Thread(target=watch, name="query-watcher", daemon=True)
    watcher.start()
    try:
        yield
    finally:
        is_returned.set()
        watcher.join()


class QueryRunnerPool:
    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        # This maps each free child to the tables that it last held. The most recently used child comes last.
        self.free: dict[Child, object] = {Child(f"{limits.__package__}.worker", limits): None for _n in range(CHILDREN)}
        self.borrowers: list[str] = []
        self.freed = threading.Condition()

    @contextmanager
    def borrow(self, owner_id: str, tables: object, give_up: Callable[[], bool]) -> Iterator[Child]:
        deadline = time.monotonic() + SECONDS_IN_LINE

        def is_our_turn() -> bool:
            return bool(self.free) and self.borrowers.count(owner_id) < CHILDREN_FOR_ONE_OWNER

        with self.freed:
            while not self.freed.wait_for(is_our_turn, POLL_SECONDS):
                if give_up():
                    raise Cancelled
                if time.monotonic() > deadline:
                    raise TooBusy(_("Too many queries are running. Try again shortly."))
            latest = next(reversed(self.free))
            child = next((child for child, held in self.free.items() if held == tables and child.is_running), latest)
            del self.free[child]
            self.borrowers.append(owner_id)
        try:
            with killed_on(give_up, child):
                yield child
        finally:
            with self.freed:
                self.free[child] = tables
                self.borrowers.remove(owner_id)
                self.freed.notify_all()

    def stop(self) -> None:
        for child in list(self.free):
            child.stop()


pool = QueryRunnerPool()
atexit.register(pool.stop)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=pool.reset)
