"""Runs OCR a few pages at a time. Finished pages are saved on the row, so a restart loses none."""

import time

from django.utils import timezone

from documents.models import BULKY_FIELDS, StoredFile, stored_file_models
from documents.sandbox import client
from documents.storage import store
from documents.text import claims

TASK_SECONDS = 20
POSTPONE_SECONDS, MAX_POSTPONED_SECONDS = 2, 600
NO_SCAN = {"scanned_pages": {}, "scan_total": 0, "scan_done": 0}


def pages_read(file: StoredFile) -> dict[int, str]:
    return {int(page): text for page, text in file.scanned_pages.items() if text is not None}


def pages_left(file: StoredFile) -> list[int]:
    return sorted(int(page) for page, text in file.scanned_pages.items() if text is None)


def progress_of(file: StoredFile) -> dict[str, object]:
    file.scan_total, file.scan_done = len(file.scanned_pages), len(pages_read(file))
    return {name: getattr(file, name) for name in NO_SCAN}


def save_progress(file: StoredFile) -> bool:
    return bool(claims.still_unread(file).update(**progress_of(file)))


def begin(file: StoredFile, pages: list[int]) -> None:
    file.scanned_pages |= dict.fromkeys(map(str, pages))
    save_progress(file)


def next_waiting() -> StoredFile | None:
    """Return the scan that has waited longest, or None while one is running: the running scan queues the next."""
    scans = [
        file
        for model in stored_file_models()
        for file in model.live().filter(claims.PENDING | claims.SCANNING, scan_total__gt=0).defer(*BULKY_FIELDS)
    ]
    now = timezone.now()
    if any(file.text_claim and (file.text_claimed_until or now) > now for file in scans):
        return None
    return min(scans, key=lambda file: file.text_claimed_until or file.created_at, default=None)


def can_wait(file: StoredFile) -> bool:
    """OCR would take the processor from files that have no text at all yet."""
    waited = (timezone.now() - (file.text_read_at or file.created_at)).total_seconds()
    return file.is_scanning and waited < MAX_POSTPONED_SECONDS and claims.is_reading_new_files()


def scan_next_pages(file: StoredFile) -> bool:
    """OCR pages until the time is up, and return True if none are left."""
    deadline = time.monotonic() + TASK_SECONDS
    with store().local_copy(file.key) as source:
        for page in pages_left(file):
            file.scanned_pages[str(page)] = client.scan_page(source, file.name, page).replace("\0", "")
            if not save_progress(file) or time.monotonic() > deadline:
                break
    return not pages_left(file)
