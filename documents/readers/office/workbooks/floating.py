"""What floats over a sheet of an xlsx or an xlsb: pictures, charts, text boxes and tick boxes."""

from lxml import etree

from ... import marks
from .. import drawings
from ..markdown import Unread, aside
from ..package import Element, Package, Part, choose_alternatives, number, tag
from .sheets import CellAddress, Sheet

LENIENT = etree.XMLParser(resolve_entities=False, recover=True)  # VML is often not well formed


def add_floating(sheet: Sheet, package: Package, name: str) -> None:
    for drawing in package.related(name, "drawing").values():
        part = Part(package, drawing)
        choose_alternatives(part.tree)
        for anchor in sorted(part.tree, key=lambda anchor: start_of(anchor) or (0, 0)):
            shapes = anchor.iter("{*}sp", "{*}pic", "{*}graphicFrame")
            sheet.add_floating(start_of(anchor), "\n\n".join(filter(None, (shown(shape, part) for shape in shapes))))
    for controls in package.related(name, "vmlDrawing").values():
        if (tree := etree.fromstring(package[controls].replace(b"<br>", b" ") or b"<none/>", LENIENT)) is not None:
            for data in tree.iter("{*}ClientData"):
                add_control(sheet, data)


def start_of(anchor: Element) -> CellAddress | None:
    if (corner := anchor.find("{*}from")) is None:
        return None
    return number(corner.findtext("{*}row", "")), number(corner.findtext("{*}col", ""))


def shown(shape: Element, part: Part) -> str:
    if shape.find(".//{*}compatExt") is not None:  # a copy of a control
        return ""
    text = aside("Text box", drawings.lines(shape, part)) if tag(shape) == "sp" else ""
    return text or drawings.content(shape, part)


def add_control(sheet: Sheet, data: Element) -> None:
    corners = [abs(number(each.strip())) for each in data.findtext("{*}Anchor", "").split(",")]
    if len(corners) != 8 or "visibility:hidden" in data.getparent().get("style", "").replace(" ", ""):
        return
    left, _, top, _, _, _, bottom, _ = corners
    if data.get("ObjectType") in ("Checkbox", "Radio"):
        caption = " ".join(word for box in data.itersiblings("{*}textbox", preceding=True) for word in words(box))
        box = marks.box(data.findtext("{*}Checked", "0").strip() == "1")
        sheet.add_control(control_place(top, bottom, left), f"{box} {caption}")
    elif data.get("ObjectType") == "Pict":
        sheet.add_floating((top, left), Unread.OBJECT.remark())


def words(element: Element) -> list[str]:
    return "".join(element.itertext()).split()


def control_place(top: int, bottom: int, left: int) -> CellAddress:
    """A box is often a little taller than its row, and so begins in the row above and ends in the one below."""
    return (top + bottom) // 2, min(left, 2**14)
