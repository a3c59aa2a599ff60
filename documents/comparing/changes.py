"""Compares two texts, and groups the differences into changes that can be read alone."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice, pairwise, takewhile, zip_longest

from core import alignment
from core.alignment import Difference
from documents.comparing.clauses import with_whole_clauses
from documents.comparing.layout import CELL, LINK, Mark, Syntax, marks_in
from documents.comparing.margins import margins_in
from documents.comparing.moves import moves_among, with_moves_apart
from documents.comparing.words import SENTENCE_ENDS, Words

MAX_WORDS_OF_LAYOUT = 100
MAX_HEADERS_IN_BODY = 100
MAX_CHANGE_CHARS = 1000
MIN_CONTEXT_WORDS = 4
# Bytes give English and Chinese about the same amount of meaning.
MAX_CONTEXT_BYTES = 110
MAX_CONTEXT_GAP_CHARS = 300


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

    @cached_property
    def links(self) -> set[str]:
        return {link["label"] for link in LINK.finditer(self.content)} if self.has_markup else set()

    @property
    def has_markup(self) -> bool:
        return self.syntax in {Syntax.MARKDOWN, Syntax.CONVERTED}

    def words_beside(self, other: "Text") -> Words:
        # A PDF's tables are guessed, so their empty cells are not those of the file that it was made from.
        has_like_tables = other.has_markup and bool(self.page_starts) == bool(other.page_starts)
        marks = marks_in(self.content, self.syntax, shared_links=other.links, with_empty_cells=has_like_tables)
        return Words(self.content, [*map(Mark, self.margins), *marks], has_tables=self.has_markup)

    def margins_beside(self, other: "Text") -> dict[str, tuple[str, Counter[int]]]:
        """Map the words of each header and footer to how it is shown, and to the pages that have it."""
        pages = defaultdict(list)
        for place, wording in self.margins.items():
            pages[wording].append(bisect_right(self.page_starts, place.start))
        found: dict[str, tuple[str, Counter[int]]] = {}
        for wording, numbers in pages.items():
            marks = marks_in(wording, self.syntax, shared_links=other.links, with_empty_cells=False)
            if (words := Words(wording, marks, has_tables=self.has_markup)).keys:
                shown = " ".join(words.shown(0, len(wording)).replace(CELL, " ").split())
                found.setdefault(spaced(words.keys), (shown, Counter()))[1].update(numbers)
        return found

    def margins_missing_from(self, other: "Text", in_its_body: Iterable[Sequence[str]]) -> Iterator[str]:
        """A file of one page has its header `in_its_body`, since nothing there repeats."""
        theirs, body = other.margins_beside(self), "".join(islice(set(map(spaced, in_its_body)), MAX_HEADERS_IN_BODY))
        for words, (shown, pages) in self.margins_beside(other).items():
            if words not in theirs:
                if words not in body:
                    yield shown
            # Forms may end in “Approved” or “Rejected” so often that both look like footers.
            elif 0 < len(self.page_starts) == len(other.page_starts) and (only_here := pages - theirs[words][1]):
                yield f"[Page {min(only_here)}] {shown}"


def spaced(keys: Sequence[str]) -> str:
    return f" {' '.join(keys)} "


@dataclass
class Change:
    """Differences that lie close together. `extent` adds their context.

    The extent of a move is the passage in its old and its new place, and its differences are the edits within it.
    """

    extent: Difference
    differences: list[Difference]
    is_move: bool = False


class Comparison:
    def __init__(self, old: Text, new: Text) -> None:
        self.old, self.new = old.words_beside(new), new.words_beside(old)
        found = alignment.differences(self.old.keys, self.new.keys)
        layout = list(filter(self._is_layout, found))
        # Running headers are no changes, but one that differs may hold a date or an amount.
        self.old_margins = list(old.margins_missing_from(new, (self.new.keys_of(each.new) for each in layout)))
        self.new_margins = list(new.margins_missing_from(old, (self.old.keys_of(each.old) for each in layout)))
        # Two neighbours share the room between them, so that they cannot slide into each other.
        room = [gap // 2 if 0 < index < len(found) else gap for index, gap in enumerate(self._gaps(found))]
        ignored = set(layout)
        slid = [
            self._at_line_start(each, *around)
            for each, around in zip(found, pairwise(room), strict=True)
            if each not in ignored
        ]
        self.differences = with_whole_clauses(
            alignment.without_chance_matches(slid, self._opens_row), self.old, self.new
        )

    def _opens_row(self, old_words: range) -> bool:
        """A row's first word names it, so it is no chance match."""
        return any(map(self.old.starts_row, old_words))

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
        """They are in the order of the new text, so a moved passage is listed where it now stands."""
        moves = moves_among(self.differences, self.old, self.new)
        sources, targets = {move.old for move in moves}, {move.new: move for move in moves}
        parts = [
            part
            for each in with_moves_apart(self.differences, moves)
            for part in ([each] if each.old in sources or each.new in targets else self._in_parts(each))
        ]
        changes: list[Change] = []
        last: Change | None = None
        for part, (before, after) in zip(parts, pairwise(self._gaps(parts)), strict=True):
            if part.old in sources or part.new in targets:
                changes += self._moved(targets[part.new]) if part.new else []
                last = None
                continue
            lead = self._context(part.old.start - 1, part.new.start - 1, -1, before)
            trail = self._context(part.old.stop, part.new.stop, 1, after)
            extent = Difference(*(range(side.start - lead, side.stop + trail) for side in part))
            if last and (not before or extent.new.start < last.extent.new.stop) and self._extend(last, extent):
                last.differences.append(part)
            else:
                changes.append(last := Change(extent, [part]))
        return changes

    def _extend(self, change: Change, extent: Difference) -> bool:
        """Extend a change, unless that would make it too long."""
        joined = change.extent.through(extent)
        if fits := max(len(self.old.span(joined.old)), len(self.new.span(joined.new))) <= MAX_CHANGE_CHARS:
            change.extent = joined
        return fits

    def _moved(self, move: Difference) -> list[Change]:
        changes: list[Change] = []
        for part, is_edit in self._stretches(move):
            if not changes or not self._extend(changes[-1], part):
                changes.append(Change(part, [], is_move=True))
            changes[-1].differences += [part] if is_edit else []
        return changes

    def _stretches(self, move: Difference) -> Iterator[tuple[Difference, bool]]:
        """Yield all of a moved passage in short parts, and whether each is an edit."""
        found = alignment.differences(self.old.keys_of(move.old), self.new.keys_of(move.new))
        placed = (Difference(move.old[was.start : was.stop], move.new[now.start : now.stop]) for was, now in found)
        end = Difference(*(range(side.stop, side.stop) for side in move))
        was, now = move.old.start, move.new.start
        for edit in [*alignment.without_chance_matches(each for each in placed if not self._is_layout(each)), end]:
            for part in self._in_parts(Difference(range(was, edit.old.start), range(now, edit.new.start))):
                yield part, False
            yield from ((part, True) for part in self._in_parts(edit))
            was, now = edit.old.stop, edit.new.stop

    def _in_parts(self, whole: Difference) -> Iterator[Difference]:
        """Cut a long difference, so that each change fits into a small model's context."""
        no_old, no_new = (range(side.stop, side.stop) for side in whole)
        for old, new in zip_longest(cut(self.old, whole.old), cut(self.new, whole.new)):
            yield Difference(old or no_old, new or no_new)

    def _context(self, old: int, new: int, step: int, available: int) -> int:
        """Count the words from these positions to the edge of their sentence, or as many as there is room for."""
        size, chars, whole_rows = 0, 0, None
        for count in range(available):
            was, now = old + step * count, new + step * count
            edge = now if step > 0 else now + 1
            size += len(self.new.keys[now].encode())
            # A page break or a run of spaces can lie between two words.
            chars += max(len(self.old.gap_before(was + (step < 0))), len(self.new.gap_before(edge)))
            whole_rows = count if self.new.starts_row(edge) else whole_rows
            if size > MAX_CONTEXT_BYTES or chars > MAX_CONTEXT_GAP_CHARS:
                return whole_rows or count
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
            stop = next(
                (
                    at
                    for at in range(stop, (start + stop) // 2, -1)
                    if starts_sentence(words, at) or words.starts_row(at)
                ),
                stop,
            )
        yield range(start, stop)
        start = stop
