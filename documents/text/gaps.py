"""The places where a file's text lacks something that the file has. "The file does not say" cannot be claimed then."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate

from django.utils.translation import gettext as _

from documents.filetypes import Kind, named_kind
from documents.models import StoredFile
from documents.readers.remarks import LOST_CONTENT, without_remarks
from documents.readers.results import Refusal
from documents.sandbox import client
from documents.storage import store
from documents.text.slices import page_at, stretches_of

PAGE_MARK = r"\[(?:Page|Slide) \d+\]\n"
# This matches a page, or a whole file, that consists of the readers' remarks.
ONLY_REMARKS = re.compile(rf"(?:^{PAGE_MARK}|\A)(?:(?!{PAGE_MARK})\[[^\]\n]*\]\n*+)++(?={PAGE_MARK}|\Z)", re.M)
UNREAD_PICTURE = re.compile(r"\[(?:Picture, not read|This page also has a picture)")
BYTES_PER_WORD = 6
# Only a PDF tells how large a picture is, so other files are judged by their words alone.
FEW_WORDS_BESIDE_A_PICTURE, FEW_WORDS_ON_A_PAGE = 50, 250
LARGE_SHARE = 0.1


def is_blank(file: StoredFile, page: int) -> bool:
    """An empty page and a scan in which OCR saw no word have the same text, so look at the page itself."""
    if named_kind(file.name) not in {Kind.PDF, Kind.IMAGE}:
        return True
    with store().local_copy(file.key) as source:
        try:
            return bool(client.run("documents.readers.rendering:is_blank", source=source, name=file.name, page=page))
        except Refusal:
            return False


def is_mostly_a_picture(file: StoredFile, page: int, text: str) -> bool:
    """A logo or a photo beside a page of text is no gap, but a pasted scan is."""
    pictures, words = len(UNREAD_PICTURE.findall(text)), len(without_remarks(text).encode()) / BYTES_PER_WORD
    if named_kind(file.name) is not Kind.PDF:
        return words < pictures * FEW_WORDS_BESIDE_A_PICTURE
    if not pictures or words > FEW_WORDS_ON_A_PAGE:
        return False
    with store().local_copy(file.key) as source, suppress(Refusal):
        return bool(client.run("documents.readers.rendering:share_of_pictures", source=source, page=page) > LARGE_SHARE)
    return True


def has_unread_pictures(file: StoredFile) -> bool:
    return any(UNREAD_PICTURE.search(text) for _start, text in stretches_of(file))


def gaps_in(file: StoredFile) -> Iterator[str]:
    """Describe each gap for the user."""
    for start, text in stretches_of(file):
        for found in LOST_CONTENT.finditer(text):
            remark, page = found[0].strip("[]"), page_at(file, start + found.start())
            yield _("Page %(page)d: %(remark)s") % {"page": page, "remark": remark} if page else remark
        for found in ONLY_REMARKS.finditer(text):
            page = page_at(file, start + found.start())
            has_words = without_remarks(found[0]).strip()
            if not has_words and ("not read" in found[0] or not is_blank(file, page or 1)):
                yield _("No text could be read on page %(page)d.") % {"page": page or 1}
        pages = re.split(f"^(?={PAGE_MARK})", text, flags=re.M)
        for offset, on_page in zip(accumulate(map(len, pages), initial=start), pages, strict=False):
            page = page_at(file, offset)
            if without_remarks(on_page).strip() and is_mostly_a_picture(file, page or 1, on_page):
                yield _("A picture on page %(page)d was not read.") % {"page": page or 1}
