"""How a web process stops."""

import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable
from functools import partial
from types import FrameType
from typing import Any

from conversations.runs import live

GRACE_SECONDS = 3
# Container engines send SIGKILL after ten seconds, so exit before that.
DEADLINE_SECONDS = 8


def exit_at_deadline() -> None:
    """Python would wait for every request's thread before exiting. A hard exit loses no committed data."""
    time.sleep(DEADLINE_SECONDS)
    os._exit(1)


def on_stop_signal(uvicorns_handler: Callable[..., Any], number: int, frame: FrameType | None) -> None:
    # Answers end first, so that their streams can say why and close; uvicorn waits for open streams.
    for step in (live.stop_all, exit_at_deadline):
        threading.Thread(target=step, daemon=True).start()
    uvicorns_handler(number, frame)


def stop_with_parent() -> None:
    """With several web processes, each stops when `serve` does, even if that was killed."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)


def install_handlers() -> None:
    if threading.current_thread() is threading.main_thread():
        for number in (signal.SIGINT, signal.SIGTERM):
            if callable(handler := signal.getsignal(number)):
                signal.signal(number, partial(on_stop_signal, handler))
        threading.Thread(target=stop_with_parent, daemon=True).start()
