"""Takes out the text that something opaque was painted over, as when a figure is corrected under a white box.

The order of drawing names the suspects. Rendering the page with and without them decides, because only that
accounts for transparency, blending and clipping.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from ctypes import c_double, c_void_p
from heapq import nlargest
from operator import attrgetter, ne
from typing import NamedTuple

import pypdfium2 as pdfium

from . import native
from .drawings import TALLEST_PAGE, Coverage, Drawings
from .geometry import Box, Placed, bounding_box, middle
from .phrases import phrases_of
from .prose import Passage
from .words import PageText, Word, joined
from .writing import phrase_text

SCALE, MOST_PIXELS = 1.5, 2_000_000
SHOWING = 0.03  # of a text's pixels: a cover may leave the tips of its letters
MOST_COVERS = 1000  # Any more are the markers of a chart.
NUDGE = 0.1  # of the type size


class Suspect(NamedTuple):
    """The glyphs of one word that lie under a cover."""

    glyphs: list[Word]
    objects: set[int]


class Rendering:
    def __init__(self, page: pdfium.PdfPage) -> None:
        scale = min(SCALE, math.sqrt(MOST_PIXELS / math.prod(page.get_size())))
        bitmap = page.render(scale=scale, grayscale=True, may_draw_forms=False)
        self.pixels, self.stride, self.size = bytes(bitmap.buffer), bitmap.stride, (bitmap.width, bitmap.height)
        self.place = bitmap.get_posconv(page).to_bitmap

    def within(self, box: Box) -> bytes:
        (x, y), (u, v) = self.place(box.left, -box.top), self.place(box.right, -box.bottom)
        seen = Box(min(x, u), min(y, v), max(x, u), max(y, v) + 1).cut_to(Box(0, 0, *self.size))
        starts = (row * self.stride + int(seen.left) for row in range(int(seen.top), int(seen.bottom)))
        return b"".join(self.pixels[start : start + max(int(seen.width), 0)] for start in starts)


def uncovered(
    page: pdfium.PdfPage, drawings: Drawings, annotations: list[Box]
) -> tuple[PageText, list[Word], list[Passage]]:
    """Return the page's text, the words that can be seen, and a remark with any others."""
    text = PageText(page)
    words = text.words()
    suspects = suspects_among(words, text, drawings, annotations)
    if not (hidden := suspects and unseen(suspects, text, page)):
        return text, words, []
    text = read_without(hidden, text, page)
    words = text.words()
    # A program that changes a line may paint over it and draw all of it again.
    shown = set(map(text_and_place, words))
    lost = [word for suspect in hidden for word in joined(suspect.glyphs) if text_and_place(word) not in shown]
    remark = "; ".join(map(phrase_text, phrases_of(lost, [])))
    return text, words, [Passage(f"[Hidden on the page: {remark}]")] if remark else []


def text_and_place(word: Word) -> tuple[str, int, int]:
    return word.text, round(word.left), round(word.top)


def on_page(word: Word) -> Box:
    return Box(word.left, word.top, word.right, word.bottom).turned(-word.style.direction)


def suspects_among(words: list[Word], text: PageText, drawings: Drawings, annotations: list[Box]) -> list[Suspect]:
    covers = drawings.covers | dict.fromkeys(annotations, len(drawings.texts))
    if not covers:
        return []
    coverage, ranks = (
        Coverage(nlargest(MOST_COVERS, covers, key=attrgetter("area"))),
        {address: rank for rank, address in enumerate(drawings.texts)},
    )

    def covers_over(box: Placed, index: int) -> list[Box]:
        y = middle(box)
        near = [each for each in coverage.near(y) if each.left < box.right and box.left < each.right]
        rank = ranks.get(text.object_at(index), math.inf) if near else 0
        return [each for each in near if covers[each] > rank and each.top < y < each.bottom]

    found = {
        word: over
        for word in words
        if (word.style.direction or coverage.near(word.style.baseline - 0.3 * word.style.size))
        and not word.style.invisible
        and (over := covers_over(on_page(word) if word.style.direction else word, word.order))
    }
    if 2 * len(found) > len(words):  # Some scans keep their text layer behind the picture.
        pictures = set(drawings.pictures)
        found = {word: over for word, over in found.items() if pictures.isdisjoint(over)}
    suspects = []
    for word in found:
        glyphs = [
            glyph
            for glyph in text.glyphs(word.order, min(word.order + len(word.text), len(text.text)))
            if any(cover.holds(on_page(glyph)) for cover in covers_over(on_page(glyph), glyph.order))
        ]
        if glyphs:
            suspects.append(Suspect(glyphs, {text.object_at(glyph.order) for glyph in glyphs}))
    return suspects


def unseen(suspects: list[Suspect], text: PageText, page: pdfium.PdfPage) -> list[Suspect]:
    objects = {address for suspect in suspects for address in suspect.objects}
    with_text = Rendering(page)
    set_drawn(objects, False)
    without_text = Rendering(page)
    set_drawn(objects, True)
    found = []
    for suspect in suspects:
        ink = bounding_box([Box.from_pdf(*text.text_page.get_charbox(glyph.order)) for glyph in suspect.glyphs])
        before, after = with_text.within(ink), without_text.within(ink)
        if before and sum(map(ne, before, after)) <= SHOWING * len(before):
            found.append(suspect)
    return found


def set_drawn(objects: set[int], is_drawn: bool) -> None:
    for address in objects:
        native.set_object_active(c_void_p(address), is_drawn)


def read_without(hidden: list[Suspect], text: PageText, page: pdfium.PdfPage) -> PageText:
    """PDFium drops a glyph that repeats an earlier one at its place, so 150 over 120 would read as 5.

    Before the page is read again, wholly hidden objects are therefore taken off it, and partly hidden ones nudged.
    """
    places: dict[int, set[int]] = defaultdict(set)
    gone = {glyph.order for suspect in hidden for glyph in suspect.glyphs}
    partly_shown = set()
    for index, address, place in characters_by_object(text):
        if index in gone:
            places[address].add(place)
        else:
            partly_shown.add(address)
    set_drawn(places.keys() - partly_shown, False)
    for address in places:
        rise = NUDGE * text.styles[address].size if address in partly_shown else TALLEST_PAGE
        native.transform_object(c_void_p(address), *map(c_double, (1, 0, 0, 1, 0, rise)))
    text = PageText(page)
    gone = {index for index, address, place in characters_by_object(text) if place in places.get(address, ())}
    text.text = "".join(" " if index in gone else character for index, character in enumerate(text.text))
    return text


def characters_by_object(text: PageText) -> Iterator[tuple[int, int, int]]:
    """Yield each character's index, its object, and its number in that object, which is the same in every reading."""
    counts = Counter[int]()
    for index, character in enumerate(text.text):
        if not character.isspace():
            counts[address := text.object_at(index)] += 1
            yield index, address, counts[address]
