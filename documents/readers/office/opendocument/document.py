"""What the three kinds of OpenDocument file share."""

from lxml import etree

from ... import marks
from .. import placeholders
from ..markdown import aside, comment_label
from ..package import Element, Package, attribute, tag
from . import fonts, forms, lists

TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
DRAW = "{urn:oasis:names:tc:opendocument:xmlns:drawing:1.0}"
# anydoc skips these, though they hold ordinary paragraphs.
LIKE_SECTIONS = ("table-index", "object-index", "user-index", "numbered-paragraph")


class Document:
    """Rewrites the file's XML, so that its text holds what its styles and forms show."""

    def __init__(self, package: Package) -> None:
        self.package = package
        self.content = package.tree("content.xml")
        self.body = self.content.find("{*}body/*")
        trees = [*([package.tree("styles.xml")] if "styles.xml" in package else []), self.content]
        self.masters = {attribute(each, "name"): each for tree in trees for each in tree.iter("{*}master-page")}
        for tree in trees:
            etree.strip_elements(tree, f"{TEXT}ruby-text", f"{TEXT}tracked-changes", with_tail=False)
        fonts.spell_out(trees)
        lists.write_labels(self.body, trees)
        forms.spell_out(self.body)
        for element in self.body.iter(*(TEXT + name for name in LIKE_SECTIONS)):
            element.tag = f"{TEXT}section"


def lines(element: Element) -> list[str]:
    return [placeholders.resolve(inline(paragraph)) for paragraph in element.iter(f"{TEXT}p", f"{TEXT}h")]


def inline(element: Element) -> str:
    """Return a paragraph's text, without that of the frames inside it."""
    text = " " if tag(element) in ("s", "tab", "line-break") else element.text or ""
    text += "".join(("" if child.tag.startswith(DRAW) else inline(child)) + (child.tail or "") for child in element)
    address = attribute(element, "href") if element.tag == f"{TEXT}a" else ""
    return marks.link(text, address) if address and not address.startswith("#") else text


def take_comments(element: Element) -> list[str]:
    comments = [
        aside(comment_label(each.findtext("{*}creator")), lines(each)) for each in element.iter("{*}annotation")
    ]
    etree.strip_elements(element, "{*}annotation", with_tail=False)
    return comments


def printed(masters: list[Element], label: str) -> list[str]:
    """`label` is "Header" or "Footer"."""
    parts = (part for master in masters for part in master if attribute(part, "display") != "false")
    return list(dict.fromkeys(aside(label, lines(part)) for part in parts if tag(part).startswith(label.lower())))
