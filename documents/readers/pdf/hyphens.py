"""Tells a hyphen that only breaks a word at a line's end from one that belongs to it, by the document's other words."""

import re
import string
from itertools import pairwise

from .writing import BREAK_HYPHEN

PUNCTUATION = string.punctuation + "“”‘’„«»"
LETTERS = re.compile(r"[^\W\d_]*")
LONGEST_WORD = 40
CONJUNCTIONS = {"and", "or", "und", "oder"}  # as in "short- and long-term"
BREAKS_TO_JUDGE = 10


def with_hyphens_resolved(pages: list[str]) -> list[str]:
    pieces = [page.split(BREAK_HYPHEN) for page in pages]
    breaks = [halves(before, after) for page in pieces for before, after in pairwise(page)]
    if not breaks:
        return pages
    vocabulary = {word.strip(PUNCTUATION) for word in set(" ".join(pages).lower().replace("|", " ").split())}
    # A browser ends a line only at a hyphen that the word already has.
    breaks_words = len(breaks) < BREAKS_TO_JUDGE or 5 * sum(start + end in vocabulary for start, end in breaks) > len(
        breaks
    )
    joints = (joint(start, end, vocabulary, breaks_words) for start, end in breaks)
    return [page[0] + "".join(next(joints) + piece for piece in page[1:]) for page in pieces]


def halves(before: str, after: str) -> tuple[str, str]:
    start, end = (LETTERS.findall(text.lower())[0] for text in (before[:-LONGEST_WORD:-1], after[:LONGEST_WORD]))
    return start[::-1], end


def joint(start: str, end: str, vocabulary: set[str], breaks_words: bool) -> str:
    if start + end in vocabulary:
        return ""
    if end in CONJUNCTIONS:
        return "- "
    if f"{start}-{end}" in vocabulary:
        return "-"
    if breaks_words:
        return "-" if start in vocabulary and end in vocabulary and min(len(start), len(end)) > 2 else ""
    return "-" if start in vocabulary or end in vocabulary else ""
