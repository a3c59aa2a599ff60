"""A slide's shapes, whatever the format of their file."""

from dataclasses import dataclass, field
from typing import NamedTuple

ACROSS, DOWN = 0, 1
MARGIN = 0.1  # Boxes often overlap by this share of their size, where they have no text.

Point = tuple[float, float]


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    def span(self, direction: int) -> tuple[float, float]:
        start, end = sorted((self[direction], self[direction + 2]))
        margin = (end - start) * MARGIN
        return start + margin, end - margin

    def area(self) -> float:
        return abs((self.right - self.left) * (self.bottom - self.top))

    def centre(self, direction: int) -> float:
        return (self[direction] + self[direction + 2]) / 2

    def gap(self, other: "Box", direction: int) -> float:
        """The result is negative where the two overlap."""
        return max(self[direction] - other[direction + 2], other[direction] - self[direction + 2])


NO_POSITION = Box(*[1e18] * 4)  # A shape without a position sorts last.


class Connector(NamedTuple):
    course: list[Point]
    glued_to: tuple[str, str] = ("", "")  # the ids of the shapes at its start and its end
    heads: tuple[bool, bool] = (False, False)


@dataclass(eq=False)
class Shape:
    box: Box
    text: str = ""
    members: list["Shape"] = field(default_factory=list)  # of a group, which is read as one
    is_title: bool = False
    id: str = ""
    connector: Connector | None = None


def bounding_box(shapes: list[Shape]) -> Box:
    if not (boxes := [shape.box for shape in shapes if shape.box != NO_POSITION]):
        return NO_POSITION
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return Box(min(lefts), min(tops), max(rights), max(bottoms))
