"""Reads files in two warm child processes. Safe to call from any thread."""

import atexit
import os
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from documents.filetypes import AUTOMATIC, ReadAs
from documents.readers.results import Converted, NeedsScan
from documents.sandbox.child import Child


class Pool:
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


pool = Pool()
atexit.register(pool.stop)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=pool.reset)


def is_warm() -> bool:
    return pool.general.is_running


def warm_up() -> None:
    """Start a child, if none runs, so that it loads its parsers while a file is on its way."""
    pool.warm_up()


def convert(
    source: Path, name: str, target: Path, scanned: Mapping[int, str], read_as: ReadAs = AUTOMATIC
) -> Converted | NeedsScan:
    """Write the text of `source` to `target`, or name the pages whose `scan_page` results `scanned` must hold."""
    request = {"source": str(source.absolute()), "name": name, "target": str(target.absolute())}
    with pool.borrow(pool.general, pool.scanner) as child:
        reply = child.ask(request | {"scanned": list(scanned.items()), "read_as": asdict(read_as)})
    return Converted(**reply) if "plain" in reply else NeedsScan(**reply)


def scan_page(source: Path, name: str, page: int) -> str:
    """The text that OCR finds on one page of a PDF or an image."""
    # Only one child ever loads OCR, so that scans leave the other free.
    with pool.borrow(pool.scanner) as child:
        return str(child.ask({"source": str(source.absolute()), "name": name, "page": page})["text"])


def draw_page(source: Path, name: str, page: int, max_pixels: int) -> str:
    """One page of a PDF or an image, as a data URL."""
    request = {"source": str(source.absolute()), "name": name, "page": page, "pixels": max_pixels}
    with pool.borrow(pool.general, pool.scanner) as child:
        return str(child.ask(request)["url"])


def build_tables(text: Path, workbook: Path | None, name: str, folder: Path) -> list[dict[str, Any]]:
    """Write a Parquet file for each table into `folder`, and describe them."""
    paths = {"source": text, "workbook": workbook, "folder": folder}
    with pool.borrow(pool.general, pool.scanner) as child:
        return list(
            child.ask({key: path and str(path.absolute()) for key, path in paths.items()} | {"name": name})["tables"]
        )
