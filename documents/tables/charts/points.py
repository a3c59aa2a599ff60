"""Line and scatter charts."""

import math
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from typing import Any

from documents.tables.charts.canvas import COLOURS, LINE, MARGIN, WIDTH, Canvas, scale
from documents.tables.charts.labels import as_label, widest_line, width_of, words_in
from documents.tables.charts.order import are_quantities, steps_along
from documents.tables.charts.series import Series

PLOT_HEIGHT, GAP = 300, 8
WIDEST_MARK = 150
MAX_DOTS_ON_A_LINE = 60


def round_ticks(low: float, high: float) -> list[float]:
    low, high = (low - abs(low) / 10 - 1, high + abs(high) / 10 + 1) if math.isclose(low, high) else (low, high)
    power = 10.0 ** math.floor(math.log10((high - low) / 5))
    step = next(power * factor for factor in (1, 2, 5, 10) if (high - low) / (power * factor) <= 6)
    return [step * count for count in range(math.floor(low / step), math.ceil(high / step) + 1)]


def runs_of(points: Sequence[tuple[Any, float]], at: Mapping[Any, float]) -> list[list[tuple[float, float]]]:
    """Return a series' positions and values from the left, cut wherever it skips a step."""
    steps, runs, last = steps_along(at), list[list[tuple[float, float]]](), -2
    for step, position, value in sorted((steps[label], at[label], value) for label, value in points):
        if step > last + 1:
            runs.append([])
        runs[-1].append((position, value))
        last = step
    return runs


def add_line(canvas: Canvas, runs: Sequence[Sequence[tuple[float, float]]], colour: str) -> None:
    for before, after in pairwise(runs):
        (x1, y1), (x2, y2) = before[-1], after[0]
        canvas.add("line", x1=x1, y1=y1, x2=x2, y2=y2, stroke=colour, stroke_dasharray="3 4")
    for run in runs:
        path = " ".join(f"{across:.1f},{down:.1f}" for across, down in run)
        canvas.add("polyline", points=path, fill="none", stroke=colour, stroke_width=2)


def width_of_marks(marks: Sequence[str], room: float) -> float:
    """Wrap the marks narrowly if all of them then fit, and no word or date is broken."""
    each = room / len(marks) - GAP
    words = (word for mark in marks for word in (mark.split() if mark[0].isdigit() else words_in(mark)))
    return min(each, WIDEST_MARK) if each >= max(48, *map(width_of, words)) else WIDEST_MARK


def add_marks(canvas: Canvas, marks: Mapping[float, str], left: float) -> Callable[[float], float]:
    """Write the marks under the plot, and return the scale that they stand on."""
    width = width_of_marks(list(marks.values()), WIDTH - MARGIN - left)
    widest = max(widest_line(mark, width) for mark in marks.values())
    x = scale(min(marks), max(marks), left + widest / 2, WIDTH - MARGIN - widest / 2)
    top, free_from = canvas.bottom + GAP, 0.0
    for position, mark in sorted(marks.items()):
        if x(position) >= free_from:
            canvas.bottom = max(canvas.bottom, top + canvas.write(mark, x(position), top, width, text_anchor="middle"))
            free_from = x(position) + widest + GAP
    return x


def draw(canvas: Canvas, series: Series, at: Mapping[Any, float], x_name: str, *, joined: bool) -> None:
    values = [value for points in series.values() for _x, value in points]
    ticks = round_ticks(min(values), max(values))
    left = MARGIN + max(width_of(as_label(tick)) for tick in ticks) + GAP
    y = scale(ticks[0], ticks[-1], canvas.bottom + PLOT_HEIGHT, canvas.bottom)
    for tick in ticks:
        canvas.add("line", x1=left, x2=WIDTH - MARGIN, y1=y(tick), y2=y(tick), stroke="#ddd")
        canvas.write(as_label(tick), left - GAP, y(tick) - LINE / 2, text_anchor="end")
    canvas.bottom += PLOT_HEIGHT
    marks = {position: as_label(label) for label, position in at.items()}
    if not joined and are_quantities(list(at)):
        marks = {tick: as_label(tick) for tick in round_ticks(min(marks), max(marks))}
    x = add_marks(canvas, marks, left)
    for colour, points in zip(COLOURS, series.values(), strict=False):
        runs = [[(x(position), y(value)) for position, value in run] for run in runs_of(points, at)]
        if joined:
            add_line(canvas, runs, colour)
        has_dots = not joined or len(points) <= MAX_DOTS_ON_A_LINE
        for cx, cy in (point for run in runs if has_dots or len(run) == 1 for point in run):
            canvas.add("circle", cx=cx, cy=cy, r=3, fill=colour, opacity=0.8)
    canvas.bottom += GAP
    canvas.bottom += canvas.write(x_name, WIDTH / 2, canvas.bottom, WIDTH - 2 * MARGIN, text_anchor="middle")
