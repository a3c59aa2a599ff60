import docx
import pytest

from documents.tables.engine.sheet import Area
from documents.tables.engine.sources import documents
from tests import samples
from tests.documents.readers.pdfs import GRID
from tests.documents.tables.sources.files import HEADER, long_pdf, shipments


def table(*rows):
    return "\n".join([f"|{rows[0]}|", "|---" * (rows[0].count("|") + 1) + "|", *(f"|{row}|" for row in rows[1:])])


def on_pages(*pages):
    return list(documents.sheets_of("".join(f"[Page {at}]\n{text}\n\n" for at, text in enumerate(pages, 1))))


HEAD = "Item|Paid|Owed"
FIRST = table(HEAD, "Oats|5|1", "Rye|6|2")
REPEATED, BARE = table(HEAD, "Hay|7|3", "Bran|8|4"), table("Hay|7|3", "Bran|8|4")
WHOLE = [row.split("|") for row in (HEAD, "Oats|5|1", "Rye|6|2", "Hay|7|3", "Bran|8|4")]


@pytest.mark.parametrize("style", [GRID, []], ids=["ruled", "unruled"])
@pytest.mark.parametrize("repeat_header", [True, False])
@pytest.mark.parametrize("count", [100, 75, 76])  # The last two leave one row for the last page.
def test_a_pdf_table_is_joined_across_its_pages(sheets, count, repeat_header, style):
    [sheet] = sheets("a.pdf", long_pdf(shipments(count), repeat_header=repeat_header, style=style))
    assert sheet.rows == [HEADER, *shipments(count)]
    assert (sheet.pages[37], sheet.pages[38], len(sheet.pages)) == (1, 2, count + 1)


@pytest.mark.parametrize("second", [REPEATED, BARE])
@pytest.mark.parametrize(
    ("top", "bottom", "next_top"),
    [
        ("", "", ""),
        ("**Feed merchants**", "Page 1 of 2", "**Feed merchants**"),
        ("**Table 3: Feed**", "* Before tax.", "**Table 3 (continued)**"),
        ("# Accounts", "", "Account 1234, May"),
    ],
)
def test_letterheads_and_footnotes_do_not_end_a_table(top, bottom, next_top, second):
    [sheet] = on_pages(f"{top}\n\n{FIRST}\n\n{bottom}", f"{next_top}\n\n{second}")
    assert (sheet.rows, sheet.pages, sheet.name) == (WHOLE, [1, 1, 1, 2, 2], None)


@pytest.mark.parametrize(
    "pages",
    [
        [f"**Sales 2025**\n\n{FIRST}", f"**Sales 2026**\n\n{REPEATED}"],
        [f"Region: North\n\n{FIRST}", f"Region: South\n\n{REPEATED}"],
        [FIRST, f"Table 2. Estimates\n\n{BARE}"],
        [f"{FIRST}\n\n## Next year", REPEATED],
        [FIRST, table("Item|Ordered|Sent", "Hay|7|3")],
        [FIRST, table("Item|2025|2026", "Hay|7|3")],
        [FIRST, table("7|Hay|bale", "8|Bran|sack")],
        [FIRST, "Some prose.", REPEATED],
        [f"{FIRST}\n\n{REPEATED}"],
    ],
)
def test_another_table_is_not_joined(pages):
    first, second = on_pages(*pages)
    assert (first.rows, first.name, second.name) == (WHOLE[:3], "Table 1", "Table 2")


def test_every_row_of_a_repeated_header_goes_and_an_equal_row_of_data_stays():
    piece = table("|Euros|Euros", HEAD, "Oats|5|1")
    [sheet] = on_pages(piece, piece)
    assert sheet.rows == [["", "Euros", "Euros"], WHOLE[0], WHOLE[1], WHOLE[1]]


def test_a_column_that_is_empty_on_one_page_shifts_nothing():
    [sheet] = on_pages(FIRST, table("Item|Owed", "Hay|3"))
    assert sheet.rows[-1] == ["Hay", "", "3"]


def test_a_page_may_start_with_rows_that_have_no_amounts():
    [sheet] = on_pages(FIRST, table("Bedding||", "of which loose||", "Straw|9|5"))
    assert len(sheet.rows) == 6


def test_a_last_row_that_can_be_split_in_two_ways_is_pointed_out_and_prose_is_not():
    first = table("Item|Town|Paid", "Oats|Ayr|5", "Rye|Wick|6")
    [sheet] = on_pages(first, "Wheat bran Fort William 7")
    assert (len(sheet.rows), sheet.notes) == (3, [{"kind": "loose_rows", "page": 2}])
    [sheet] = on_pages(first, "Prices rose by 7 in all.")
    assert (len(sheet.rows), sheet.notes) == (3, [])


def test_a_heading_inside_a_table_becomes_a_row():
    [sheet] = on_pages(f"{FIRST}\n\n**Fodder**\n\n{BARE}")
    assert sheet.rows == [*WHOLE[:3], ["Fodder"], *WHOLE[3:]]


def test_a_word_table_has_its_caption_merges_and_struck_cells(sheets):
    document = docx.Document()
    document.add_heading("Stock by shed")
    grid = document.add_table(4, 3)
    rows = [["Shed", "Item", "Count"], ["East", "Nuts | bolts", "5"], ["", "Pins", "6"], ["West", "Rope", "7"]]
    for row, texts in zip(grid.rows, rows, strict=True):
        for cell, text in zip(row.cells, texts, strict=True):
            font = cell.paragraphs[0].add_run(text).font
            font.bold, font.strike = text == "Count", text == "7"
    grid.cell(1, 0).merge(grid.cell(2, 0))
    [sheet] = sheets("a.docx", samples.saved(document))
    assert (sheet.rows, sheet.caption, sheet.pages) == (rows, "Stock by shed", [])
    assert (sheet.merges, sheet.struck) == ([Area(1, 0, 2, 0)], {(3, 2)})


@pytest.mark.parametrize(
    "middle",
    [
        "<tr></tr><tr><td>Tea<td>1</tr>",
        "<form><tr><td>Tea<td>1</tr></form>",
        "<tr><td><table><tr><td><td>Tea</table><td>1</tr>",
    ],
)
def test_odd_markup_in_one_row_does_not_end_a_web_table(sheets, middle):
    [sheet] = sheets("a.xls", f"<table><tr><td>Item<td>Paid</tr>{middle}<tr><td>Jam<td>2</table>")
    assert list(filter(any, sheet.rows)) == [["Item", "Paid"], ["Tea", "1"], ["Jam", "2"]]


@pytest.mark.parametrize("name", ["a.html", "export.xls"])
def test_a_web_page_gives_its_tables_and_not_its_layout(sheets, name):
    page = """<html><table><tr><td><p>Menu</p><td>
        <table><caption>Fares</caption>
        <thead><tr><th rowspan=2>Line<th colspan=2>Price</tr><tr><th>Day<th>Night</thead>
        <tbody><tr><td rowspan=2><a href="https://example.org/n">North</a><td><b>2.50</b><td><s>9</s> 3
        <tr><td><p>4</p><td>5<img src="up.png" alt="up"></tbody>
        <tfoot><tr><th>Card ****12<td>6<td>7</tfoot></table>
        </table><pre>| a | b |\n| --- | --- |\n| 1 | 2 |</pre></html>"""
    [sheet] = sheets(name, page)
    assert sheet.rows == [
        ["Line", "Price", ""],
        ["", "Day", "Night"],
        ["North", "2.50", "3"],
        ["", "4", "5"],
        ["Card ****12", "6", "7"],
    ]
    assert (sheet.caption, sheet.merges) == ("Fares", [Area(0, 0, 1, 0), Area(0, 1, 0, 2), Area(2, 0, 3, 0)])
