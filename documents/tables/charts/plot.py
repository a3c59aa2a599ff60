"""What a chart shows of a result, and what it has to leave out."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, Literal

from django.utils.translation import gettext as _

from documents.tables.charts import order
from documents.tables.charts.labels import as_label
from documents.tables.charts.points import runs_of
from documents.tables.charts.series import points_in, series_in

Kind = Literal["bar", "stacked_bar", "line", "scatter", "pie"]

LABELS_NAMED, CHARS_OF_A_NAME = 8, 40


class Plot:
    def __init__(self, kind: Kind, columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
        self.kind, self.x_name = kind, columns[0]
        labelled = [row for row in rows if row[0] is not None]
        # An axis of numbers or dates has no place for NULL.
        has_scale = kind in {"line", "scatter"} and order.positions_of([row[0] for row in labelled])
        self.rows_without_a_place = len(rows) - len(labelled) if has_scale else 0
        self.points = points_in(columns, labelled if has_scale else rows)
        self.series = series_in(self.points)
        self.labels = order.in_order([(name, label) for name, label, _value in self.points])
        self.positions = dict(zip(self.labels, order.positions_of(self.labels) or range(len(self.labels)), strict=True))

    def gaps(self) -> Iterator[tuple[str, list[Any], int]]:
        """Yield each series, the labels for which it has no value, and the number of all its labels."""
        values = defaultdict[str, list[tuple[Any, float | None]]](list)
        for name, label, value in self.points:
            values[name].append((label, value))
        for name, own in values.items():
            # Only side by side is every series expected at every label.
            if self.kind in {"bar", "line"} and name in self.series:
                known = dict(self.series[name])
                yield name, [label for label in self.labels if label not in known], len(self.labels)
            else:
                yield name, [label for label, value in own if value is None], len(own)

    def omissions(self) -> Iterator[str]:
        if self.rows_without_a_place:
            message = _("Rows without a value for “%(column)s” are not shown (%(count)d).")
            yield message % {"column": as_label(self.x_name), "count": self.rows_without_a_place}
        for name, labels, total in self.gaps():
            if labels:
                named = ", ".join(as_label(label, CHARS_OF_A_NAME) for label in labels[:LABELS_NAMED])
                yield _("“%(series)s” has no value for %(count)d of %(total)d: %(labels)s") % {
                    "series": as_label(name, CHARS_OF_A_NAME),
                    "count": len(labels),
                    "total": total,
                    "labels": named + ", …" * (len(labels) > LABELS_NAMED),
                }
        if self.kind == "line" and any(len(runs_of(each, self.positions)) > 1 for each in self.series.values()):
            yield _("A dashed line crosses a gap in the data.")
