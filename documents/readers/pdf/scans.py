"""Decides when a page's own text cannot be trusted, and merges it with what OCR found."""

import re
import unicodedata

from ..base import scanned_text
from ..marks import UNKNOWN_GLYPH
from ..remarks import NOT_SCANNED_YET
from .figures import PICTURE_REMARK

NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
LETTERS_TO_JUDGE = 200
FEWEST_VOWELS = 0.2  # of the letters. Languages in the Latin script have about 0.4.
NOT_LETTERS = bytes(code for code in range(256) if not bytes([code]).isalpha())


def alphanumerics(text: str) -> str:
    return NOT_ALPHANUMERIC.sub("", unicodedata.normalize("NFKC", text))


def is_unreadable(text: str) -> bool:
    return text.count(UNKNOWN_GLYPH) > len(text) / 10


def looks_garbled(text: str) -> bool:
    """A font can lack the table from its shapes to characters, or have a wrong one."""
    letters = text.encode("ascii", "ignore").translate(None, NOT_LETTERS)
    vowels = len(letters) - len(letters.translate(None, b"aeiouyAEIOUY"))
    return is_unreadable(text) or (
        len(letters) > max(LETTERS_TO_JUDGE, len(text) / 3) and vowels < FEWEST_VOWELS * len(letters)
    )


def with_scan(text: str, scan: str | None, garbled: bool, is_scan: bool = False) -> str:
    """Add what only OCR saw to the page's own text. Garbled text is replaced if OCR contradicts it."""
    if scan is None:
        return NOT_SCANNED_YET if garbled else f"{text}\n\n{NOT_SCANNED_YET}"
    known = alphanumerics(text)
    if garbled:
        words = [word for word in map(alphanumerics, scan.split()) if word]
        contradicted = sum(len(word) for word in words if word not in known) > sum(map(len, words)) / 2
        return scanned_text(scan) if contradicted else text
    scanned = scanned_text(scan)
    if scanned and not is_scan and text.strip():
        # The page's last sentence may go on overleaf, and a figure's labels must not read as part of it.
        return f"{text}\n\n[Text in this page's figures]\n{scanned}\n[End of the figures]"
    if is_scan and scanned and text.count(PICTURE_REMARK) == 1:
        return text.replace(PICTURE_REMARK, scanned)
    return f"{text.replace(PICTURE_REMARK, '') if is_scan and scanned else text}\n\n{scanned}"
