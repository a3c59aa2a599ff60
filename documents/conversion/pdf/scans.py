"""When a page's own text cannot be trusted, and how it is put together with what OCR found."""

import re
import unicodedata

from ..marks import UNKNOWN_GLYPH
from ..readers import scanned_text

NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
LETTERS_TO_JUDGE = 200
FEWEST_VOWELS = 0.2  # of the letters. Languages in the Latin script have about 0.4.
NOT_LETTERS = bytes(code for code in range(256) if not bytes([code]).isalpha())


def squeezed(text: str) -> str:
    """Only its letters and digits."""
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


def with_scan(text: str, scan: str, garbled: bool) -> str:
    """The page's own text, which is exact, and then what only OCR saw."""
    known = squeezed(text)
    if garbled:
        words = [word for word in map(squeezed, scan.split()) if word]
        contradicted = sum(len(word) for word in words if word not in known) > sum(map(len, words)) / 2
        return scanned_text(scan) if contradicted else text
    new = [line for line in scan.split("\n") if squeezed(line) not in known] if known else [scan]
    return f"{text.strip()}\n\n" + scanned_text("\n".join(new))
