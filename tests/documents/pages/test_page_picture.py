import ctypes
import html
import io
import re

import pypdfium2 as pdfium
import pytest
from PIL import Image, ImageDraw, ImageOps

from documents.readers.marking import positions_in
from tests import samples
from tests.background import run_tasks
from tests.client import ok

FIRST, RENT = "The deposit is 2,000 euros.", "The rent is due in May."


def turned(pdf, degrees):
    document = pdfium.PdfDocument(pdf)
    document[0].set_rotation(degrees)
    return samples.saved(document)


def open_at(api, pages, project, name, content, words):
    document = api.upload(project, name, content)
    run_tasks()
    offset = ok(api.text(project, document))["content"].rindex(words)
    return pages.get(f"/workspace/projects/{project}/documents/{document}", {"offset": offset, "length": len(words)})


def parts_of(pages, preview):
    """The picture, and the marks as boxes in its pixels."""
    urls = {part: html.unescape(url) for url, part in re.findall(r'="([^"]*part=(\w+)[^"]*)"', preview.text)}
    picture = Image.open(io.BytesIO(pages.get(urls["picture"]).content)).convert("L")
    found = re.findall(r'x="(.*?)" y="(.*?)" width="(.*?)" height="(.*?)"', pages.get(urls["marks"]).text)
    across, down = picture.size
    shares = [map(float, each) for each in found]
    return picture, [(x * across, y * down, (x + wide) * across, (y + high) * down) for x, y, wide, high in shares]


def ink_in(picture, without=()):
    rest = picture.copy()
    for box in without:
        ImageDraw.Draw(rest).rectangle(box, fill=255)
    return ImageOps.invert(rest).point(lambda shade: shade > 128).histogram()[1]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.pdf", lambda: samples.pdf([f"{RENT}\n\n\n{RENT}"])),
        ("turned.pdf", lambda: turned(samples.pdf([f"{RENT}\n\n\n{RENT}"]), 90)),
        ("scan.pdf", lambda: samples.scanned_pdf([f"{RENT}\n\n{RENT}"])),
        ("photo.png", lambda: samples.png(f"{RENT}\n\n{RENT}")),
    ],
)
def test_the_mark_covers_the_cited_one_of_two_equal_lines(api, pages, project, name, content):
    picture, marks = parts_of(pages, open_at(api, pages, project, name, content(), RENT))
    assert ink_in(picture, without=marks) / ink_in(picture) == pytest.approx(0.5, abs=0.04)
    if name != "turned.pdf":
        above = picture.crop((0, 0, picture.width, marks[0][1]))
        assert (len(marks), ink_in(above) / ink_in(picture)) == (1, pytest.approx(0.5, abs=0.04))


def test_a_passage_over_two_pages_is_marked_on_each_and_the_user_pages_on(api, pages, project):
    document = api.upload(project, "a.pdf", samples.pdf([FIRST, RENT, "The end."]))
    run_tasks()
    path = f"/workspace/projects/{project}/documents/{document}"
    end = ok(api.text(project, document))["content"].index("May")
    preview, counts = pages.get(path, {"offset": 0, "length": end}), []
    while True:
        counts.append((len(parts_of(pages, preview)[1]), "The passage goes on" in preview.text))
        if not (link := re.search(r'href="([^"]*)">\s*Next', preview.text)):
            break
        preview = pages.get(html.unescape(link[1]))
    assert counts == [(1, True), (1, False), (0, False)]
    assert pages.get(path, {"part": "picture", "page": 4}).status_code == 404
    assert "part=picture" in pages.get(path, {"no_pdf_viewer": "on"}).text
    assert "<iframe" in pages.get(path).text


def test_text_that_is_not_printed_on_the_page_is_shown_in_the_copy(api, pages, project):
    document = pdfium.PdfDocument(samples.pdf([FIRST]))
    note = pdfium.raw.FPDFPage_CreateAnnot(page := document[0], pdfium.raw.FPDF_ANNOT_TEXT)
    words = (RENT + "\0").encode("utf-16-le")
    pdfium.raw.FPDFAnnot_SetStringValue(note, b"Contents", ctypes.cast(words, ctypes.POINTER(ctypes.c_ushort)))
    pdfium.raw.FPDFPage_CloseAnnot(note)
    page.close()
    preview = open_at(api, pages, project, "a.pdf", samples.saved(document), RENT)
    assert f"<mark>{RENT}</mark>" in preview.text
    assert "unlocated" in pages.get(html.unescape(re.search(r'"([^"]*part=marks[^"]*)"', preview.text)[1])).text


def test_a_passage_in_another_order_is_found_in_pieces_and_other_words_are_not():
    printed = "secondcolumnhere" + "x" * 20 + "firstcolumnthere"
    assert positions_in(printed, "", "First column there | second column here") == [*range(16), *range(36, 52)]
    assert positions_in(printed, "", "First column, and then a great many words that are elsewhere") == []


def test_a_key_sentence_chooses_the_page_and_gets_a_mark_of_its_own(api, pages, project):
    document = api.upload(project, "a.pdf", samples.pdf([FIRST, f"{FIRST}\n\n\n{RENT}"]))
    text = ok(api.text(project, document))["content"]
    passage = {"offset": 0, "length": len(text), "key": f"{text.index(RENT)}-{len(text)}"}
    preview = pages.get(f"/workspace/projects/{project}/documents/{document}", passage)
    _picture, (first_line, second_line, key) = parts_of(pages, preview)
    assert key == second_line != first_line
