"""The numbers that a chart shows, taken from a result's rows."""

from collections.abc import Sequence
from typing import Any

from core.errors import Unprocessable
from documents.tables.charts.canvas import COLOURS
from documents.tables.charts.order import is_number

# A point is a series' name, a label, and a value or None.
Points = list[tuple[str, Any, float | None]]
Series = dict[str, list[tuple[Any, float]]]


def points_in(columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> Points:
    """After the first column come either the values of each series, or a series' name and its value."""
    if any(isinstance(row[0], list | dict) for row in rows):
        raise Unprocessable("A chart's first column has to be text, a number or a date.")
    if len(columns) == 3 and any(isinstance(row[1], str) for row in rows):
        points = [("" if name is None else str(name), x, value) for x, name, value in rows]
    else:
        points = [(name, row[0], value) for row in rows for name, value in zip(columns[1:], row[1:], strict=True)]
    for name, _x, value in points:
        if not (value is None or is_number(value)):
            raise Unprocessable(f"A chart needs a label and then numbers, but {name} holds {str(value)[:40]!r}.")
    return points


def series_in(points: Points) -> Series:
    series: Series = {}
    for name, x, value in points:
        if value is not None:
            series.setdefault(name, []).append((x, float(value)))
    if not 0 < len(series) <= len(COLOURS):
        raise Unprocessable(f"A chart shows 1 to {len(COLOURS)} series of numbers, and this result has {len(series)}.")
    return series


def by_label(series: Series) -> list[dict[Any, float]]:
    if any(len(dict(points)) < len(points) for points in series.values()):
        raise Unprocessable(
            "This chart takes one row for each label, so group the rows. "
            "If the second of three columns names the series, cast it to text."
        )
    return [dict(points) for points in series.values()]
