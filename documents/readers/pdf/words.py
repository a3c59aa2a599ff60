"""A page's words, each with its place and its style.

Asking PDFium about every character is slow. So a word is measured by its first and last, and only one that looks
irregular is read glyph by glyph.
"""

import math
import re
import unicodedata
from ctypes import byref, c_double, c_float, c_uint, c_void_p
from dataclasses import dataclass
from itertools import repeat
from typing import NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from ..marks import UNKNOWN_GLYPH
from . import fonts, native
from .fonts import Font
from .geometry import Box, centre, turned

LINE_END_HYPHEN = "\ufffe"  # as PDFium gives it, with no line break after it
SPACES = " \n\t\xa0\u2000-\u200b\u202f\u3000"
TOKEN = re.compile(f"[^{SPACES}{LINE_END_HYPHEN}]+{LINE_END_HYPHEN}?|{LINE_END_HYPHEN}")
LEADER = re.compile(r"[.·…](?: ?[.·…]){3,}|…{2,}|_{3,}|-{4,}|={4,}")
RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
IRREGULAR = re.compile("[\0-\x1f\x7f-\x9f¨¯´¸ˆ-˝\u0590-\u08ff\ud800-\uf8ff\ufb1d-\ufdff\ufe70-\ufefc\ufffe\uffff]")
ACCENTS = dict(
    zip("`´ˆ˜¯˘˙¨˚˝ˇ¸˛", "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328", strict=True)
)
ASCENT, DESCENT = 0.8, 0.2  # of the type size
SKEW = 8  # degrees by which a line may slope, as in a scan's text layer
DOWNWARDS = 270


class Style(NamedTuple):
    font: Font
    size: float
    baseline: float
    direction: int = 0  # in degrees. The word's coordinates are rotated by it, so that it runs from left to right.
    bold: bool = False
    red: bool = False
    invisible: bool = False


@dataclass(slots=True, eq=False)
class Word:
    """A word, or the part of a word that is in one style."""

    text: str
    left: float
    right: float
    style: Style
    order: int  # among the page's characters, in the order of drawing
    continues: bool = False  # no space was drawn before it
    struck: bool = False
    underlined: bool = False
    link: str = ""

    @property
    def top(self) -> float:
        return self.style.baseline - ASCENT * self.style.size

    @property
    def bottom(self) -> float:
        return self.style.baseline + DESCENT * self.style.size


class PageText:
    def __init__(self, page: pdfium.PdfPage) -> None:
        self.text_page = page.get_textpage()
        self.handle = byref(self.text_page.raw.contents)
        self.fonts: dict[int | None, Font] = {}
        self.styles: dict[int | None, Style] = {}
        self.matrix, self.colour = native.Output(c_float, 6), native.Output(c_uint, 4)
        self.text = self.characters()
        self.ascii_codes = False
        self.ends: dict[int, int] = {}

    def characters(self) -> str:
        """Return one character for each of PDFium's indexes."""
        count = self.text_page.count_chars()
        text: str = self.text_page.get_text_range(errors="replace")
        if len(text) != count:  # PDFium has dropped control codes, or joined surrogate pairs.
            codes = map(native.character_code, repeat(self.handle), range(count))
            text = "".join(chr(min(code, 0x10FFFF)) for code in codes).replace("\x02", LINE_END_HYPHEN)
        return text.replace("\r\n", "  ")

    def spans(self) -> list[tuple[int, int]]:
        """A row of dots, dashes or underscores is a word of its own, whatever it touches."""
        spans, start = [], 0
        if any(sign in self.text for sign in ("..", ". .", "___", "----", "====", "…", "·")):
            for leader in LEADER.finditer(self.text):
                spans += [*map(re.Match.span, TOKEN.finditer(self.text, start, leader.start())), leader.span()]
                start = leader.end()
        return [*spans, *map(re.Match.span, TOKEN.finditer(self.text, start))]

    def words(self) -> list[Word]:
        text, styles, handles, spans = self.text, self.styles, repeat(self.handle), self.spans()
        self.ends = dict(spans)
        firsts, lasts = [start for start, _ in spans], [end - 1 for _, end in spans]
        unmapped = list(map(native.is_unmapped, handles, firsts))
        if any(unmapped):
            doubtful = [text[start:end] for (start, end), flag in zip(spans, unmapped, strict=True) if flag]
            self.ascii_codes = fonts.codes_are_ascii(doubtful)
        lefts = native.character_boxes(self.handle, firsts)[0::4]
        rights = native.character_boxes(self.handle, lasts)[2::4]
        objects = list(map(native.character_object, handles, firsts))
        words = []
        for (start, end), left, right, first, following, is_unmapped in zip(
            spans, lefts, rights, objects, [*objects[1:], None], unmapped, strict=False
        ):
            token, style = text[start:end], styles.get(first) or self.style(start, first)
            is_ascii = token.isascii() and token.isprintable()
            if (
                (is_ascii or not (is_unmapped or IRREGULAR.search(token)))
                and (self.ascii_codes or not is_unmapped)
                and 0.15 < (right - left) / (style.size * (end - start)) < (1.02 if is_ascii else 1.2)
                and not (style.direction or style.font.symbolic)
                and (first == following or self.is_even(start, end, style, first))
            ):
                words.append(Word(token if is_ascii else fonts.as_typed(token), left, right, style, start))
            else:
                words += joined(self.glyphs(start, end))
        return words

    def object_at(self, index: int) -> int:
        return native.character_object(self.handle, index) or 0

    def is_even(self, start: int, end: int, style: Style, first_object: int | None) -> bool:
        """Whether a word is in one style, with no gap or step, though it may be drawn in several pieces."""
        last_object = native.character_object(self.handle, end - 1)
        if last_object == first_object:
            return True
        if style != (self.styles.get(last_object) or self.style(end - 1, last_object)):
            return False
        boxes, slack = native.character_boxes(self.handle, range(start, end)), 0.15 * style.size
        bottoms = boxes[3::4]
        return max(bottoms) - min(bottoms) < slack / 2 and all(
            -slack < left - right < slack for left, right in zip(boxes[4::4], boxes[2::4], strict=False)
        )

    def style(self, index: int, text_object: int | None) -> Style:
        handle = c_void_p(text_object)
        font_handle = native.object_font(handle)
        font = self.fonts.get(font_handle) or self.fonts.setdefault(font_handle, fonts.described(font_handle))
        a, b, c, d, _, y = self.matrix.of_all(native.character_matrix, self.handle, index)
        nominal = native.character_size(self.handle, index)
        size, baseline, direction = abs(nominal * (a * d - b * c)) / (math.hypot(a, b) or 1), -y, 0
        if b or a * nominal < 0:
            direction = round(math.degrees(math.atan2(b * nominal, a * nominal)))
            square = 90 * round(direction / 90)
            direction = (square if abs(direction - square) <= SKEW else direction) % 360
            baseline = turned(self.matrix.values[4], -y, direction)[1]
        if not font.name or size < 2:  # A Type 3 font has its own scale.
            size = self.apparent_size(index, direction, size)
        red, green, blue, _ = self.colour.of_each(native.object_colour, handle)
        mode = native.object_render_mode(handle)
        style = self.styles[text_object] = Style(
            font,
            round(size, 1),
            round(baseline, 1),
            direction,
            font.bold or mode == raw.FPDF_TEXTRENDERMODE_FILL_STROKE,
            red > 150 and max(green, blue) < 0.4 * red,
            mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE,
        )
        return style

    def apparent_size(self, index: int, direction: int, nominal: float) -> float:
        height = Box.from_pdf(*self.text_page.get_charbox(index, loose=True)).turned(direction).height
        return nominal if nominal >= 2 and height < 2 * nominal else max(height, 2.0)

    def glyphs(self, start: int, end: int) -> list[Word]:
        glyphs, boxes = [], native.character_boxes(self.handle, range(start, end))
        first, last = Box.from_pdf(*boxes[:4]), Box.from_pdf(*boxes[-4:])
        for index, at in zip(range(start, end), range(0, len(boxes), 4), strict=True):
            if self.text[index] == " ":
                continue
            text_object = native.character_object(self.handle, index)
            style = self.styles.get(text_object) or self.style(index, text_object)
            if last.top > first.bottom - 1 and abs(last.left - first.left) < 1 and self.text[start] >= "\u3000":
                style = style._replace(direction=DOWNWARDS, baseline=round(first.turned(DOWNWARDS).bottom))
            left, right = boxes[at], boxes[at + 2]
            if style.direction:
                left, right = self.extent(index, Box.from_pdf(*boxes[at : at + 4]), style.direction)
            glyphs.append(Word(self.character(index, style), left, right, style, index, continues=index > start))
        return glyphs

    def extent(self, index: int, box: Box, direction: int) -> tuple[float, float]:
        """Return where a glyph starts and ends along its line. For a slanted glyph, only the box's centre is exact."""
        seen = box.turned(direction)
        if direction % 90 == 0:
            return seen.left, seen.right
        x, y = c_double(), c_double()
        raw.FPDFText_GetCharOrigin(self.text_page, index, x, y)
        left = turned(x.value, -y.value, direction)[0]
        return left, max(left, 2 * centre(seen) - left)

    def character(self, index: int, style: Style) -> str:
        code = self.text[index]
        if code == LINE_END_HYPHEN and raw.FPDFText_IsHyphen(self.text_page, index):
            return "-"
        found = fonts.character(code, style.font, native.is_unmapped(self.handle, index), self.ascii_codes)
        return "−" if found == UNKNOWN_GLYPH and self.looks_like_minus(index, style) else fonts.as_typed(found)

    def looks_like_minus(self, index: int, style: Style) -> bool:
        ink = Box.from_pdf(*self.text_page.get_charbox(index)).turned(style.direction)
        return 0 < 3 * ink.height < ink.width and 0.1 < (style.baseline - ink.bottom) / style.size < 0.6

    def glyphs_of(self, word: Word) -> list[Word]:
        """Split a word into glyphs, unless it is already only part of a word."""
        end = self.ends.get(word.order, 0)
        return self.glyphs(word.order, end) if end - word.order == len(word.text) else [word]


def joined(glyphs: list[Word]) -> list[Word]:
    """Glyphs that touch and look alike become one word. Right-to-left ones stay apart, to be ordered later."""
    if any(RIGHT_TO_LEFT.match(glyph.text) for glyph in glyphs):
        return glyphs
    words: list[Word] = []
    for glyph in without_overprinting(glyphs):
        last = words[-1] if words else None
        if (
            last
            and last.style[1:] == glyph.style[1:]
            and last.struck == glyph.struck
            and last.left - 1 <= glyph.left < last.right + 0.5 * glyph.style.size
        ):
            last.text += glyph.text
            last.right = max(last.right, glyph.right)
        else:
            words.append(glyph)
    for word in words:
        if not word.text.isascii():
            word.text = word.text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return words


def accented(letter: str, accent: str) -> str:
    return unicodedata.normalize("NFC", letter.replace("ı", "i") + ACCENTS[accent])


def without_overprinting(glyphs: list[Word]) -> list[Word]:
    """A letter drawn twice to look bold is one letter, and so is a letter with an accent drawn over it."""
    kept = glyphs[:1]
    for glyph in glyphs[1:]:
        last = kept[-1]
        overlaps = min(last.right, glyph.right) - max(last.left, glyph.left) > 0.6 * min(
            last.right - last.left, glyph.right - glyph.left
        )
        # The letters of a ligature share one box exactly.
        if overlaps and glyph.text == last.text and (glyph.left, glyph.style) != (last.left, last.style):
            continue
        accent, letter = (last, glyph) if last.text in ACCENTS else (glyph, last)
        if overlaps and accent.text in ACCENTS and letter.text.isalpha():
            letter.text = accented(letter.text, accent.text)
            letter.continues = last.continues
            kept[-1] = letter
        else:
            kept.append(glyph)
    return kept
