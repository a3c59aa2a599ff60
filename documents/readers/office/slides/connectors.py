"""Finds where a line or an arrow on a pptx slide runs."""

import math

from ..package import Element, number, tag
from .shapes import Connector, Point

# Each course is in shares of the shape's width and height, before it is flipped and rotated.
STRAIGHT: list[Point] = [(0, 0), (1, 1)]
LINES: dict[str, list[Point]] = {
    "line": STRAIGHT,
    "straightConnector1": STRAIGHT,
    "bentConnector2": [(0, 0), (1, 0), (1, 1)],
    "bentConnector3": [(0, 0), (0.5, 0), (0.5, 1), (1, 1)],
}
BLOCK_ARROWS: dict[str, list[Point]] = {
    "rightArrow": [(0, 0.5), (1, 0.5)],
    "leftArrow": [(1, 0.5), (0, 0.5)],
    "downArrow": [(0.5, 0), (0.5, 1)],
    "upArrow": [(0.5, 1), (0.5, 0)],
}


def connector_of(shape: Element) -> Connector | None:
    form = setting(shape, "{*}spPr/{*}prstGeom", "prst").replace("curved", "bent")
    course = LINES.get(form) or BLOCK_ARROWS.get(form) or (STRAIGHT if tag(shape) == "cxnSp" else None)
    if not course or (frame := shape.find("{*}spPr/{*}xfrm")) is None:
        return None
    start, end = (setting(shape, f"*/*/{{*}}{name}", "id") for name in ("stCxn", "endCxn"))
    head, tail = (
        setting(shape, f"*/{{*}}ln/{{*}}{name}", "type") not in ("", "none") for name in ("headEnd", "tailEnd")
    )
    return Connector([placed(point, frame) for point in course], (start, end), (head, tail or form in BLOCK_ARROWS))


def setting(element: Element, path: str, name: str) -> str:
    found = element.find(path)
    return "" if found is None else str(found.get(name, ""))


def placed(point: Point, frame: Element) -> Point:
    left, top = (number(setting(frame, "{*}off", name)) for name in ("x", "y"))
    width, height = (number(setting(frame, "{*}ext", name)) for name in ("cx", "cy"))
    x = (point[0] - 0.5) * (-width if frame.get("flipH") in ("1", "true") else width)
    y = (point[1] - 0.5) * (-height if frame.get("flipV") in ("1", "true") else height)
    angle = math.radians(number(frame.get("rot", "")) / 60_000)
    cos, sin = math.cos(angle), math.sin(angle)
    return left + width / 2 + x * cos - y * sin, top + height / 2 + x * sin + y * cos
