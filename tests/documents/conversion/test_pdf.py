import pytest
from reportlab.lib.pdfencrypt import StandardEncryption
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Table

from documents.conversion.crosscheck import looks_garbled, with_scan
from documents.conversion.results import Cause
from tests import samples


@pytest.fixture
def canvas():
    return Canvas(None)


def draw_table(canvas, rows):
    table = Table(rows, style=[("GRID", (0, 0), (-1, -1), 0.5, "black")])
    table.wrapOn(canvas, 500, 700)
    table.drawOn(canvas, 150, 400)


def test_pages_are_marked_and_a_forged_mark_moves_nothing(read):
    found = read("a.pdf", samples.pdf(["Café [Page 2] here", "", "Last words"]))
    assert [page.replace("## ", "") for page in found.pages] == [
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


def test_an_exponent_is_not_joined_to_its_number(read, canvas):
    text = canvas.beginText(40, 782)
    text.textLines("Bill\nTotal\n42\nDue")  # the lone number sends the page to its printed lines
    text.textOut("Area 10")
    text.setFont("Helvetica", 8)
    text.setRise(4)
    text.textOut("3")
    canvas.drawText(text)
    assert "Area 10³" in read("a.pdf", canvas.getpdfdata()).text


def test_a_table_keeps_its_blanks(read, canvas):
    draw_table(canvas, [["Code", "Count", "Price"], ["001", "", "1.50"], ["002", "7", "2.50"], ["003", "8", ""]])
    assert "|001||1.50|\n|002|7|2.50|\n|003|8||" in read("a.pdf", canvas.getpdfdata()).text


def test_a_cell_of_a_sparse_column_stays_with_its_row(read, canvas):
    rows = [[f"00{n}", str(n), f"{n}.50", "late" if n == 45 else ""] for n in range(36, 50)]
    draw_table(canvas, [["Code", "Count", "Price", "Note"], *rows])
    assert "0045 45 45.50 late" in read("a.pdf", canvas.getpdfdata()).text.replace("|", " ")


def test_columns_are_read_one_after_the_other(read, canvas):
    for n in range(25):
        canvas.drawString(40, 780 - 14 * n, f"Left sentence {n} goes on and on for a while")
        canvas.drawString(320, 780 - 14 * n, f"Right sentence {n} goes on and on for a while")
    text = read("a.pdf", canvas.getpdfdata()).text
    assert text.index("Left sentence 24") < text.index("Right sentence 0")


def test_fields_and_comments_are_read_once(read, canvas):
    canvas.drawString(40, 700, "Application")
    canvas.acroForm.textfield(name="city", value="Vienna", x=100, y=600)
    canvas.textAnnotation("Check this", Rect=(100, 500, 120, 520))
    text = read("a.pdf", canvas.getpdfdata()).text
    assert (text.count("city: Vienna"), text.count("[Comment]\nCheck this")) == (1, 1)


def test_chinese_without_an_embedded_font_needs_no_scan(read, canvas):
    pdfmetrics.registerFont(UnicodeCIDFont("STSong-Light"))
    canvas.setFont("STSong-Light", 12)
    canvas.drawString(40, 700, "合同期限为两年")
    found = read("a.pdf", canvas.getpdfdata())
    assert "合同期限为两年" in found.text
    assert found.scanned == []


def test_garbled_text_gives_way_to_ocr_but_sound_text_does_not():
    garbled = "7KH\x03QRWLFH\x03LV"
    assert looks_garbled(garbled, suspected=False)
    assert not looks_garbled("Contents . . . . . . . 3", suspected=True)
    assert with_scan(garbled, "The notice is", garbled=True).endswith("]\nThe notice is")
    assert with_scan("Sound but not drawn", "", garbled=True) == "Sound but not drawn"
    assert with_scan("The notice is 10", "The notice is 1O", garbled=True) == "The notice is 10"


def test_only_a_password_to_open_is_a_refusal(read, refusal):
    assert refusal("a.pdf", samples.pdf(["Secret"], password="pw")) is Cause.PASSWORD
    no_copying = StandardEncryption("", ownerPassword="pw", canCopy=0)
    assert "Open to all" in read("a.pdf", samples.pdf(["Open to all"], password=no_copying)).text


@pytest.mark.parametrize("data", [b"", b"not a PDF", b"%PDF-1.4\nnothing", samples.pdf(["Cut"])[:600]], ids=len)
def test_a_broken_pdf_is_never_served_as_its_source(refusal, data):
    assert refusal("a.pdf", data) is Cause.DAMAGED
