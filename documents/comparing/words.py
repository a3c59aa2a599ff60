"""Splits a text into the words, figures and signs that are compared."""

import unicodedata
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import chain, product
from math import prod

import regex

from core.alignment import UNSPACED
from documents.comparing.layout import CELL, CELL_EDGE, LINE_BREAK, TABLE_ROW, Mark

Reading = tuple[str, ...]

INVISIBLE = "\0\u00ad\u200b\u200e\u200f\u202a\u202b\u202c\u2060\ufeff"
LETTERS = rf"[^\W_{UNSPACED}]{{1,100}}+"
LINE_END_HYPHEN = regex.compile(r"[-\u2010][ \t]*+[\n\f]\s*+")
JOINT = rf"(?<=\d)[.,](?=\d)|(?<=\p{{L}})(?:{LINE_END_HYPHEN.pattern}|\u00ad\s*+|[\u200b\u2060])(?=\p{{L}})"
WORD = regex.compile(rf"{LETTERS}(?:(?:{JOINT}){LETTERS}){{0,8}}|_{{3,1000}}|[^\s{INVISIBLE}]\p{{M}}{{0,8}}")
# Ligatures, radicals, wide letters and the like. Normalizing everything would make 10² equal to 102.
GLYPH_VARIANTS = regex.compile(r"[\u2f00-\u2fdf\ufb00-\ufdff\ufe70-\ufefc０-９Ａ-Ｚａ-ｚ]")
TYPOGRAPHY = str.maketrans("‘’“”\u2010\u2011\u2212–", "''\"\"----", INVISIBLE)
BLANK_LINES = regex.compile(rf"\n[^\S{CELL}]*\n")
CELL_PADDING = regex.compile(rf"(?<! ) ++(?={CELL})|(?<={CELL}) ++")
HIDDEN = "\0"
MAX_READINGS = 64
SENTENCE_ENDS = set(".!?。！？")


def key_of(word: str) -> str:
    if word.startswith("___"):
        return "___"  # A blank is as good as a longer one.
    word = "".join(LINE_END_HYPHEN.sub("", word).translate(TYPOGRAPHY).split())
    return unicodedata.normalize("NFC", GLYPH_VARIANTS.sub(lambda found: unicodedata.normalize("NFKC", found[0]), word))


def keys_in(text: str) -> Reading:
    return tuple(map(key_of, WORD.findall(text)))


def overwritten(text: str, spans: Iterable[range], filler: str) -> str:
    """The spans are in order and apart. Everything else keeps its offset."""
    pieces, done = [], 0
    for span in spans:
        pieces += [text[done : span.start], filler * len(span)]
        done = span.stop
    return "".join([*pieces, text[done:]])


class Words:
    """`keys` holds each word as it is compared, and `starts` and `stops` its place in `text`."""

    def __init__(self, text: str, marks: Iterable[Mark], *, has_tables: bool = False) -> None:
        self.text = text
        apart: list[Mark] = []
        for mark in sorted(marks, key=lambda mark: (mark.span.start, -mark.span.stop)):
            if not apart or mark.span.start >= apart[-1].span.stop:
                apart.append(mark)
        self.marks = [mark for mark in apart if mark.may_be_text]
        self._bare = overwritten(text, (mark.span for mark in apart), " ")
        self._rows = [range(*row.span()) for row in TABLE_ROW.finditer(text)] if has_tables else []
        self._headers = [
            row
            for row, above in zip(self._rows, [None, *self._rows], strict=False)
            if not above or above.stop + 1 < row.start
        ]
        edges = (range(*edge.span()) for row in self._rows for edge in CELL_EDGE.finditer(text, row.start, row.stop))
        with_cells = overwritten(text.replace(CELL, " "), edges, CELL)
        self._shown = overwritten(with_cells, (mark.span for mark in apart if not mark.is_shown), HIDDEN)
        self.keys: list[str] = []
        self.starts, self.stops = array("i"), array("i")
        known: dict[str, str] = {}
        # regex would give up the GIL for each word, and then wait for it behind every busy thread.
        for found in WORD.finditer(self._bare, concurrent=False):
            word = found[0]
            self.keys.append(known.get(word) or known.setdefault(word, key_of(word)))
            self.starts.append(found.start())
            self.stops.append(found.end())

    def keys_of(self, words: range) -> list[str]:
        return self.keys[words.start : words.stop]

    def span(self, words: range) -> range:
        """Return the characters of these words. No words have an empty span, after the word before them."""
        if words:
            return range(self.starts[words.start], self.stops[words.stop - 1])
        return range(start := self.reach(words).start, start)

    def reach(self, words: range) -> range:
        """Return all characters between the word before these and the word after them."""
        stop = self.starts[words.stop] if words.stop < len(self.keys) else len(self.text)
        return range(self.stops[words.start - 1] if words.start else 0, stop)

    def gap_before(self, word: int) -> str:
        gap = self.reach(range(word, word))
        return self._bare[gap.start : gap.stop]

    def starts_line(self, word: int) -> bool:
        return not word or "\n" in self.gap_before(word)

    def starts_paragraph(self, word: int) -> bool:
        """In a text whose lines are wrapped, only a line that ends a sentence can end a paragraph."""
        gap = self.gap_before(word)
        return "\n\n" in gap or ("\n" in gap and self.keys[word - 1] in SENTENCE_ENDS) or self.starts_row(word)

    def starts_row(self, word: int) -> bool:
        """The word after a table counts too."""
        return self.starts_line(word) and any(map(self.row_at, self.starts[max(0, word - 1) : word + 1]))

    def row_at(self, offset: int) -> range | None:
        """Return the characters of the table's row that this one is in."""
        index = bisect_right(self._rows, offset, key=lambda row: row.start) - 1
        return self._rows[index] if index >= 0 and offset in self._rows[index] else None

    def header_row_at(self, offset: int) -> range | None:
        if not self.row_at(offset):
            return None
        return self._headers[bisect_right(self._headers, offset, key=lambda row: row.start) - 1]

    def shown(self, start: int, stop: int) -> str:
        """Return a stretch as a person wants to read it, without markup and running headers, and with CELL edges."""
        text = LINE_BREAK.sub(" ", self._shown[start:stop].replace(HIDDEN, "").replace("\f", "\n"))
        return BLANK_LINES.sub("\n\n", CELL_PADDING.sub("", text))

    def readings(self, words: range) -> set[Reading]:
        """Return the ways to read these words: with and without each mark, and each hyphen at a line's end."""
        choices = [options for _start, options in sorted(self._choices(words))]
        if prod(map(len, choices)) > MAX_READINGS:
            return {tuple(chain.from_iterable(options[pick] for options in choices)) for pick in (0, -1)}
        return {tuple(chain.from_iterable(picked)) for picked in product(*choices)}

    def _choices(self, words: range) -> Iterator[tuple[int, list[Reading]]]:
        for word in words:
            parts = LINE_END_HYPHEN.split(self._bare[self.starts[word] : self.stops[word]])
            hyphenated = [keys_in("-".join(parts))] if len(parts) > 1 else []
            yield self.starts[word], [(self.keys[word],), *hyphenated]
        reach = self.reach(words)
        first, last = (
            bisect_left(self.marks, at, key=lambda mark: mark.span.start) for at in (reach.start, reach.stop)
        )
        for mark in self.marks[first : min(last, first + MAX_READINGS)]:
            literal = keys_in(self.text[mark.span.start : mark.span.stop])
            yield mark.span.start, [(), *([("-",)] if mark.is_bullet else []), literal]
