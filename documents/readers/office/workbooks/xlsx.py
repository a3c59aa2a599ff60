"""Excel since 2007. Sheets are amended as bytes: a tree of a large one would cost more than converting it."""

import re
from collections.abc import Iterator
from html import unescape
from itertools import zip_longest
from typing import NamedTuple

from lxml import etree

from ...base import Reading
from .. import number_formats
from ..markdown import Unread, markdown
from ..package import PARSER, Element, Package, attribute, number
from ..text_style import TextStyle
from . import sheets, xlsx_text
from .floating import add_floating
from .sheets import CellAddress, Sheet, place_of

BATCH_BYTES = 8_000_000  # keeps a sheet below anydoc's limit of two million XML nodes
HIDDEN = re.compile(rb""" hidden=["'](?:1|true)["'](?=[^<>]*>)""")
FORMULA_END = re.compile(rb"(?:f>|f [^<>]*/>)\s*(?:<(?:\w+:)?v ?/>|<(?:\w+:)?v></(?:\w+:)?v>)?\s*</(?:\w+:)?c>")
UNCALCULATED = re.compile(
    rb"<(?P<ns>(?:\w+:)?)c\b(?P<attributes>[^<>]*)>\s*<(?P=ns)f\b[^<>]*?(?:/>|>(?P<formula>[^<]*)</(?P=ns)f>)\s*"
    rb"(?P<empty><(?P=ns)v ?/>|<(?P=ns)v></(?P=ns)v>)?\s*</(?P=ns)c>"
)
ROWS_START = re.compile(rb"<((?:\w+:)?)sheetData(?: [^<>]*)?(?<!/)>")
ROW_OR_CELL = re.compile(
    rb"<(?:\w+:)?(?P<tag>row|c)\b(?P<attributes>[^<>]*)>"
    rb'(?:\s*<(?:\w+:)?f\b[^<>]*>HYPERLINK\((?:"|&quot;)(?P<link>[^"<]+?)(?:"|&quot;)\s*[,)])?'
)
POSITION = re.compile(rb"""\sr=["'](\w+)""")
STYLE = re.compile(rb"""\ss=["'](\d+)""")
CORNER = "\ufde1"  # fills the first cell of a batch if the file does not, so that anydoc's table starts there
EMPTY = f'<worksheet xmlns="{number_formats.SPREADSHEET}"><sheetData/></worksheet>'.encode()


class Batch(NamedTuple):
    first_row: int
    xml: bytes


class Source(NamedTuple):
    sheet: Sheet
    name: str
    xml: bytes
    surroundings: Element  # all of the sheet but its rows


def read(package: Package, main: str) -> Reading:
    styles = package.related_trees(main, "styles")
    for tree in styles:
        use_supported_formats(tree)
    for name in package.related(main, "sharedStrings").values():
        package[name] = xlsx_text.spelt_out(package[name])
    parts, worksheets = package.related(main), package.related(main, "worksheet")
    charts = package.related(main, "chartsheet")
    found: list[Sheet] = []
    sources: dict[int, Source] = {}
    for index, entry in enumerate(package.tree(main).iterfind("{*}sheets/{*}sheet")):
        found.append(sheet := Sheet(entry.get("name"), hidden=entry.attrib.pop("state", "visible") != "visible"))
        entry.set("name", str(index))
        if (key := attribute(entry, "id")) in charts:
            add_floating(sheet, package, parts[key])
        elif key in worksheets and (source := amended(sheet, parts[key], package)):
            sources[index] = source
        else:
            sheet.notes.append(sheets.UNREADABLE)
    fill(sources, package, main)
    text_styles = [text_style for tree in styles for text_style in xlsx_text.cell_text_styles(tree)]
    for source in sources.values():
        mark_cells(source.sheet, source.xml, text_styles)
        add_surroundings(source, package)
        add_floating(source.sheet, package, source.name)
    return Reading([xlsx_text.finished(part) for part in sheets.reading(found).parts])


def use_supported_formats(styles: Element) -> None:
    declared = {number(each.get("numFmtId", "")): each.get("formatCode") for each in styles.iterfind("{*}numFmts/*")}
    etree.strip_elements(styles, "{*}numFmts")
    listing = etree.SubElement(styles, styles.tag.replace("styleSheet", "numFmts"))
    for key in {number(style.get("numFmtId", "")) for style in styles.iter("{*}xf")}:
        code = number_formats.supported_code(number_formats.code_of(key, declared))
        etree.SubElement(listing, listing.tag.removesuffix("s"), numFmtId=str(key), formatCode=code)


def amended(sheet: Sheet, name: str, package: Package) -> Source | None:
    """Return None for a damaged sheet."""
    xml, hidden = HIDDEN.subn(b"", xlsx_text.spelt_out(package[name]))
    sheet.has_hidden_cells = bool(hidden)
    if FORMULA_END.search(xml):
        xml = UNCALCULATED.sub(show_formula, xml)
    opening = ROWS_START.search(xml)
    without_rows = xml[: opening.end()] + xml[xml.rfind(b"</%ssheetData>" % opening[1]) :] if opening else xml
    try:
        return Source(sheet, name, xml, etree.fromstring(without_rows, PARSER))
    except etree.XMLSyntaxError:
        package[name] = EMPTY
        return None


def show_formula(cell: re.Match[bytes]) -> bytes:
    if cell["empty"] and b't="str"' in cell["attributes"]:  # The formula's stored result is an empty string.
        return cell[0]
    attributes = re.sub(rb'\st="\w*"', b"", cell["attributes"])
    ns, text = cell["ns"], sheets.uncalculated((cell["formula"] or b"").decode()).encode()
    return b'<%sc%s t="str"><%sv>%s</%sv></%sc>' % (ns, attributes, ns, text, ns, ns)


def fill(sources: dict[int, Source], package: Package, main: str) -> None:
    from_1904 = any(each.get("date1904") in ("1", "true") for each in package.tree(main).iter("{*}workbookPr"))
    for batches in zip_longest(*(split(source.xml) for source in sources.values())):
        for source, batch in zip(sources.values(), batches, strict=True):
            package[source.name] = batch.xml if batch else EMPTY
        tables = dict(
            sheets.tables_by_number(number_formats.with_fine_times(markdown(package.pack(), "xlsx"), from_1904))
        )
        for (index, (sheet, *_)), batch in zip(sources.items(), batches, strict=True):
            if batch and index in tables:
                sheet.add_rows(tables[index], batch.first_row)
                sheet[batch.first_row, 0] = sheet[batch.first_row, 0].replace(CORNER, "")
            elif batch:  # anydoc skipped it as damaged
                sheet.notes.append(sheets.UNREADABLE)


def split(xml: bytes) -> Iterator[Batch]:
    """Split a long sheet into batches of rows."""
    if not (opening := ROWS_START.search(xml)):
        return
    ns, start = opening[1], opening.end()
    row_end, end = b"</%srow>" % ns, xml.rindex(b"</%ssheetData>" % ns)
    closing = xml[end:] if end - start <= BATCH_BYTES else b"</%ssheetData></%sworksheet>" % (ns, ns)
    counted = 0
    while start < end:
        cut = xml.find(row_end, start + BATCH_BYTES, end)
        stop = end if cut < 0 else cut + len(row_end)
        rows = xml[start:stop]
        if first_row := ROW_OR_CELL.search(rows):
            stated = POSITION.search(first_row["attributes"])
            may_start_higher = b"mergeCell" in closing  # anydoc widens its table to hold all of a merged cell
            first = int(stated[1]) if stated and not may_start_higher else counted + 1
            if not stated:
                rows = rows.replace(b"<%srow" % ns, b'<%srow r="%d"' % (ns, first), 1)
            corner = f'<row r="{first}"><c t="e"><v>{CORNER}</v></c></row>'.encode()
            corner = re.sub(rb"</?", rb"\g<0>" + ns, corner)
            yield Batch(first - 1, xml[: opening.end()] + corner + rows + closing)
        counted += rows.count(b"<%srow" % ns)
        start = stop


def mark_cells(sheet: Sheet, xml: bytes, text_styles: list[TextStyle]) -> None:
    marked = {
        b"%d" % index: text_style for index, text_style in enumerate(text_styles) if xlsx_text.changes_text(text_style)
    }
    uses_a_mark = marked and (b"0" in marked or not marked.keys().isdisjoint(STYLE.findall(xml)))
    if not (uses_a_mark or b">HYPERLINK(" in xml or b' vm="' in xml):
        return
    for place, cell in placed_cells(xml):
        style = STYLE.search(cell["attributes"])
        if text_style := marked.get(style[1] if style else b"0"):
            sheet[place] = xlsx_text.in_text_style(sheet[place], text_style)
        if cell["link"] and not cell["link"].startswith(b"#") and b"&quot;" not in cell["link"]:
            sheet.add_link(place, place, unescape(cell["link"].decode()))
        if b' vm="' in cell["attributes"] and sheet[place] == "#VALUE!":  # a picture in a cell
            sheet[place] = Unread.PICTURE.remark()


def placed_cells(xml: bytes) -> Iterator[tuple[CellAddress, re.Match[bytes]]]:
    """A row or a cell that does not state its position follows the one before."""
    row = column = -1
    for match in ROW_OR_CELL.finditer(xml):
        stated = POSITION.search(match["attributes"])
        if match["tag"] == b"row":
            row, column = number(stated[1].decode()) - 1 if stated else row + 1, -1
        else:
            row, column = place_of(stated[1].decode()) if stated else (row, column + 1)
            yield (row, column), match


def add_surroundings(source: Source, package: Package) -> None:
    sheet, name, _, tree = source
    addresses = package.addresses(name)
    for link in tree.iterfind("{*}hyperlinks/*"):
        if address := addresses.get(attribute(link, "id")):
            corners = link.get("ref", "").split(":")
            fragment = f"#{link.get('location')}" if link.get("location") else ""
            sheet.add_link(place_of(corners[0]), place_of(corners[-1]), address + fragment)
    for label in ("Header", "Footer"):
        for printed in tree.iterfind("{*}headerFooter/*"):
            if printed.tag.endswith(label):
                sheet.add_header_or_footer(label, printed.text or "")
    for comments in package.related_trees(name, "comments"):
        for each in comments.iter("{*}comment"):
            sheet.add_comment(place_of(each.get("ref", "")), xlsx_text.rich_text(each.find("{*}text")))
