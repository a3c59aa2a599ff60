import pypdfium2
import pytest
from reportlab.lib.utils import ImageReader

from documents.readers.remarks import without_remarks
from tests import samples
from tests.documents.readers.pdfs import GRID, Sheet, stream, tables_in, with_nameless_font, written_by_hand

BAR, BLOCK = "50 250 500 70 re", "50 0 500 700 re"


@pytest.fixture
def sheet():
    return Sheet()


@pytest.fixture
def text(read, sheet):
    return lambda: read("a.pdf", sheet.getpdfdata()).text


@pytest.mark.parametrize("code", [3, 65, 200])
@pytest.mark.parametrize(("outline", "sign"), [(BAR, "−"), (BLOCK, "\ufffd")], ids=["minus", "unknown"])
def test_a_glyph_without_a_character_is_a_minus_by_its_shape_or_is_marked(read, code, outline, sign):
    content = f"BT /H 10 Tf 60 700 Td (The lowest reading was ) Tj /F 10 Tf <{code:02x}> Tj /H 10 Tf (7.5) Tj ET"
    assert f"was {sign}7.5" in read("a.pdf", with_nameless_font(content, outline, range(code, code + 1))).text


def test_a_minus_that_is_drawn_as_a_line_is_read(sheet, text):
    sheet.drawString(60, 700, "Balance")
    sheet.line(113, 703, 119, 703)
    sheet.drawString(120, 700, "310")
    assert "Balance −310" in text()


def test_an_amount_that_is_negative_only_by_its_colour_says_so(sheet, text):
    rows = [["Shop", "Result"], ["Mill", "40.00"], ["Dairy", "1,310.00"], ["Forge", "-5.00"]]
    sheet.table(rows, [*GRID, ("TEXTCOLOR", (0, 2), (-1, -1), "red")])
    assert tables_in(text())[0][1:] == [["Mill", "40.00"], ["Dairy", "1,310.00 [in red]"], ["Forge", "-5.00"]]


def test_currency_signs_and_the_symbol_font_are_read_as_drawn(sheet, text):
    sheet.runs(60, 700, "For €3 or £2 add 5 ", ("µ", "Symbol", 10, 0), "g ", ("≥", "Symbol", 10, 0), " twice")
    assert "For €3 or £2 add 5 µg ≥ twice" in text().replace("μ", "µ")


def test_a_symbol_font_that_claims_latin_letters_is_read_as_drawn(read):
    font = "<< /Type /Font /Subtype /TrueType /BaseFont /ABCDEF+SymbolMT /Encoding /WinAnsiEncoding >>"
    content = "BT /H 10 Tf 60 700 Td (Add 5 ) Tj /F 10 Tf (m) Tj /H 10 Tf (g) Tj ET"
    assert "Add 5 μg" in read("a.pdf", written_by_hand(content, font)).text


@pytest.mark.parametrize(
    ("before", "shifted", "rise", "after", "expected"),
    [
        ("Area 10", "3", 4, " in all", "Area 10³ in all"),
        ("Pure H", "2", -2, "O only", "Pure H₂O only"),
        ("Up to 2", "Q", 4, " cases", "Up to 2^(Q) cases"),
        ("On the 1", "st", 4, " of May", "On the 1st of May"),
    ],
)
def test_raised_and_lowered_text_is_marked(sheet, text, before, shifted, rise, after, expected):
    sheet.runs(60, 700, before, (shifted, "Helvetica", 7, rise), after)
    assert expected in text()


@pytest.mark.parametrize("rest", [" 65 euros", "65 euros"])
def test_struck_out_text_is_marked(sheet, text, rest):
    sheet.drawString(60, 700, f"Now 80{rest}")
    sheet.line(60 + sheet.stringWidth("Now "), 703, 60 + sheet.stringWidth("Now 80"), 703)
    assert f"Now ~~80~~{rest}" in text()


def test_a_reviewers_stroke_is_marked(read):
    stroke = "/Annots [<< /Subtype /StrikeOut /Rect [60 697 82 709] /QuadPoints [60 709 82 709 60 697 82 697] >>]"
    data = written_by_hand("BT /H 10 Tf 60 700 Td (Nine days) Tj ET", page=stroke)
    assert "~~Nine~~ days" in read("a.pdf", data).text


def test_a_highlight_strikes_nothing_out(sheet, text):
    sheet.setStrokeColor("yellow")
    sheet.setLineWidth(11)
    sheet.line(60, 703, 60 + sheet.stringWidth("Pay today"), 703)
    sheet.drawString(60, 700, "Pay today")
    assert "\nPay today\n" in text()


def test_an_underline_or_a_long_rule_strikes_nothing_out(sheet, text):
    sheet.lines(60, 700, "Read this first\nAnd then this")
    sheet.line(85, 698.5, 102, 698.5)
    sheet.line(20, 690, 500, 690)
    assert "Read this first\nAnd then this" in text()


def test_a_link_keeps_its_target_and_its_words_whole(sheet, text):
    sheet.lines(60, 700, "See the price list today\nor example.org/shop")
    sheet.linkURL("https://example.org/prices", (97, 697, 136, 709))
    sheet.linkURL("https://example.org/shop", (71, 684, 160, 696))
    assert "See the [price list](https://example.org/prices) today or example.org/shop" in text()


def test_answers_stand_beside_their_labels(sheet, text):
    sheet.lines(60, 700, "Surname\nTown: ______________________", step=30)
    sheet.drawString(60, 620, "Date of arrival")
    for name, value, x, y in ("f3", "4 May", 60, 598), ("f2", "Graz", 95, 665), ("f1", "Huber", 200, 695):
        sheet.acroForm.textfield(name=name, value=value, x=x, y=y, height=18)
    assert text().split()[2:] == ["Surname:", "Huber", "Town:", "Graz", "Date", "of", "arrival:", "4", "May"]


def test_a_choice_is_read_as_the_list_shows_it(sheet, text):
    sheet.drawString(60, 700, "Country")
    sheet.acroForm.choice(name="c", value="AT", options=[("Austria", "AT"), ("Chile", "CL")], x=120, y=695, height=18)
    assert "Country: Austria" in text()


def test_fields_in_rows_and_columns_are_a_table(sheet, text):
    sheet.table([["Month", "Gas", "Water"], ["May", "", ""], ["June", "", ""]], GRID, colWidths=80, rowHeights=20)
    for value, x, y in ("", 142, 661), ("12", 222, 661), ("21", 142, 641), ("22", 222, 641):
        sheet.acroForm.textfield(name=f"f{value}", value=value, x=x, y=y, width=76, height=18)
    assert tables_in(text()) == [[["Month", "Gas", "Water"], ["May", "", "12"], ["June", "21", "22"]]]


def test_a_field_without_a_label_is_known_by_its_name(sheet, text):
    sheet.drawString(40, 700, "Application")
    sheet.acroForm.textfield(name="city", value="Vienna", x=100, y=600)
    assert text().count("city: Vienna") == 1


def test_tick_boxes_of_a_form_are_read(sheet, text):
    for x, label, ticked in (60, "Owner", False), (160, "Tenant", True):
        sheet.acroForm.checkbox(name=label, checked=ticked, x=x, y=698, size=10)
        sheet.drawString(x + 14, 700, label)
    assert "☐ Owner ☒ Tenant" in text()


def test_tick_boxes_that_are_drawn_are_read(sheet, text):
    for x, label in (60, "Cash"), (160, "Card"), (260, "Cheque"):
        sheet.rect(x, 698, 10, 10)
        sheet.drawString(x + 14, 700, label)
    sheet.line(161, 699, 169, 707)
    sheet.line(161, 707, 169, 699)
    sheet.drawString(262, 700, "X")
    assert "☐ Cash ☒ Card ☒ Cheque" in text()


def test_a_picture_leaves_a_remark_at_its_place(sheet, text):
    sheet.lines(60, 700, "Before the photo\nAfter the photo", step=120)
    sheet.drawImage(ImageReader(samples.picture("x")), 60, 600, 120, 80)
    assert "Before the photo\n\n[Picture, not read]\n\nAfter the photo" in text()


@pytest.mark.parametrize("kind", ["bars", "pie"])
def test_a_chart_leaves_a_remark_at_its_place(sheet, text, kind):
    sheet.lines(60, 700, "Sales rose in each of the months\nCosts did not change in that time", step=200)
    for number, height in enumerate([40, 70, 110]):
        if kind == "bars":
            sheet.rect(80 + 40 * number, 550, 25, height, stroke=0, fill=1)
        else:
            sheet.wedge(80, 550, 190, 660, 120 * number, 120)
    sheet.drawString(82, 538, "May")
    found = text()
    assert "months\n\n[Chart or drawing, not read]\nMay\n\nCosts" in found
    assert "Chart" not in without_remarks(found)


def test_an_attached_file_is_named_as_not_read(read):
    document = pypdfium2.PdfDocument(samples.pdf(["Invoice 17"]))
    document.new_attachment("invoice.xml").set_data(b"<total>5</total>")
    assert "[Attachment, not read: invoice.xml]" in read("a.pdf", samples.saved(document)).text


def test_a_form_that_only_acrobat_shows_says_so(read):
    stand_in = written_by_hand("BT /H 10 Tf 60 700 Td (Please wait...) Tj ET", "null", stream("<xdp/>"))
    form = stand_in.replace(
        b"/Type /Catalog", b"/Type /Catalog /NeedsRendering true /AcroForm << /Fields [] /XFA 6 0 R >>"
    )
    assert "XFA form, whose contents could not be read" in read("a.pdf", form).text


def test_the_font_that_stands_in_for_symbol_is_read_as_drawn(read):
    font = "<< /Type /Font /Subtype /TrueType /BaseFont /ABCDEF+StandardSymbolsPS /Encoding /WinAnsiEncoding >>"
    content = "BT /H 10 Tf 60 700 Td (Add 5 ) Tj /F 10 Tf (m) Tj /H 10 Tf (g) Tj ET"
    assert "Add 5 μg" in read("a.pdf", written_by_hand(content, font)).text


@pytest.mark.parametrize("degrees", [10, 30, 45, 60, 135])
def test_slanting_text_keeps_its_double_letters_and_its_spaces(sheet, text, degrees):
    sheet.translate(300, 400)
    sheet.rotate(degrees)
    sheet.drawString(0, 0, "FEE 1100 on 11.11.2022")
    assert "FEE 1100 on 11.11.2022" in text()


def test_tick_boxes_with_round_corners_are_read(sheet, text):
    sheet.drawString(76, 700, "Allergic")
    sheet.drawString(76, 680, "Diabetic")
    sheet.roundRect(60, 679, 10, 10, 1.5)
    sheet.setFillColor("blue")
    sheet.roundRect(60, 699, 10, 10, 1.5, stroke=0, fill=1)
    tick = sheet.beginPath()
    tick.moveTo(62, 704)
    tick.lineTo(64, 701)
    tick.lineTo(68, 707)
    sheet.drawPath(tick)
    assert " ".join(text().split()[2:]) == "☒ Allergic ☐ Diabetic"


def test_a_cell_that_holds_only_an_icon_says_so(sheet, text):
    sheet.table([["Dish", "Nuts", "Price"], ["Cake", "", "4"], ["Bread", "", "2"]], GRID, colWidths=60, rowHeights=20)
    sheet.circle(150, 670, 5)
    assert tables_in(text())[0][1:] == [["Cake", "[Picture, not read]", "4"], ["Bread", "", "2"]]


def test_an_address_keeps_a_hyphen_at_the_end_of_a_line(sheet, text):
    sheet.lines(60, 700, "The terms of the offer stand in full at example.org/my-\npage and are binding for all of us.")
    assert "example.org/my-page" in text()
