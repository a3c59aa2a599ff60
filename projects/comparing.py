"""What changed between two versions of the instructions, word by word."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Literal

import regex

from core.pages import with_plain_newlines

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}"
WORD = regex.compile(rf"[^\W{UNSPACED}]+| +|\X")
# Matching words takes more than quadratic time, so a longer stretch of changed lines is marked as a whole.
MAX_WORDS = 4000

Piece = tuple[Literal["same", "removed", "added"], str]


def changed_words(old: str, new: str) -> Iterator[Piece]:
    before, after = WORD.findall(old), WORD.findall(new)
    if max(len(before), len(after)) > MAX_WORDS:
        before, after = [old], [new]
    for tag, start, end, new_start, new_end in SequenceMatcher(str.isspace, before, after).get_opcodes():
        if tag == "equal":
            yield "same", "".join(before[start:end])
        else:
            yield "removed", "".join(before[start:end])
            yield "added", "".join(after[new_start:new_end])


def differences(old: str, new: str) -> list[Piece]:
    before, after = (with_plain_newlines(text).splitlines(keepends=True) for text in (old, new))
    pieces: list[Piece] = []
    for tag, start, end, new_start, new_end in SequenceMatcher(None, before, after).get_opcodes():
        was, now = "".join(before[start:end]), "".join(after[new_start:new_end])
        pieces += [("same", was)] if tag == "equal" else changed_words(was, now)
    return [(kind, text) for kind, text in pieces if text]
