"""Compares two texts, and groups the differences into changes that can be read alone."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise, takewhile, zip_longest

from core import alignment
from core.alignment import Difference
from documents.comparing.layout import LINK, Mark, Syntax, marks_in
from documents.comparing.margins import margins_in
from documents.comparing.words import Words, keys_in

MAX_WORDS_OF_LAYOUT = 100
MAX_CHANGE_CHARS = 1000
MIN_MOVED_WORDS = 8
MIN_CONTEXT_WORDS = 4
# Bytes give English and Chinese about the same amount of meaning.
MAX_CONTEXT_BYTES = 110
MAX_CONTEXT_GAP_CHARS = 300
TRIMMINGS = "#*|-–—· "
SENTENCE_ENDS = set(".!?。！？")


@dataclass(frozen=True)
class Text:
    content: str
    syntax: Syntax = Syntax.PLAIN
    page_starts: Sequence[int] = ()

    @cached_property
    def margins(self) -> dict[range, str]:
        if self.syntax is Syntax.LITERAL:
            return {}
        return margins_in(self.content, self.page_starts, is_converted=self.syntax is Syntax.CONVERTED)

    @property
    def links(self) -> set[str]:
        return {link["label"] for link in LINK.finditer(self.content)} if self.has_markup else set()

    @property
    def has_markup(self) -> bool:
        return self.syntax in {Syntax.MARKDOWN, Syntax.CONVERTED}

    def words_beside(self, other: "Text") -> Words:
        # A PDF's tables are guessed, so their empty cells are not those of the file that it was made from.
        has_like_tables = other.has_markup and bool(self.page_starts) == bool(other.page_starts)
        marks = marks_in(self.content, self.syntax, shared_links=other.links, with_empty_cells=has_like_tables)
        return Words(self.content, [*map(Mark, self.margins), *marks])

    def margins_missing_from(self, other: "Text") -> list[str]:
        theirs = set(map(gist, set(other.margins.values())))
        own = {gist(wording): wording.strip(TRIMMINGS) for wording in dict.fromkeys(self.margins.values())}
        return [wording for key, wording in own.items() if key and key not in theirs and wording not in other.content]


def gist(margin: str) -> tuple[str, ...]:
    return tuple(key for key in keys_in(margin.strip(TRIMMINGS)) if key not in {"#", "*", "|"})


@dataclass
class Change:
    """Differences that lie close together. `extent` adds their context."""

    extent: Difference
    differences: list[Difference]
    # Its words were only removed or only added here, and stand unchanged in another place.
    is_move: bool


class Comparison:
    def __init__(self, old: Text, new: Text) -> None:
        self.old, self.new = old.words_beside(new), new.words_beside(old)
        # Running headers are no changes, but one that differs may hold a date or an amount.
        self.old_margins, self.new_margins = old.margins_missing_from(new), new.margins_missing_from(old)
        found = alignment.differences(self.old.keys, self.new.keys)
        # Two neighbours share the room between them, so that they cannot slide into each other.
        room = [gap // 2 if 0 < index < len(found) else gap for index, gap in enumerate(self._gaps(found))]
        self.differences = alignment.without_chance_matches(
            self._at_line_start(each, before, after)
            for each, (before, after) in zip(found, pairwise(room), strict=True)
            if not self._is_layout(each)
        )

    def _is_layout(self, found: Difference) -> bool:
        if found.size > MAX_WORDS_OF_LAYOUT:
            return False
        return not self.old.readings(found.old).isdisjoint(self.new.readings(found.new))

    def _gaps(self, found: list[Difference]) -> list[int]:
        """Return the number of unchanged words before each difference, and then after the last."""
        stops = [(0, 0), *((each.old.stop, each.new.stop) for each in found)]
        starts = [*((each.old.start, each.new.start) for each in found), (len(self.old.keys), len(self.new.keys))]
        return [min(start[0] - stop[0], start[1] - stop[1]) for stop, start in zip(stops, starts, strict=True)]

    def _at_line_start(self, found: Difference, before: int, after: int) -> Difference:
        """An added clause that begins like its neighbour could be marked in several places. Prefer whole lines."""
        if found.old and found.new:
            return found
        words, span = (self.new, found.new) if found.new else (self.old, found.old)

        def recurs(step: int) -> bool:
            return words.keys[span.start + step] == words.keys[span.stop + step]

        back = takewhile(recurs, range(-1, -min(before, len(span)) - 1, -1))
        on = (step + 1 for step in takewhile(recurs, range(min(after, len(span)))))
        shift = next((by for by in chain([0], back, on) if "\n" in words.gap_before(span.start + by)), 0)
        return Difference(*(range(side.start + shift, side.stop + shift) for side in found))

    @cached_property
    def changes(self) -> list[Change]:
        parts = [part for each in self.differences for part in self._in_parts(each)]
        moved = {part for each in self._moved() for part in self._in_parts(each)}
        changes: list[Change] = []
        for part, (before, after) in zip(parts, pairwise(self._gaps(parts)), strict=True):
            lead = self._context(part.old.start - 1, part.new.start - 1, -1, before)
            trail = self._context(part.old.stop, part.new.stop, 1, after)
            extent = Difference(*(range(side.start - lead, side.stop + trail) for side in part))
            if changes and extent.new.start < changes[-1].extent.new.stop:
                joined = changes[-1].extent.through(extent)
                if max(len(self.old.span(joined.old)), len(self.new.span(joined.new))) <= MAX_CHANGE_CHARS:
                    changes[-1].extent = joined
                    changes[-1].differences.append(part)
                    changes[-1].is_move &= part in moved
                    continue
            changes.append(Change(extent, [part], is_move=part in moved))
        return changes

    def _moved(self) -> list[Difference]:
        long = [each for each in self.differences if each.size >= MIN_MOVED_WORDS]
        removed = {tuple(self.old.keys[each.old.start : each.old.stop]): each for each in long if not each.new}
        added = {tuple(self.new.keys[each.new.start : each.new.stop]): each for each in long if not each.old}
        return [each for words in removed.keys() & added.keys() for each in (removed[words], added[words])]

    def _in_parts(self, whole: Difference) -> Iterator[Difference]:
        """Cut a long difference, so that each change fits into a small model's context."""
        no_old, no_new = (range(side.stop, side.stop) for side in whole)
        for old, new in zip_longest(cut(self.old, whole.old), cut(self.new, whole.new)):
            yield Difference(old or no_old, new or no_new)

    def _context(self, old: int, new: int, step: int, available: int) -> int:
        """Count the words from these positions to the edge of their sentence, or as many as there is room for."""
        size, chars = 0, 0
        for count in range(available):
            was, now = old + step * count, new + step * count
            edge = now if step > 0 else now + 1
            size += len(self.new.keys[now].encode())
            # A page break or a run of spaces can lie between two words.
            chars += max(len(self.old.gap_before(was + (step < 0))), len(self.new.gap_before(edge)))
            if size > MAX_CONTEXT_BYTES or chars > MAX_CONTEXT_GAP_CHARS:
                return count
            if count >= MIN_CONTEXT_WORDS and starts_sentence(self.new, edge):
                return count
        return available


def starts_sentence(words: Words, word: int) -> bool:
    before, gap = words.keys[word - 1], words.gap_before(word)
    return "\n\n" in gap or (before in SENTENCE_ENDS and (bool(gap) or not before.isascii()))


def cut(words: Words, span: range) -> Iterator[range]:
    """Cut a long stretch, between sentences where that is possible."""
    start = span.start
    while start < span.stop:
        stop = bisect_right(words.stops, words.starts[start] + MAX_CHANGE_CHARS, start + 1, span.stop)
        if stop < span.stop:
            stop = next((at for at in range(stop, (start + stop) // 2, -1) if starts_sentence(words, at)), stop)
        yield range(start, stop)
        start = stop
