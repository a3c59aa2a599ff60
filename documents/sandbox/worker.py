"""The child process answers requests until its parent exits or it has long been idle."""

import json
import os
import pickle
import queue
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pkgutil import resolve_name
from typing import Any, NoReturn

from core.system import is_disk_full, take_standard_input
from documents.readers import limits
from documents.readers.results import Cause, Refusal
from documents.sandbox import jobs
from documents.sandbox.markitdown_import import import_markitdown

Answer = Callable[[dict[str, Any]], dict[str, Any]]


def run_job(request: dict[str, Any]) -> dict[str, Any]:
    # Any job may import a reader, and whichever imports markitdown first decides whether it guesses types.
    import_markitdown()
    return {"result": resolve_name(request["job"])(**request["arguments"])}


def reply_to(request: dict[str, Any], answer: Answer) -> dict[str, Any]:
    try:
        return answer(request)
    except Refusal as refusal:
        return {"refused": refusal.cause}
    except MemoryError:
        return {"refused": Cause.TOO_LARGE}
    except Exception as error:
        if isinstance(error, OSError) and is_disk_full(error):
            return {"errno": error.errno}  # A full disk is not the file's fault.
        traceback.print_exc()
        return {"refused": Cause.CRASHED}


def apply_limits(memory_bytes: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        os.nice(5)
        if sys.platform == "linux":
            inherited = resource.getrlimit(resource.RLIMIT_DATA)[1]
            cap = memory_bytes if inherited == resource.RLIM_INFINITY else min(memory_bytes, inherited)
            resource.setrlimit(resource.RLIMIT_DATA, (cap, cap))


@contextmanager
def time_limit(cpu_seconds: float) -> Iterator[None]:
    """Neither signal has a handler, so each ends the process even inside a native parser."""
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_PROF, cpu_seconds)
        # The parent watches the clock. This ends a parser that hangs after the parent has died.
        signal.alarm(limits.CLOCK_SECONDS_PER_CALL + 10)
    yield
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.alarm(0)


def listen(pipe: int, requests: queue.SimpleQueue[dict[str, Any]]) -> NoReturn:
    """The pipe closes when the parent dies. This thread then ends the child, even in the middle of a job."""
    try:
        with os.fdopen(pipe, "rb") as stream:
            while stream.peek():
                requests.put(pickle.load(stream))
    finally:
        os._exit(0)


def main(answer: Answer) -> NoReturn:
    idle_seconds, cpu_seconds, memory_bytes = float(sys.argv[1]), float(sys.argv[2]), int(sys.argv[3])
    apply_limits(memory_bytes)
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # What a library prints must not pass for a reply.
    requests: queue.SimpleQueue[dict[str, Any]] = queue.SimpleQueue()
    threading.Thread(target=listen, args=[take_standard_input(), requests], daemon=True).start()
    if "warm" in sys.argv[4:]:
        jobs.warm_up()
    while True:
        try:
            request = requests.get(timeout=idle_seconds)
        except queue.Empty:
            os._exit(0)
        print("taken", file=replies, flush=True)
        with time_limit(request.get("cpu_seconds", cpu_seconds)):
            reply = reply_to(request, answer)
        print(json.dumps(reply), file=replies, flush=True)


if __name__ == "__main__":
    main(run_job)
