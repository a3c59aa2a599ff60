"""Reads every other page of a long PDF in a forked process, so that a second core shares the work."""

import os
import pickle
import signal
import sys
import warnings
from collections.abc import Callable
from typing import BinaryIO, NoReturn, TypeVar

from .. import limits

T = TypeVar("T")

FEWEST_PAGES = 16


def can_fork() -> bool:
    """Windows cannot fork, and on macOS it is unsafe."""
    return sys.platform == "linux" and len(os.sched_getaffinity(0)) > 1


def read_pages(count: int, read: Callable[[int], T]) -> list[T]:
    if count < FEWEST_PAGES or not can_fork():
        return list(map(read, range(count)))
    receiving, sending = os.pipe()
    with os.fdopen(receiving, "rb") as results:
        try:
            # The warning is about locks that other threads hold. Our only other one waits for the next request.
            with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
                fork_pid = os.fork()
            if not fork_pid:
                results.close()
                send_pages(sending, range(1, count, 2), read)
        except OSError:
            return list(map(read, range(count)))
        finally:
            os.close(sending)
        try:
            return [received_or_read(results, index, read) if index % 2 else read(index) for index in range(count)]
        finally:
            os.kill(fork_pid, signal.SIGKILL)
            os.waitpid(fork_pid, 0)


def send_pages(pipe: int, indexes: range, read: Callable[[int], object]) -> NoReturn:
    try:
        # A fork keeps its parent's cap on memory, but not its timers.
        signal.setitimer(signal.ITIMER_PROF, limits.CPU_SECONDS_PER_CALL)
        signal.alarm(limits.CLOCK_SECONDS_PER_CALL)
        with os.fdopen(pipe, "wb") as results:
            for index in indexes:
                pickle.dump(read(index), results)
                results.flush()
    finally:
        os._exit(0)


def received_or_read(results: BinaryIO, index: int, read: Callable[[int], T]) -> T:
    """If the fork died, read the page here, so that its failure is reported like any other."""
    try:
        page: T = pickle.load(results)
    except (EOFError, pickle.UnpicklingError):
        return read(index)
    return page
