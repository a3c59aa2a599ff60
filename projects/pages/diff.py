"""What changed between two versions of the instructions, word by word. Their spaces and line breaks count too."""

from typing import Literal

import regex
from django.utils.text import normalize_newlines

from core import alignment

WORD = regex.compile(rf"[^\W{alignment.UNSPACED}]+| +|\X")

Piece = tuple[Literal["same", "removed", "added"], str]


def differences(old: str, new: str) -> list[Piece]:
    before, after = (WORD.findall(normalize_newlines(text)) for text in (old, new))
    pieces: list[Piece] = []
    done = 0
    for was, now in alignment.without_chance_matches(alignment.differences(before, after)):
        pieces.append(("same", "".join(before[done : was.start])))
        pieces.append(("removed", "".join(before[was.start : was.stop])))
        pieces.append(("added", "".join(after[now.start : now.stop])))
        done = was.stop
    pieces.append(("same", "".join(before[done:])))
    return [(kind, text) for kind, text in pieces if text]
