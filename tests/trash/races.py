"""Forces an order on two requests: the first is held inside its transaction until the second waits for its lock."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from unittest import mock

from django.db import connection
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.sqlite3.base import DatabaseWrapper as SQLite

from tests.client import eventually

COMMIT = (BaseDatabaseWrapper, "commit")


def closing(action):
    try:
        return action()
    finally:
        connection.close()


@contextmanager
def held(action, at):
    """Run `action` on a thread, and keep it for the block just before the first call of `at`."""
    reached, released, turn = threading.Event(), threading.Event(), threading.Lock()
    real = getattr(*at)

    def pausing(*args, **kwargs):
        if turn.acquire(blocking=False):
            reached.set()
            assert released.wait(60)
        return real(*args, **kwargs)

    with mock.patch.object(*at, pausing), ThreadPoolExecutor(1) as pool:
        outcome = pool.submit(closing, action)
        try:
            eventually(lambda: reached.is_set() or outcome.done())
            assert reached.is_set(), f"never called {at[1]}: {outcome.result()}"
            yield outcome
        finally:
            released.set()


@contextmanager
def watching_for_a_waiter():
    if connection.vendor == "postgresql":

        def someone_waits():
            with connection.cursor() as cursor:
                cursor.execute(
                    "SELECT 1 FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND datname = current_database()"
                )
                return cursor.fetchone()

        yield someone_waits
    else:
        # The held request has SQLite's only write lock, so whoever begins a transaction waits.
        begin = "_start_transaction_under_autocommit"
        with mock.patch.object(SQLite, begin, autospec=True, side_effect=getattr(SQLite, begin)) as began:
            yield lambda: began.called


def race(first, second, at=COMMIT):
    with ThreadPoolExecutor(1) as pool:
        with held(first, at) as winner, watching_for_a_waiter() as someone_waits:
            loser = pool.submit(closing, second)
            eventually(lambda: someone_waits() or loser.done())
            assert not loser.done(), f"the second did not wait for the first: {loser.result()}"
        return winner.result(), loser.result()
