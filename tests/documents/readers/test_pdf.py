import re

import pytest
from reportlab.lib.pdfencrypt import StandardEncryption
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont

from documents.readers.pdf.scans import looks_garbled, with_scan
from documents.readers.results import Cause
from tests import samples
from tests.documents.readers.pdfs import Sheet, with_glyphs, with_nameless_font, written_by_hand


@pytest.fixture
def canvas():
    return Sheet()


def test_pages_are_marked_and_a_forged_mark_moves_nothing(read):
    found = read("a.pdf", samples.pdf(["Café [Page 2] here", "", "Last words"]))
    assert found.pages == [
        "[Page 1]\nCafé [Page 2] here",
        "[Page 2]\n[No text was found on this page.]",
        "[Page 3]\nLast words",
    ]
    assert found.scanned == []


def test_lines_that_repeat_on_every_page_are_kept(read):
    pages = read("a.pdf", samples.pdf([f"Meter report\nflat {n}: {n}17 kWh\n{n}" for n in range(1, 7)])).pages
    assert [page.split()[2:] for page in pages] == [
        f"Meter report flat {n}: {n}17 kWh {n}".split() for n in range(1, 7)
    ]


def test_a_number_alone_on_its_line_is_kept(read):
    assert "Total\n42\nTotal\n42\nDue" in read("a.pdf", samples.pdf(["Bill\nTotal\n42\nTotal\n42\nDue"])).text


def test_numbers_on_two_lines_stay_apart(read):
    assert "100\n200" in read("a.pdf", samples.pdf(["The first order was for 100\n200 more followed later"])).text


def test_columns_are_read_one_after_the_other(read, canvas):
    for n in range(25):
        canvas.drawString(40, 780 - 14 * n, f"Left sentence {n} goes on and on for a while")
        canvas.drawString(320, 780 - 14 * n, f"Right sentence {n} goes on and on for a while")
    text = read("a.pdf", canvas.getpdfdata()).text
    assert text.index("Left sentence 24") < text.index("Right sentence 0")


@pytest.mark.parametrize("gutter", [9, 40])
@pytest.mark.parametrize("count", [2, 3])
def test_columns_that_were_drawn_line_by_line_are_not_interleaved(read, canvas, count, gutter):
    canvas.drawString(40, 730, "A title that is long enough to run across the first of the gutters")
    columns = [[f"column {column} has line {line} of the story" for line in range(4)] for column in range(count)]
    for line in range(4):
        for number, column in enumerate(columns):
            canvas.drawString(40 + number * (canvas.stringWidth(column[0]) + gutter), 700 - 13 * line, column[line])
    assert read("a.pdf", canvas.getpdfdata()).text.split("gutters\n\n")[1].strip().split("\n\n") == [
        " ".join(column) for column in columns
    ]


def test_addresses_side_by_side_are_read_one_after_the_other(read, canvas):
    addresses = [
        "Bill to\nMarsh and Daughters Ltd\n4 Quay Street\nGalway",
        "Ship to\nHarbour Stores, Gate 2\nPier Road\nSligo",
    ]
    canvas.lines(60, 700, addresses[0])
    canvas.lines(300, 700, addresses[1])
    assert "\n\n".join(addresses) in read("a.pdf", canvas.getpdfdata()).text


@pytest.mark.parametrize("piece", [r".+", r"\S+ ?", r"."], ids=["lines", "words", "letters"])
@pytest.mark.parametrize("shift", [0, 0.3, 0.7])
def test_text_that_is_drawn_twice_to_look_bold_is_read_once(read, canvas, piece, shift):
    line = "Toll fee: 1100 dollars"
    for found in re.finditer(piece, line):
        for x in 60, 60 + shift:
            canvas.drawString(x + canvas.stringWidth(line[: found.start()]), 700, found[0])
    assert read("a.pdf", canvas.getpdfdata()).pages == [f"[Page 1]\n{line}"]


@pytest.mark.parametrize(
    "shown",
    [
        "[(The w) -30 (are) 20 (house is sh) -60 (ut)] TJ",
        "[(The) -300 (ware) -40 (house) -300 (is) -300 (shut)] TJ",
        "(The ware) Tj [( ) 278 (house is shut)] TJ",
        "2.5 Tc (The warehouse is shut) Tj",
    ],
    ids=["kerned", "without spaces", "space that takes no room", "spaced out"],
)
def test_words_are_parted_where_the_page_shows_a_space(read, shown):
    assert "The warehouse is shut" in read("a.pdf", written_by_hand(f"BT /H 10 Tf 60 700 Td {shown} ET")).text


def test_only_a_hyphen_that_breaks_a_word_is_dropped(read):
    lines = "The long-term lease ends with an inspec-\ntion of the roof, and a further long-\nterm lease."
    text = read("a.pdf", samples.pdf([lines])).text
    assert "an inspection of the roof, and a further long-term lease." in text


def test_ligatures_are_spelt_out(read):
    assert "The office floor" in read("a.pdf", with_glyphs("The oﬃce ﬂoor")).text


@pytest.mark.parametrize(("ffi", "fl"), [("016", "015"), ("036", "035")], ids=["OT1", "T1"])
def test_a_tex_font_that_names_no_characters_needs_no_scan(read, ffi, fl):
    words = ["The", f"o\\{ffi}ce", "has", "one", f"\\{fl}oor"]
    content = f"BT /F 10 Tf 60 700 Td [{' -400 '.join(f'({word})' for word in words)}] TJ ET"
    found = read("a.pdf", with_nameless_font(content, "50 0 500 700 re", range(11, 123)))
    assert ("The office has one floor" in found.text, found.scanned) == (True, [])


def test_an_accent_that_is_drawn_over_its_letter_joins_it(read):
    content = r"BT /H 10 Tf 60 700 Td [(Herr M) -110 (\310) 443 (uller)] TJ ET"
    assert "Herr Müller" in read("a.pdf", written_by_hand(content)).text


@pytest.mark.parametrize("brackets", ["()", ")("], ids=["as drawn", "as typed"])
@pytest.mark.parametrize(("first", "second"), [("שלום", "ספר"), ("سعر", "كتب")], ids=["Hebrew", "Arabic"])
def test_right_to_left_text_keeps_its_brackets_and_numbers(read, first, second, brackets):
    from_the_left = f"{first[::-1]} {brackets[0]}{second[::-1]} 12.5{brackets[1]} {first[::-1]}"
    assert f"{first} (12.5 {second}) {first}" in read("a.pdf", with_glyphs(from_the_left)).text


def test_large_and_bold_lines_are_marked_as_headings_may_be(read, canvas):
    body = "The tenant keeps the yard clean and the gate shut at night."
    canvas.runs(60, 740, ("Lease", "Helvetica", 20, 0))
    canvas.runs(60, 700, ("1. Duties", "Helvetica-Bold", 10, 0))
    canvas.runs(60, 670, ("1.1 Yard.", "Helvetica-Bold", 10, 0), f" {body}")
    canvas.drawString(60, 640, "# not a heading")
    assert read("a.pdf", canvas.getpdfdata()).pages == [
        f"[Page 1]\n# Lease\n\n**1. Duties**\n\n**1.1 Yard.** {body}\n\n\\# not a heading"
    ]


def test_the_label_of_an_upright_axis_is_not_marked_as_a_heading(read, canvas):
    canvas.lines(60, 700, "The tenant keeps the yard clean and the gate shut at night.")
    canvas.rotate(90)
    canvas.runs(300, -60, ("Tonnes", "Helvetica", 20, 0))
    canvas.runs(300, -300, ("Hours", "Helvetica-Bold", 10, 0))
    assert read("a.pdf", canvas.getpdfdata()).pages[0].endswith("night.\n\nTonnes\n\nHours")


def test_a_watermark_does_not_break_into_the_text(read, canvas):
    canvas.lines(60, 400, "The price is fixed\nUntil the end of May")
    canvas.rotate(45)
    canvas.drawString(320, 210, "DRAFT COPY")
    assert read("a.pdf", canvas.getpdfdata()).pages == [
        "[Page 1]\nThe price is fixed\nUntil the end of May\n\nDRAFT COPY"
    ]


def test_a_comment_is_read_once(read, canvas):
    canvas.drawString(40, 700, "Application")
    canvas.textAnnotation("Check this", Rect=(100, 500, 120, 520))
    assert read("a.pdf", canvas.getpdfdata()).text.count("[Comment]\nCheck this") == 1


def test_garbled_text_gives_way_to_ocr_but_sound_text_does_not():
    garbled = "7KH QRWLFH LV VHUYHG " * 20
    assert looks_garbled(garbled)
    assert not looks_garbled("The notice is served " * 20)
    assert with_scan(garbled, "The notice is", garbled=True).endswith("]\nThe notice is")
    assert with_scan("Sound but not drawn", "", garbled=True) == "Sound but not drawn"
    assert with_scan("The notice is 10", "The notice is 1O", garbled=True) == "The notice is 10"


def test_chinese_without_an_embedded_font_needs_no_scan(read, canvas):
    pdfmetrics.registerFont(UnicodeCIDFont("STSong-Light"))
    canvas.setFont("STSong-Light", 12)
    canvas.drawString(40, 700, "合同期限为两年")
    found = read("a.pdf", canvas.getpdfdata())
    assert "合同期限为两年" in found.text
    assert found.scanned == []


def test_only_a_password_to_open_is_a_refusal(read, refusal):
    assert refusal("a.pdf", samples.pdf(["Secret"], password="pw")) is Cause.PASSWORD
    no_copying = StandardEncryption("", ownerPassword="pw", canCopy=0)
    assert "Open to all" in read("a.pdf", samples.pdf(["Open to all"], password=no_copying)).text


@pytest.mark.parametrize("data", [b"", b"not a PDF", b"%PDF-1.4\nnothing", samples.pdf(["Cut"])[:600]], ids=len)
def test_a_broken_pdf_is_never_served_as_its_source(refusal, data):
    assert refusal("a.pdf", data) is Cause.DAMAGED


CUSTOMER, SENDER = "Ada Voss\n3 Mill Lane\nDeal CT14 6AB", "Quay Stores\nDock Road\n2000 Antwerp\nBelgium\nTel. 03 555"


@pytest.mark.parametrize("step", [13, 9.5], ids=["level", "staggered"])
@pytest.mark.parametrize("order", ["left first", "right first", "from the top"])
def test_the_narrow_blocks_of_a_letterhead_stay_whole_above_a_table(read, canvas, step, order):
    lines = [(60, 760 - 13 * number, line) for number, line in enumerate(CUSTOMER.split("\n"))]
    lines += [(470, 760 - step * number, line) for number, line in enumerate(SENDER.split("\n"))]
    keys = {
        "left first": lambda line: line[0],
        "right first": lambda line: -line[0],
        "from the top": lambda line: -line[1],
    }
    for line in sorted(lines, key=keys[order]):
        canvas.drawString(*line)
    canvas.rows([60, 300, 520], [["Item", "Count", "Price"], ["Rope", "2", "3.00"], ["Tar", "1", "4.50"]], top=660)
    text = " ".join(read("a.pdf", canvas.getpdfdata()).text.split())
    assert " ".join(f"{CUSTOMER} {SENDER} |Item|Count|Price|".split()) in text


def test_an_address_stays_beside_the_labels_of_a_form(read, canvas):
    canvas.lines(60, 700, "Name\nStreet\nTown")
    canvas.lines(160, 700, CUSTOMER)
    assert "|Street|3 Mill Lane|" in read("a.pdf", canvas.getpdfdata()).text
