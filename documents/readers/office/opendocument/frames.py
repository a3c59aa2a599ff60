"""What a frame holds other than text: a picture, a chart or an embedded object."""

import posixpath

from .. import charts
from ..markdown import Unread
from ..package import Element, Package, attribute, tag
from .document import lines


def content(frame: Element, package: Package) -> str:
    """Return Markdown. It is empty for a text box, a table or a formula, which anydoc reads."""
    description = frame.findtext("{*}desc") or frame.findtext("{*}title") or ""
    for held in frame:
        match tag(held):
            case "object":
                return embedded(held, package, description)
            case "object-ole" | "applet" | "floating-frame":
                return Unread.OBJECT.remark(description)
            case "plugin":
                return Unread.RECORDING.remark(description)
            case "image":
                return "\n".join([Unread.PICTURE.remark(description), *lines(held)]).strip()
            case "text-box" | "table":
                break
    return ""


def embedded(held: Element, package: Package, description: str) -> str:
    name = posixpath.normpath(f"{attribute(held, 'href')}/content.xml")
    tree = package.tree(name) if name in package else held
    if (chart := tree.find("{*}body/{*}chart/{*}chart")) is not None:
        title = " ".join(line for each in chart.iterchildren("{*}title", "{*}subtitle") for line in lines(each))
        rows = [[" ".join(lines(cell)) for cell in row] for row in chart.iter("{*}table-row")]
        width = max(map(len, rows), default=0)
        cells = [["" if cell == "NaN" else cell for cell in row] + [""] * (width - len(row)) for row in rows]
        return charts.markdown(title or description, [cells] if width else [])
    return "" if tag(tree) == "math" or tree.find("{*}math") is not None else Unread.OBJECT.remark(description)
