"""Long work goes in short transactions, with room between them for everyone else's writes."""

import time
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

from django.db import connection

T = TypeVar("T")

STRETCH_SECONDS = 0.02
LONGEST_PAUSE_SECONDS = 0.11


def in_batches(items: Sequence[T], size: int) -> Iterator[Sequence[T]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def taking_turns(steps: Iterable[T]) -> Iterator[T]:
    """SQLite has no queue for its write lock, so transactions back to back would starve every other writer.

    A waiting writer tries again after about as long as it has waited, and at least every 100 ms. A pause as long as
    the work before it therefore lets that writer in.
    """
    worked = 0.0
    for step in steps:
        if connection.vendor == "sqlite" and worked > STRETCH_SECONDS:
            time.sleep(min(worked, LONGEST_PAUSE_SECONDS))
            worked = 0
        began = time.monotonic()
        yield step
        worked += time.monotonic() - began
