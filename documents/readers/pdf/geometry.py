"""Places on a page, in points. Text runs from left to right, and y grows downwards."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, Protocol, TypeVar

T = TypeVar("T")


class Placed(Protocol):
    @property
    def left(self) -> float: ...
    @property
    def top(self) -> float: ...
    @property
    def right(self) -> float: ...
    @property
    def bottom(self) -> float: ...


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def from_pdf(cls, left: float, bottom: float, right: float, top: float) -> "Box":
        """In a PDF's own coordinates y grows upwards, and a rectangle may name either corner first."""
        return cls(min(left, right), -max(top, bottom), max(left, right), -min(top, bottom))

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def area(self) -> float:
        return self.width * self.height

    def grown(self, margin: float) -> "Box":
        return Box(self.left - margin, self.top - margin, self.right + margin, self.bottom + margin)

    def cut_to(self, other: "Box") -> "Box":
        """The result has a negative width or height if the two do not meet."""
        return Box(
            max(self.left, other.left),
            max(self.top, other.top),
            min(self.right, other.right),
            min(self.bottom, other.bottom),
        )

    def holds(self, other: Placed) -> bool:
        """Whether the other's centre is inside."""
        return (
            self.top <= (other.top + other.bottom) / 2 <= self.bottom
            and self.left <= (other.left + other.right) / 2 <= self.right
        )

    def touches(self, other: Placed) -> bool:
        return (
            self.top <= other.bottom
            and other.top <= self.bottom
            and self.left <= other.right
            and other.left <= self.right
        )

    def runs_across(self, other: "Box") -> bool:
        """Whether it starts at the other's left edge and covers most of its width."""
        return self.left < other.left + 5 and self.width > 0.8 * other.width

    def turned(self, degrees: int) -> "Box":
        """Return the box in coordinates where text at this angle runs from left to right."""
        if not degrees:
            return self
        xs, ys = zip(
            *(turned(x, y, degrees) for x in (self.left, self.right) for y in (self.top, self.bottom)), strict=True
        )
        return Box(min(xs), min(ys), max(xs), max(ys))


class PlacedText(NamedTuple):
    """A table's cell as it is written, with where it stands across the page."""

    left: float
    right: float
    text: str
    spans_columns: bool = False


PlacedRows = Sequence[Sequence[PlacedText | None]]


def turned(x: float, y: float, degrees: int) -> tuple[float, float]:
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return x * cos - y * sin, x * sin + y * cos


def bounding_box(things: Sequence[Placed]) -> Box:
    return Box(
        min([thing.left for thing in things]),
        min([thing.top for thing in things]),
        max([thing.right for thing in things]),
        max([thing.bottom for thing in things]),
    )


def centre(thing: Placed) -> float:
    return (thing.left + thing.right) / 2


def middle(thing: Placed) -> float:
    return (thing.top + thing.bottom) / 2


def x_overlap(one: Placed, other: Placed) -> float:
    return min(one.right, other.right) - max(one.left, other.left)


def clusters(things: Iterable[T], position: Callable[[T], float], tolerance: float) -> list[list[T]]:
    """Sort things into groups whose positions lie within the tolerance of each group's first."""
    groups: list[list[T]] = []
    first = -math.inf
    for thing in sorted(things, key=position):
        if position(thing) - first > tolerance:
            groups.append([])
            first = position(thing)
        groups[-1].append(thing)
    return groups


def partition(things: Iterable[T], test: Callable[[T], object]) -> tuple[list[T], list[T]]:
    """Return those that pass the test, and the rest."""
    passed: list[T] = []
    rest: list[T] = []
    for thing in things:
        (passed if test(thing) else rest).append(thing)
    return passed, rest


def nearby_groups(boxes: Iterable[Box], margin: float) -> list[tuple[Box, list[Box]]]:
    """Group boxes that lie within the margin of each other. Return each group's bounding box and members."""
    finished: list[tuple[Box, list[Box]]] = []
    growing: list[tuple[Box, list[Box]]] = []
    for box in sorted(boxes, key=lambda box: box.top):
        reach, members = box.grown(margin), [box]
        apart: list[tuple[Box, list[Box]]] = []
        for group in growing:
            if reach.touches(group[0]):
                box = bounding_box([box, group[0]])
                smaller, members = sorted([members, group[1]], key=len)
                members += smaller
            else:
                (finished if group[0].bottom < reach.top else apart).append(group)
        growing = [*apart, (box, members)]
    return finished + growing
