"""A slice of a file's text, for the agent, the API, the preview and MCP alike."""

import logging
import time
from collections.abc import Callable
from concurrent import futures
from typing import Any, TypeVar

from django.conf import settings
from django.db import connection
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.utils import timezone

from core.errors import ContentMissing, NoText, Unprocessable
from documents.models import StoredFile, TextSource, TextStatus
from documents.storage.storing import check_content
from documents.text import eager_extraction, extraction, positions
from documents.text.causes import LOST, TURNED_OFF, cause_in_words
from documents.text.refs import ref_to
from documents.text.slices import page_at, read_slice

logger = logging.getLogger(__name__)

T = TypeVar("T")

DEFAULT_LIMIT = 8000
MAX_LIMIT = 20_000
MAX_WAIT_SECONDS = 20.0
MAX_POLL_SECONDS = 0.5
SCAN_PAGES_WORTH_WAITING_FOR = 3
MAX_PAGES_NAMED = 100

# A request for pending text converts the file in this pool, skipping the queue. The work outlives a timeout.
first_reads = futures.ThreadPoolExecutor(4, thread_name_prefix="first-read")


class StillReading(Exception):
    def __init__(self, file: StoredFile) -> None:
        progress = f" ({file.scan_done} of {file.scan_total} scanned pages)" if file.scan_total else ""
        super().__init__(f"The file is still being read{progress}. Try again shortly.")


def extract_now(model_label: str, file_id: str) -> None:
    try:
        extraction.extract(model_label, file_id)
    except Exception:
        logger.exception("Could not read %s %s", model_label, file_id)
        raise
    finally:
        connection.close()


def wait_for_text(file: StoredFile, give_up: Callable[[], bool]) -> StoredFile:
    deadline, pause = time.monotonic() + MAX_WAIT_SECONDS, 0.01
    attempt = eager_extraction.in_progress.get(file.pk) or first_reads.submit(extract_now, file._meta.label, file.pk)
    while True:
        if not connection.in_atomic_block:
            connection.close()  # Many waiting readers would otherwise empty PostgreSQL's pool.
        if attempt.done():
            time.sleep(pause)  # Another worker has claimed the file, so poll.
        elif futures.wait([attempt], MAX_POLL_SECONDS).done:
            attempt.result()
        current = type(file).live().filter(pk=file.pk).first()
        if current is None:
            raise Http404
        if current.text_status != TextStatus.PENDING:
            return current
        long_scan = current.scan_total - current.scan_done > SCAN_PAGES_WORTH_WAITING_FOR
        if long_scan or time.monotonic() > deadline or give_up():
            raise StillReading(current)
        pause = min(pause * 1.2, MAX_POLL_SECONDS)


def with_last_scans(file: StoredFile, give_up: Callable[[], bool]) -> StoredFile:
    """A file that came a moment ago, with only a page or two to scan, is worth having whole."""

    def is_nearly_whole() -> bool:
        is_new = file.text_read_at and (timezone.now() - file.text_read_at).total_seconds() < MAX_WAIT_SECONDS
        return bool(is_new) and file.scan_total - file.scan_done <= SCAN_PAGES_WORTH_WAITING_FOR

    while file.is_scanning and is_nearly_whole() and not give_up():
        if not connection.in_atomic_block:
            connection.close()
        time.sleep(MAX_POLL_SECONDS)
        file = get_object_or_404(type(file).live(), pk=file.pk)
    return file


def with_text(file: StoredFile, give_up: Callable[[], bool]) -> StoredFile:
    check_content(file)
    if file.text_cause == LOST or (file.text_cause == TURNED_OFF and settings.CONFIG.uploads.auto_convert_documents):
        extraction.start_again(file)
        file = wait_for_text(file, give_up)
    elif file.text_status == TextStatus.PENDING:
        file = wait_for_text(file, give_up)
    if file.text_status != TextStatus.READY:
        raise NoText(cause_in_words(file.text_cause))
    whole = with_last_scans(file, give_up)
    return whole if whole.text_status == TextStatus.READY else with_text(whole, give_up)


def from_text(file: StoredFile, read: Callable[[StoredFile], T], give_up: Callable[[], bool] = lambda: False) -> T:
    """Call `read` once the file's text is there. If its stored copy turns out to be lost, it is made again."""
    file = with_text(file, give_up)
    try:
        return read(file)
    except FileNotFoundError:
        if file.text_source == TextSource.ORIGINAL:
            raise ContentMissing from None
    extraction.start_again(file)
    return read(with_text(wait_for_text(file, give_up), give_up))


def slice_of(
    file: StoredFile, *, offset: int = 0, limit: int | None = None, page: int | None = None, line: int | None = None
) -> dict[str, Any]:
    """Read from one of `offset`, `page` and `line`. A page without a `limit` is read to its end and no further."""
    if (offset > 0) + (page is not None) + (line is not None) > 1:
        raise Unprocessable("Give only one of offset, page and line.")
    if page is not None:
        span = positions.span_of_page(file, page)
        offset, limit = span.start, limit or min(len(span), MAX_LIMIT)
    elif line is not None:
        offset = positions.start_of_line(file, line)
    content = read_slice(file, offset, limit or DEFAULT_LIMIT)

    result: dict[str, Any] = {
        "ref": ref_to(file, offset, len(content)),
        **file.address,
        "name": file.name,
        "total_chars": file.text_chars,
        "offset": offset,
        "returned_chars": len(content),
        "truncated": offset + len(content) < file.text_chars,
    }
    if line is not None:
        result["line"] = line
    if content and file.text_pages:
        result["pages"] = [page_at(file, offset), page_at(file, offset + len(content) - 1)]
    if file.is_scanning:
        result["pages_being_scanned"] = sorted(map(int, file.scanned_pages))[:MAX_PAGES_NAMED]
    if file.text_encoding:
        result["text_encoding"] = file.text_encoding
    if file.guessed_encoding:
        result["note"] = (
            f"The file is not Unicode, and its encoding was guessed to be {file.guessed_encoding}. "
            'If the text looks wrong, the user can choose another with "Read as…" in the file\'s preview.'
        )
    return result | {"content": content}
