"""Excel 95 to 2003. xlrd reads the cells; the offsets and codes of the rest are those of the [MS-XLS] specification."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from struct import unpack_from
from typing import Any

import xlrd

from ... import marks
from ...base import Reading
from ...results import Cause, Refusal
from .. import number_formats
from ..markdown import Unread, aside
from ..text_style import TextStyle
from . import binary, sheets
from .binary import Style, Text
from .floating import control_place
from .sheets import CellAddress, Sheet

BEGIN, END, CONTINUE, PASSWORD, SHEET = 0x809, 0x0A, 0x3C, 0x2F, 0x85
HEADER, FOOTER, DRAWING, OBJECT, OBJECT_TEXT = 0x14, 0x15, 0xEC, 0x5D, 0x1B6
NOTE, NAME, NAMED_STYLE = 0x1C, 0x18, 0x293
NOT_FOR_XLRD = {OBJECT, OBJECT_TEXT, NOTE, NAME, NAMED_STYLE}
EXCEL_97 = 80
WORKSHEET, CHART_SHEET = 0, 2
ANCHOR = b"\x10\xf0\x12\0\0\0"  # the kind and size of the record that holds a shape's corners
CHART, PICTURE, TICK_BOXES, COMMENT = 5, 8, (11, 12), 25
TICK_STATE, EMBEDDED = 0x12, 0x09

Book = Any  # xlrd has no type annotations
Record = tuple[int, bytes]


@dataclass
class Shape:
    kind: int
    key: int
    corners: tuple[int, int, int]  # top, bottom, left
    settings: dict[int, bytes]
    text: str = ""


def read(stream: bytes) -> Reading:
    listed = list(substream(stream, 0))
    if any(kind == PASSWORD for kind, _ in listed):
        raise Refusal(Cause.PASSWORD)
    book = xlrd.open_workbook(
        file_contents=for_xlrd(stream), formatting_info=True, ragged_rows=True, logfile=io.StringIO()
    )
    fonts = [
        TextStyle(font.name, binary.HEIGHTS.get(font.escapement, 0), bool(font.struck_out)) for font in book.font_list
    ]
    text_styles = dict(enumerate(fonts))
    declared = {key: each.format_str for key, each in book.format_map.items()}
    styles = [
        Style(number_formats.code_of(xf.format_key, declared), text_styles.get(xf.font_index, TextStyle()))
        for xf in book.xf_list
    ]
    worksheets = iter(book.sheets())
    found = []
    for entry in (body for kind, body in listed if kind == SHEET):
        start, hidden, kind = unpack_from("<IBB", entry)
        found.append(sheet := Sheet(string(book, entry[6:], 1), hidden=bool(hidden & 3)))
        if kind == WORKSHEET:
            add_cells(sheet, next(worksheets), dict(enumerate(styles)), text_styles)
            add_surroundings(sheet, book, substream(stream, start))
        else:
            sheet.notes.append(Unread.CHART.remark() if kind == CHART_SHEET else sheets.UNREADABLE)
    return sheets.reading(found)


def substream(stream: bytes, at: int) -> Iterator[Record]:
    """Yield the records of the workbook or of one sheet, without those of the charts inside it."""
    depth = 0
    while at + 4 <= len(stream):
        kind, size = unpack_from("<HH", stream, at)
        depth += (kind == BEGIN) - (kind == END)
        if depth < 1:
            return
        if depth == 1:
            yield kind, stream[at + 4 : at + 4 + size]
        at += 4 + size


def for_xlrd(stream: bytes) -> bytes:
    """xlrd rejects the whole file over an oddity in any record, so blank those that it need not read."""
    copy, at = bytearray(stream), 0
    while at + 4 <= len(stream):
        kind, size = unpack_from("<HH", stream, at)
        if kind in NOT_FOR_XLRD:
            copy[at : at + 2] = b"\xff\xff"
        at += 4 + size
    return bytes(copy)


def string(book: Book, data: bytes, length_bytes: int) -> str:
    length, rest = int.from_bytes(data[:length_bytes], "little"), data[length_bytes:]
    return (
        characters(rest)[:length] if book.biff_version >= EXCEL_97 else rest[:length].decode(book.encoding, "replace")
    )


def characters(data: bytes) -> str:
    return data[1:].decode("utf-16-le" if data[:1] == b"\1" else "latin-1", "replace")


def add_cells(sheet: Sheet, source: Any, styles: dict[int, Style], text_styles: dict[int, TextStyle]) -> None:
    cells: list[tuple[CellAddress, float | Text, Style]] = []
    for row in range(source.nrows):
        for column, (kind, content) in enumerate(zip(source.row_types(row), source.row_values(row), strict=True)):
            if content == "":
                continue
            if kind == xlrd.XL_CELL_TEXT:
                runs = source.rich_text_runlist_map.get((row, column), [])
                content = Text(content, [(start, text_styles.get(font, TextStyle())) for start, font in runs])
            elif kind in (xlrd.XL_CELL_BOOLEAN, xlrd.XL_CELL_ERROR):
                content = binary.boolean(content) if kind == xlrd.XL_CELL_BOOLEAN else binary.error(content)
            cells.append(((row, column), content, styles.get(source.cell_xf_index(row, column), Style())))
    binary.fill(sheet, cells, from_1904=bool(source.book.datemode))
    sheet.has_hidden_cells = any(each.hidden for each in [*source.rowinfo_map.values(), *source.colinfo_map.values()])
    for link in source.hyperlink_list:
        if address := link.url_or_path:
            address = address.decode("cp1252", "replace") if isinstance(address, bytes) else address
            fragment = f"#{link.textmark}" if link.textmark else ""
            sheet.add_link((link.frowx, link.fcolx), (link.lrowx, link.lcolx), address + fragment)


def add_surroundings(sheet: Sheet, book: Book, records: Iterator[Record]) -> None:
    shapes: list[Shape] = []
    commented: dict[int, CellAddress] = {}
    corners, missing = (0, 0, 0), 0
    for kind, body in records:
        if kind in (HEADER, FOOTER) and body:
            code = string(book, body, 2 if book.biff_version >= EXCEL_97 else 1)
            sheet.add_header_or_footer("Header" if kind == HEADER else "Footer", code)
        elif kind == CONTINUE and missing:
            text = characters(body)[:missing]
            shapes[-1].text += text
            missing -= len(text)
        elif kind in (DRAWING, CONTINUE) and len(anchor := body.rpartition(ANCHOR)[2]) >= 18 and ANCHOR in body:
            left, top, bottom = unpack_from("<2xH2xH6xH", anchor)
            corners = top, bottom, left
        elif book.biff_version < EXCEL_97:
            continue
        elif kind == NOTE:
            row, column, key = unpack_from("<HH2xH", body)
            commented[key] = row, column
        elif kind == OBJECT:
            kind, key = unpack_from("<4xHH", body)
            shapes.append(Shape(kind, key, corners, dict(subrecords(body))))
        elif kind == OBJECT_TEXT and shapes:
            (missing,) = unpack_from("<10xH", body)
    for shape in sorted(shapes, key=lambda shape: shape.corners[::2]):
        if shape.kind == COMMENT:
            sheet.add_comment(commented.get(shape.key, shape.corners[::2]), shape.text)
        else:
            add_shape(sheet, shape)


def subrecords(body: bytes) -> Iterator[Record]:
    at = 0
    while at + 4 <= len(body):
        kind, size = unpack_from("<HH", body, at)
        yield kind, body[at + 4 : at + 4 + size]
        at += 4 + size


def add_shape(sheet: Sheet, shape: Shape) -> None:
    top, bottom, left = shape.corners
    if shape.kind in TICK_BOXES:
        box = marks.box(shape.settings.get(TICK_STATE, b"").startswith(b"\1"))
        sheet.add_control(control_place(top, bottom, left), f"{box} {shape.text}")
    elif shape.kind == CHART:
        sheet.add_floating((top, left), Unread.CHART.remark())
    elif shape.kind == PICTURE:
        sheet.add_floating((top, left), (Unread.OBJECT if EMBEDDED in shape.settings else Unread.PICTURE).remark())
    else:
        sheet.add_floating((top, left), aside("Text box", shape.text.splitlines()))
