"""Bars are horizontal, which leaves room for long labels."""

from collections.abc import Callable, Sequence
from typing import Any

from django.utils.translation import gettext as _

from core.errors import Unprocessable
from documents.tables.charts.canvas import COLOURS, GREY, LINE, MARGIN, WIDTH, Canvas, height_of, ink_on, scale
from documents.tables.charts.labels import as_label, widest_line, width_of
from documents.tables.charts.series import Series, by_label

MAX_BARS = 60
LABEL_WIDTH, BAR, STACK, GAP = 250, 20, 24, 8


def check_count(bars: int) -> None:
    if bars > MAX_BARS:
        raise Unprocessable(f"A chart takes {MAX_BARS} bars, and this result has {bars}. Group or limit the rows.")


def shown(labels: Sequence[Any], series: Series) -> Sequence[Any]:
    """A label without any value keeps its place while there is room. The chart's notes count them all."""
    known = {label for points in series.values() for label, _value in points}
    return labels if len(labels) <= MAX_BARS else [label for label in labels if label in known]


def edge_of_labels(labels: Sequence[Any]) -> float:
    return MARGIN + max(widest_line(as_label(label), LABEL_WIDTH) for label in labels)


def axis(edge: float, ends: Sequence[float], figures: Sequence[float]) -> Callable[[float], float]:
    """Fit the bars' `ends` between the labels and the margin, with room for the `figures` beside them."""
    room = max(width_of(as_label(figure)) for figure in figures) + 6
    low, high = min(0, *ends), max(0, *ends)
    return scale(low, high if low or high else 1, edge + GAP + room * (min(figures) < 0), WIDTH - MARGIN - room)


def add_label(canvas: Canvas, label: Any, edge: float, thickness: int) -> float:
    """Start a new band with its label, and return the top of its bars."""
    height = height_of(as_label(label), LABEL_WIDTH)
    middle = canvas.bottom + max(height, thickness) / 2
    canvas.write(as_label(label), edge, middle - height / 2, LABEL_WIDTH, text_anchor="end")
    canvas.bottom += max(height, thickness) + GAP
    return middle - thickness / 2


def add_figure(canvas: Canvas, value: float, end: float, middle: float) -> None:
    anchor, x = ("end", end - 5) if value < 0 else ("start", end + 5)
    canvas.write(as_label(value), x, middle - LINE / 2, text_anchor=anchor)


def add_gap(canvas: Canvas, zero: float, middle: float) -> None:
    fits = zero + 5 + width_of(words := _("no value")) <= WIDTH - MARGIN
    anchor, x = ("start", zero + 5) if fits else ("end", zero - 5)
    canvas.write(words, x, middle - LINE / 2, text_anchor=anchor, fill=GREY)


def draw_side_by_side(canvas: Canvas, series: Series, labels: Sequence[Any]) -> None:
    lookups, labels = by_label(series), shown(labels, series)
    values = [value for lookup in lookups for value in lookup.values()]
    check_count(len(values))
    edge = edge_of_labels(labels)
    x = axis(edge, values, values)
    for label in labels:
        top = add_label(canvas, label, edge, BAR * len(lookups))
        for number, (colour, lookup) in enumerate(zip(COLOURS, lookups, strict=False)):
            if (value := lookup.get(label)) is not None:
                left, right = sorted([x(0), x(value)])
                canvas.add("rect", x=left, y=top + BAR * number + 1, width=right - left, height=BAR - 2, fill=colour)
                add_figure(canvas, value, x(value), top + BAR * (number + 0.5))
            else:
                add_gap(canvas, x(0), top + BAR * (number + 0.5))


def draw_stacked(canvas: Canvas, series: Series, labels: Sequence[Any]) -> None:
    """Negative parts stack to the left of zero. Each side ends in its own sum, which its length shows."""
    lookups, labels = by_label(series), shown(labels, series)
    check_count(len(labels))
    stacks = {label: [lookup.get(label, 0.0) for lookup in lookups] for label in labels}
    sums = [sum(side(value, 0.0) for value in stack) for stack in stacks.values() for side in (min, max)]
    edge = edge_of_labels(labels)
    x = axis(edge, sums, sums)
    for label, stack in stacks.items():
        top, below, above = add_label(canvas, label, edge, STACK), 0.0, 0.0
        if not any(label in lookup for lookup in lookups):
            add_gap(canvas, x(0), top + STACK / 2)
            continue
        for colour, value in zip(COLOURS, stack, strict=False):
            if not value:
                continue
            left, right = (x(below + value), x(below)) if value < 0 else (x(above), x(above + value))
            below, above = below + min(value, 0), above + max(value, 0)
            canvas.add("rect", x=left, y=top, width=right - left, height=STACK, fill=colour)
            if width_of(figure := as_label(value)) + 4 <= right - left:
                across, down = (left + right) / 2, top + (STACK - LINE) / 2
                canvas.write(figure, across, down, text_anchor="middle", fill=ink_on(colour))
        for total in [end for end in (below, above) if end] or [0.0]:
            add_figure(canvas, total, x(total), top + STACK / 2)
