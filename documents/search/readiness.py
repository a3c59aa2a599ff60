"""A file that was attached a moment ago has to be searchable for the question that came with it."""

import time
from collections.abc import Callable
from contextlib import suppress

from django.http import Http404

from core.errors import ContentMissing, NoText
from documents.search import index
from documents.search.collection import Files
from documents.text import reading


def index_now(files: Files, give_up: Callable[[], bool]) -> None:
    """Read and index the files in this process, not in the queue. Those that take too long stay pending."""
    deadline = time.monotonic() + reading.MAX_WAIT_SECONDS

    def should_stop() -> bool:
        return give_up() or time.monotonic() > deadline

    for file in files.filter(indexed=False).order_by("size_bytes"):
        with suppress(NoText, ContentMissing, reading.StillReading, Http404):
            reading.with_text(file, should_stop)
        with suppress(OSError):
            while not should_stop() and index.index_next_batch(type(file), file.pk):
                pass
