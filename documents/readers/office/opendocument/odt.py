from lxml import etree

from ...base import Reading
from ..markdown import markdown
from ..placeholders import set_apart
from . import frames
from .document import DRAW, TEXT, Document, printed, take_comments


def read(document: Document) -> Reading:
    body, masters = document.body, list(document.masters.values())
    comments = take_comments(body)
    for shape in body.findall(f"{DRAW}*"):  # anydoc skips shapes that are anchored to a page.
        shape.addprevious(paragraph := etree.Element(f"{TEXT}p"))
        paragraph.append(shape)
    for frame in [frame for owner in (body, *masters) for frame in owner.iter(f"{DRAW}frame")]:
        if text := frames.content(frame, document.package):
            frame.clear(keep_tail=True)
            frame.tag, frame.text = f"{TEXT}span", set_apart(text)
    for shape in body.iterfind(f".//{DRAW}*[{TEXT}p]"):
        for paragraph in shape.iter(f"{TEXT}p"):  # The spaces keep its text apart from the words around it.
            paragraph.text = f" {paragraph.text or ''}"
        shape.tail = f" {shape.tail or ''}"
    text = markdown(document.package.pack(), "odt")
    return Reading([*printed(masters, "Header"), text, *printed(masters, "Footer"), *comments])
