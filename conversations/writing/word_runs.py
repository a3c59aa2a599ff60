"""What stands inside a Word file's paragraphs: text, links, formulas, pictures and footnotes."""

import io
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import count
from typing import Any

from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import XmlPart
from docx.oxml.ns import qn
from docx.oxml.shape import CT_Inline
from docx.shared import Pt

from conversations.writing.direction import by_direction, is_right_to_left
from conversations.writing.pieces import Span, text_of
from conversations.writing.word_formulas import equation
from conversations.writing.word_xml import Xml, m, w, with_text
from core.formulas.mathml import is_displayed
from documents.typesetting.client import Picture

# Arabic, Hebrew and other complex scripts are bold or italic only through the elements that end in Cs.
RUN_ELEMENTS = {"strong": ("b", "bCs"), "em": ("i", "iCs"), "s": ("strike",)}
SEPARATORS = {"\n": "br", "\t": "tab"}
LANGUAGES = {"he-IL": re.compile("[\u05d0-\u05ea]"), "ar-SA": re.compile("[\u0620-\u064a]")}
# These ids lie above those of the pictures in a template's header.
FIRST_PICTURE_ID = 2_100_000_000
TWIPS_PER_POINT = 20
# A picture leaves this much of the page's height for its heading and a footnote.
SHARE_OF_THE_HEIGHT = 0.85
NOTE_SEPARATORS = {-1: "separator", 0: "continuationSeparator"}


class Runs:
    """Widths and heights are in twentieths of a point."""

    def __init__(self, file: Any, style_ids: Mapping[str, str], height: int) -> None:
        self.file, self.style_ids, self.height = file, style_ids, height
        self.link_ids: dict[tuple[str, str], str] = {}
        self.footnote_ids, self.picture_ids = count(1), count(FIRST_PICTURE_ID)

    def style(self, name: str) -> Xml:
        return w("rStyle", val=self.style_ids[name])

    def text(self, span: Span, is_mirrored: bool) -> Xml:
        style = "hyperlink" if span.url else "inline code" if span.tags & {"code", "math"} else None
        language = is_mirrored and next((name for name, script in LANGUAGES.items() if script.search(span.text)), None)
        properties = [
            self.style(style) if style else None,
            *(w(element) for tag, elements in RUN_ELEMENTS.items() if tag in span.tags for element in elements),
            w("rtl") if is_mirrored else None,
            w("lang", bidi=language) if language else None,
        ]
        pieces = filter(None, re.split(r"([\n\t])", span.text))
        inside = (w(SEPARATORS[piece]) if piece in SEPARATORS else with_text(w("t"), piece) for piece in pieces)
        return w("r", w("rPr", *properties), *inside)

    def link(self, run: Xml, url: str, part: Any) -> Xml:
        if (part.partname, url) not in self.link_ids:
            key = self.link_ids[part.partname, url] = f"link{len(self.link_ids)}"
            part.rels.add_relationship(RELATIONSHIP_TYPE.HYPERLINK, url, key, is_external=True)
        link = w("hyperlink", run)
        link.set(qn("r:id"), self.link_ids[part.partname, url])
        return link

    def picture(self, picture: Picture, description: str, width: int) -> Xml:
        key, image = self.file.part.get_or_add_image(io.BytesIO(picture.data))
        room = max(width / TWIPS_PER_POINT, 1), SHARE_OF_THE_HEIGHT * self.height / TWIPS_PER_POINT
        across, down = map(Pt, picture.size_within(*room))
        drawing = CT_Inline.new_pic_inline(next(self.picture_ids), key, image.filename, across, down)
        drawing.docPr.set("descr", description)
        drawing.attrib.update(dict.fromkeys(["distL", "distR"], "0"))  # LibreOffice would otherwise add a margin.
        return w("r", w("drawing", drawing))

    @cached_property
    def footnotes(self) -> Any:
        lines = (w("footnote", w("p", w("r", w(kind))), type=kind, id=key) for key, kind in NOTE_SEPARATORS.items())
        name, package = PackURI("/word/footnotes.xml"), self.file.part.package
        part = XmlPart(name, CONTENT_TYPE.WML_FOOTNOTES, w("footnotes", *lines), package)
        self.file.part.relate_to(part, RELATIONSHIP_TYPE.FOOTNOTES)
        separators = w("footnotePr", *(w("footnote", id=key) for key in NOTE_SEPARATORS))
        self.file.settings.element.find(qn("w:compat")).addprevious(separators)
        return part

    def footnote(self, spans: Sequence[Span], in_mirrored_text: bool) -> Xml:
        key, is_mirrored = next(self.footnote_ids), is_right_to_left(text_of(spans))
        properties = w("pPr", w("pStyle", val=self.style_ids["footnote text"]), w("bidi") if is_mirrored else None)
        number = w("r", w("rPr", self.style("footnote reference")), w("footnoteRef"))
        words = self.of([Span(" "), *spans], 0, is_mirrored, self.footnotes)
        self.footnotes.element.append(w("footnote", w("p", properties, number, *words), id=key))
        look = w("rPr", self.style("footnote reference"), w("rtl") if in_mirrored_text else None)
        return w("r", look, w("footnoteReference", id=key))

    def of(self, spans: Sequence[Span], width: int, in_mirrored_text: bool, part: Any = None) -> Iterator[Xml]:
        """`part` is the part of the file that the runs go into, if it is not the body."""
        for span, is_mirrored in by_direction(spans, in_mirrored_text):
            if span.footnote:
                yield self.footnote(span.footnote, in_mirrored_text)
            elif span.picture:
                yield self.picture(span.picture, span.text, width)
            elif "math" in span.tags and (typeset := equation(span.text)) is not None:
                yield m("oMathPara", typeset) if is_displayed(span.text) else typeset
            else:
                run = self.text(span, is_mirrored)
                yield self.link(run, span.url, part or self.file.part) if span.url else run
