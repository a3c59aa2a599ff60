"""Keeps an ornament in a letterhead from blocking every PDF."""

import re
import unicodedata
from functools import lru_cache

from documents.typesetting import compiler

# Symbol fonts keep their signs at private code points, which no other font can draw.
UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ue000-\uf8ff\ufe0e\ufe0f\ufeff]")


def without_font(text: str) -> str | None:
    try:
        if not text.isascii():
            compiler.check_glyphs(text, [])
    except compiler.MissingGlyph as missing:
        return str(missing)
    return None


@lru_cache(maxsize=1000)
def is_lost_ornament(character: str) -> bool:
    return unicodedata.category(character) in {"So", "Co", "Cn"} and bool(without_font(character))


def printable(text: str) -> str:
    return "".join(character for character in UNPRINTABLE.sub("", text) if not is_lost_ornament(character))
