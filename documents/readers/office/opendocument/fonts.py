"""Raised, lowered and struck-out text, and symbol fonts, all of which OpenDocument keeps in styles."""

from bisect import bisect_right
from itertools import accumulate

from ...symbols import as_drawn, is_symbol_font
from ..package import Element, attribute, number, tag
from ..placeholders import Span

Settings = dict[str, str]
FAMILIES = {"p": "paragraph", "h": "paragraph", "span": "text", "a": "text", "table-cell": "table-cell"}
STRIKE, POSITION, FONT, DISPLAY = "text-line-through-style", "text-position", "font-name", "display"
APART = ("note", "annotation", "frame")  # Their text inherits no style.


def spell_out(trees: list[Element]) -> None:
    """A file's own automatic styles may reuse the names of those in its styles part, which therefore goes first."""
    faces = {
        attribute(face, "name"): attribute(face, "font-family") for tree in trees for face in tree.iter("{*}font-face")
    }
    styles: dict[tuple[str, str], Settings] = {}
    for tree in trees:
        styles |= {
            (attribute(each, "family"), attribute(each, "name")): take_settings(each, faces)
            for each in tree.iter("{*}style")
        }
        resolved = {key: inherited(key, styles) for key in styles}
        if any(spans(each) or is_symbol_font(each.get(FONT, "")) for each in resolved.values()):
            for table in tree.iter("{*}table"):
                give_cells_their_styles(table)
            mark(tree, {}, resolved)


def take_settings(style: Element, faces: dict[str, str]) -> Settings:
    """This removes strike-through from the style, or anydoc would mark it a second time."""
    found = {"parent": attribute(style, "parent-style-name")}
    for properties in style.iterchildren("{*}text-properties"):
        font = attribute(properties, "font-family") or attribute(properties, FONT)
        found[FONT] = faces.get(font) or font
        found[STRIKE] = attribute(properties, STRIKE) or attribute(properties, "text-line-through-type")
        found |= {key: attribute(properties, key) for key in (POSITION, DISPLAY)}
        for key in [key for key in properties.attrib if "text-line-through" in key]:
            del properties.attrib[key]
    return {key: setting for key, setting in found.items() if setting}


def inherited(key: tuple[str, str], styles: dict[tuple[str, str], Settings]) -> Settings:
    found: Settings = {}
    seen = set()
    while key in styles and key not in seen:
        seen.add(key)
        found = styles[key] | found
        key = key[0], styles[key].get("parent", "")
    return found


def give_cells_their_styles(table: Element) -> None:
    """A cell that names no style has that of its column."""
    columns = [each for each in table.iter("{*}table-column") if next(each.iterancestors("{*}table")) is table]
    ends = list(accumulate(map(width, columns)))
    for row in table.iter("{*}table-row") if columns else []:
        place = 0
        for cell in row:
            if len(cell) and not attribute(cell, "style-name") and place < ends[-1]:
                cell.set("style-name", attribute(columns[bisect_right(ends, place)], "default-cell-style-name"))
            place += width(cell)


def width(element: Element) -> int:
    return number(attribute(element, "number-columns-repeated"), 1)


def mark(element: Element, around: Settings, styles: dict[tuple[str, str], Settings]) -> None:
    name = tag(element)
    settings = {} if name in APART else around
    if name in FAMILIES:
        settings = settings | styles.get((FAMILIES[name], attribute(element, "style-name")), {})
    if element.text:
        element.text = marked(element.text, settings)
    for child in element:
        mark(child, settings, styles)
        if child.tail:
            child.tail = marked(child.tail, settings)


def marked(text: str, settings: Settings) -> str:
    text = as_drawn(text, settings.get(FONT, ""))
    for span in spans(settings):
        text = span.around(text.replace("\n", " "))
    return text


def spans(settings: Settings) -> list[Span]:
    position = settings.get(POSITION, "").partition(" ")[0].rstrip("%")
    height = {"super": 1, "sub": -1}.get(position) or number(position.partition(".")[0])
    applies = {
        Span.RAISED: height > 0,
        Span.LOWERED: height < 0,
        Span.STRUCK: settings.get(STRIKE, "none") != "none",
        Span.HIDDEN: settings.get(DISPLAY) == "none",
    }
    return [span for span in Span if applies[span]]
