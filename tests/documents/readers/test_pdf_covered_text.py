import pytest
from PIL import Image
from reportlab.lib.utils import ImageReader

from tests.documents.readers.pdfs import Sheet, stream, written_by_hand

PATCH = (83.5, 697, 19, 12)


@pytest.fixture
def sheet():
    sheet = Sheet()
    sheet.drawString(60, 740, "The terms for the coming season are these.")
    return sheet


@pytest.fixture
def text(read, sheet):
    return lambda: read("a.pdf", sheet.getpdfdata()).text


def paint(sheet, colour="white", alpha=1.0, blend="Normal"):
    sheet.saveState()
    sheet.setFillColor(colour, alpha)
    sheet.setBlendMode(blend)
    sheet.rect(*PATCH, stroke=0, fill=1)
    sheet.restoreState()


@pytest.mark.parametrize("turn", [0, 90])
@pytest.mark.parametrize("cover", ["white", "lightgrey", "picture"])
@pytest.mark.parametrize("is_one_piece", [True, False])
def test_a_corrected_figure_takes_the_place_of_the_covered_one(sheet, text, cover, is_one_piece, turn):
    if turn:
        sheet.translate(800, 0)
        sheet.rotate(turn)
    sheet.drawString(60, 700, "Rent: 120" if is_one_piece else "Rent:")
    if not is_one_piece:
        sheet.drawString(86.68, 700, "120")
    sheet.translate(2, 0)
    if cover == "picture":
        sheet.drawImage(ImageReader(Image.new("RGB", (4, 4), "white")), *PATCH)
    else:
        paint(sheet, cover)
    sheet.drawString(84.68, 700, "150")
    assert "Rent: 150\n" in text()
    assert "[Hidden on the page: 120]" in text()


@pytest.mark.parametrize("options", [{"alpha": 0.4}, {"colour": "yellow", "blend": "Multiply"}])
def test_text_that_shows_through_is_not_hidden(sheet, text, options):
    sheet.drawString(60, 700, "Rent: 120 a week")
    paint(sheet, **options)
    assert "Rent: 120 a week" in text()


def test_text_that_is_drawn_again_over_its_cover_is_read_once(sheet, text):
    sheet.drawString(85, 700, "120")
    paint(sheet)
    sheet.drawString(85, 700, "120")
    assert text().count("120") == 1
    assert "Hidden" not in text()


def test_a_text_layer_behind_its_scan_is_not_hidden(sheet, text):
    sheet.drawImage(ImageReader(Image.new("RGB", (4, 4), "white")), 0, 0, 595, 842)
    assert "[Hidden" not in text()
    assert "The terms for the coming season" in text()


def test_a_box_that_a_reviewer_added_covers_text_too(read):
    note = "/Annots [<< /Subtype /Square /Rect [85 695 105 712] /AP << /N 6 0 R >> >>]"
    white = stream("1 g 0 0 20 17 re f").replace("<<", "<< /Subtype /Form /BBox [0 0 20 17]")
    data = written_by_hand("BT /H 10 Tf 60 700 Td (Rent: 120) Tj ET", "null", white, page=note)
    assert "Rent:\n\n[Hidden on the page: 120]" in read("a.pdf", data).text
