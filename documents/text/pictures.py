"""Stored files as pictures for a model. They are drawn when needed, and never stored."""

from core.errors import NoText, Unprocessable
from documents.filetypes import Kind, named_kind
from documents.models import StoredFile
from documents.readers.results import Refusal
from documents.sandbox import client
from documents.storage import store
from documents.storage.storing import check_content
from documents.text.causes import cause_in_words


def is_picture(name: str) -> bool:
    return named_kind(name) is Kind.IMAGE


def draw(file: StoredFile, page: int, max_pixels: int) -> str:
    """Return one page of the file as a data URL."""
    if named_kind(file.name) not in {Kind.IMAGE, Kind.PDF}:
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
