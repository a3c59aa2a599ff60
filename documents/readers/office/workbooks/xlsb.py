"""Excel's binary workbook. The offsets and codes are those of the [MS-XLSB] specification."""

from collections.abc import Iterator
from dataclasses import dataclass
from struct import iter_unpack, pack, unpack, unpack_from

from ...base import Reading
from .. import number_formats
from ..package import Package
from ..text_style import TextStyle
from . import binary, sheets
from .binary import Style, Text
from .floating import add_floating
from .sheets import CellAddress, Sheet

ROW, SHARED_STRING, FONT, FORMAT, STYLE, COLUMNS, SETTINGS, SHEET = 0, 19, 43, 44, 47, 60, 153, 156
HEADER_AND_FOOTER, LINK, CELL_STYLES, COMMENT, COMMENT_TEXT = 479, 494, 617, 635, 637
BLANK, PACKED_NUMBER, ERROR, BOOLEAN, NUMBER, STRING, SHARED, RICH_STRING = 1, 2, 3, 4, 5, 6, 7, 62
FORMULAS = {8: STRING, 9: NUMBER, 10: BOOLEAN, 11: ERROR}  # maps a formula record to the type of its result
SHORT_CELLS = range(12, 19)  # These are BLANK to SHARED without a column: each takes the next one.
CELLS = {*range(BLANK, SHORT_CELLS.stop), RICH_STRING}
NO_STRING = 0xFFFFFFFF
LAST_COLUMN = 0x3FFF

Record = tuple[int, bytes]


@dataclass
class Workbook:
    text_styles: dict[int, TextStyle]
    styles: dict[int, Style]
    strings: list[Text]
    from_1904: bool = False


def read(package: Package, main: str) -> Reading:
    book = read_styles(related_records(package, main, "styles"))
    shared = related_records(package, main, "sharedStrings")
    book.strings = [rich_text(body, book) for kind, body in shared if kind == SHARED_STRING]
    parts, worksheets = package.related(main), package.related(main, "worksheet")
    found = []
    for kind, body in records(package[main]):
        if kind == SETTINGS:
            book.from_1904 = bool(body[0] & 1)
        elif kind == SHEET:
            key, at = string(body, 8)
            found.append(sheet := Sheet(string(body, at)[0], hidden=bool(body[0])))
            if key in worksheets:
                read_sheet(sheet, book, package, parts[key])
            if key in parts:
                add_floating(sheet, package, parts[key])
            if key not in worksheets and not sheet.notes:
                sheet.notes.append(sheets.UNREADABLE)
    return sheets.reading(found)


def records(data: bytes) -> Iterator[Record]:
    at = 0
    while at < len(data):
        kind, at = varint(data, at)
        size, at = varint(data, at)
        yield kind, data[at : at + size]
        at += size


def varint(data: bytes, at: int) -> tuple[int, int]:
    """Return a number of up to four seven-bit bytes, and the offset after it."""
    found = 0
    for shift in (0, 7, 14, 21):
        found |= (data[at] & 0x7F) << shift
        at += 1
        if data[at - 1] < 0x80:
            break
    return found, at


def related_records(package: Package, name: str, relation: str) -> Iterator[Record]:
    return (record for part in package.related(name, relation).values() for record in records(package[part]))


def string(body: bytes, at: int) -> tuple[str, int]:
    """Return the string, and the offset after it."""
    (length,) = unpack_from("<I", body, at)
    end = at + 4 + (0 if length == NO_STRING else 2 * length)
    return body[at + 4 : end].decode("utf-16-le", "replace"), end


def rich_text(body: bytes, book: Workbook) -> Text:
    characters, at = string(body, 1)
    runs = body[at + 4 : at + 4 + 4 * unpack_from("<I", body, at)[0]] if body[0] & 1 else b""
    return Text(
        characters, [(start, book.text_styles.get(font, TextStyle())) for start, font in iter_unpack("<HH", runs)]
    )


def read_styles(listed: Iterator[Record]) -> Workbook:
    book = Workbook({}, {}, [])
    declared: dict[int, str] = {}
    for kind, body in listed:
        if kind == FORMAT:
            declared[unpack_from("<H", body)[0]] = string(body, 2)[0]
        elif kind == FONT:
            flags, height = unpack_from("<2xH2xH", body)
            book.text_styles[len(book.text_styles)] = TextStyle(
                string(body, 21)[0], binary.HEIGHTS.get(height, 0), bool(flags & 8)
            )
        elif kind == CELL_STYLES:  # The styles so far were named ones, which cells do not index.
            book.styles.clear()
        elif kind == STYLE:
            code, font = unpack_from("<2xHH", body)
            book.styles[len(book.styles)] = Style(
                number_formats.code_of(code, declared), book.text_styles.get(font, TextStyle())
            )
    return book


def read_sheet(sheet: Sheet, book: Workbook, package: Package, name: str) -> None:
    cells: list[tuple[CellAddress, float | Text, Style]] = []
    others: list[Record] = []
    row = column = 0
    for kind, body in records(package[name]):
        if kind == ROW:
            row, column = unpack_from("<I", body)[0], -1
            sheet.has_hidden_cells |= bool(body[11] & 0x10)
        elif kind in CELLS:
            if kind in SHORT_CELLS:
                kind, body = kind - SHORT_CELLS.start + BLANK, pack("<I", column + 1) + body
            column, style = unpack_from("<II", body)
            if kind != BLANK:
                content = cell_content(FORMULAS.get(kind, kind), body[8:], book)
                cells.append(((row, column & LAST_COLUMN), content, book.styles.get(style & 0xFFFFFF, Style())))
        elif kind in (COLUMNS, LINK, HEADER_AND_FOOTER):
            others.append((kind, body))
    binary.fill(sheet, cells, book.from_1904)
    add_surroundings(sheet, book, [*others, *related_records(package, name, "comments")], package.addresses(name))


def cell_content(kind: int, body: bytes, book: Workbook) -> float | Text:
    if kind == NUMBER:
        return float(unpack_from("<d", body)[0])
    if kind == PACKED_NUMBER:
        (packed,) = unpack_from("<i", body)
        whole = packed >> 2 if packed & 2 else unpack("<d", pack("<4xi", packed & ~3))[0]
        return float(whole / 100 if packed & 1 else whole)
    if kind == SHARED:
        return book.strings[int.from_bytes(body[:4], "little")]
    if kind == STRING:
        return Text(string(body, 0)[0])
    if kind == RICH_STRING:
        return rich_text(body, book)
    return binary.boolean(body[0]) if kind == BOOLEAN else binary.error(body[0])


def add_surroundings(sheet: Sheet, book: Workbook, listed: list[Record], addresses: dict[str, str]) -> None:
    commented = 0, 0
    for kind, body in listed:
        if kind == COLUMNS:
            sheet.has_hidden_cells |= bool(body[16] & 1)
        elif kind == LINK:
            top, bottom, left, right = unpack_from("<4I", body)
            key, at = string(body, 16)
            if address := addresses.get(key):
                sheet.add_link((top, left), (bottom, right), "#".join(filter(None, [address, string(body, at)[0]])))
        elif kind == HEADER_AND_FOOTER:
            at = 2
            for label in ("Header", "Footer") * 3:  # of odd, even and first pages
                code, at = string(body, at)
                sheet.add_header_or_footer(label, code)
        elif kind == COMMENT:
            commented = unpack_from("<4xI4xI", body)
        elif kind == COMMENT_TEXT:
            sheet.add_comment(commented, rich_text(body, book).shown(TextStyle()))
