"""A query's result as a chart, in SVG that stands on its own and is plain enough for any renderer."""

from collections.abc import Sequence
from typing import Any, Literal

from core.errors import Unprocessable
from documents.tables.charts import bars, pies, points
from documents.tables.charts.canvas import Canvas
from documents.tables.charts.labels import as_label
from documents.tables.charts.series import labels_of, series_in

Kind = Literal["bar", "stacked_bar", "line", "scatter", "pie"]


def draw(kind: Kind, title: str, columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> str:
    if any(isinstance(row[0], list | dict) for row in rows):
        raise Unprocessable("A chart's first column has to be text, a number or a date.")
    series, canvas = series_in(columns, rows), Canvas()
    canvas.add_title(as_label(title))
    if kind == "pie":
        pies.draw(canvas, series)
        return canvas.as_svg()
    canvas.add_legend(map(as_label, series))
    if kind == "bar":
        bars.draw_side_by_side(canvas, series, labels_of(series, rows))
    elif kind == "stacked_bar":
        bars.draw_stacked(canvas, series, labels_of(series, rows))
    else:
        points.draw(canvas, series, labels_of(series, rows), as_label(columns[0]), joined=kind == "line")
    return canvas.as_svg()
