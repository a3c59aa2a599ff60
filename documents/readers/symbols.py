"""Maps symbol fonts to Unicode: an m in Symbol is drawn as μ, and a þ in Wingdings as ☒."""

import re

from .marks import UNKNOWN_GLYPH


def from_codes(rows: dict[int, str]) -> dict[int, str]:
    """Each row holds the characters of consecutive codes."""
    return {code: character for first, row in rows.items() for code, character in enumerate(row, first)}


SYMBOL = {
    0x21: "!∀#∃%&∋()∗+,−./0123456789:;<=>?",
    0x40: "≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_",
    0x60: "‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼",
    0xA0: "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵",
    0xC0: "ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓",
    0xE0: "◊⟨®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪",
    0xF1: "⟩∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭",
}
# We map only the dingbats that carry meaning: boxes, ticks, arrows, numbers and bullets.
WINGDINGS = {
    0x21: "✏✂✁",
    0x28: "☎✆✉✉",
    0x36: "⌛⌨",
    0x3F: "✍✍✌👌👍👎☜☞☝☟✋☺😐☹💣☠⚐⚑✈☼💧❄",
    0x6C: "●❍■☐☐☐☐⬧⧫◆❖⬥☒",
    0x80: "⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿",
    0x9E: "·•▪○○○◉◎○▪☐✦✦★✶✴✹✵",
    0xD5: "⌫⌦◄➢▲▼",
    0xDF: "←→↑↓↖↗↙↘←→↑↓↖↗↙↘⇦⇨⇧⇩⬄⇳",
    0xFB: "✗✓☒☒",
}
WINGDINGS_2 = {
    0x4F: "✗✓☒☒☒☒",
    0x69: "⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿",
    0x95: "••●●○○○○◉◉▪▪■■☐☐☐☐",
}
WINGDINGS_3 = {0x21: "←→↑↓↖↗↙↘", 0x66: "←→↑↓↖↗↙↘↔↕▲▼△▽◀▶◁▷◣◢◤◥◂▸▴▾▲▼◀▶"}
WEBDINGS = {0x33: "◀▶▲▼", 0x61: "✓", 0x63: "☐", 0x67: "■", 0x6E: "●", 0x72: "✗"}
FONTS = {
    # The last two are Linux's substitutes for Symbol.
    **dict.fromkeys(["symbol", "symbolmt", "symbolps", "standardsymbolsps", "standardsyml"], from_codes(SYMBOL)),
    "wingdings": from_codes(WINGDINGS),
    "wingdings2": from_codes(WINGDINGS_2),
    "wingdings3": from_codes(WINGDINGS_3),
    "webdings": from_codes(WEBDINGS),
}
# Windows stores a code of such a font as itself, or moved into this part of Unicode's private area.
PRIVATE_CODES = range(0xF020, 0xF100)
PRIVATE_USE = re.compile("[\ue000-\uf8ff]")
WINDOWS_CODES = {bytes([code]).decode("cp1252", "ignore"): code for code in range(0x80, 0xA0)}


def is_symbol_font(font: str) -> bool:
    return font_key(font) in FONTS


def as_drawn(text: str, font: str) -> str:
    """Return what the text shows in that font. A glyph with no known character becomes U+FFFD."""
    glyphs = FONTS.get(font_key(font))
    return "".join(glyph(character, glyphs) for character in text) if glyphs else text


def with_unknown_marked(text: str) -> str:
    """A private character means something only in its own font."""
    return PRIVATE_USE.sub(UNKNOWN_GLYPH, text)


def font_key(font: str) -> str:
    return font.strip("'\"").replace(" ", "").lower().removesuffix("-regular")


def glyph(character: str, glyphs: dict[int, str]) -> str:
    code = WINDOWS_CODES.get(character, ord(character))
    if code in PRIVATE_CODES:
        code &= 0xFF
    if code <= 0x20:
        return chr(code)
    if code > 0xFF or character == "\xa0":  # The font lacks it, so another font draws it.
        return character
    return glyphs.get(code, UNKNOWN_GLYPH)
