"""Words for the emoji that no installed font can draw, in the converter's process."""

import re
from functools import partial

import emoji
import regex
import typst

from documents.typesetting import compiler, fonts

# typst's own fonts have these signs, which read better in a table than "check mark button".
PLAIN_SIGNS = dict(zip("✅❌❎❗❓⭐➕➖", "✓✗✗!?★+−", strict=True))
KEYCAP = "\u20e3"
# Text fonts have some of these, but in black, where a green circle looks like a red one.
NEEDS_COLOUR = regex.compile(r"\p{Emoji_Presentation}")


def can_be_drawn(symbol: str, installed: typst.Fonts) -> bool:
    try:
        compiler.check_glyphs(symbol, fonts.COLOUR_EMOJI, installed, fallback=not NEEDS_COLOUR.search(symbol))
    except compiler.MissingGlyph:
        return False
    return True


def in_words(symbol: str, language: str) -> str:
    if symbol.endswith(KEYCAP):
        return f"({symbol[0]})"
    if symbol[0] in PLAIN_SIGNS:
        return PLAIN_SIGNS[symbol[0]]
    name = partial(emoji.demojize, delimiters=("[", "]"))
    # The newest emoji have only an English name.
    return re.sub("_+", " ", name(name(symbol, language=language)))


def stand_ins(text: str) -> dict[str, str]:
    """Map each emoji of the text that has no glyph to what is printed instead, in the text's language."""
    language, installed = fonts.language_of(text) or "en", typst.Fonts()
    symbols = set(fonts.EMOJI.findall(text))
    return {symbol: in_words(symbol, language) for symbol in symbols if not can_be_drawn(symbol, installed)}
