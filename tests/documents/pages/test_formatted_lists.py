import docx
import pytest
from bs4 import BeautifulSoup
from django.urls import reverse
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from tests import samples
from tests.client import ok


@pytest.fixture
def depths(api, pages, project):
    """Map each item's text in the Formatted view to the number of lists around it."""

    def of(document):
        uploaded = api.upload(project, "lists.docx", samples.saved(document))
        ok(api.get(f"/api/projects/{project}/documents/{uploaded}/text"))
        html = pages.get(reverse("document", args=[project, uploaded]), {"view": "formatted"}).text
        prose = BeautifulSoup(html, "html.parser").select_one(".prose")
        assert not prose.select("pre")
        return {text.strip(): len(text.find_parents("li")) for text in prose.find_all(string=True) if text.strip()}

    return of


def test_words_own_list_styles_nest(depths):
    document = docx.Document()
    styles = ["Bullet", "Bullet 2", "Bullet 3", "Number", "Number 2", "Bullet 3", "Bullet 2", "Number"]
    for text, style in zip("ABCDEFGH", styles, strict=True):
        document.add_paragraph(text, f"List {style}")
    assert depths(document) == dict(zip("ABCDEFGH", [1, 2, 3, 1, 2, 3, 2, 1], strict=True))


def test_lettered_clauses_nest_and_keep_their_labels(depths):
    document = docx.Document()
    formats = [("decimal", "%1."), ("lowerLetter", "(%2)"), ("lowerRoman", "(%3)"), ("bullet", "•")]
    levels = "".join(
        f'<w:lvl w:ilvl="{n}"><w:start w:val="1"/><w:numFmt w:val="{style}"/><w:lvlText w:val="{label}"/></w:lvl>'
        for n, (style, label) in enumerate(formats)
    )
    numbering = document.part.numbering_part.element
    numbering.insert(0, parse_xml(f'<w:abstractNum {nsdecls("w")} w:abstractNumId="99">{levels}</w:abstractNum>'))
    list_id = numbering.add_num(99).numId
    for text, level in zip("ABCDEF", [0, 1, 2, 3, 1, 0], strict=True):
        item = document.add_paragraph(text)._p.get_or_add_pPr().get_or_add_numPr()
        item.get_or_add_ilvl().val, item.get_or_add_numId().val = level, list_id
    document.add_paragraph("After")
    assert depths(document) == {"A": 1, "(a) B": 2, "(i) C": 3, "D": 4, "(b) E": 2, "F": 1, "After": 0}
