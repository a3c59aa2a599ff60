"""Where Word 97-2003 keeps its text and formatting. The offsets and codes are those of the [MS-DOC] specification."""

from bisect import bisect_right
from collections.abc import Iterator
from enum import IntEnum
from itertools import accumulate, pairwise
from struct import iter_unpack, unpack_from
from typing import NamedTuple

from olefile import OleFileIO

from ..records import utf16_text

Properties = dict[int, bytes]
SECOND_TABLE = 0x0200
OPERAND_BYTES = [1, 1, 2, 4, 2, 2, None, 3]
PARAGRAPH_STYLE, CHARACTER_STYLE, ROW_LAYOUT, STORED_APART = 0x4600, 0x4A30, 0xD608, 0x6646
AS_IN_STYLE, UNLIKE_STYLE = b"\x80", b"\x81"
OUTLINE_LEVEL = 0x2640


class Table(IntEnum):
    """Each value is the offset at which the file's header gives that table's place and size."""

    STYLES = 0xA2
    FOOTNOTE_ANCHORS = 0xAA
    FOOTNOTES = 0xB2
    COMMENT_ANCHORS = 0xBA
    COMMENTS = 0xC2
    HEADERS = 0xF2
    CHARACTER_PAGES = 0xFA
    PARAGRAPH_PAGES = 0x102
    FONTS = 0x112
    PIECES = 0x1A2
    COMMENT_AUTHORS = 0x1BA
    SHAPE_ANCHORS = 0x1DA
    HEADER_SHAPE_ANCHORS = 0x1E2
    ENDNOTE_ANCHORS = 0x20A
    ENDNOTES = 0x212
    SHAPES = 0x22A
    TEXT_BOXES = 0x25A
    HEADER_TEXT_BOXES = 0x26A
    LISTS = 0x2E2
    LIST_USES = 0x2EA


# The text is a sequence of stories, in this order. The fourth is no longer used.
STORIES = {
    Table.FOOTNOTES: 1,
    Table.HEADERS: 2,
    Table.COMMENTS: 4,
    Table.ENDNOTES: 5,
    Table.TEXT_BOXES: 6,
    Table.HEADER_TEXT_BOXES: 7,
}


class Piece(NamedTuple):
    start: int  # in characters
    end: int
    offset: int  # in bytes
    width: int
    changes: Properties


class Run(NamedTuple):
    start: int
    text: str
    character: Properties
    paragraph: Properties


class Style(NamedTuple):
    base: int
    properties: Properties


class PropertyRanges:
    """The properties of the text, by its offset in the file."""

    def __init__(self, ranges: list[tuple[int, Properties]]) -> None:
        self._ranges = sorted(ranges, key=lambda entry: entry[0])

    def at(self, offset: int, limit: int) -> tuple[Properties, int]:
        """Return the properties, and the offset where they end, capped at `limit`."""
        index = bisect_right(self._ranges, offset, key=lambda entry: entry[0])
        if index == len(self._ranges):
            return {}, limit
        end, properties = self._ranges[index]
        return properties, min(end, limit)


class DocFile:
    def __init__(self, ole: OleFileIO) -> None:
        self.main: bytes = ole.openstream("WordDocument").read()
        (flags,) = unpack_from("<H", self.main, 10)
        self.tables: bytes = ole.openstream("1Table" if flags & SECOND_TABLE else "0Table").read()
        self.data: bytes = ole.openstream("Data").read() if ole.exists("Data") else b""
        self.story_starts = list(accumulate(unpack_from("<8I", self.main, 0x4C), initial=0))
        self.fonts = dict(enumerate(self._read_fonts()))
        self._styles = dict(self._read_styles())
        self._resolved: dict[int, Properties] = {}
        self._pieces = list(self._read_pieces())
        self._characters = PropertyRanges(list(self._read_pages(Table.CHARACTER_PAGES)))
        self._paragraphs = PropertyRanges(list(self._read_pages(Table.PARAGRAPH_PAGES)))

    def table(self, which: Table) -> bytes:
        at, size = unpack_from("<II", self.main, which)
        return self.tables[at : at + size]

    def entries(self, which: Table, size: int = 0) -> list[tuple[int, int, bytes]]:
        """Most tables list where each entry starts and ends in its story, and then the entries."""
        table = self.table(which)
        if (count := (len(table) - 4) // (4 + size)) < 1:
            return []
        story = self.story_starts[STORIES.get(which, 0)]
        places = pairwise(story + place for place in unpack_from(f"<{count + 1}I", table))
        first = 4 * (count + 1)
        return [(*place, table[first + n * size : first + (n + 1) * size]) for n, place in enumerate(places)]

    def runs(self, start: int, end: int) -> Iterator[Run]:
        first = bisect_right(self._pieces, start, key=lambda piece: piece.end)
        for piece in map(self._pieces.__getitem__, range(first, len(self._pieces))):
            if piece.start >= end:
                break
            offset = piece.offset + (max(start, piece.start) - piece.start) * piece.width
            limit = min(piece.offset + (min(end, piece.end) - piece.start) * piece.width, len(self.main))
            while offset < limit:
                paragraph, stop = self._paragraphs.at(offset, limit)
                character, stop = self._characters.at(offset, stop)
                text = self.main[offset:stop].decode("cp1252" if piece.width == 1 else "utf-16-le", "replace")
                style = self.style(integer(paragraph, PARAGRAPH_STYLE))
                base = layered(style, self.style(integer(character, CHARACTER_STYLE, -1)))
                place = piece.start + (offset - piece.offset) // piece.width
                yield Run(place, text, layered(base, character | piece.changes), style | paragraph | piece.changes)
                offset = stop

    def style(self, index: int) -> Properties:
        if index not in self._resolved:
            self._resolved[index] = {}  # This ends the recursion if styles inherit in a circle.
            if style := self._styles.get(index):
                self._resolved[index] = layered(self.style(style.base), style.properties)
        return self._resolved[index]

    def _read_fonts(self) -> Iterator[str]:
        table, at = self.table(Table.FONTS), 4
        while at < len(table):
            yield utf16_text(table[at + 40 : at + 1 + table[at]])
            at += 1 + table[at]

    def _read_styles(self) -> Iterator[tuple[int, Style]]:
        table = self.table(Table.STYLES)
        header_size, count, fixed_size = unpack_from("<3H", table)
        at = 2 + header_size
        for index in range(count):
            style, at = length_prefixed(table, at)
            if len(style) > fixed_size:
                yield index, read_style(style, fixed_size)

    def _read_pieces(self) -> Iterator[Piece]:
        table, at, changes = self.table(Table.PIECES), 0, []
        while table[at] == 1:
            listed, at = length_prefixed(table, at + 1)
            changes.append(read_properties(listed))
        count = (unpack_from("<I", table, at + 1)[0] - 4) // 12
        for index, (start, end) in enumerate(pairwise(unpack_from(f"<{count + 1}I", table, at + 5))):
            place, change = unpack_from("<2xIH", table, at + 9 + 4 * count + 8 * index)
            offset, width = ((place & 0x3FFFFFFF) // 2, 1) if place & 0x40000000 else (place, 2)
            yield Piece(start, end, offset, width, changes[change >> 1] if change & 1 else short_change(change))

    def _read_pages(self, which: Table) -> Iterator[tuple[int, Properties]]:
        table = self.table(which)
        for (number,) in dict.fromkeys(iter_unpack("<I", table[(len(table) + 4) // 2 :])):
            start = (number & 0x3FFFFF) * 512
            page = self.main[start : start + 512]
            count = page[511]
            for index, end in enumerate(unpack_from(f"<4x{count}I", page)):
                at = 2 * page[4 * (count + 1) + index * (1 if which is Table.CHARACTER_PAGES else 13)]
                if not at:
                    yield end, {}
                elif which is Table.CHARACTER_PAGES:
                    yield end, read_properties(page[at + 1 : at + 1 + page[at]])
                else:
                    yield end, self._read_paragraph(page, at)

    def _read_paragraph(self, page: bytes, at: int) -> Properties:
        stored = page[at + 1 : at + 2 * page[at]] if page[at] else page[at + 2 : at + 2 + 2 * page[at + 1]]
        properties = {PARAGRAPH_STYLE: stored[:2]} | read_properties(stored[2:])
        if STORED_APART in properties and self.data:
            properties |= read_properties(length_prefixed(self.data, integer(properties, STORED_APART))[0])
        return properties


def length_prefixed(data: bytes, at: int, unit: int = 1) -> tuple[bytes, int]:
    """Return the bytes that follow a two-byte count, and the offset after them."""
    end = at + 2 + unit * int.from_bytes(data[at : at + 2], "little")
    return data[at + 2 : end], end


def read_style(style: bytes, fixed_size: int) -> Style:
    built_in, lineage = unpack_from("<HH", style)
    first, at = length_prefixed(style, length_prefixed(style, fixed_size, unit=2)[1] + 2)
    if lineage & 15 != 1:  # It is not a paragraph style.
        return Style(lineage >> 4, read_properties(first))
    properties = read_properties(first[2:]) | read_properties(length_prefixed(style, at + at % 2)[0])
    if 1 <= (heading := built_in & 0xFFF) <= 9:
        properties[OUTLINE_LEVEL] = bytes([heading - 1])
    return Style(lineage >> 4, properties)


def read_properties(data: bytes) -> Properties:
    found, at = {}, 0
    while at + 2 < len(data):
        code = data[at] | data[at + 1] << 8
        size = OPERAND_BYTES[code >> 13] or 1 + int.from_bytes(data[at + 2 : at + 3 + (code == ROW_LAYOUT)], "little")
        found[code] = data[at + 2 : at + 2 + size]
        at += 2 + size
    return found


def short_change(change: int) -> Properties:
    """Fast Save may store one property in the piece itself, under a shorter code."""
    codes = {0x0C: 0x260A, 0x18: 0x2416, 0x19: 0x2417, 0x41: 0x0800, 0x57: 0x0837, 0x5C: 0x083C, 0x68: 0x2A48}
    code = codes.get(change >> 1 & 0x7F)
    return {code: bytes([change >> 8])} if code else {}


def layered(below: Properties, above: Properties) -> Properties:
    found = below | above
    for code, operand in above.items():
        if code >> 13 == 0 and operand in (AS_IN_STYLE, UNLIKE_STYLE):
            found[code] = bytes([bool(integer(below, code)) != (operand == UNLIKE_STYLE)])
    return found


def integer(properties: Properties, code: int, default: int = 0) -> int:
    return int.from_bytes(properties[code], "little", signed=True) if code in properties else default
