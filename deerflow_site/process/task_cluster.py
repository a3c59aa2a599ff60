"""Runs django-q2's cluster as a child of `serve`. It exits when its stdin closes, so a kill leaves no orphans."""

import logging
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import Any

from core.system import take_standard_input

logger = logging.getLogger(__name__)

STOP_SECONDS = 2
RESTART_SECONDS = 2
IDLE = -1
# Forked workers share memory, but macOS's system libraries crash in a forked process, and Windows cannot fork.
START_METHOD = "fork" if sys.platform == "linux" else "spawn"


def kill_process_group(leader: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        if sys.platform == "win32":
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(leader)], check=False, capture_output=True)
        else:
            # Only multiprocessing's resource tracker outlives this signal, to remove the others' semaphores.
            os.killpg(leader, signal.SIGTERM)


def start_child() -> subprocess.Popen[bytes]:
    # The child gets this process's import path, and keeps its working directory, which relative settings depend on.
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    command = [sys.executable, "-P", "-m", __name__, START_METHOD]
    # Use a process group, not a session: Linux's autogrouping gives each session an equal CPU share, ignoring nice.
    return subprocess.Popen(command, stdin=subprocess.PIPE, env=environment, process_group=0)


@contextmanager
def supervised_cluster() -> Iterator[None]:
    stopping = threading.Event()
    lock = threading.Lock()
    child = start_child()

    def keep_running() -> None:
        nonlocal child
        while not stopping.wait(RESTART_SECONDS):
            with lock:
                if child.poll() is not None and not stopping.is_set():
                    logger.error("The task cluster stopped; starting it again")
                    kill_process_group(child.pid)
                    child = start_child()

    threading.Thread(target=keep_running, name="cluster-supervisor", daemon=True).start()
    try:
        yield
    finally:
        with lock:
            stopping.set()
            child.communicate()
            kill_process_group(child.pid)


def main(start_method: str) -> None:
    import django

    if sys.platform != "win32":
        # To the terminal this group is a background job, which `stty tostop` would halt at its first log line.
        signal.signal(signal.SIGTTOU, signal.SIG_IGN)
    multiprocessing.set_start_method(start_method)
    stop = multiprocessing.Event()
    stdin = take_standard_input()

    def until_input_closes() -> None:
        while os.read(stdin, 1):
            pass
        stop.set()
        # Tasks still running after this are cut short, and are delivered again once their leases lapse.
        time.sleep(STOP_SECONDS)
        kill_process_group(os.getpid())

    threading.Thread(target=until_input_closes, daemon=True).start()
    # Nothing here may query the database: forked workers would share the connection pool's sockets.
    django.setup()
    from django_q import cluster

    from deerflow_site.process.task_delivery import LeasingBroker

    cluster.get_mp_context = multiprocessing.get_context  # django-q2 always prefers fork; use our start method.

    class RestartingSentinel(cluster.Sentinel):  # type: ignore[misc]
        def reincarnate(self, process: Any) -> None:
            # A process that dies waiting on a queue never releases its lock, so restart the whole cluster.
            if process not in self.pool or process.timer.value == IDLE:
                kill_process_group(os.getpid())
            super().reincarnate(process)

    import_module("documents.tasks")  # Imported before the fork, so that the workers share one copy.
    if sys.platform != "win32":
        os.nice(5)  # Background work gives way to pages and answers.
    try:
        RestartingSentinel(stop, multiprocessing.Event(), uuid.uuid4(), LeasingBroker())
    except Exception:
        logger.exception("The task cluster failed")
        kill_process_group(os.getpid())


if __name__ == "__main__":
    main(sys.argv[1])
