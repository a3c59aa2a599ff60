"""Finds where a passage of a page's text is printed on that page.

Only letters and digits are compared. Our text may order a table or columns otherwise, so a passage that is not found
whole is looked for in pieces.
"""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from .base import parsing
from .pdf.document import load
from .rendering import rendered

MIN_PIECE_LETTERS = 8
MIN_LOCATED_SHARE = 0.6
# PDFium converts a position to whole pixels, so it is asked about a picture of this size.
GRID = 10_000
# A gap wider than this many line heights lies between two columns or cells.
MAX_GAP_LINES = 3


class Box(NamedTuple):
    """Each side is a share of the page's width or height, as the page is shown."""

    left: float
    top: float
    right: float
    bottom: float

    def goes_on_with(self, other: "Box") -> bool:
        height, gap = self.bottom - self.top, max(other.left - self.right, self.left - other.right)
        return self.top < (other.top + other.bottom) / 2 < self.bottom and gap < MAX_GAP_LINES * height

    def joined(self, other: "Box") -> "Box":
        return Box(*map(min, self[:2], other[:2]), *map(max, self[2:], other[2:]))


def letters_of(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def pieces(printed: str, wanted: str) -> Iterator[range]:
    """Yield the longest stretches that match, each as near as can be to the end of the one before."""
    done, near = 0, 0
    while done + MIN_PIECE_LETTERS <= len(wanted):
        if wanted[done : done + MIN_PIECE_LETTERS] not in printed:
            done += 1
            continue
        rest = wanted[done:]
        length = bisect_left(range(1, len(rest) + 1), True, key=lambda size: rest[:size] not in printed)
        starts = (found.start() for found in re.finditer(re.escape(rest[:length]), printed))
        start = min(starts, key=lambda each: abs(each - near))
        yield range(start, near := start + length)
        done += length


def positions_in(printed: str, before: str, passage: str) -> list[int]:
    """`before` is the page's text up to the passage. It tells which of several occurrences is meant."""
    if not (wanted := letters_of(passage)):
        return []
    if whole := [found.span() for found in re.finditer(re.escape(wanted), printed)]:
        return list(range(*whole[min(letters_of(before).count(wanted), len(whole) - 1)]))
    positions = [position for piece in pieces(printed, wanted) for position in piece]
    return sorted(set(positions)) if len(positions) >= MIN_LOCATED_SHARE * len(wanted) else []


def as_lines(boxes: Iterable[Box]) -> list[Box]:
    lines: list[Box] = []
    for box in boxes:
        if lines and lines[-1].goes_on_with(box):
            lines[-1] = lines[-1].joined(box)
        else:
            lines.append(box)
    return lines


def in_text_layer(source: Path, page: int, passages: Iterable[tuple[str, str]]) -> list[list[Box]]:
    with parsing(), closing(load(source)) as document:
        sheet = document[page - 1]
        text, converter = sheet.get_textpage(), pdfium.PdfPosConv(sheet, (0, 0, GRID, GRID, 0))
        codes = (raw.FPDFText_GetUnicode(text, index) for index in range(text.count_chars()))
        letters = [(letter, index) for index, code in enumerate(codes) for letter in letters_of(chr(code & 0xFFFF))]

        def box_of(position: int) -> Box:
            left, bottom, right, top = text.get_charbox(letters[position][1], loose=True)
            xs, ys = zip(converter.to_bitmap(left, top), converter.to_bitmap(right, bottom), strict=True)
            return Box(min(xs) / GRID, min(ys) / GRID, max(xs) / GRID, max(ys) / GRID)

        printed = "".join(letter for letter, _index in letters)
        return [as_lines(map(box_of, positions_in(printed, before, passage))) for before, passage in passages]


def in_scan(source: Path, name: str, page: int, passages: Iterable[tuple[str, str]]) -> list[list[Box]]:
    """OCR places whole lines, so a line's width is shared evenly among its characters."""
    from . import ocr

    image = ocr.at_working_size(rendered(source, name, page))
    letters: list[tuple[str, Box]] = []
    for line in (line for row in ocr.rows(ocr.detect_boxes(image)) for line in row):
        width = (line.right - line.left) / max(len(line.text), 1)
        for index, character in enumerate(line.text):
            left = line.left + index * width
            top = line.middle + line.slope * left - line.height / 2
            xs, ys = (left, left + width), (top, top + line.height)
            box = Box(xs[0] / image.width, ys[0] / image.height, xs[1] / image.width, ys[1] / image.height)
            letters += [(letter, box) for letter in letters_of(character)]
    printed = "".join(letter for letter, _box in letters)
    return [as_lines(letters[at][1] for at in positions_in(printed, before, passage)) for before, passage in passages]
