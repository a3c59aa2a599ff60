"""A query's result as a bar, line or scatter chart, in SVG that stands on its own."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from html import escape
from typing import Any
from unicodedata import east_asian_width

from core.errors import Unprocessable

MAX_BARS = 60
# Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#000000", "#999999")
WIDTH, PLOT_HEIGHT, MARGIN, LETTER, LINE = 720, 300, 20, 7, 20
MAX_LABEL_LETTERS = 28

Scale = Callable[[float], float]
Series = dict[str, list[tuple[Any, float]]]


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def series_in(columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> Series:
    """After the first column come either the values of each series, or a series' name and its value."""
    if len(columns) == 3 and any(isinstance(row[1], str) for row in rows):
        points = [(str(name), x, value) for x, name, value in rows]
    else:
        points = [(name, row[0], value) for row in rows for name, value in zip(columns[1:], row[1:], strict=True)]
    series: Series = {}
    for name, x, value in points:
        if not (value is None or is_number(value)):
            raise Unprocessable(f"A chart needs a label and then numbers, but {name} holds {str(value)[:40]!r}.")
        if value is not None:
            series.setdefault(name, []).append((x, value))
    if not 0 < len(series) <= len(COLOURS):
        raise Unprocessable(f"A chart shows 1 to {len(COLOURS)} series of numbers, and this result has {len(series)}.")
    return series


def round_ticks(low: float, high: float) -> list[float]:
    low, high = (low - abs(low) / 10 - 1, high + abs(high) / 10 + 1) if math.isclose(low, high) else (low, high)
    power = 10.0 ** math.floor(math.log10((high - low) / 5))
    step = next(power * factor for factor in (1, 2, 5, 10) if (high - low) / (power * factor) <= 6)
    return [step * count for count in range(math.floor(low / step), math.ceil(high / step) + 1)]


def scale(low: float, high: float, start: float, end: float) -> Scale:
    return lambda value: start + (end - start) * ((value - low) / (high - low) if high > low else 0.5)


def as_label(value: object) -> str:
    text = (
        f"{value:,.10g}" if isinstance(value, float) else "(empty)" if value is None else " ".join(str(value).split())
    )
    return text if len(text) <= MAX_LABEL_LETTERS else f"{text[: MAX_LABEL_LETTERS - 1]}…"


def width_of(label: str) -> int:
    return sum(LETTER * (2 if east_asian_width(letter) in "WF" else 1) for letter in label)


def element(tag: str, text: str = "", **attributes: object) -> str:
    written = " ".join(
        f'{key.replace("_", "-")}="{round(value, 1) if isinstance(value, float) else value}"'
        for key, value in attributes.items()
    )
    return f"<{tag} {written}>{escape(''.join(each for each in text if each.isprintable()))}</{tag}>"


def positions_of(xs: Sequence[Any]) -> list[float] | None:
    """Numbers and dates keep their distances."""
    if all(map(is_number, xs)):
        return list(xs)
    try:
        return [(datetime.fromisoformat(x) - datetime.min).total_seconds() for x in xs]  # noqa: DTZ901
    except (TypeError, ValueError):
        return None


@dataclass
class Chart:
    series: Series
    top: float

    def __post_init__(self) -> None:
        self.labels = list(dict.fromkeys(x for points in self.series.values() for x, _value in points))
        self.values = [value for points in self.series.values() for _x, value in points]

    def bars(self) -> Iterator[str]:
        """Bars are horizontal, which leaves room for long labels."""
        if len(self.values) > MAX_BARS or any(len(dict(points)) < len(points) for points in self.series.values()):
            raise Unprocessable(
                f"A bar chart takes one row for each label, and {MAX_BARS} bars. Group or limit the rows."
            )
        room = max(width_of(as_label(float(value))) for value in self.values) + 6
        left = MARGIN + max(width_of(as_label(label)) for label in self.labels) + 8
        x = scale(
            min(0, *self.values), max(0, *self.values), left + room * (min(self.values) < 0), WIDTH - MARGIN - room
        )
        band = LINE * len(self.series) + 8
        for place, label in enumerate(self.labels):
            yield element("text", as_label(label), x=left - 8, y=self.top + band * (place + 0.5), text_anchor="end")
        for number, (colour, points) in enumerate(zip(COLOURS, self.series.values(), strict=False)):
            for label, value in points:
                y = self.top + band * self.labels.index(label) + LINE * number
                yield element(
                    "rect", x=min(x(0), x(value)), y=y, width=abs(x(value) - x(0)), height=LINE - 2, fill=colour
                )
                beside = {"x": x(value) - 5, "text_anchor": "end"} if value < 0 else {"x": x(value) + 5}
                yield element("text", as_label(float(value)), y=y + 13, **beside)
        self.top += band * len(self.labels)

    def points(self, *, joined: bool) -> Iterator[str]:
        ticks, bottom = round_ticks(min(self.values), max(self.values)), self.top + PLOT_HEIGHT
        left = MARGIN + max(width_of(as_label(tick)) for tick in ticks) + 8
        y = scale(ticks[0], ticks[-1], bottom, self.top)
        for tick in ticks:
            yield element("line", x1=left, x2=WIDTH - MARGIN, y1=y(tick), y2=y(tick), stroke="#ddd")
            yield element("text", as_label(tick), x=left - 8, y=y(tick) + 4, text_anchor="end")
        at = dict(zip(self.labels, positions_of(self.labels) or range(len(self.labels)), strict=True))
        marks = {position: as_label(label) for label, position in at.items()}
        if not joined and all(map(is_number, self.labels)):
            marks = {tick: as_label(tick) for tick in round_ticks(min(marks), max(marks))}
        widest = max(map(width_of, marks.values()))
        x, free_from = scale(min(marks), max(marks), left + widest / 2, WIDTH - MARGIN - widest / 2), 0.0
        for position, label in sorted(marks.items()):
            if x(position) >= free_from:
                yield element("text", label, x=x(position), y=bottom + LINE, text_anchor="middle")
                free_from = x(position) + widest + 14
        for colour, points in zip(COLOURS, self.series.values(), strict=False):
            placed = sorted((x(at[label]), y(value)) for label, value in points)
            if joined:
                path = " ".join(f"{across:.1f},{down:.1f}" for across, down in placed)
                yield element("polyline", points=path, fill="none", stroke=colour, stroke_width=2)
            if not joined or len(placed) <= MAX_BARS:
                yield from (element("circle", cx=cx, cy=cy, r=3, fill=colour, opacity=0.8) for cx, cy in placed)
        self.top = bottom + LINE * 1.5


def draw(kind: str, title: str, columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> str:
    if any(isinstance(row[0], list | dict) for row in rows):
        raise Unprocessable("A chart's first column has to be text, a number or a date.")
    series, across, top = series_in(columns, rows), MARGIN, 52
    parts = [element("text", title[:90], x=MARGIN, y=28, font_size=16, font_weight=600)]
    for colour, name in zip(COLOURS, map(as_label, series), strict=False):
        if across + width_of(name) > WIDTH - 2 * MARGIN:
            across, top = MARGIN, top + LINE
        parts += [
            element("circle", cx=across + 5, cy=top - 4, r=5, fill=colour),
            element("text", name, x=across + 15, y=top),
        ]
        across += width_of(name) + 32
    chart = Chart(series, top + LINE)
    parts += chart.bars() if kind == "bar" else chart.points(joined=kind == "line")
    if kind != "bar":
        parts.append(element("text", as_label(columns[0]), x=WIDTH / 2, y=chart.top + 10, text_anchor="middle"))
    size = f'width="{WIDTH}" height="{chart.top + MARGIN:.0f}"'
    look = 'font-family="system-ui, sans-serif" font-size="12" fill="#222"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="0 0 {WIDTH} {chart.top + MARGIN:.0f}" {look}>'
    return "\n".join([opening, f'<rect {size} fill="#fff"/>', *parts, "</svg>"])
