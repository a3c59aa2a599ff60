"""Long work goes in short transactions, with room between them for everyone else's writes."""

import time
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

from django.db import connection

T = TypeVar("T")

WORK_SECONDS = 0.005
PAUSE_SECONDS = 0.005


def in_batches(items: Sequence[T], size: int) -> Iterator[Sequence[T]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def with_pauses(steps: Iterable[T]) -> Iterator[T]:
    """Yield the steps with short pauses, because back-to-back transactions would starve SQLite's other writers."""
    worked = 0.0
    for step in steps:
        if connection.vendor == "sqlite" and worked > WORK_SECONDS:
            time.sleep(PAUSE_SECONDS)
            worked = 0
        began = time.monotonic()
        yield step
        worked += time.monotonic() - began
