"""One child process, as its parent sees it.

Requests are pickled. Replies are lines of JSON, because a child that has parsed a hostile file cannot be trusted.
"""

import contextlib
import json
import os
import pickle
import signal
import subprocess
import sys
import threading
from pathlib import Path
from types import ModuleType
from typing import Any

from documents.readers import limits
from documents.readers.results import Cause, Refusal

INHERITED = ["LANG", "LC_ALL", "LC_CTYPE", "LD_LIBRARY_PATH", "SYSTEMROOT", "TEMP", "TMP", "TMPDIR"]
SETTINGS = {"ORT_DISABLE_TELEMETRY": "1", "OPENBLAS_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "2"}


def cause_of_death(returncode: int) -> Cause:
    if sys.platform != "win32" and returncode == -signal.SIGPROF:
        return Cause.TOO_SLOW
    # The native parsers abort when the memory cap denies them an allocation.
    return Cause.TOO_LARGE if returncode == -signal.SIGABRT else Cause.CRASHED


class Child:
    """Only one thread may use it at a time. `caps` is a module of limits, like `readers.limits`."""

    def __init__(self, module: str = f"{__package__}.worker", caps: ModuleType = limits) -> None:
        self.module, self.caps = module, caps
        self.process: subprocess.Popen[bytes] | None = None

    def ask(self, request: dict[str, Any]) -> dict[str, Any]:
        # The child may have exited since its last job. If it never took the request, start a new one.
        reply = (self.process and self._exchange(self.process, request)) or self._exchange(self._start(), request)
        if reply is None:
            raise Refusal(Cause.CRASHED)
        if "errno" in reply:
            raise OSError(reply["errno"], os.strerror(reply["errno"]))
        if "refused" in reply:
            raise Refusal(Cause(reply["refused"]))
        return reply

    @property
    def is_running(self) -> bool:
        process = self.process
        return process is not None and process.returncode is None

    def warm_up(self) -> None:
        if not self.is_running:
            self.stop()
            self._start("warm")

    def stop(self) -> None:
        if process := self.process:
            self.process = None
            with contextlib.suppress(OSError), process:
                process.kill()

    def _start(self, *options: str) -> subprocess.Popen[bytes]:
        search_path = os.pathsep.join([str(Path(__file__).parents[2]), *filter(None, sys.path)])
        inherited = {name: os.environ[name] for name in INHERITED if name in os.environ}
        caps = [self.caps.IDLE_SECONDS, self.caps.CPU_SECONDS_PER_CALL, self.caps.MEMORY_BYTES]
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", self.module, *map(str, caps), *options],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=inherited | SETTINGS | {"PYTHONPATH": search_path},
        )
        threading.Thread(target=self.process.wait, daemon=True).start()  # This reaps a child that exits when idle.
        return self.process

    def _exchange(self, process: subprocess.Popen[bytes], request: dict[str, Any]) -> dict[str, Any] | None:
        assert process.stdin and process.stdout
        overdue = threading.Event()

        def expire() -> None:
            overdue.set()
            process.kill()

        timer = threading.Timer(self.caps.CLOCK_SECONDS_PER_CALL, expire)
        timer.daemon = True
        timer.start()
        taken = line = b""
        try:
            with contextlib.suppress(OSError):
                process.stdin.write(pickle.dumps(request))
                process.stdin.flush()
                taken, line = process.stdout.readline(), process.stdout.readline()
        finally:
            timer.cancel()
            if not line.endswith(b"\n"):
                self.stop()
        if line.endswith(b"\n"):
            return dict(json.loads(line))
        if overdue.is_set():
            raise Refusal(Cause.TOO_SLOW)
        if taken:
            raise Refusal(cause_of_death(process.returncode))
        return None
