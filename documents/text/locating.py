"""Locates a quote in a file's text, whatever its spacing, hyphens, punctuation or formatting.

Unlike documents.text.quotes, this allows no other difference, because it decides whether a model made a quote up.
"""

import html
import re
import unicodedata
from array import array
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cache, cached_property, partial
from itertools import accumulate, product

from documents.readers.marks import UNKNOWN_GLYPH
from documents.readers.remarks import without_remarks
from documents.text.as_seen import LINK_TARGET

# A reader of the original sees neither a link's target nor the line break inside a table's cell.
MARKUP = re.compile(rf"\]{LINK_TARGET}|</?(?:br|u|b|i|em|strong)>")
# Some PDFs do not say which letters their ligatures stand for, and the reader then writes U+FFFD.
LIGATURE = re.compile("ff[il]|f[fil]")
# Between digits a mark is part of the number: 1.500 is not 15.00. Private characters stand in for the two marks.
NUMBER_MARK = re.compile(r"(?<=\d)[.,](?=\d)")
# "May 1,1996" and "May 1, 1996" differ only in spacing, so a second search keeps the mark in both.
SPACED_NUMBER_MARK = re.compile(r"(?:(?<=\d)|(?<=\d\s))[.,](?=\s?\d)")
KEPT_MARKS = {".": "\ue000", ",": "\ue001"}
INSIDE_A_NUMBER = re.compile(r"(?<=\d)[.,]?\d|(?<=\d[.,])\d")
# This covers the scripts from Latin to Arabic, which put spaces between their words.
INSIDE_A_WORD = re.compile(r"(?<=[^\W\d_])(?<=[A-\u06ff])(?=[A-\u06ff])[^\W\d_]")
MIN_LETTERS_TO_CUT_A_WORD = 30
KEPT_SIGNS = {*KEPT_MARKS.values(), *"%‰☒☐≤≥"}
ELLIPSIS = re.compile(r"(?:\. ?){3,}|…+")
MIN_PIECE_LETTERS = 8
MAX_OMITTED_LETTERS = 3000
# A quote that runs over a page break may skip whole lines this near to it: a footer, a page number, a header.
MAX_FURNITURE_LETTERS = 250


@cache
def letters_of(character: str) -> str:
    plain = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", character).casefold())
    return "".join(
        each
        for each in plain
        if each in KEPT_SIGNS or (category := unicodedata.category(each)) == "Sc" or category[0] in "LNM"
    )


def without_markup(text: str) -> str:
    """Blank what a quote may leave out. Every character keeps its offset."""
    return MARKUP.sub(lambda found: " " * len(found[0]), without_remarks(text))


def without_ligatures(text: str) -> str:
    return LIGATURE.sub(lambda found: UNKNOWN_GLYPH * len(found[0]), text)


class Letters:
    """A text as the letters that count. Positions are indexes into `letters`."""

    def __init__(self, text: str, page_starts: Sequence[int], number_mark: re.Pattern[str]) -> None:
        self.plain, self.page_starts, self.number_mark = text, page_starts, number_mark
        self.text = self.with_marks_kept(text)
        self.letters = "".join(map(letters_of, self.text))

    def with_marks_kept(self, text: str) -> str:
        return self.number_mark.sub(lambda found: KEPT_MARKS[found[0]], text)

    @cached_property
    def positions(self) -> "array[int]":
        """The number of letters before each character."""
        return array("I", accumulate(map(len, map(letters_of, self.text)), initial=0))

    def index_of(self, position: int) -> int:
        return bisect_right(self.positions, position) - 1

    def is_a_fragment(self, first: int, stop: int) -> bool:
        """Otherwise "30 days" would be found in "130 days", "$1,000" in "$1,000,000", and "no" in "Norway"."""
        edges = self.index_of(first), self.index_of(stop - 1) + 1
        cuts = [INSIDE_A_NUMBER, INSIDE_A_WORD] if stop - first < MIN_LETTERS_TO_CUT_A_WORD else [INSIDE_A_NUMBER]
        return any(cut.match(self.plain, index) for cut in cuts for index in edges)

    def unbroken(self, wanted: str, first: int, last: int) -> Iterator[tuple[int, int]]:
        while (first := self.letters.find(wanted, first, last + len(wanted))) >= 0:
            yield first, first + len(wanted)
            first += 1

    @cached_property
    def skips(self) -> list[tuple[int, int]]:
        """List each stretch of whole lines around a page break that a quote may leave out."""
        lines = sorted({self.positions[found.start()] for found in re.finditer("^", self.text, re.M)})
        skips: list[tuple[int, int]] = []
        for page in (self.positions[index] for index in self.page_starts):
            at = bisect_right(lines, page)
            before = lines[bisect_right(lines, page - MAX_FURNITURE_LETTERS) : at]
            after = lines[at - 1 : bisect_right(lines, page + MAX_FURNITURE_LETTERS)]
            skips += product(before[-6:], after[:6])
        return skips

    def across_pages(self, wanted: str) -> Iterator[tuple[int, int]]:
        for leaves, resumes in self.skips:
            before = self.letters[max(leaves - len(wanted) + 1, 0) : leaves]
            if (found := (before + self.letters[resumes : resumes + len(wanted) - 1]).find(wanted)) >= 0:
                yield leaves - len(before) + found, resumes + found + len(wanted) - len(before)

    def spans(self, wanted: str, first: int, last: int) -> Iterator[tuple[int, int]]:
        """Yield the places of these letters that begin between two positions."""
        yield from (span for span in self.unbroken(wanted, first, last) if not self.is_a_fragment(*span))
        for span in self.across_pages(wanted):
            if first <= span[0] <= last and not self.is_a_fragment(*span):
                yield span

    def in_pieces(self, pieces: Sequence[str]) -> tuple[int, int] | None:
        for first, end_of_first in self.spans(pieces[0], 0, len(self.letters)):
            stop = end_of_first
            for piece in pieces[1:]:
                if (span := next(self.spans(piece, stop, stop + MAX_OMITTED_LETTERS), None)) is None:
                    break
                stop = span[1]
            else:
                return first, stop
        return None

    def locate(self, quote: str) -> range | None:
        written = map(self.with_marks_kept, ELLIPSIS.split(quote))
        pieces = [letters for piece in written if (letters := "".join(map(letters_of, piece)))]
        span = self.in_pieces(["".join(pieces)]) if pieces else None
        if span is None and len(pieces) > 1 and min(map(len, pieces)) >= MIN_PIECE_LETTERS:
            span = self.in_pieces(pieces)
        return span and range(self.index_of(span[0]), self.index_of(span[1] - 1) + 1)


class Locator:
    """A stretch of a file's text that starts at the offset `start`."""

    def __init__(self, text: str, start: int = 0, page_starts: Sequence[int] = ()) -> None:
        inside = [offset - start for offset in page_starts if start < offset < start + len(text)]
        self.start, self.text, self.prepared = start, without_markup(text), cache(partial(Letters, page_starts=inside))

    def locate(self, quote: str) -> range | None:
        """Return the offsets of the quote's first occurrence. An ellipsis may stand for a part that it leaves out."""
        pairs = [(self.text, quote := without_markup(html.unescape(quote)))]
        if UNKNOWN_GLYPH in self.text:
            pairs.append((without_ligatures(self.text), without_ligatures(quote)))
        for (text, wanted), number_mark in product(pairs, (NUMBER_MARK, SPACED_NUMBER_MARK)):
            if span := self.prepared(text, number_mark=number_mark).locate(wanted):
                return range(self.start + span.start, self.start + span.stop)
        return None
