"""Finds where two sequences of words differ, in time and memory that grow in step with their lengths."""

from bisect import bisect_left
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz.distance import Indel

# These scripts put no spaces between words, so each of their characters is compared as one.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
# rapidfuzz keeps a bit for each pair of words, so it is given no more pairs than a window of this size has.
WINDOW = 8000
ANCHOR_WORDS = 8
# Phrases are sampled by their hash, so both sides keep the same ones.
PHRASES_PER_SAMPLE = 13
# In a repetitive text, a few phrases are unique by chance, and would pair places that are far apart.
MIN_ANCHORED_SHARE = 0.05
MAX_CHANCE_MATCH = 4
MAX_DIFFERENCES = 20_000


class Difference(NamedTuple):
    """The positions of the words that were removed, and of those that stand in their place."""

    old: range
    new: range

    @property
    def size(self) -> int:
        return len(self.old) + len(self.new)

    def through(self, later: "Difference") -> "Difference":
        return Difference(range(self.old.start, later.old.stop), range(self.new.start, later.new.stop))


def differences(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[Difference]:
    """Return them in order. At least one unchanged word lies between two."""
    # rapidfuzz compares hashes, which two words could share.
    numbers: dict[Hashable, int] = {}
    before, after = ([numbers.setdefault(word, len(numbers)) for word in words] for words in (old, new))
    whole = trimmed(before, after, Difference(range(len(before)), range(len(after))))
    parts = [whole] if fits(whole) else between_anchors(before, after, whole)
    found = [each for part in parts for each in by_windows(before, after, part)]
    return consolidated(before, after, coarsened(found))


def fits(part: Difference) -> bool:
    return len(part.old) * len(part.new) <= WINDOW**2


def trimmed(old: Sequence[Hashable], new: Sequence[Hashable], part: Difference) -> Difference:
    """Leave out the words at either end that both sides share."""
    (was, now), start, end = part, 0, 0
    shorter = min(len(was), len(now))
    while start < shorter and old[was[start]] == new[now[start]]:
        start += 1
    while start + end < shorter and old[was[-end - 1]] == new[now[-end - 1]]:
        end += 1
    return Difference(range(was.start + start, was.stop - end), range(now.start + start, now.stop - end))


def unique_phrases(words: list[int], span: range) -> dict[int, int]:
    """Map the hash of each phrase that occurs once to its position. An anchor only cuts, so a collision is harmless."""
    places: dict[int, int] = {}
    phrases = zip(*(words[span.start + shift : span.stop] for shift in range(ANCHOR_WORDS)), strict=False)
    for place, phrase in enumerate(map(hash, phrases), span.start):
        if phrase % PHRASES_PER_SAMPLE == 0:
            places[phrase] = -1 if phrase in places else place
    return {phrase: place for phrase, place in places.items() if place >= 0}


def longest_rising(values: list[int]) -> list[int]:
    """Return the indexes of a longest rising subsequence."""
    ends: list[int] = []
    previous = []
    for index, value in enumerate(values):
        length = bisect_left(ends, value, key=values.__getitem__) if ends and value < values[ends[-1]] else len(ends)
        previous.append(ends[length - 1] if length else -1)
        ends[length : length + 1] = [index]
    chain = ends[-1:]
    while chain and previous[chain[-1]] >= 0:
        chain.append(previous[chain[-1]])
    return chain[::-1]


def between_anchors(old: list[int], new: list[int], whole: Difference) -> Iterator[Difference]:
    """Cut both sides at phrases that each of them has once, and in the same order."""
    in_old, in_new = unique_phrases(old, whole.old), unique_phrases(new, whole.new)
    shared = [phrase for phrase in in_old if phrase in in_new]
    chain = longest_rising([in_new[phrase] for phrase in shared])
    was, now = whole.old.start, whole.new.start
    if len(chain) * PHRASES_PER_SAMPLE >= MIN_ANCHORED_SHARE * min(map(len, whole)):
        for index in chain:
            old_cut, new_cut = in_old[shared[index]], in_new[shared[index]]
            if old[was:old_cut] != new[now:new_cut]:
                yield Difference(range(was, old_cut), range(now, new_cut))
            was, now = old_cut, new_cut
    yield Difference(range(was, whole.old.stop), range(now, whole.new.stop))


def by_windows(old: list[int], new: list[int], rest: Difference) -> Iterator[Difference]:
    """Align a window at a time. Only its first half is kept, because its edge distorts the second."""
    while True:
        is_last = fits(rest)
        was, now = rest if is_last else (rest.old[:WINDOW], rest.new[:WINDOW])
        blocks = Indel.opcodes(old[was.start : was.stop], new[now.start : now.stop]).as_matching_blocks()
        old_done = new_done = 0
        # The last block is empty, and lies at the window's end.
        for old_start, new_start, size in ((block.a, block.b, block.size) for block in blocks):
            if (old_start, new_start) != (old_done, new_done):
                yield Difference(was[old_done:old_start], now[new_done:new_start])
            size = size if is_last else min(size, WINDOW // 2)
            old_done, new_done = old_start + size, new_start + size
            if not is_last and old_done + new_done >= WINDOW:
                break
        if is_last:
            return
        rest = Difference(rest.old[old_done:], rest.new[new_done:])


def coarsened(found: list[Difference]) -> list[Difference]:
    """Join the closest differences until few enough are left. Each one costs time in all that follows."""
    if len(found) <= MAX_DIFFERENCES:
        return found
    gaps = [later.old.start - each.old.stop for each, later in pairwise(found)]
    widest_joined = sorted(gaps)[-MAX_DIFFERENCES]
    starts = [0, *(index for index, gap in enumerate(gaps, 1) if gap > widest_joined), len(found)]
    return [found[start].through(found[stop - 1]) for start, stop in pairwise(starts)]


def consolidated(old: list[int], new: list[int], found: Iterable[Difference]) -> list[Difference]:
    """Join neighbours wherever that marks no more words. An inserted sentence is often found in several pieces."""
    kept: list[Difference] = []
    for each in found:
        while kept and each.old.start - kept[-1].old.stop <= kept[-1].size + each.size:
            joined = trimmed(old, new, kept[-1].through(each))
            if joined.size > kept[-1].size + each.size:
                break
            each = joined
            kept.pop()
        if each.size:
            kept.append(each)
    return kept


def without_chance_matches(
    found: Iterable[Difference], is_telling: Callable[[range], bool] = lambda _old_words: False
) -> list[Difference]:
    """A rewritten passage shares "of the" and commas with the old one. It is easier to read as one difference."""
    kept: list[Difference] = []
    for each in found:
        while kept:
            gap, shorter = each.old.start - kept[-1].old.stop, min(max(map(len, one)) for one in (kept[-1], each))
            if gap > MAX_CHANCE_MATCH or gap >= shorter or is_telling(range(kept[-1].old.stop, each.old.start)):
                break
            each = kept.pop().through(each)
        kept.append(each)
    return kept
