"""Strikes that are not level, round tick boxes, fractions and letter spacing."""

import math
from itertools import pairwise

import pytest
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont

from tests.documents.readers.pdfs import Sheet, tables_in, written_by_hand

WAVE = [(x, 703 + 2 * math.sin(x)) for x in range(99, 133)]


@pytest.fixture
def sheet():
    return Sheet()


@pytest.fixture
def text(read, sheet):
    return lambda: read("a.pdf", sheet.getpdfdata()).text


def polyline(sheet, points, **options):
    path = sheet.beginPath()
    path.moveTo(*points[0])
    for point in points[1:]:
        path.lineTo(*point)
    sheet.drawPath(path, **options)


STRIKES = {
    "rising": lambda sheet: sheet.line(98, 698, 133, 709),
    "cross": lambda sheet: (sheet.line(98, 698, 133, 709), sheet.line(98, 709, 133, 698)),
    "steep": lambda sheet: sheet.line(100, 689, 130, 718),
    "curve": lambda sheet: sheet.bezier(98, 701, 110, 712, 120, 695, 133, 706),
    "wave": lambda sheet: polyline(sheet, WAVE),
    "wave in pieces": lambda sheet: [sheet.line(*start, *end) for start, end in pairwise(WAVE)],
    "tilted bar": lambda sheet: polyline(
        sheet, [(98, 698), (133, 708), (133, 709), (98, 699), (98, 698)], stroke=0, fill=1
    ),
    "thick bar": lambda sheet: sheet.rect(99, 701.5, 33, 3.6, stroke=0, fill=1),
}
OTHER_MARKS = {
    "ring": lambda sheet: sheet.ellipse(96, 696, 135, 711),
    "wavy underline": lambda sheet: polyline(sheet, [(x, y - 6) for x, y in WAVE]),
    "chart's line": lambda sheet: sheet.line(20, 670, 210, 737),
}


@pytest.mark.parametrize("mark", [*STRIKES, *OTHER_MARKS])
def test_only_a_line_through_a_figure_strikes_it_out(sheet, text, mark):
    sheet.drawString(60, 700, "Berth")
    sheet.drawString(100, 700, "480.00  390.00")
    (STRIKES | OTHER_MARKS)[mark](sheet)
    assert ("~~480.00~~ 390.00" in text()) if mark in STRIKES else ("~~" not in text())


@pytest.mark.parametrize("stroke", ["/Ink /InkList [[58 698 75 704 93 709]]", "/Line /L [58 698 93 709]"])
def test_a_reviewers_pen_strikes_a_figure_out(read, stroke):
    note = f"/Annots [<< /Subtype {stroke} /Rect [55 695 95 712] >>]"
    data = written_by_hand("BT /H 10 Tf 60 700 Td (480.00  390.00) Tj ET", page=note)
    assert "~~480.00~~ 390.00" in read("a.pdf", data).text


CHOICES = {
    "dot": lambda sheet, x, y: sheet.circle(x, y, 2, stroke=0, fill=1),
    "filled": lambda sheet, x, y: sheet.circle(x, y, 5, fill=1),
    "tick": lambda sheet, x, y: polyline(sheet, [(x - 3, y), (x - 1, y - 3), (x + 5, y + 5)]),
    "cross": lambda sheet, x, y: (sheet.line(x - 3, y - 3, x + 3, y + 3), sheet.line(x - 3, y + 3, x + 3, y - 3)),
    "typed": lambda sheet, x, y: sheet.drawCentredString(x, y - 3, "x"),
}


@pytest.mark.parametrize("mark", CHOICES)
@pytest.mark.parametrize("step", [(70, 0), (0, -16)], ids=["row", "column"])
def test_round_tick_boxes_are_read(sheet, text, mark, step):
    for number, label in enumerate(["Sail", "Motor", "Oars"]):
        x, y = 65 + number * step[0], 703 + number * step[1]
        sheet.circle(x, y, 5)
        sheet.drawString(x + 9, y - 3, label)
        if label == "Motor":
            CHOICES[mark](sheet, x, y)
    assert "☐ Sail ☒ Motor ☐ Oars" in " ".join(text().split())


def test_round_tick_boxes_stay_under_their_headings(sheet, text):
    sheet.rows([60, 200, 260, 320], [["Topic", "Poor", "Fair", "Good"], ["Food"], ["Beds"]], step=20)
    for y, chosen in (683, 250), (663, 310):
        for x in 190, 250, 310:
            sheet.circle(x, y, 5, fill=x == chosen)
    assert tables_in(text())[0][1:] == [["Food", "☐", "☒", "☐"], ["Beds", "☐", "☐", "☒"]]


def test_an_empty_box_before_a_choice_is_no_bullet(sheet, text):
    pdfmetrics.registerFont(UnicodeCIDFont("STSong-Light"))
    sheet.setFont("STSong-Light", 10)
    sheet.lines(75, 700, "■同意续租\n□不再续租", step=30)
    assert text().splitlines()[1:4] == ["- 同意续租", "", "□不再续租"]


@pytest.mark.parametrize(("radius", "fill"), [(2, 0), (5, 1)], ids=["bullets", "key"])
def test_bullets_and_a_charts_key_are_no_tick_boxes(sheet, text, radius, fill):
    sheet.lines(75, 700, "Sail\nMotor", step=16)
    for y in 703, 687:
        sheet.circle(65, y, radius, fill=fill)
    assert not {"☐", "☒"} & set(text())


@pytest.mark.parametrize(
    ("before", "above", "below", "expected"),
    [
        ("Pay", "90", "4", "Pay 90/4 each"),
        ("Add 2", "3", "4", "Add 2 3/4 each"),
        ("Pay", "a + b", "2n", "(a + b)/(2n)"),
    ],
)
def test_a_fraction_stays_in_its_sentence(sheet, text, before, above, below, expected):
    width = sheet.stringWidth(above) + 2
    sheet.drawRightString(99.5, 700, before)
    sheet.drawCentredString(100 + width / 2, 706, above)
    sheet.line(100, 703, 100 + width, 703)
    sheet.drawCentredString(100 + width / 2, 693, below)
    sheet.drawString(103 + width, 700, "each")
    assert expected in text()


def test_the_rule_above_a_total_makes_no_fraction(sheet, text):
    sheet.rows([60, 115], [["Rope", "120"], ["Tar", "300"], ["Total", "420"]])
    sheet.line(97, 684, 116, 684)
    assert "/" not in text()


@pytest.mark.parametrize("spacing", [4, 8, 20])
@pytest.mark.parametrize("heading", ["NOTICE TO QUIT", "Terms of a Sale", "PRICE LIST 2031"])
def test_a_widely_spaced_heading_reads_as_words(sheet, text, heading, spacing):
    sheet.drawString(60, 660, "Please read all of this sheet before you sign it.")
    sheet.setFont("Helvetica", 14)
    sheet.drawString(60, 700, heading, charSpace=spacing)
    assert heading in text()


@pytest.mark.parametrize("letters", ["A B C D E", "A C B D A", "M T W T F S S", "J F M A M J", "Y N N Y", "x y z w"])
def test_letters_that_stand_for_themselves_stay_apart(sheet, text, letters):
    sheet.drawString(60, 700, letters)
    assert letters in text()
