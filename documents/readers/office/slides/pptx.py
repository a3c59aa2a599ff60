"""PowerPoint since 2007. anydoc writes each shape's text, and we put the shapes in order."""

import re
import secrets
from collections.abc import Iterator

from lxml import etree

from ... import marks
from ...base import Reading
from ...numerals import MEANINGFUL_BULLETS
from ...symbols import as_drawn
from .. import drawings
from ..markdown import aside, comment_label, markdown
from ..package import Element, Package, Part, add, attribute, choose_alternatives, number, tag
from ..placeholders import INDENT, Span, verbatim
from .connectors import connector_of, setting
from .layout import slide_text
from .numbering import ListCounter
from .shapes import NO_POSITION, Box, Shape

SEPARATOR = """<p:sp xmlns:p="http://schemas.openxmlformats.org/presentationml/2006/main"
 xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main"><p:txBody><a:p><a:r><a:t>{}</a:t></a:r></a:p>
</p:txBody></p:sp>"""
SHAPES = ("{*}sp", "{*}cxnSp", "{*}pic", "{*}graphicFrame", "{*}grpSp", "{*}contentPart")
FOOTERS = ("hdr", "ftr", "dt")


class Slide:
    def __init__(self, package: Package, name: str) -> None:
        self.part = Part(package, name)
        layouts = list(package.related(name, "slideLayout").values())
        masters = [tree for layout in layouts for tree in package.related_trees(layout, "slideMaster")]
        self.templates = [*map(package.tree, layouts), *masters]
        self.comments = [each for tree in package.related_trees(name, "comments") for each in tree]
        self.footer: list[str] = []
        self.with_text: list[tuple[Shape, Element]] = []
        choose_alternatives(self.part.tree)
        self.tree = self.part.tree.find("{*}cSld/{*}spTree")
        self.shapes = self.read_shapes(self.tree)
        for tree in [self.tree, *package.related_trees(name, "notesSlide")]:
            for body in tree.iter("{*}txBody"):
                spell_out(body)

    def read_shapes(self, group: Element) -> list[Shape]:
        found = []
        for element in group.iterchildren(*SHAPES):
            role = placeholder(element).get("type", "")
            found.append(shape := Shape(self.box_of(element), is_title=role in ("title", "ctrTitle")))
            shape.id, shape.connector = setting(element, "*/{*}cNvPr", "id"), connector_of(element)
            if tag(element) == "grpSp":
                shape.members = self.read_shapes(element)
            elif role in FOOTERS:
                self.footer += drawings.lines(element, self.part)
            elif role != "sldNum":
                if has_text := any((text.text or "").strip() for text in element.iter("{*}t")):
                    self.with_text.append((shape, element))
                extras = ["" if has_text else drawings.content(element, self.part), self.link_of(element)]
                shape.text = "\n".join(filter(None, extras))
        return found

    def link_of(self, shape: Element) -> str:
        link = shape.find("*/{*}cNvPr/{*}hlinkClick")
        address = "" if link is None else self.part.addresses.get(attribute(link, "id"))
        return marks.link("Link", address) if address else ""

    def box_of(self, element: Element) -> Box:
        """A placeholder stands where its layout puts it, or else its master."""
        owners = [element]
        for template, key in zip(self.templates, ("idx", "type"), strict=False):
            wanted = placeholder(owners[-1])
            owners += [
                each
                for each in (template.iter("{*}sp") if wanted else [])
                if placeholder(each) and placeholder(each)[key] == wanted[key]
            ][:1]
        return next(filter(None, map(own_box, owners)), NO_POSITION)

    def background(self, width: int, height: int) -> Iterator[str]:
        """Yield the text of the slide's layout and master. Skip the designers' notes beyond the slide's edges."""
        for below, template in zip([self.part.tree, *self.templates], self.templates, strict=False):
            if below.get("showMasterSp") in ("0", "false"):
                return
            for shape in template.find("{*}cSld/{*}spTree").iterchildren("{*}sp", "{*}grpSp"):
                box = own_box(shape) or NO_POSITION
                is_on_slide = box.left < width and box.top < height and box.right > 0 and box.bottom > 0
                if is_on_slide and not placeholder(shape):
                    yield from drawings.lines(shape)

    def separate(self, separator: str) -> None:
        """Keep only the shapes with text. Put a separator before each, and one before the notes."""
        self.tree.clear()
        for _, element in self.with_text:
            self.tree.extend([etree.fromstring(SEPARATOR.format(separator)), element])
        self.tree.append(etree.fromstring(SEPARATOR.format(separator)))


def read(package: Package, main: str) -> Reading:
    parts = package.related(main, "slide")
    names = [parts[attribute(entry, "id")] for entry in package.tree(main).iterfind("{*}sldIdLst/{*}sldId")]
    if not names:
        return Reading([])
    slides = {name: Slide(package, name) for name in dict.fromkeys(names)}
    separator = secrets.token_hex()
    for slide in slides.values():
        slide.separate(separator)
    texts = iter(re.split(f"(?m)^.*{separator}.*$", markdown(package.pack(), "pptx"))[1:])
    lists = [*package.related_trees(main, "commentAuthors"), *package.related_trees(main, "authors")]
    authors = {author.get("id"): author.get("name") for listed in lists for author in listed}
    stated = {key: each.get(key) for each in package.tree(main).iter("{*}sldSz") for key in each.attrib}
    size = [number(stated.get(key, ""), 2**31) for key in ("cx", "cy")]
    return Reading([assembled(slides[name], texts, authors, size) for name in names], "Slide")


def assembled(slide: Slide, texts: Iterator[str], authors: dict[str, str], size: list[int]) -> str:
    for shape, _ in slide.with_text:
        shape.text = f"{next(texts).strip()}\n{shape.text}"
    comments = [
        aside(comment_label(authors.get(each.get("authorId"))), [*drawings.lines(each), each.findtext("{*}text", "")])
        for each in slide.comments
    ]
    return slide_text(slide.shapes, slide.footer, slide.background(*size), [next(texts), *comments])


def placeholder(shape: Element) -> dict[str, str]:
    found = shape.find("*/{*}nvPr/{*}ph")
    return {} if found is None else {"type": found.get("type", "body"), "idx": found.get("idx", "0")}


def own_box(shape: Element) -> Box | None:
    frames = [*shape.iterfind("{*}xfrm"), *shape.iterfind("*/{*}xfrm")]
    if not frames or (corner := frames[0].find("{*}off")) is None or (size := frames[0].find("{*}ext")) is None:
        return None
    left, top = number(corner.get("x", "")), number(corner.get("y", ""))
    width, height = number(size.get("cx", "")), number(size.get("cy", ""))
    if round(number(frames[0].get("rot", "")) / 5_400_000) % 2:  # It is rotated a quarter turn.
        left, top, width, height = left + (width - height) // 2, top + (height - width) // 2, height, width
    return Box(left, top, left + width, top + height)


def spell_out(body: Element) -> None:
    counter = ListCounter()
    for paragraph in body.iterchildren("{*}p"):
        for run in paragraph.iterchildren("{*}r"):
            text, text_style = drawings.run_text(run, None)
            if text_style.height:
                text = (Span.RAISED if text_style.height > 0 else Span.LOWERED).around(text)
            for element in run.iterchildren("{*}t"):
                element.text = text
        if any((text.text or "").strip() for text in paragraph.iter("{*}t")):
            write_label(paragraph, counter)


def write_label(paragraph: Element, counter: ListCounter) -> None:
    if (settings := paragraph.find("{*}pPr")) is None:
        counter.label(0, "", 0)
        return
    depth, numbering, bullet = (
        number(settings.get("lvl", "")),
        settings.find("{*}buAutoNum"),
        settings.find("{*}buChar"),
    )
    scheme, start = ("", "") if numbering is None else (numbering.get("type", ""), numbering.get("startAt", ""))
    label = counter.label(depth, scheme, number(start, 1))
    if bullet is not None:
        drawn = as_drawn(bullet.get("char", ""), drawings.typeface(settings, "buFont"))
        label = drawn if drawn in MEANINGFUL_BULLETS else ""
    if label:
        etree.strip_elements(settings, "{*}buAutoNum", "{*}buChar")
        add(settings, "buNone")
        settings.addnext(run := add(paragraph, "r"))
        add(run, "t", f"{INDENT * depth}{verbatim(label)} ")
