"""What changed between two versions of the instructions, word by word."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Literal

import regex
from django.utils.text import normalize_newlines

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}"
WORD = regex.compile(rf"[^\W{UNSPACED}]+| +|\X")
# Matching takes quadratic time or more. Past these sizes, whole lines or whole texts are marked as changed.
MAX_CHARS_BY_WORD = 16_384
MAX_PARTS = 4000

Piece = tuple[Literal["same", "removed", "added"], str]


def aligned(before: list[str], after: list[str]) -> Iterator[tuple[str, str]]:
    """Yield each stretch of `before` with the stretch of `after` that corresponds to it."""
    if max(len(before), len(after)) > MAX_PARTS:
        before, after = ["".join(before)], ["".join(after)]
    for _tag, start, end, new_start, new_end in SequenceMatcher(str.isspace, before, after).get_opcodes():
        yield "".join(before[start:end]), "".join(after[new_start:new_end])


def differences(old: str, new: str) -> list[Piece]:
    by_word = max(len(old), len(new)) <= MAX_CHARS_BY_WORD
    before, after = (normalize_newlines(text).splitlines(keepends=True) for text in (old, new))
    pieces: list[Piece] = []
    for lines in aligned(before, after):
        parts = aligned(*map(WORD.findall, lines)) if by_word and lines[0] != lines[1] else [lines]
        for was, now in parts:
            pieces += [("same", was)] if was == now else [("removed", was), ("added", now)]
    return [(kind, text) for kind, text in pieces if text]
