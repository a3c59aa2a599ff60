"""Accepts tracked changes."""

from lxml import etree

from ..package import Element, tag

REMOVED = ("{*}del", "{*}moveFrom")
FORMER_SETTINGS = ("{*}rPrChange", "{*}pPrChange", "{*}numberingChange", "{*}trPrChange", "{*}tcPrChange")


def accept_changes(tree: Element) -> None:
    etree.strip_elements(tree, *FORMER_SETTINGS)
    ending_removed = []
    for change in list(tree.iter(*REMOVED, "{*}cellDel")):
        properties = change.getparent()
        if tag(properties) in ("trPr", "tcPr"):
            detach(properties.getparent())
        elif tag(properties) == "rPr" and tag(properties.getparent()) == "pPr":
            ending_removed.append(properties.getparent().getparent())
    etree.strip_elements(tree, *REMOVED)
    for paragraph in reversed(ending_removed):
        join_to_next(paragraph)


def join_drop_caps(tree: Element) -> None:
    """A large first letter is stored as a paragraph of its own."""
    for frame in tree.findall(".//{*}p/{*}pPr/{*}framePr"):
        if any(key.endswith("dropCap") and setting != "none" for key, setting in frame.items()):
            join_to_next(frame.getparent().getparent())


def join_to_next(paragraph: Element) -> None:
    following = next(paragraph.itersiblings("{*}p", "{*}tbl", "{*}sdt"), None)
    content = [child for child in paragraph if tag(child) != "pPr"]
    if following is not None and tag(following) == "p":
        start = int(following.find("{*}pPr") is not None)
        following[start:start] = content
        detach(paragraph)
    elif paragraph.find(".//{*}r") is None:
        detach(paragraph)


def detach(element: Element) -> None:
    if element.getparent() is not None:
        element.getparent().remove(element)
