import datetime

import openpyxl
import pytest
from openpyxl.comments import Comment
from openpyxl.styles import Font

from documents.readers.results import Cause
from tests import samples
from tests.documents.readers.builders import legacy, links, opendocument, xlsb
from tests.documents.readers.converting import unzipped, zipped

SHEET = "xl/worksheets/sheet1.xml"


def with_rows(rows: str) -> bytes:
    xml = f'<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"><sheetData>{rows}</sheetData></worksheet>'
    return zipped(unzipped(samples.xlsx([])) | {SHEET: xml})


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        ("00123", "General", "00123"),
        (123, "00000", "00123"),
        ("NA", "General", "NA"),
        (123456789012, "General", "123456789012"),
        (0.125, "0.0%", "12.5%"),
        (-1234.5, "#,##0.00;(#,##0.00)", "(1,234.50)"),
        (-20, "0.0;[Red]0.0", "-20.0"),
        (-20, "General;[Color10]General", "-20"),
        (-20, "[$£-809]0;[Red][$£-809]0_)", "-£20"),
        (-20, '0;0" CR"', "20 CR"),
        (-20, "0;[Red]-0", "-20"),
        (-20, "[Red][<0]0;0", "-20"),
        (-20, "[<0]-0;0", "-20"),
        (20, "¥#,##0", "¥20"),
        (20, "0.0 USD", "20.0 USD"),
        (20, "[DBNum1][$-804]0元", "20元"),
        (2.5, '0.0\\"', '2.5"'),
        (62.25 / 86400, "mm:ss.00", "00:01:02.25"),
        (46085.5 + 0.125 / 86400, "yyyy-mm-dd hh:mm:ss.000", "2026-03-04 12:00:00.125"),
        (46085, "yyyy年m月d日", "2026-03-04"),
        (46085, '[$-411]ggge"年"m"月"d"日"', "2026-03-04"),
        ("one_x000D_\ntwo_x005F_x0041_", "General", "one<br>two_x0041_"),
        (datetime.date(2026, 3, 4), "dd/mm/yyyy", "2026-03-04"),
        (r"*a* _b_ [1] <c> $5 $6 C:\_d &amp;", "General", r"*a* _b_ [1] <c> $5 $6 C:\_d &amp;"),
        ('say hidden="1"', "General", 'say hidden="1"'),
        ("100\n200", "General", "100<br>200"),
        ("a|b", "General", r"a\|b"),
        ("=B1*2", "General", "[formula with no saved result: =B1*2]"),
        ('=IF(B1<2,"é","&")', "General", '[formula with no saved result: =IF(B1<2,"é","&")]'),
    ],
)
def test_a_cell_reads_as_displayed(read, value, number_format, shown):
    workbook = openpyxl.Workbook()
    workbook.active.append([value, None, "end"])
    workbook.active["A1"].number_format = number_format
    assert read("a.XLSX", samples.saved(workbook)).text == f"## Sheet\n\n| {shown} |  | end |\n| --- | --- | --- |\n"


@pytest.mark.parametrize(
    ("number", "shown"), [(31, "2026-03-04"), (58, "2026-03-04"), (32, "12:00:00"), (44, "$46,085.50"), (41, "46,086")]
)
def test_a_built_in_regional_format_is_not_a_bare_number(read, number, shown):
    workbook = openpyxl.Workbook()
    cell = workbook.active.cell(1, 1, 46085.5)
    cell.number_format = "0.00"
    cell._style.numFmtId = number
    assert f"| {shown} |" in read("a.xlsx", samples.saved(workbook)).text


def test_a_calculated_formula_gives_its_result_even_when_blank(read):
    cells = '<c><f>1+1</f><v>2</v></c><c t="str"><f>""</f><v></v></c><c><f t="shared" si="0"/></c>'
    assert "| 2 |  | [formula with no saved result] |" in read("a.xlsx", with_rows(f"<row>{cells}</row>")).text


def test_nothing_hidden_is_left_out(read):
    workbook = openpyxl.Workbook()
    sheet = workbook.active
    sheet.append(["a", "b"])
    sheet.append(["c", "d"])
    sheet.row_dimensions[2].hidden = sheet.column_dimensions["A"].hidden = True
    sheet["B2"].comment = Comment("Check this", "Auditor")
    workbook.create_sheet("Blank")
    secret = workbook.create_sheet("R&D | _old_ #")
    secret["A1"], secret.sheet_state = "rate", "veryHidden"
    assert read("a.xlsx", samples.saved(workbook)).text.split("\n\n") == [
        "## Sheet",
        "| a | b |\n| --- | --- |\n| c | d |",
        "[This includes rows or columns that are hidden or filtered out in the file.]",
        "[Comment on B2]\nCheck this",
        "## Blank",
        "[This sheet has no filled cells.]",
        "## R&D | _old_ # (hidden sheet)",
        "| rate |\n| --- |\n",
    ]


def test_the_only_filled_sheet_keeps_its_own_name(read):
    workbook = openpyxl.Workbook()
    workbook.create_sheet("Data")["A1"] = "x"
    assert read("a.xlsx", samples.saved(workbook)).text.endswith("## Data\n\n| x |\n| --- |\n")


def test_merged_cells_shift_nothing(read):
    workbook = openpyxl.Workbook()
    for row in [["Half", None, "Total"], ["North", 1, 2], [None, 3, 4]]:
        workbook.active.append(row)
    workbook.active.merge_cells("A1:B1")
    workbook.active.merge_cells("A2:A3")
    text = read("a.xlsx", samples.saved(workbook)).text
    assert "| Half |  | Total |\n| --- | --- | --- |\n| North | 1 | 2 |\n|  | 3 | 4 |" in text


def test_a_sheet_of_a_million_cells_is_whole_and_aligned(read):
    rows = "".join(f'<row r="{n}"><c r="B{n}"><v>{n}</v></c>{"<c><v>7</v></c>" * 9}</row>' for n in range(2, 100_002))
    lines = read("a.xlsx", with_rows(f'<row r="1"><c r="A1"><v>1</v></c></row>{rows}')).text.splitlines()
    assert lines[4:] == [f"|  | {n} |{' 7 |' * 9}" for n in range(2, 100_002)]


def test_a_huge_empty_range_ends_in_text_or_a_refusal(read, refusal):
    first = '<row r="1"><c r="A1"><v>1</v></c></row>'
    corner = '<row r="1048576"><c r="XFD1048576">{}</c></row>'
    assert refusal("a.xlsx", with_rows(first + corner.format("<v>2</v>"))) is Cause.TOO_LARGE
    assert read("a.xlsx", with_rows(first + corner.format(""))).text == "## Sheet\n\n| 1 |\n| --- |\n"
    far_down = with_rows(first + '<row r="90002"><c r="A90002"><v>2</v></c></row>')
    assert read("a.xlsx", far_down).text.endswith("| [90000 empty rows] |\n| 2 |\n")


def test_a_struck_cell_strikes_only_the_text_that_has_no_font_of_its_own(read):
    workbook = openpyxl.Workbook()
    workbook.active["A1"].font = Font(strike=True)
    runs = "<r><t>60</t></r><r><rPr><b/></rPr><t> 65</t></r>"
    rows = f'<row/><row><c><v>1</v></c><c s="1" t="inlineStr"><is>{runs}</is></c></row>'
    parts = unzipped(samples.saved(workbook)) | {SHEET: unzipped(with_rows(rows))[SHEET]}
    assert "| 1 | ~~60~~ 65 |" in read("a.xlsx", zipped(parts)).text


def test_a_link_made_by_a_formula_keeps_its_target(read):
    rows = '<row r="4"><c r="C4" t="str"><f>HYPERLINK("https://example.org/?a&amp;b","open")</f><v>open</v></c></row>'
    assert "| [open](https://example.org/?a&b) |" in read("a.xlsx", with_rows(rows)).text


def test_a_tick_box_is_read_in_the_cell_under_it(read):
    shape = """<shape><textbox>{}<br></textbox><ClientData ObjectType="Checkbox">
        <Anchor>{}, 0, 0, 0, 3, 0, 1, 0</Anchor>{}</ClientData></shape>"""
    boxes = shape.format("Paid", 1, "<Checked>1</Checked>") + shape.format("Sent", 2, "")
    added = {
        "xl/worksheets/_rels/sheet1.xml.rels": links(vmlDrawing="a.vml"),
        "xl/worksheets/a.vml": f"<xml>{boxes}</xml>",
    }
    assert "| Order | ☒ Paid | ☐ Sent |" in read("a.xlsx", zipped(unzipped(samples.xlsx([["Order"]])) | added)).text


def test_a_damaged_sheet_says_so_beside_the_sound_ones(read):
    workbook = openpyxl.Workbook()
    workbook.create_sheet("Data")["A1"] = "x"
    text = read("a.xlsx", zipped(unzipped(samples.saved(workbook)) | {SHEET: "<worksheet><sheetD"})).text
    assert text == "## Sheet\n\n[This sheet could not be read.]\n\n## Data\n\n| x |\n| --- |\n"


def test_a_binary_workbook_keeps_its_formats_marks_and_hidden_parts(read):
    assert read("a.xlsb", xlsb()).text.splitlines() == [
        "## 窑 (hidden sheet)",
        "",
        "| ~~60~~65 | $8.50 | -75.50 | ~~2026-03-04~~ |",
        "| --- | --- | --- | --- |",
        "| [manual](https://example.org/kiln) | TRUE |  | #DIV/0! |",
        "",
        "[This includes rows or columns that are hidden or filtered out in the file.]",
    ]


def test_an_old_workbook_keeps_its_formats_and_hidden_parts(read):
    text = read("a.xls", legacy("book.xls")).text
    assert text.startswith("## Main 表\n\n| 00123 | 00000 | hiddencol | d1 |")
    assert "| hiddenrow | x |" in text
    assert "## Secret (hidden sheet)\n\n| hidden value |" in text


def test_an_opendocument_workbook_is_read(read):
    table = """<table:table table:name="Costs"><table:table-row>
        <table:table-cell office:value-type="float" office:value="123">
          <office:annotation><text:p>Check this</text:p></office:annotation><text:p>00123</text:p></table:table-cell>
        <table:table-cell table:formula="of:=1+1"/></table:table-row>
        <table:table-row table:number-rows-repeated="1048575">
          <table:table-cell table:number-columns-repeated="16384"/></table:table-row></table:table>"""
    assert read("a.ods", opendocument("spreadsheet", table)).text == (
        "## Costs\n\n| 00123 | [formula with no saved result: =1+1] |\n| --- | --- |\n\n[Comment]\nCheck this\n"
    )


def test_a_web_page_called_xls_is_read_as_a_table(read):
    assert "| 00123 | NA |" in read("export.xls", b"<table><tr><td>00123<td>NA</table>").text
