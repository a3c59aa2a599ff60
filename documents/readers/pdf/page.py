"""Reads one page."""

import math
from collections import defaultdict
from dataclasses import dataclass

import pypdfium2 as pdfium

from . import figures, forms, grids, markings
from .annotations import Annotations, annotations_of
from .covered import uncovered
from .drawings import Drawings, Rules, drawn_on, is_small_square
from .fractions import with_fractions
from .geometry import Box, bounding_box, middle, partition
from .layout import laid_out
from .phrases import phrases_of
from .prose import Passage
from .round_boxes import with_round_boxes
from .scans import looks_garbled
from .spaced_letters import with_spaced_letters_joined
from .word_index import WordIndex
from .words import DESCENT, PageText, Word
from .writing import phrase_text

LARGE_PICTURES = 0.2  # of the page's area
LITTLE_TEXT = 500  # characters: a stamp, a letterhead or a caption
LETTERHEAD = 0.15  # of the page's height, at its top and at its foot
FEW_STROKES = 20


@dataclass
class Page:
    passages: list[Passage]
    comments: list[str]
    garbled: bool
    is_scan: bool  # Pictures cover most of the page.
    needs_scan: bool


def read_page(document: pdfium.PdfDocument, page: pdfium.PdfPage) -> Page:
    drawings, annotations, page_box = drawn_on(page), annotations_of(document, page), Box.from_pdf(*page.get_bbox())
    text, words, hidden = uncovered(page, drawings, annotations.covers)
    printed = " ".join([word.text for word in words])
    has_little_text = len(printed) < LITTLE_TEXT
    pictures = figures.pictures(drawings)
    if pictures and 2 * sum(word.style.invisible for word in words) > len(words):
        pictures = []  # This is a scan that already has a text layer.
    is_scan = has_little_text and sum(box.area for box in pictures) > LARGE_PICTURES * math.prod(page.get_size())
    # OCR takes seconds, which a logo on every page is not worth.
    logos, outlines = partition(
        figures.outlined_text(drawings.shapes), lambda box: not has_little_text and is_logo(box, page_box)
    )
    is_only_drawn = not (words or any(field.value for field in annotations.fields)) and bool(
        drawings.shapes or drawings.pictures or len(drawings.strokes) > FEW_STROKES
    )
    garbled = looks_garbled(printed)
    passages = passages_of(words, text, drawings, annotations, pictures + logos if words or not is_scan else [])
    return Page(
        passages + hidden,
        annotations.comments,
        garbled,
        is_scan,
        needs_scan=garbled or is_scan or is_only_drawn or bool(outlines),
    )


def is_logo(box: Box, page_box: Box) -> bool:
    from_edge = min(middle(box) - page_box.top, page_box.bottom - middle(box))
    return from_edge < LETTERHEAD * page_box.height


def passages_of(
    words: list[Word], text: PageText, drawings: Drawings, annotations: Annotations, pictures: list[Box]
) -> list[Passage]:
    """Lay out the text in the page's main direction first, and then any rotated text."""
    by_direction: dict[int, list[Word]] = defaultdict(list)
    for word in words:
        by_direction[word.style.direction].append(word)
    main = max(by_direction, key=lambda direction: len(by_direction[direction]), default=0)
    words, drawings, annotations = by_direction.pop(main, []), drawings.turned(main), annotations.turned(main)
    words, rules = with_fractions(with_spaced_letters_joined(words), Rules.joining(drawings.strokes))
    networks = grids.networks(rules)
    paths = drawings.paths + annotations.pen_strokes
    if rules.horizontal or paths or annotations.links or annotations.struck:
        index = WordIndex(words)
        markings.add_links(index, annotations.links)
        words = markings.marked(words, index, rules, paths, annotations.struck, text.glyphs_of)
        squares = [*drawings.squares, *(box for box, _ in networks if is_small_square(box))]
        squares = [box for box in squares if not any(box.holds(field.box) for field in annotations.fields)]
        words = markings.with_tick_boxes(words, index, drawings, squares)
        if not any(field.is_tick_box for field in annotations.fields):
            words = with_round_boxes(words, index, drawings)
    if annotations.fields:
        words = forms.with_answers(words, annotations.fields)
    tables = []
    for box, network in networks:
        if len(network.vertical) > 2:
            tables.append(box)
            words += markings.icons_in_cells(words, drawings, box, network)
    aside: list[Passage] = []
    for direction, turned in by_direction.items():
        headings, others = with_headings_rotated(turned, main - direction, tables)
        words += headings
        aside += map(Passage.unmarked, laid_out(others, Drawings(), Rules([], []), [], []))
    return laid_out(words, drawings, rules, networks, [box.turned(main) for box in pictures]) + aside


def with_headings_rotated(words: list[Word], degrees: int, tables: list[Box]) -> tuple[list[Word], list[Word]]:
    """Turn each rotated heading in a table into one horizontal word. Return those, and the other words."""
    level, others = [], []
    for phrase in phrases_of(words, []):
        box = bounding_box([phrase]).turned(degrees)
        if degrees % 90 == 0 and any(table.holds(box) for table in tables):
            style = phrase.words[0].style._replace(baseline=box.bottom - DESCENT * phrase.size)
            level.append(Word(phrase_text(phrase), box.left + 1, box.right - 1, style, phrase.order))
        else:
            others.append(phrase)
    return level, [word for phrase in others for word in phrase.words] if level else words
