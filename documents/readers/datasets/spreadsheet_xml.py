"""XML Spreadsheet 2003, which many programs export under the name .xls."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from lxml import etree

from .. import limits, marks
from ..base import Reading, check_size
from ..office.package import Element, attribute, number, tag
from ..office.placeholders import table_cell
from ..office.workbooks import sheets

MAX_ROWS, MAX_COLUMNS = 1_048_576, 16_384
MIDNIGHT = re.compile(r"T00:00:00(?:\.0+)?$")
NO_DAY = "1899-12-31T"  # starts a time of day
# Programs that write this format by hand often leave an ampersand unescaped. lxml's recovery would drop text.
BARE_AMPERSAND = re.compile(rb"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!#?\w+;)", re.DOTALL)


@dataclass(frozen=True)
class Style:
    number_format: str = ""
    is_struck: bool = False
    indent: int = 0


@dataclass(frozen=True, slots=True)
class Cell:
    row: int
    column: int
    text: str
    is_number: bool
    style: Style
    rows_below: int  # that it is merged with
    columns_beside: int


@dataclass
class Worksheet:
    name: str
    cells: list[Cell] = field(default_factory=list)
    has_hidden_cells: bool = False


def style_of(element: Element, styles: dict[str, Style]) -> Style:
    parent = styles.get(attribute(element, "Parent"), Style())
    settings = {(tag(child), key.rpartition("}")[2]): value for child in element for key, value in child.items()}
    return Style(
        settings.get(("NumberFormat", "Format"), parent.number_format),
        settings.get(("Font", "StrikeThrough"), str(int(parent.is_struck))) == "1",
        number(settings.get(("Alignment", "Indent"), ""), parent.indent),
    )


def text_of(data: Element, kind: str, style: Style) -> str:
    text = "".join(data.itertext())
    if kind == "DateTime":
        return MIDNIGHT.sub("", text.strip().removeprefix(NO_DAY)).removesuffix(".000").replace("T", " ")
    if kind == "Boolean":
        return "FALSE" if text.strip() == "0" else "TRUE"
    if kind == "Number" and text.isdigit() and not style.number_format.strip("0"):
        return text.zfill(len(style.number_format))
    return text


def cells_in(element: Element, row: int, styles: dict[str, Style]) -> Iterator[Cell]:
    column, unstyled = -1, styles.get(attribute(element, "StyleID"), Style())
    for cell in element.iterfind("{*}Cell"):
        column = max(number(attribute(cell, "Index")) - 1, column + 1)
        below, beside = (max(number(attribute(cell, name)), 0) for name in ("MergeDown", "MergeAcross"))
        check_size(row + below + 1, MAX_ROWS)
        check_size(column + beside + 1, MAX_COLUMNS)
        if (data := cell.find("{*}Data")) is not None:
            kind, style = attribute(data, "Type"), styles.get(attribute(cell, "StyleID"), unstyled)
            if text := text_of(data, kind, style):
                yield Cell(row, column, text, kind == "Number", style, below, beside)
        column += beside


def worksheets(data: bytes) -> Iterator[Worksheet]:
    if b"\0" not in data[:100]:  # In UTF-16 the pattern would split characters.
        data = BARE_AMPERSAND.sub(lambda found: found[1] or b"&amp;", data.lstrip())
    styles: dict[str, Style] = {}
    sheet, row = Worksheet(""), -1
    wanted = ["{*}Style", "{*}Column", "{*}Row", "{*}Worksheet"]
    for _event, element in etree.iterparse(io.BytesIO(data), tag=wanted, resolve_entities=False, remove_comments=True):
        sheet.has_hidden_cells |= attribute(element, "Hidden") == "1"
        if tag(element) == "Style":
            styles[attribute(element, "ID")] = style_of(element, styles)
        elif tag(element) == "Row":
            row = max(number(attribute(element, "Index")) - 1, row + 1)
            sheet.cells += cells_in(element, row, styles)
            row += max(number(attribute(element, "Span")), 0)
        elif tag(element) == "Worksheet":
            sheet.name = attribute(element, "Name")
            # One cell far to the right makes its whole row that long.
            check_size(sum({cell.row: cell.column for cell in sheet.cells}.values()), limits.OUTPUT_CHARACTERS)
            yield sheet
            sheet, row = Worksheet(""), -1
        element.clear()


def read(data: bytes) -> Reading:
    found = []
    for worksheet in worksheets(data):
        found.append(sheet := sheets.Sheet(worksheet.name, has_hidden_cells=worksheet.has_hidden_cells))
        for cell in worksheet.cells:
            text = table_cell(cell.text)
            sheet[cell.row, cell.column] = marks.struck(text) if cell.style.is_struck else text
    return sheets.reading(found)
