"""Infers a font's style from its name, and the characters of glyphs that have no Unicode mapping."""

import ctypes
import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from pypdfium2 import raw

from .. import symbols
from ..marks import UNKNOWN_GLYPH
from .native import narrow_string

SUBSET_PREFIX = re.compile(r"^[A-Z]{6}\+")
BOLD = re.compile(r"(?i)bold|black|heavy|demi|-medi(?:ital)?$|-bd|^(?:cm|ec|sf)(?:ss)?bx|^cmb\d")
ITALIC = re.compile(r"(?i)ital|obli|-[a-z]*it$|^(?:cm|ec|sf)(?:bx)?(?:ti|mi|sl)")
MONOSPACED = re.compile(r"(?i)courier|mono(?!type)|monl|consol|menlo|typewriter|^(?:cm|ec|sf|tx)(?:sl|i)?tt")
# TeX's two encodings keep ligatures, quotation marks and dashes at these codes.
TEX_CODES = dict(
    zip("\x0b\x0c\r\x0e\x0f\x1b\x1c\x1d\x1e\x1f", ["ff", "fi", "fl", "ffi", "ffl"] * 2, strict=True)
) | dict(zip("\x10\x11\x15\x16", "“”–—", strict=True))
WORDLIKE = re.compile(r"\W*(?=[A-Za-z]*[aeiouy])[A-Za-z][a-z\x0b-\x0f\x1b-\x1f]{2,}\W*")
LETTER = re.compile("[A-Za-z]")
NO_CHARACTER = re.compile("[\0-\x1f\x7f-\x9f\ue000-\uf8ff\ufffe\uffff]")
# Nobody searches for these: ligatures, joined Arabic forms, and radicals that look like Chinese characters.
PRESENTATION_FORMS = re.compile("[\u2f00-\u2fdf\ufb00-\ufdff\ufe70-\ufefc]+")
# PDFium has already mapped these signs in a symbol font, so they must not be mapped again.
LATIN_1_SIGNS = "°±×÷¬®©µ·•…ƒ€"


class Font(NamedTuple):
    name: str
    bold: bool = False
    monospaced: bool = False
    symbolic: bool = False
    italic: bool = False


def described(handle: int | None) -> Font:
    return named(narrow_string(raw.FPDFFont_GetBaseFontName, ctypes.cast(handle or 0, raw.FPDF_FONT)))


@lru_cache(maxsize=256)
def named(base_name: str) -> Font:
    name = SUBSET_PREFIX.sub("", base_name)
    family = re.split("[,-]", name)[0]
    return Font(
        family,
        bold=bool(BOLD.search(name)),
        monospaced=bool(MONOSPACED.search(name)),
        symbolic=symbols.is_symbol_font(family),
        italic=bool(ITALIC.search(name)),
    )


def codes_are_ascii(unmapped_words: list[str]) -> bool:
    """Fonts made by TeX and by printer drivers often name no characters, yet keep each letter at its usual code."""
    wordlike = sum(bool(WORDLIKE.fullmatch(word)) for word in unmapped_words)
    return wordlike >= max(2, sum(bool(LETTER.search(word)) for word in unmapped_words) / 5)


def character(code: str, font: Font, unmapped: bool, ascii_codes: bool) -> str:
    if font.symbolic and code > " " and (unmapped or code not in LATIN_1_SIGNS):
        return symbols.with_unknown_marked(symbols.as_drawn(code, font.name))
    if unmapped:
        return TEX_CODES.get(code, code if " " < code <= "~" else UNKNOWN_GLYPH) if ascii_codes else UNKNOWN_GLYPH
    return NO_CHARACTER.sub(UNKNOWN_GLYPH, code)


def as_typed(text: str) -> str:
    return PRESENTATION_FORMS.sub(lambda forms: unicodedata.normalize("NFKC", forms[0]), text)
