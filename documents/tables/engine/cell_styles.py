"""What a workbook says only by formatting a cell: its indent, its unit, or that it is struck out or merged."""

import io
import re
import struct
from collections.abc import Iterator
from contextlib import suppress
from itertools import product
from pathlib import Path
from typing import NamedTuple

import xlrd
from lxml import etree

from documents.readers.office.opendocument import fonts
from documents.readers.office.package import Element, Package, attribute, is_on, number
from documents.readers.office.workbooks import xlsb
from documents.tables.engine.corrections import column_of
from documents.tables.engine.numbers import CURRENCY
from documents.tables.engine.sheet import PERCENT, Area, Sheet

LOCAL_CURRENCY = re.compile(r"\[\$([^\]-]+)")
WRITTEN_CURRENCY = re.compile(rf"(?<![A-Za-z])(?:{CURRENCY})(?![A-Za-z])")
BUILT_IN_UNITS = dict.fromkeys((5, 6, 7, 8, 42, 44), "$") | dict.fromkeys((9, 10), PERCENT)
XLSB_MERGE = 176
ODS_SETTINGS = ("data-style-name", "margin-left", fonts.STRIKE)
POINTS = {"pt": 1, "pc": 12, "px": 0.75, "in": 72, "cm": 72 / 2.54, "mm": 72 / 25.4}
LENGTH = re.compile(rf"([0-9]{{0,6}}\.?[0-9]+)({'|'.join(POINTS)})")
POINTS_OF_AN_INDENT = 5
REFERENCE = re.compile(r"([A-Z]{1,3})[0-9]")


class Style(NamedTuple):
    indent: int = 0
    # A currency, or the per cent sign.
    unit: str = ""
    is_struck: bool = False
    # How far the cell is merged, for the formats whose merges calamine does not read.
    rows_below: int = 0
    columns_beside: int = 0


# The row, the column and the style of the cells that have one, by the name of their sheet.
Styled = dict[str, list[tuple[int, int, Style]]]


def unit_of(code: str) -> str:
    if PERCENT in re.sub(r'"[^"]*"|\[[^\]]*\]|[\\_*].', "", code):
        return PERCENT
    if local := LOCAL_CURRENCY.search(code):
        return local[1].strip()
    written = WRITTEN_CURRENCY.search(re.sub(r'\[[^\]]*\]|[_*].|["\\]', "", code))
    return written[0] if written else ""


def telling(styles: list[Style]) -> dict[int, Style]:
    """By their index, the styles that matter. A workbook's only currency does not."""
    if len({style.unit for style in styles} - {"", PERCENT}) < 2:
        styles = [style if style.unit == PERCENT else style._replace(unit="") for style in styles]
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


def xlsx_styles(package: Package, main: str) -> Styled:
    styles = []
    for tree in package.related_trees(main, "styles") if main.endswith(".xml") else []:
        codes = {number(each.get("numFmtId", "")): each.get("formatCode", "") for each in tree.iterfind("{*}numFmts/*")}
        struck = {at for at, font in enumerate(tree.iterfind("{*}fonts/*")) if is_on(font.find("{*}strike"))}
        for each in tree.iterfind("{*}cellXfs/*"):
            key, alignment = number(each.get("numFmtId", "")), each.find("{*}alignment")
            indent = 0 if alignment is None else number(alignment.get("indent", ""))
            unit = unit_of(codes.get(key, BUILT_IN_UNITS.get(key, "")))
            styles.append(Style(indent, unit, number(each.get("fontId", "")) in struck))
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
            Style(each.alignment.indent_level, unit_of(codes.get(each.format_key, "")), each.font_index in struck)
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


def xlsb_cells(data: bytes, styles: dict[int, Style]) -> Iterator[tuple[int, int, Style]]:
    row = column = 0
    for kind, body in xlsb.records(data):
        if kind == xlsb.ROW:
            row, column = struct.unpack_from("<I", body)[0], -1
        elif kind in xlsb.CELLS:
            column, index = (
                (column + 1, *struct.unpack_from("<I", body))
                if kind in xlsb.SHORT_CELLS
                else struct.unpack_from("<II", body)
            )
            if style := styles.get(index & 0xFFFFFF):
                yield row, column, style
        elif kind == XLSB_MERGE:
            top, bottom, left, right = struct.unpack_from("<4I", body)
            yield top, left, Style(rows_below=bottom - top, columns_beside=right - left)


def xlsb_styles(package: Package, main: str) -> Styled:
    records = list(xlsb.related_records(package, main, "styles"))
    styles = xlsb.read_styles(iter(records)).styles.values()
    # The styles that cells index are the last ones.
    indents = [body[11] for kind, body in records if kind == xlsb.STYLE][-len(styles) :]
    used = telling(
        [
            Style(indent, unit_of(each.code), each.text_style.struck)
            for indent, each in zip(indents, styles, strict=False)
        ]
    )
    parts, found = package.related(main, "worksheet"), {}
    for body in (body for kind, body in xlsb.records(package[main]) if kind == xlsb.SHEET):
        key, at = xlsb.string(body, 8)
        if key in parts:
            found[xlsb.string(body, at)[0]] = list(xlsb_cells(package[parts[key]], used))
    return found


def ods_cell_styles(trees: list[Element]) -> dict[str, Style]:
    """By name. A style has what it does not set from its parent."""
    symbols = {
        attribute(each, "name"): each.findtext("{*}currency-symbol", "").strip()
        for tree in trees
        for each in tree.iter("{*}currency-style")
    }
    settings = {}
    for each in (each for tree in trees for each in tree.iter("{*}style") if attribute(each, "family") == "table-cell"):
        given = {
            key: attribute(properties, key)
            for properties in (each, *each)
            for key in ODS_SETTINGS
            if attribute(properties, key)
        }
        settings["table-cell", attribute(each, "name")] = given | {"parent": attribute(each, "parent-style-name")}
    styles = {}
    for key in settings:
        style = fonts.inherited(key, settings)
        length = LENGTH.fullmatch(style.get("margin-left", ""))
        indent = round(float(length[1]) * POINTS[length[2]] / POINTS_OF_AN_INDENT) if length else 0
        unit = symbols.get(style.get("data-style-name", ""), "")
        styles[key[1]] = Style(indent, unit, style.get(fonts.STRIKE, "none") != "none")
    return styles


def ods_cells(table: Element, styles: dict[str, Style]) -> Iterator[tuple[int, int, Style]]:
    fonts.give_cells_their_styles(table)
    row = 0
    for line in table.iter("{*}table-row"):
        column, height = 0, number(attribute(line, "number-rows-repeated"), 1)
        for cell in line:
            if len(cell):
                style = styles.get(attribute(cell, "style-name"), Style())
                below, beside = (
                    number(attribute(cell, f"number-{each}-spanned"), 1) - 1 for each in ("rows", "columns")
                )
                unit = PERCENT if attribute(cell, "value-type") == "percentage" else attribute(cell, "currency")
                style = style._replace(unit=unit or style.unit, rows_below=below, columns_beside=beside)
                places = product(range(row, row + height), range(column, column + fonts.width(cell)))
                yield from ((*place, style) for place in places) if any(style) else ()
            column += fonts.width(cell)
        row += height


def ods_styles(package: Package) -> Styled:
    trees = [package.tree(name) for name in ("styles.xml", "content.xml") if name in package]
    styles = ods_cell_styles(trees)
    tables = trees[-1].iterfind("{*}body/{*}spreadsheet/{*}table")
    return {attribute(table, "name"): list(ods_cells(table, styles)) for table in tables}


def zipped_styles(package: Package) -> Styled:
    if "content.xml" in package:
        return ods_styles(package)
    main = next(iter(package.related("", "officeDocument").values()), "")
    return xlsb_styles(package, main) if main.endswith(".bin") else xlsx_styles(package, main)


def styles_of(path: Path) -> Styled:
    data = path.read_bytes()
    # These parsers refuse some files whose values can still be read.
    with suppress(
        etree.XMLSyntaxError,
        xlrd.XLRDError,
        xlrd.compdoc.CompDocError,
        AssertionError,
        LookupError,
        ValueError,
        struct.error,
    ):
        return zipped_styles(Package(data)) if data.startswith(b"PK") else xls_styles(data)
    return {}


def apply_styles(sheet: Sheet, cells: list[tuple[int, int, Style]]) -> None:
    for row, column, style in cells:
        if style.indent:
            sheet.indents[row, column] = style.indent
        if style.unit:
            sheet.units[row, column] = style.unit
        if style.is_struck:
            sheet.struck.add((row, column))
        if style.rows_below or style.columns_beside:
            sheet.merges.append(Area(row, column, row + style.rows_below, column + style.columns_beside))
