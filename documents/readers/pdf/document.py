"""Reads a whole PDF, and draws its pages."""

import math
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING

import pypdfium2 as pdfium
from pypdfium2 import raw

from .. import limits
from ..base import InputFile, Reading, await_scans, check_size
from ..results import Cause, Refusal
from .continued import with_tables_continued
from .hyphens import with_hyphens_resolved
from .page import Page, read_page
from .parallel import read_pages
from .scans import looks_garbled, with_scan
from .words import PageText

if TYPE_CHECKING:
    from PIL.Image import Image

RENDER_SCALE, RENDER_PIXELS = 200 / 72, 3_000_000


def read(source: InputFile) -> Reading:
    with closing(load(source.data)) as document:
        check_size(len(document), limits.PAGES)
        pages = read_pages(len(document), partial(page_at, document))
        unread = list(unread_parts(document))
    waiting = await_scans(source, [number for number, page in enumerate(pages, 1) if page.needs_scan])
    if waiting and not any(page.passages and not (page.is_scan or page.garbled) for page in pages):
        return waiting
    for page, passages in zip(pages, with_tables_continued([page.passages for page in pages]), strict=True):
        page.passages = passages
    body_size = running_text_size(pages)
    texts = []
    for number, page in enumerate(pages, 1):
        text = "".join(passage.markdown(body_size) for passage in page.passages)
        if page.needs_scan:
            text = with_scan(text, source.scanned.get(number), page.garbled, page.is_scan)
        texts.append("\n\n".join([text.strip(), *(f"[Comment]\n{comment}" for comment in page.comments)]))
    texts = with_hyphens_resolved(texts)
    parts = ["\n\n".join([*unread, first]) for first in texts[:1]] + texts[1:]
    return Reading(parts, "Page", unscanned=waiting.unscanned if waiting else [])


def page_at(document: pdfium.PdfDocument, index: int) -> Page:
    with closing(document[index]) as page:
        return read_page(document, page)


def unread_parts(document: pdfium.PdfDocument) -> Iterator[str]:
    """Yield remarks on the parts that belong to no page."""
    if document.get_formtype() == raw.FORMTYPE_XFA_FULL:
        yield "[This is an XFA form, whose contents could not be read.]"
    for index in range(document.count_attachments()):
        yield f"[Attachment, not read: {' '.join(document.get_attachment(index).get_name().split())}]"


def running_text_size(pages: list[Page]) -> float:
    """Take the 70th percentile, not the median, because small print can be most of a page."""
    passages = sorted((passage.size, len(passage.text)) for page in pages for passage in page.passages if passage.size)
    characters = list(accumulate(length for _, length in passages))
    return passages[bisect_left(characters, 0.7 * characters[-1])][0] if passages else math.inf


def load(file: bytes | Path) -> pdfium.PdfDocument:
    try:
        document = pdfium.PdfDocument(file)
    except pdfium.PdfiumError as error:
        locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        raise Refusal(Cause.PASSWORD if locked else Cause.DAMAGED) from error
    document.init_forms()
    return document


def render_for_ocr(path: Path, number: int) -> "Image":
    with closing(load(path)) as document:
        page = document[number - 1]
        if not looks_garbled(" ".join(word.text for word in PageText(page).words())):
            # Hide the text that we already have, so that OCR cannot add a misreading of it.
            for text in page.get_objects(filter=[raw.FPDF_PAGEOBJ_TEXT]):
                raw.FPDFTextObj_SetTextRenderMode(text, raw.FPDF_TEXTRENDERMODE_INVISIBLE)
        return picture_of(page, with_forms=False)


def render_whole(path: Path, number: int) -> "Image":
    """Render the page as a viewer shows it."""
    with closing(load(path)) as document:
        return picture_of(document[number - 1], with_forms=True)


def picture_of(page: pdfium.PdfPage, *, with_forms: bool) -> "Image":
    scale = min(RENDER_SCALE, math.sqrt(RENDER_PIXELS / math.prod(page.get_size())))
    image: Image = page.render(scale=scale, may_draw_forms=with_forms).to_pil().convert("RGB")
    return image
