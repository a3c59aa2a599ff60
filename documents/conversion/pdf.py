from pathlib import Path

import pdf_inspector
import pypdfium2 as pdfium
from PIL.Image import Image

from .reading import Reading, Source, await_scans
from .results import Cause, Refusal


def read(source: Source) -> Reading:
    try:
        document = pdfium.PdfDocument(source.data)
    except pdfium.PdfiumError as error:
        raise Refusal(Cause.PASSWORD if error.err_code == 4 else Cause.DAMAGED) from error
    pages = pdf_inspector.extract_pages_markdown_bytes(source.data).pages
    texts = {page.page + 1: page.markdown or document[page.page].get_textpage().get_text_range() for page in pages}
    waiting = await_scans(source, [number for number, text in texts.items() if not text.strip()])
    return waiting or Reading([source.scanned.get(number, text) for number, text in texts.items()], "Page")


def render(path: Path, page: int) -> Image:
    return pdfium.PdfDocument(path)[page - 1].render(scale=2).to_pil()
