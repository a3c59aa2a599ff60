"""Finds a cited passage again after the file was re-extracted and its offsets changed.

Two readings of a page differ in their spaces, marks and tables, and sometimes in their order, so only letters and
digits are compared, as n-grams.
"""

import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass

from documents.models import StoredFile
from documents.readers.remarks import without_remarks
from documents.text import positions
from documents.text.slices import read_slice

END_LETTERS = 120
GAP = "-"
MAX_QUOTE_CHARS = 2 * END_LETTERS + len(GAP)
NGRAM_LETTERS = 6
# N-grams belong to one match if the text between them has grown or shrunk by less than this.
DRIFT_LETTERS = 48
MIN_MATCHING_SHARE = 0.4
SEARCH_RADIUS_CHARS = 300_000


def quote_of(passage: str) -> str:
    """Return the passage's first and last letters, few enough to fit in a URL."""
    letters = Letters.of(passage).text
    return letters if len(letters) <= 2 * END_LETTERS else f"{letters[:END_LETTERS]}{GAP}{letters[-END_LETTERS:]}"


@dataclass(frozen=True)
class Letters:
    text: str
    offsets: list[int]

    @classmethod
    def of(cls, text: str, start: int = 0) -> "Letters":
        letters, offsets = list[str](), list[int]()
        for word in re.finditer(r"[^\W_]+", without_remarks(text)):
            if word[0].isascii():
                letters.append(word[0].lower())
                offsets += range(start + word.start(), start + word.end())
                continue
            for offset, character in enumerate(word[0], start + word.start()):
                plain = "".join(filter(str.isalnum, unicodedata.normalize("NFKC", character).casefold()))
                letters.append(plain)
                offsets += [offset] * len(plain)
        return cls("".join(letters), offsets)

    def find(self, wanted: str, near: int) -> range | None:
        """Return the span that matches the most n-grams of `wanted`. The nearest wins a tie."""
        size = min(NGRAM_LETTERS, len(wanted))
        runs = range(len(wanted) - size + 1) if size else range(0)
        found_by_drift: dict[int, dict[int, int]] = defaultdict(dict)
        for run in runs:
            for found in re.finditer(re.escape(wanted[run : run + size]), self.text):
                drift = (found.start() - run) // DRIFT_LETTERS
                for bucket in (drift, drift + 1):
                    found_by_drift[bucket].setdefault(run, found.start())
        candidates = [found for found in found_by_drift.values() if len(found) >= MIN_MATCHING_SHARE * len(runs)]
        if not candidates:
            return None
        best = max(candidates, key=lambda found: (len(found), -abs(self.offsets[min(found.values())] - near)))
        return range(self.offsets[min(best.values())], self.offsets[max(best.values()) + size - 1] + 1)


def find_again(file: StoredFile, quote: str, *, offset: int, length: int, page: int | None) -> range | None:
    """Return the current span of the passage that was at `offset`. Page numbers never change, so use its page."""
    if quote_of(read_slice(file, offset, min(length, SEARCH_RADIUS_CHARS))) == quote:
        return range(offset, offset + length)
    if page and page <= len(file.text_pages):
        on_page = positions.span_of_page(file, page)
        start, near, stop = on_page.start, on_page.start, on_page.stop + 2 * length
    else:
        near = min(offset, file.text_chars)
        start, stop = max(near - SEARCH_RADIUS_CHARS, 0), near + SEARCH_RADIUS_CHARS
    letters = Letters.of(read_slice(file, start, min(stop - start, 2 * SEARCH_RADIUS_CHARS)), start)
    first_letters, _gap, last_letters = quote.partition(GAP)
    opening = letters.find(first_letters, near)
    closing = letters.find(last_letters, (opening.start if opening else near) + length)
    if opening and closing and opening.start < closing.stop < opening.start + 3 * length:
        return range(opening.start, closing.stop)
    if opening:
        return range(opening.start, opening.start + length) if last_letters else opening
    return range(max(closing.stop - length, start), closing.stop) if closing else None
