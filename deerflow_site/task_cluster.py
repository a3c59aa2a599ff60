"""django-q2's cluster as a child of `serve`. It lives as long as its standard input, so it never outlives a kill."""

import logging
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

logger = logging.getLogger(__name__)

STOP_SECONDS = 3
RESTART_SECONDS = 2


def end_group(leader: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        if sys.platform == "win32":
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(leader)], check=False, capture_output=True)
        else:
            os.killpg(leader, signal.SIGKILL)


@contextmanager
def supervised_cluster() -> Iterator[None]:
    stopping, lock = threading.Event(), threading.Lock()

    def start() -> subprocess.Popen[bytes]:
        root = Path(__file__).resolve().parent.parent
        return subprocess.Popen(
            [sys.executable, "-m", __name__], stdin=subprocess.PIPE, cwd=root, start_new_session=True
        )

    child = start()

    def keep_running() -> None:
        nonlocal child
        while not stopping.wait(RESTART_SECONDS):
            with lock:
                if child.poll() is not None and not stopping.is_set():
                    logger.error("The task cluster stopped; starting it again")
                    end_group(child.pid)
                    child = start()

    threading.Thread(target=keep_running, name="cluster-supervisor", daemon=True).start()
    try:
        yield
    finally:
        with lock:
            stopping.set()
            child.communicate()


def main() -> None:
    import django

    # Background work gives way to pages and answers.
    if sys.platform != "win32":
        os.nice(5)
    django.setup()
    from django_q.cluster import Cluster

    cluster = Cluster()
    cluster.start()

    def until_input_closes() -> None:
        while os.read(sys.stdin.fileno(), 1):
            pass
        cluster.stop_event.set()
        # Tasks still running after this are cut short; the next start takes their work up again.
        cluster.sentinel.join(STOP_SECONDS)
        end_group(os.getpid())

    threading.Thread(target=until_input_closes, daemon=True).start()
    cluster.sentinel.join()
    end_group(os.getpid())


if __name__ == "__main__":
    main()
