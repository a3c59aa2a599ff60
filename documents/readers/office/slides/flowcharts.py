"""Writes each line of a flowchart as the two steps that it joins, with its label between them."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from .shapes import ACROSS, DOWN, Box, Connector, Point, Shape

LONGEST_LABEL, LONGEST_STEP = 40, 100
MOST_PAIRS = 100_000  # of a line and a shape to compare


class Link(NamedTuple):
    line: Shape
    connector: Connector
    start: Shape
    end: Shape


def with_links_written(shapes: list[Shape]) -> tuple[list[Shape], str]:
    """Return the shapes without the labels of lines, and the text of the links."""
    lines = [shape for shape in shapes if shape.connector]
    texts = [shape for shape in shapes if shape.text and not (shape.connector or shape.is_title)]
    if not 0 < len(lines) * len(texts) < MOST_PAIRS:
        return shapes, ""
    by_id = {shape.id: shape for shape in with_members(texts) if shape.id and shape.text}
    links = [link for line in lines for link in link_of(line, texts, by_id)]
    steps = {step for link in links for step in (link.start, link.end)}
    labels = labels_of(links, [shape for shape in texts if shape not in steps and len(shape.text) <= LONGEST_LABEL])
    # A bare line that only happens to end at two shapes may be a rule between them.
    meant = [each for each in links if each.line in labels or any((*each.connector.glued_to, *each.connector.heads))]
    taken = set(labels.values())
    return [shape for shape in shapes if shape not in taken], "\n".join(
        written(each, labels.get(each.line)) for each in meant
    )


def with_members(shapes: list[Shape]) -> Iterator[Shape]:
    for shape in shapes:
        yield shape
        yield from with_members(shape.members)


def link_of(line: Shape, texts: list[Shape], by_id: dict[str, Shape]) -> Iterator[Link]:
    if connector := line.connector:
        ends = zip(connector.glued_to, (connector.course[0], connector.course[-1]), strict=True)
        start, end = (by_id.get(glued) or shape_at(point, texts) for glued, point in ends)
        if start and end and start is not end:
            yield Link(line, connector, start, end)


def shape_at(point: Point, shapes: list[Shape]) -> Shape | None:
    """A line that is not glued ends near the edge of its shape."""
    spot = Box(*point, *point)
    distances = {shape: abs(max(shape.box.gap(spot, ACROSS), shape.box.gap(spot, DOWN))) for shape in shapes}
    nearest = min(shapes, key=distances.__getitem__)
    return nearest if distances[nearest] <= 0.4 * (nearest.box.bottom - nearest.box.top) else None


def labels_of(links: list[Link], candidates: list[Shape]) -> dict[Shape, Shape]:
    """Return the label of each line that has one. The closest pairs are matched first."""
    labels = {link.line: link.line for link in links if link.line.text}
    pairs = [
        (distance, link.line, label)
        for link in links
        for label in candidates
        if (distance := distance_to(link.connector, label.box)) < reach_of(label.box)
    ]
    taken = set()
    for _, line, label in sorted(pairs, key=lambda pair: pair[0]):
        if line not in labels and label not in taken:
            labels[line] = label
            taken.add(label)
    return labels


def reach_of(label: Box) -> float:
    height = label.bottom - label.top
    return height + min(label.right - label.left, 4 * height) / 2


def distance_to(connector: Connector, box: Box) -> float:
    x, y = box.centre(ACROSS), box.centre(DOWN)
    distances = []
    for (a, b), (c, d) in pairwise(connector.course):
        along = min(max(((x - a) * (c - a) + (y - b) * (d - b)) / ((c - a) ** 2 + (d - b) ** 2 or 1), 0), 1)
        distances.append(math.hypot(a + along * (c - a) - x, b + along * (d - b) - y))
    return min(distances)


def written(link: Link, label: Shape | None) -> str:
    at_start, at_end = link.connector.heads
    texts = [" ".join(shape.text.split()) for shape in (link.start, label, link.end) if shape]
    parts = [text if len(text) <= LONGEST_STEP else f"{text[:LONGEST_STEP]}…" for text in texts]
    sign = " ↔ " if at_start and at_end else " → " if at_start or at_end else " — "
    return "- " + sign.join(reversed(parts) if at_start and not at_end else parts)
