import pytest
from lxml import etree
from pptx import Presentation
from pptx.enum.shapes import MSO_CONNECTOR, MSO_SHAPE
from pptx.util import Pt

from tests import samples

EVENTS = ["Keel laid", "Launch", "First voyage", "Refit"]


@pytest.fixture
def deck():
    return Presentation()


@pytest.fixture
def shapes(deck):
    return deck.slides.add_slide(deck.slide_layouts[6]).shapes


@pytest.fixture
def text(read, deck):
    return lambda: " ".join(read("a.pptx", samples.saved(deck)).text.split())


def box(shapes, text, left, top, width=100, height=30):
    shape = shapes.add_textbox(*map(Pt, (left, top, width, height)))
    shape.text = text
    return shape


def arrow(shapes, kind, *ends, head="tailEnd"):
    line = shapes.add_connector(kind, *map(Pt, ends))
    outline = line.line._get_or_add_ln()
    etree.SubElement(outline, outline.tag.removesuffix("ln") + head, type="triangle")
    return line


@pytest.mark.parametrize("kind", [MSO_CONNECTOR.STRAIGHT, MSO_CONNECTOR.ELBOW])
@pytest.mark.parametrize("is_glued", [True, False])
@pytest.mark.parametrize("is_grouped", [True, False])
def test_each_branch_of_a_flowchart_leads_to_its_own_step(shapes, text, kind, is_glued, is_grouped):
    shapes = shapes.add_group_shape().shapes if is_grouped else shapes
    question = box(shapes, "Calm sea?", 50, 200)
    for label, step, top in ("Yes", "Sail", 80), ("No", "Wait", 320):
        target = box(shapes, step, 400, top)
        line = arrow(shapes, kind, 152, 215, 397, top + 15)
        if is_glued:
            line.begin_connect(question, 3)
            line.end_connect(target, 1)
        box(shapes, label, 280, (200 + top) // 2, 40)
    assert text().endswith(" - Calm sea? → Yes → Sail - Calm sea? → No → Wait")
    assert text().count("Yes") == 1


def test_an_arrow_is_read_towards_its_head(shapes, text):
    for number, step in enumerate(["Load", "Weigh", "Pay"]):
        box(shapes, step, 50 + 200 * number, 100)
    arrow(shapes, MSO_CONNECTOR.STRAIGHT, 150, 115, 250, 115, head="headEnd")
    shapes.add_shape(MSO_SHAPE.RIGHT_ARROW, *map(Pt, (355, 105, 90, 20)))
    assert text().endswith("- Weigh → Load - Weigh → Pay")


def test_a_rule_between_two_texts_joins_nothing(shapes, text):
    box(shapes, "Left", 50, 100)
    box(shapes, "Right", 250, 100)
    shapes.add_connector(MSO_CONNECTOR.STRAIGHT, *map(Pt, (150, 115, 250, 115)))
    assert text() == "[Slide 1] Left Right"


@pytest.mark.parametrize(
    "dates",
    [
        ["1998", "2001", "2004", "2010"],
        ["Q1 2031", "Q2", "May", "3 June 2031"],
        ["Week 1", "Week 2", "Week 6", "Today"],
    ],
)
@pytest.mark.parametrize("layout", ["alternating", "wide labels", "dates alternate too", "all above", "downwards"])
def test_each_label_of_a_timeline_follows_its_date(shapes, text, dates, layout):
    box(shapes, "The life of the ship", 20, 10, 680)
    box(shapes, "From the yard's books", 60, 500)
    for number, (date, event) in enumerate(zip(dates, EVENTS, strict=True)):
        side, left = -1 if number % 2 or layout == "all above" else 1, 60 + 150 * number
        if layout == "downwards":
            box(shapes, date, 300, 80 + 90 * number)
            box(shapes, event, 300 + 130 * side, 75 + 90 * number)
        else:
            extra = 60 if layout == "wide labels" else 0
            box(shapes, date, left, 240 + (30 * side if layout == "dates alternate too" else 0))
            box(shapes, event, left - extra, 240 + 70 * side, 100 + 2 * extra)
    events = " ".join(f"{date} {event}" for date, event in zip(dates, EVENTS, strict=True))
    assert text() == f"[Slide 1] The life of the ship {events} From the yard's books"
