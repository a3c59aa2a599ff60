"""What a workbook says only by formatting a cell: its indent, its currency, or that it is struck out."""

import io
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import xlrd
from lxml import etree

from documents.readers.office.package import Package, attribute, is_on, number
from documents.tables.engine.corrections import column_of
from documents.tables.engine.numbers import CURRENCY
from documents.tables.engine.sheet import Sheet

LOCAL_CURRENCY = re.compile(r"\[\$([^\]-]+)")
WRITTEN_CURRENCY = re.compile(rf"(?<![A-Za-z])(?:{CURRENCY})(?![A-Za-z])")
BUILT_IN_CURRENCIES = {5, 6, 7, 8, 42, 44}
REFERENCE = re.compile(r"([A-Z]{1,3})[0-9]")


class Style(NamedTuple):
    indent: int = 0
    currency: str = ""
    is_struck: bool = False


# The row, the column and the style of the cells that have one, by the name of their sheet.
Styled = dict[str, list[tuple[int, int, Style]]]


def currency_of(code: str) -> str:
    if local := LOCAL_CURRENCY.search(code):
        return local[1].strip()
    written = WRITTEN_CURRENCY.search(re.sub(r'\[[^\]]*\]|[_*].|["\\]', "", code))
    return written[0] if written else ""


def telling(styles: list[Style]) -> dict[int, Style]:
    """By their index, the styles that matter. A workbook's only currency does not."""
    if len({style.currency for style in styles} - {""}) < 2:
        styles = [style._replace(currency="") for style in styles]
    return {index: style for index, style in enumerate(styles) if any(style)}


def xlsx_cells(xml: bytes, styles: dict[int, Style]) -> Iterator[tuple[int, int, Style]]:
    row = -1
    for _event, element in etree.iterparse(io.BytesIO(xml), tag="{*}row", resolve_entities=False, huge_tree=True):
        row, column = number(element.get("r", ""), row + 2) - 1, -1
        for cell in element:
            column = column_of(found[1]) if (found := REFERENCE.match(cell.get("r", ""))) else column + 1
            if len(cell) and (style := styles.get(number(cell.get("s", "")))):
                yield row, column, style
        element.clear()


def xlsx_styles(package: Package) -> Styled:
    main, styles = next(iter(package.related("", "officeDocument").values()), ""), []
    for tree in package.related_trees(main, "styles") if main.endswith(".xml") else []:
        codes = {number(each.get("numFmtId", "")): each.get("formatCode", "") for each in tree.iterfind("{*}numFmts/*")}
        struck = {at for at, font in enumerate(tree.iterfind("{*}fonts/*")) if is_on(font.find("{*}strike"))}
        for each in tree.iterfind("{*}cellXfs/*"):
            key, alignment = number(each.get("numFmtId", "")), each.find("{*}alignment")
            indent = 0 if alignment is None else number(alignment.get("indent", ""))
            currency = currency_of(codes.get(key, "$" * (key in BUILT_IN_CURRENCIES)))
            styles.append(Style(indent, currency, number(each.get("fontId", "")) in struck))
    if not (used := telling(styles)):
        return {}
    parts = package.related(main, "worksheet")
    return {
        sheet.get("name"): list(xlsx_cells(package[parts[attribute(sheet, "id")]], used))
        for sheet in package.tree(main).iterfind("{*}sheets/{*}sheet")
        if attribute(sheet, "id") in parts
    }


def xls_styles(data: bytes) -> Styled:
    book = xlrd.open_workbook(file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO())
    codes = {key: each.format_str or "" for key, each in book.format_map.items()}
    struck = {at for at, font in enumerate(book.font_list) if font.struck_out}
    used = telling(
        [
            Style(each.alignment.indent_level, currency_of(codes.get(each.format_key, "")), each.font_index in struck)
            for each in book.xf_list
        ]
    )
    return {
        sheet.name: [
            (row, column, style)
            for row in range(sheet.nrows if used else 0)
            for column in range(sheet.row_len(row))
            if (style := used.get(sheet.cell_xf_index(row, column)))
        ]
        for sheet in book.sheets()
    }


def styles_of(path: Path) -> Styled:
    data = path.read_bytes()
    # These parsers refuse some files whose values can still be read.
    with suppress(
        etree.XMLSyntaxError, xlrd.XLRDError, xlrd.compdoc.CompDocError, AssertionError, LookupError, ValueError
    ):
        return xlsx_styles(Package(data)) if data.startswith(b"PK") else xls_styles(data)
    return {}


def apply_styles(sheet: Sheet, cells: list[tuple[int, int, Style]]) -> None:
    for row, column, style in cells:
        if style.indent:
            sheet.indents[row, column] = style.indent
        if style.currency:
            sheet.currencies[row, column] = style.currency
        if style.is_struck:
            sheet.struck.add((row, column))
