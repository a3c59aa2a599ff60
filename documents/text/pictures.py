"""Stored files as pictures, and the place of a passage on one. They are drawn when needed, and never stored."""

from collections.abc import Sequence
from contextlib import suppress

from core.errors import NoText, Unprocessable
from documents.filetypes import Kind, named_kind
from documents.models import StoredFile
from documents.readers.remarks import OCR_REMARK
from documents.readers.results import Refusal
from documents.sandbox import client
from documents.storage import store
from documents.storage.storing import check_content
from documents.text.causes import cause_in_words
from documents.text.locating import without_markup
from documents.text.positions import span_of_page
from documents.text.slices import read_slice

MAX_PAGE_CHARS = 50_000


def is_picture(name: str) -> bool:
    return named_kind(name) is Kind.IMAGE


def can_be_drawn(name: str) -> bool:
    return named_kind(name) in {Kind.IMAGE, Kind.PDF}


def boxes_of(file: StoredFile, page: int, passages: Sequence[range]) -> list[list[list[float]]] | None:
    """Return the lines that each passage takes on a page, as readers.marking.Box. None means that none was found."""
    on_page = span_of_page(file, page) if file.text_pages else range(file.text_chars)
    text = read_slice(file, on_page.start, min(len(on_page), MAX_PAGE_CHARS))
    plain = without_markup(text)
    spans = ([max(offset - on_page.start, 0) for offset in (each.start, each.stop)] for each in passages)
    wanted = [(plain[:start], plain[start:stop]) for start, stop in spans]
    if not any(map(str.isalnum, wanted[0][1])):
        return []
    boxes = []
    with store().local_copy(file.key) as source, suppress(Refusal):
        if not is_picture(file.name):
            boxes = client.run("documents.readers.marking:in_text_layer", source=source, page=page, passages=wanted)
        if not (boxes and boxes[0]) and OCR_REMARK in text:
            job = "documents.readers.marking:in_scan"
            boxes = client.run_with_ocr(job, source=source, name=file.name, page=page, passages=wanted)
    return boxes if any(boxes) else None


def draw(file: StoredFile, page: int, max_pixels: int) -> str:
    """Return one page of the file as a data URL."""
    if not can_be_drawn(file.name):
        raise Unprocessable("Only a PDF or a picture can be viewed. Read this file instead.")
    if page < 1:
        raise Unprocessable(f"There is no page {page}. The first is 1.")
    check_content(file)
    with store().local_copy(file.key) as source:
        try:
            return client.draw_page(source, file.name, page, max_pixels)
        except Refusal as refusal:
            if page == 1:
                raise NoText(cause_in_words(refusal.cause)) from None
    draw(file, 1, max_pixels)  # This raises NoText if the whole file is unreadable, and not just that page.
    raise Unprocessable(f"There is no page {page} that can be shown.")
