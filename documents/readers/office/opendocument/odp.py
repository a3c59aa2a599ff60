import re
import secrets

from lxml import etree

from ...base import Reading
from ..markdown import markdown
from ..package import Element, attribute, tag
from ..slides.layout import slide_text
from ..slides.shapes import NO_POSITION, Box, Connector, Shape, bounding_box
from . import frames
from .document import DRAW, TEXT, Document, lines, take_comments

LENGTH = re.compile(r"(-?\d+(?:\.\d+)?)(cm|mm|in|pt)")
MILLIMETRES = {"cm": 10, "mm": 1, "in": 25.4, "pt": 25.4 / 72}
FOOTERS = ("header", "footer", "date-time")


class Slide:
    def __init__(self, page: Element, document: Document) -> None:
        self.document = document
        self.comments = take_comments(page)
        self.footer = declared_footer(page, document)
        self.for_anydoc: list[tuple[Shape, Element]] = []
        self.shapes = self.read_shapes(page)
        self.notes = Shape(NO_POSITION)
        for notes in page.iterchildren("{*}notes"):
            notes[:] = [frame for frame in notes if attribute(frame, "class") not in FOOTERS]
            self.for_anydoc.append((self.notes, notes))
        master = document.masters.get(attribute(page, "master-page-name"))
        fixed = (
            [] if master is None else [each for each in master.iterchildren(f"{DRAW}*") if not attribute(each, "class")]
        )
        self.background = [line for shape in fixed for line in lines(shape)]

    def read_shapes(self, group: Element) -> list[Shape]:
        found = []
        for element in group.iterchildren(f"{DRAW}*"):
            role = attribute(element, "class")
            if tag(element) in ("g", "a"):
                members = self.read_shapes(element)
                found.append(Shape(bounding_box(members), members=members))
            elif role in FOOTERS:
                self.footer += lines(element)
            else:
                found.append(shape := Shape(box_of(element), is_title=role == "title"))
                shape.id, shape.connector = attribute(element, "id"), connector_of(element)
                shape.text = frames.content(element, self.document.package) or (element.text or "").strip()
                if not shape.text:
                    self.for_anydoc.append((shape, element))
        return found


def read(document: Document) -> Reading:
    body = document.body
    for owner in (body, *document.masters.values()):
        etree.strip_elements(owner, f"{TEXT}page-number", with_tail=False)
    slides = [Slide(page, document) for page in body.findall(f"{DRAW}page")]
    # Each shape gets its own page, after a page with a random separator that no file can imitate.
    separator = secrets.token_hex()
    shapes = [each for slide in slides for each in slide.for_anydoc]
    body.clear()
    for _, element in shapes:
        paragraph = body
        for name in (f"{DRAW}page", f"{DRAW}frame", f"{DRAW}text-box", f"{TEXT}p"):
            paragraph = etree.SubElement(paragraph, name)
        paragraph.text = separator
        etree.SubElement(body, f"{DRAW}page").append(element)
    for (shape, _), text in zip(shapes, markdown(document.package.pack(), "odp").split(separator)[1:], strict=True):
        shape.text = text
    texts = [
        slide_text(each.shapes, each.footer, each.background, [each.notes.text, *each.comments]) for each in slides
    ]
    return Reading(texts, "Slide")


def declared_footer(page: Element, document: Document) -> list[str]:
    """A footer is declared once, named by its slides, and switched off in their styles."""
    styles = document.content.iterfind("{*}automatic-styles/*")
    switches = [each for style in styles if attribute(style, "name") == attribute(page, "style-name") for each in style]
    return [
        declared.text or ""
        for kind in FOOTERS
        if not any(attribute(each, f"display-{kind}") == "false" for each in switches)
        for declared in document.body.iterchildren(f"{{*}}{kind}-decl")
        if attribute(declared, "name") == attribute(page, f"use-{kind}-name")
    ]


def lengths(text: str) -> list[float]:
    return [float(amount) * MILLIMETRES[unit] for amount, unit in LENGTH.findall(text)]


def box_of(shape: Element) -> Box:
    """A rotated shape keeps its position in `transform`."""
    corner = lengths(f"{attribute(shape, 'x')} {attribute(shape, 'y')}") or lengths(attribute(shape, "transform"))
    size = lengths(f"{attribute(shape, 'width')} {attribute(shape, 'height')}")
    if len(corner) != 2 or len(size) != 2:
        return NO_POSITION
    return Box(corner[0], corner[1], corner[0] + size[0], corner[1] + size[1])


def connector_of(shape: Element) -> Connector | None:
    ends = lengths(" ".join(attribute(shape, name) for name in ("x1", "y1", "x2", "y2")))
    glued_to = attribute(shape, "start-shape"), attribute(shape, "end-shape")
    return Connector([(ends[0], ends[1]), (ends[2], ends[3])], glued_to) if len(ends) == 4 else None
