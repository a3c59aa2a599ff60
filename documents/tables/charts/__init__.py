"""A query's result as a chart, in SVG that stands on its own and is plain enough for any renderer."""

from collections.abc import Sequence
from typing import Any

from django.utils.translation import gettext as _

from documents.tables.charts import bars, pies, points
from documents.tables.charts.canvas import Canvas
from documents.tables.charts.labels import as_label
from documents.tables.charts.plot import Kind, Plot

__all__ = ["Kind", "draw", "omissions"]

MAX_NOTES, MAX_NOTE_CHARS = 12, 400


def shortened(notes: Sequence[str]) -> list[str]:
    more = _("Further notes are not shown (%(count)d).") % {"count": len(notes) - MAX_NOTES}
    return [as_label(note, MAX_NOTE_CHARS) for note in notes[:MAX_NOTES]] + [more] * (len(notes) > MAX_NOTES)


def omissions(kind: Kind, columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> list[str]:
    """Return what the chart says of the values that it lacks."""
    return shortened(list(Plot(kind, columns, rows).omissions()))


def draw(
    kind: Kind, title: str, columns: Sequence[str], rows: Sequence[Sequence[Any]], notes: Sequence[str] = ()
) -> str:
    plot, canvas = Plot(kind, columns, rows), Canvas()
    canvas.add_title(as_label(title))
    if kind != "pie":
        canvas.add_legend(map(as_label, plot.series))
    if kind == "pie":
        pies.draw(canvas, plot.series)
    elif kind == "bar":
        bars.draw_side_by_side(canvas, plot.series, plot.labels)
    elif kind == "stacked_bar":
        bars.draw_stacked(canvas, plot.series, plot.labels)
    else:
        points.draw(canvas, plot.series, plot.positions, as_label(plot.x_name), joined=kind == "line")
    canvas.add_notes(shortened([*notes, *plot.omissions()]))
    return canvas.as_svg()
