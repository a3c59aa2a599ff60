"""Pairs a removed passage with an added one that has the same words, or nearly."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import chain, pairwise
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import Indel

from core.alignment import Difference
from documents.comparing.words import Words

MIN_WORDS = 8
MIN_SIMILARITY = 0.7
# Every removed passage is measured against every added one. Past this, only exact copies are looked for.
MAX_PAIRS_OF_WORDS = 20_000**2
MAX_CANDIDATES = 3


class Passage(NamedTuple):
    difference: int
    words: range
    keys: tuple[str, ...]


def whole(_words: Words, span: range) -> list[range]:
    return [span]


def paragraphs(words: Words, span: range) -> list[range]:
    starts = [word for word in span[1:] if words.starts_paragraph(word)]
    return [range(*edges) for edges in pairwise([span.start, *starts, span.stop])]


def passages(words: Words, spans: dict[int, range], cut: Callable[[Words, range], list[range]]) -> list[Passage]:
    parts = ((index, part) for index, span in spans.items() if len(span) >= MIN_WORDS for part in cut(words, span))
    return [Passage(at, part, tuple(words.keys_of(part))) for at, part in parts if len(part) >= MIN_WORDS]


def copies(removed: list[Passage], added: list[Passage]) -> Iterator[tuple[Passage, Passage]]:
    waiting = defaultdict(list)
    for each in reversed(added):
        waiting[each.keys].append(each)
    return ((each, waiting[each.keys].pop()) for each in removed if waiting[each.keys])


def lookalikes(removed: list[Passage], added: list[Passage]) -> Iterator[tuple[Passage, Passage]]:
    """Yield the most alike first."""
    if not 0 < sum(len(each.keys) for each in removed) * sum(len(each.keys) for each in added) <= MAX_PAIRS_OF_WORDS:
        return
    # rapidfuzz reads a string in place, but would convert a list again for each pair.
    letters: dict[str, str] = {}
    before, after = (
        ["".join(letters.setdefault(key, chr(len(letters))) for key in each.keys) for each in side]
        for side in (removed, added)
    )
    scored = [
        (-score, was, now)
        for was, text in enumerate(before)
        for _text, score, now in process.extract(
            text, after, scorer=Indel.normalized_similarity, score_cutoff=MIN_SIMILARITY, limit=MAX_CANDIDATES
        )
    ]
    yield from ((removed[was], added[now]) for _score, was, now in sorted(scored))


def moves_among(found: list[Difference], old: Words, new: Words) -> list[Difference]:
    """Return the old and the new place of each passage that moved. It is one side of a difference, or a paragraph."""
    was = {index: each.old for index, each in enumerate(found)}
    now = {index: each.new for index, each in enumerate(found)}
    moves: list[Difference] = []
    for cut in (whole, paragraphs):
        removed, added = passages(old, was, cut), passages(new, now, cut)
        gone: set[range] = set()
        come: set[range] = set()
        for source, target in chain(copies(removed, added), lookalikes(removed, added)):
            if source.difference != target.difference and source.words not in gone and target.words not in come:
                moves.append(Difference(source.words, target.words))
                gone.add(source.words)
                come.add(target.words)
                was.pop(source.difference, None)
                now.pop(target.difference, None)
    return moves


def with_moves_apart(found: list[Difference], moves: list[Difference]) -> Iterator[Difference]:
    """Cut the differences so that each moved passage is one removal and one addition."""
    sources, targets = ({move[side].start: move[side] for move in moves} for side in (0, 1))

    def pieces(span: range, moved: dict[int, range]) -> list[range]:
        cuts = {edge for word in span if word in moved for edge in (word, moved[word].stop)}
        return [range(*edges) for edges in pairwise(sorted({span.start, span.stop, *cuts}))]

    for each in found:
        if sources.keys().isdisjoint(each.old) and targets.keys().isdisjoint(each.new):
            yield each
        else:
            yield from (Difference(piece, each.new[:0]) for piece in pieces(each.old, sources))
            yield from (Difference(each.old[len(each.old) :], piece) for piece in pieces(each.new, targets))
