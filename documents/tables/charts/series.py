"""The numbers that a chart shows, taken from a result's rows."""

from collections.abc import Sequence
from typing import Any

from core.errors import Unprocessable
from documents.tables.charts.canvas import COLOURS

Series = dict[str, list[tuple[Any, float]]]


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def series_in(columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> Series:
    """After the first column come either the values of each series, or a series' name and its value."""
    if len(columns) == 3 and any(isinstance(row[1], str) for row in rows):
        points = [("" if name is None else str(name), x, value) for x, name, value in rows]
    else:
        points = [(name, row[0], value) for row in rows for name, value in zip(columns[1:], row[1:], strict=True)]
    series: Series = {}
    for name, x, value in points:
        if not (value is None or is_number(value)):
            raise Unprocessable(f"A chart needs a label and then numbers, but {name} holds {str(value)[:40]!r}.")
        if value is not None:
            series.setdefault(name, []).append((x, float(value)))
    if not 0 < len(series) <= len(COLOURS):
        raise Unprocessable(f"A chart shows 1 to {len(COLOURS)} series of numbers, and this result has {len(series)}.")
    return series


def labels_of(series: Series, rows: Sequence[Sequence[Any]]) -> list[Any]:
    """Keep the order of the rows, even where the first series has a gap."""
    shown = {label for points in series.values() for label, _value in points}
    return list(dict.fromkeys(row[0] for row in rows if row[0] in shown))


def by_label(series: Series) -> list[dict[Any, float]]:
    if any(len(dict(points)) < len(points) for points in series.values()):
        raise Unprocessable(
            "This chart takes one row for each label, so group the rows. "
            "If the second of three columns names the series, cast it to text."
        )
    return [dict(points) for points in series.values()]
