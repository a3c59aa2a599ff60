"""What only a cell's format says is read from OpenDocument and binary workbooks too."""

import struct

import pytest

from tests.documents.readers.builders import links, opendocument, wide, xlsb_records, zipped
from tests.documents.tables.built import read

STYLES = ["plain", "struck", "indented", "euros", "pounds"]
ODS_STYLES = """<number:currency-style xmlns:number="urn:number" style:name="N1">
      <number:currency-symbol>€</number:currency-symbol></number:currency-style>
    <number:currency-style xmlns:number="urn:number" style:name="N2">
      <number:currency-symbol>£</number:currency-symbol></number:currency-style>
    <style:style style:name="euros" style:family="table-cell" style:data-style-name="N1"/>
    <style:style style:name="pounds" style:family="table-cell" style:data-style-name="N2"/>
    <style:style style:name="cancelled" style:family="table-cell">
      <style:text-properties style:text-line-through-style="solid"/></style:style>
    <style:style style:name="struck" style:family="table-cell" style:parent-style-name="cancelled"/>
    <style:style style:name="indented" style:family="table-cell">
      <style:paragraph-properties xmlns:fo="urn:fo" fo:margin-left="0.353cm"/></style:style>"""


def ods(rows, merged_row=None):
    """Each row starts with the style of its cells. The first cell of `merged_row` also spans the next row."""

    def cell(value, style, spans):
        kind = '"string"' if isinstance(value, str) else f'"float" office:value="{value}"'
        start = f'table:style-name="{style}" table:number-rows-spanned="{1 + spans}" office:value-type={kind}'
        filled = f"<table:table-cell {start}><text:p>{value}</text:p></table:table-cell>"
        return "<table:covered-table-cell/>" if value is None else filled

    lines = (
        "".join(cell(value, style, (row, column) == (merged_row, 0)) for column, value in enumerate(values))
        for row, (style, *values) in enumerate(rows)
    )
    body = "".join(f"<table:table-row>{line}</table:table-row>" for line in lines)
    manifest = {"META-INF/manifest.xml": "<manifest/>"}
    return opendocument("spreadsheet", f'<table:table table:name="S">{body}</table:table>', ODS_STYLES, manifest)


def xlsb(rows, merged_row=None):
    cells = [(148, struct.pack("<4I", 0, len(rows) - 1, 0, len(rows[0]) - 2)), (145, b"")]
    for row, (style, *values) in enumerate(rows):
        cells.append((0, struct.pack("<I13x", row)))
        for column, value in enumerate(values):
            if value is not None:
                kind, content = (6, wide(value)) if isinstance(value, str) else (5, struct.pack("<d", value))
                cells.append((kind, struct.pack("<II", column, STYLES.index(style)) + content))
    merges = [(176, struct.pack("<4I", merged_row, merged_row + 1, 0, 0))] if merged_row else []
    formats = [(44, struct.pack("<H", code) + wide(f"[${sign}]0")) for code, sign in [(164, "€"), (165, "£")]]
    fonts = [(43, struct.pack("<2xH17x", flags) + wide("Arial")) for flags in (0, 8)]
    settings = [(0, 0, 0), (0, 1, 0), (0, 0, 1), (164, 0, 0), (165, 0, 0)]
    styles = [(47, struct.pack("<2xHH5xB4x", *each)) for each in settings]
    sheet = (156, struct.pack("<II", 0, 1) + wide("worksheet") + wide("S"))
    return zipped(
        {
            "_rels/.rels": links(officeDocument="xl/workbook.bin"),
            "xl/_rels/workbook.bin.rels": links(worksheet="worksheets/sheet.bin", styles="styles.bin"),
            "xl/workbook.bin": xlsb_records(sheet, (144, b""), (157, b"")),
            "xl/styles.bin": xlsb_records(
                (615, struct.pack("<I", 2)), *formats, *fonts, (617, struct.pack("<I", len(styles))), *styles
            ),
            "xl/worksheets/sheet.bin": xlsb_records(*cells, (146, b""), *merges),
        }
    )


pytestmark = pytest.mark.parametrize("saved", [ods, xlsb])
HEADER = ("plain", "Stall", "Takings")


def test_a_struck_row_is_not_summed(saved):
    table = read(saved([HEADER, ("plain", "Jam", 31), ("struck", "Pies", 500), ("plain", "Tea", 12)]))
    assert (table.sum("Takings"), table.entry["set_aside"]) == (43, [[3, "struck"]])


def test_two_currencies_are_not_one_column_of_numbers(saved):
    table = read(saved([HEADER, ("euros", "Jam", 31), ("pounds", "Tea", 12)]))
    assert (table.column("Takings"), table.kinds) == (["€ 31", "£ 12"], {"units_mixed"})


def test_an_indent_shows_which_row_includes_others(saved):
    rows = [("plain", "Hall", 343), ("indented", "Jam", 331), ("indented", "Tea", 12), ("plain", "Yard", 9)]
    assert read(saved([HEADER, *rows])).rows == [("Jam", 331, "Hall"), ("Tea", 12, "Hall"), ("Yard", 9, None)]


def test_a_merged_label_is_repeated(saved):
    rows = [HEADER, ("plain", "Jam", 31), ("plain", None, 5), ("plain", "Tea", 12)]
    assert read(saved(rows, merged_row=1)).column("Stall") == ["Jam", "Jam", "Tea"]
