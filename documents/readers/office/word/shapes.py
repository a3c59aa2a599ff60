"""Replaces a docx's pictures, charts, text boxes and embedded objects with text."""

from ... import marks, web
from ...base import InputFile
from .. import drawings
from ..markdown import Unread
from ..package import Element, Part, add, attribute, is_on, replace, sibling_tag
from ..placeholders import set_apart, verbatim
from .runs import make_text, new_run


def spell_out(part: Part) -> None:
    tree = part.tree
    # Go backwards, so that a picture in a text box becomes text before the box is handled.
    for shape in reversed(list(tree.iter(*(sibling_tag(tree, name) for name in ("drawing", "pict", "object"))))):
        if boxes := shape.findall(".//{*}txbxContent"):
            if drawings.first(shape, "pic", "imagedata", "chart") is not None:
                add(boxes[-1], "p").append(new_run(tree, verbatim(drawings.content(shape, part))))
        else:
            make_text(shape, set_apart(word_art(shape) or drawings.content(shape, part)))
    for chunk in tree.findall(".//{*}altChunk"):
        key = attribute(chunk, "id")
        chunk.clear()
        chunk.tag = sibling_tag(chunk, "p")
        chunk.append(new_run(tree, verbatim(imported(part, key))))
    for link in tree.iter(sibling_tag(tree, "hyperlink")):
        if address := part.addresses.get(attribute(link, "id")):
            make_field(link, address)
    for control in reversed(tree.findall(".//{*}sdt")):  # anydoc skips the table rows inside one
        if (box := control.find("{*}sdtPr/{*}checkbox")) is not None:
            ticked = box.find("{*}checked")
            for text in control.iterfind("{*}sdtContent//{*}t"):  # The author may have chosen any glyph for the box.
                text.text = marks.box(is_on(ticked)) if len(text.text or "") <= 1 else text.text
        replace(control, control.findall("{*}sdtContent/*"))


def imported(part: Part, key: str) -> str:
    """Read a file that Word merges into the text on opening. Report generators embed web pages this way."""
    if not (name := part.related.get(key, "")).lower().endswith((".htm", ".html", ".xhtml")):
        return Unread.OBJECT.remark()
    return "\n\n".join(web.read(InputFile(part.package[name], name)).parts)


def word_art(shape: Element) -> str:
    """Return the text of WordArt, which is also how Word stores a watermark."""
    return " ".join(path.get("string", "") for path in shape.iter("{*}textpath")).strip()


def make_field(link: Element, address: str) -> None:
    """A field holds its own address, so it can be moved to another part."""
    if anchor := attribute(link, "anchor"):
        address += f"#{anchor}"
    quoted = address.replace("\\", "\\\\").replace('"', "%22")
    link.tag = sibling_tag(link, "fldSimple")
    link.set(sibling_tag(link, "instr"), f'HYPERLINK "{quoted}"')
