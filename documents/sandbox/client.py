"""Runs jobs in two long-lived child processes. Any thread may call it."""

import atexit
import os
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from documents.filetypes import AUTOMATIC, ReadAs
from documents.readers.results import Converted, NeedsScan
from documents.sandbox.child import Child


class ConverterPool:
    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self.general, self.scanner = Child(), Child()
        self._busy: set[Child] = set()
        self._freed = threading.Condition()

    @contextmanager
    def borrow(self, *choices: Child) -> Iterator[Child]:
        with self._freed:
            self._freed.wait_for(lambda: not self._busy.issuperset(choices))
            child = next(choice for choice in choices if choice not in self._busy)
            self._busy.add(child)
        try:
            yield child
        finally:
            with self._freed:
                self._busy.remove(child)
                self._freed.notify_all()

    def warm_up(self) -> None:
        with self._freed:
            if self.general not in self._busy:
                self.general.warm_up()

    def stop(self) -> None:
        for child in {self.general, self.scanner} - self._busy:
            child.stop()


pool = ConverterPool()
atexit.register(pool.stop)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=pool.reset)


def is_warm() -> bool:
    return pool.general.is_running


def warm_up() -> None:
    """Start a child, if none runs, so that it loads its parsers while a file is on its way."""
    pool.warm_up()


def run(job: str, /, **arguments: Any) -> Any:
    """Call the function named "module:function" in a free child. It must return what JSON can hold."""
    with pool.borrow(pool.general, pool.scanner) as child:
        return child.ask({"job": job, "arguments": arguments})["result"]


def run_with_ocr(job: str, /, **arguments: Any) -> Any:
    """Only one child ever loads OCR, so that scans leave the other free."""
    with pool.borrow(pool.scanner) as child:
        return child.ask({"job": job, "arguments": arguments})["result"]


def convert(
    source: Path, name: str, target: Path, scanned: Mapping[int, str], read_as: ReadAs = AUTOMATIC
) -> Converted | NeedsScan:
    """Write the text of `source` to `target`, or name the pages whose `scan_page` results `scanned` must hold."""
    job = "documents.sandbox.jobs:convert"
    result = run(job, source=source, name=name, target=target, scanned=scanned, read_as=read_as)
    return NeedsScan(result["needs_scan"]) if "needs_scan" in result else Converted(**result)


def scan_page(source: Path, name: str, page: int) -> str:
    """Run OCR on one page of a PDF or an image."""
    return str(run_with_ocr("documents.sandbox.jobs:scan_page", source=source, name=name, page=page))


def draw_page(source: Path, name: str, page: int, max_pixels: int) -> str:
    """Render one page of a PDF or an image as a data URL."""
    return str(
        run("documents.readers.rendering:as_data_url", source=source, name=name, page=page, max_pixels=max_pixels)
    )
