import re

from lxml import etree

from ...base import Reading
from ..markdown import aside, markdown
from ..package import Element, attribute, sibling_tag, tag
from ..workbooks import sheets
from ..workbooks.sheets import Sheet
from . import frames
from .document import DRAW, TEXT, Document, lines, printed, take_comments

SIGN_OR_WORD = re.compile(r"[-−–(▲△▼]|\b[CD]R\b")
# A default header or footer holds only these fields.
PRINT_FIELDS = ("sheet-name", "page-number", "page-count", "date", "time", "title", "file-name")


def read(document: Document) -> Reading:
    found = []
    for index, table in enumerate(document.body.findall("{*}table")):
        found.append(sheet := Sheet(attribute(table, "name"), notes=take_comments(table)))
        table.set(sibling_tag(table, "name"), str(index))
        take_shapes(sheet, table, document)
        add_header_or_footer(sheet, table, document)
    for cell in document.body.iter("{*}table-cell"):
        amend(cell)
    for index, rows in sheets.tables_by_number(markdown(document.package.pack(), "ods")):
        found[index].add_rows(rows)
    return sheets.reading(found)


def take_shapes(sheet: Sheet, table: Element, document: Document) -> None:
    for shape in [*table.iterfind(f"{{*}}shapes/{DRAW}*"), *table.iterfind(f".//{{*}}table-cell/{DRAW}*")]:
        cell = shape.getparent()
        if tag(shape) == "control" and tag(cell) == "table-cell":
            etree.SubElement(cell, f"{TEXT}p").text = shape.text
        else:
            held = [frames.content(frame, document.package) for frame in shape.iter(f"{DRAW}frame")]
            sheet.notes += filter(None, held) if any(held) else [aside("Text box", [shape.text or "", *lines(shape)])]
        cell.remove(shape)


def add_header_or_footer(sheet: Sheet, table: Element, document: Document) -> None:
    styles = document.content.iterfind("{*}automatic-styles/*")
    style = next((each for each in styles if attribute(each, "name") == attribute(table, "style-name")), None)
    if style is None:
        return
    sheet.hidden = any(attribute(properties, "display") == "false" for properties in style)
    if (master := document.masters.get(attribute(style, "master-page-name"))) is not None:
        etree.strip_elements(master, *(TEXT + name for name in PRINT_FIELDS), with_tail=False)
        notes = printed([master], "Header") + printed([master], "Footer")
        sheet.notes += [note for note in notes if not re.fullmatch(r"\[\w+\](?:\W|Page)*", note)]


def amend(cell: Element) -> None:
    if not len(cell):
        if (formula := attribute(cell, "formula")) and not attribute(cell, "value-type"):
            etree.SubElement(cell, f"{TEXT}p").text = sheets.uncalculated(formula.partition("=")[2])
    elif attribute(cell, "value").startswith("-"):
        shown = "".join(cell.itertext())
        # Some formats show a negative number only by its colour.
        if re.search("[1-9]", shown) and not SIGN_OR_WORD.search(shown.partition("E")[0]):
            cell[0].text = f"-{cell[0].text or ''}"
