from pptx import Presentation

from tests import samples

from .builders import legacy, opendocument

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


def test_a_deck_without_slides_says_so(read):
    found = read("a.pptx", samples.saved(Presentation()))
    assert (found.text, found.result.pages) == ("[No text was found in this file.]\n", [])


def test_an_old_deck_has_its_slides_notes_and_tables(read):
    assert read("a.ppt", legacy("deck.ppt")).pages == [
        "[Slide 1]\nOne\n\nbody1\nbody2\n\n[Notes]\nNOTES one",
        BLANK,
        "[Slide 3]\nuntitled three\n\ngrouped",
        "[Slide 4]\nFour hidden\n\nc0 | c1\n\nc2 | c3",
    ]


def test_opendocument_slides_are_marked(read):
    slide = "<draw:page><draw:frame><draw:text-box><text:p>{}</text:p></draw:text-box></draw:frame></draw:page>"
    data = opendocument("presentation", "".join(map(slide.format, ["One", "", "Three"])))
    assert read("a.odp", data).pages == ["[Slide 1]\nOne", BLANK, "[Slide 3]\nThree"]
