import pytest
from pptx import Presentation
from pptx.chart.data import XyChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.enum.shapes import MSO_SHAPE

from tests import samples
from tests.documents.readers.builders import legacy, opendocument
from tests.documents.readers.marked_files import text_box

BLANK = "[Slide 2]\n[No text was found on this slide.]"


def test_slides_are_marked_in_the_order_they_are_shown(read):
    deck = Presentation()
    last, first, _blank = (deck.slides.add_slide(deck.slide_layouts[layout]) for layout in (6, 5, 6))
    first.shapes.title.text = "Plan [Slide 2]"
    first.notes_slide.notes_text_frame.text = "Speak slowly"
    paragraph = last.shapes.add_textbox(0, 0, 9, 9).text_frame.paragraphs[0]
    paragraph.text = "10"
    exponent = paragraph.add_run()
    exponent.text = "4"
    exponent.font._element.set("baseline", "30000")
    order = deck.element.sldIdLst
    order.append(order[0])
    pages = read("a.pptx", samples.saved(deck)).pages
    assert pages == ["[Slide 1]\n## Plan [Slide 2]\n\n> Speak slowly", BLANK, "[Slide 3]\n10⁴"]


@pytest.mark.parametrize(
    ("boxes", "text"),
    [
        pytest.param([("third", 1, 5), ("first", 1, 1), ("second", 1, 3)], "first second third", id="from the top"),
        pytest.param(
            [
                ("note", 1, 6, 8),
                ("b1", 5, 2),
                ("a2", 1, 3),
                ("a1", 1, 2),
                ("b2", 5, 3, 3, 2),
                ("a3", 1, 4),
                ("lead", 1, 1, 8),
            ],
            "lead a1 a2 a3 b1 b2 note",
            id="columns between lines that span them",
        ),
        pytest.param(
            [("900", 5, 1), ("Deposit", 1, 2), ("Rent", 1, 1), ("1800", 5, 2)],
            "| Rent | 900 | | --- | --- | | Deposit | 1800 |",
            id="labels beside their values",
        ),
        pytest.param(
            [("dear\nslow", 5, 2), ("Rail", 1, 1), ("Sea", 5, 1), ("cheap\nfast", 1, 2)],
            "Rail cheap fast Sea dear slow",
            id="headings above their lists",
        ),
        pytest.param(
            [("inner", 2, 3), ("frame", 0, 0, 9, 7), ("upper", 2, 1)], "frame upper inner", id="on a backdrop"
        ),
    ],
)
def test_a_slide_is_read_as_it_is_laid_out(read, boxes, text):
    deck = Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[6])
    for box in boxes:
        text_box(slide, *box)
    assert " ".join(read("a.pptx", samples.saved(deck)).text.split()) == f"[Slide 1] {text}"


def test_a_placeholder_is_read_where_its_layout_puts_it(read):
    deck = Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.placeholders[1].text = "body"
    text_box(slide, "below", 1, 7)
    text_box(slide, "above", 1, 1)
    assert read("a.pptx", samples.saved(deck)).text.split()[2:] == ["above", "-", "body", "below"]


def test_words_on_the_master_are_read_unless_they_lie_off_the_slide(read):
    deck = Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[6])
    for text, left in [("Internal use", 1), ("Designer's note", -4)]:
        deck.slide_master.shapes._spTree.append(text_box(slide, text, left, 1)._txBody.getparent())
    assert read("a.pptx", samples.saved(deck)).pages == ["[Slide 1]\n[Background]\nInternal use"]


def test_a_drawing_of_many_shapes_leaves_a_remark(read):
    deck = Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[6])
    for left in range(8):
        slide.shapes.add_shape(MSO_SHAPE.OVAL, left * 10, 0, 9, 9)
    assert read("a.pptx", samples.saved(deck)).pages == ["[Slide 1]\n[Drawing, not read]"]


def test_a_scatter_chart_gives_its_points_in_their_format(read):
    deck, data = Presentation(), XyChartData(number_format="0%")
    data.add_series("Yield").add_data_point(0.5, 0.25)
    deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_chart(XL_CHART_TYPE.XY_SCATTER, 0, 0, 9, 9, data)
    assert "|  | Yield |\n| --- | --- |\n| 50% | 25% |" in read("a.pptx", samples.saved(deck)).text


def test_a_deck_without_slides_says_so(read):
    found = read("a.pptx", samples.saved(Presentation()))
    assert (found.text, found.result.pages) == ("[No text was found in this file.]\n", [])


def test_an_old_deck_has_its_slides_notes_and_tables(read):
    assert read("a.ppt", legacy("deck.ppt")).pages == [
        "[Slide 1]\nOne\n\nbody1\nbody2\n\n[Notes]\nNOTES one",
        BLANK,
        "[Slide 3]\nuntitled three\n\ngrouped\n\n[Embedded object, not read]",
        "[Slide 4]\nFour hidden\n\n| c0 | c1 |\n| --- | --- |\n| c2 | c3 |",
    ]


def test_opendocument_slides_are_marked(read):
    slide = "<draw:page><draw:frame><draw:text-box><text:p>{}</text:p></draw:text-box></draw:frame></draw:page>"
    data = opendocument("presentation", "".join(map(slide.format, ["One", "", "Three"])))
    assert read("a.odp", data).pages == ["[Slide 1]\nOne", BLANK, "[Slide 3]\nThree"]
