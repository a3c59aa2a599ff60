"""A pie, with a legend beside it that gives each slice's value and share."""

import math

from core.errors import Unprocessable
from documents.tables.charts.canvas import COLOURS, LINE, MARGIN, SWATCH, WIDTH, Canvas, height_of, ink_on
from documents.tables.charts.labels import as_label, widest_line, width_of
from documents.tables.charts.series import Series, by_label

RADIUS, GAP, SHARE_WIDTH = 130, 10, 60
# A thinner slice has no room for its share.
SMALLEST_LABELLED = 0.06


def slices_in(series: Series) -> dict[object, float]:
    if len(series) > 1:
        raise Unprocessable("A pie takes a label and one column of numbers. For several, use stacked_bar.")
    [slices] = by_label(series)
    if len(slices) > len(COLOURS):
        raise Unprocessable(f"A pie takes {len(COLOURS)} slices. Add up the smallest as one, or use a bar chart.")
    if min(slices.values()) < 0 or not any(slices.values()):
        raise Unprocessable("A pie cannot show negative numbers, or only zeros. Use a bar chart.")
    return slices


def as_percentage(share: float) -> str:
    return "<0.1%" if 0 < share < 0.0005 else f"{share:.1%}"


def add_slices(canvas: Canvas, shares: list[float], middle: float) -> None:
    """The slices go clockwise from the top, in the legend's order."""

    def point(turn: float, radius: float = RADIUS) -> tuple[float, float]:
        return MARGIN + RADIUS + radius * math.sin(math.tau * turn), middle - radius * math.cos(math.tau * turn)

    start = 0.0
    for colour, share in zip(COLOURS, shares, strict=False):
        # One arc cannot make a whole circle, so each slice has two.
        first, halfway, last = ("{:.2f},{:.2f}".format(*point(start + share * part)) for part in (0, 0.5, 1))
        arc = f"A{RADIUS},{RADIUS} 0 0 1"
        to_centre = f"L{MARGIN + RADIUS},{middle:.2f}" if share < 1 else ""
        if share:
            canvas.add("path", d=f"M{first} {arc} {halfway} {arc} {last} {to_centre}Z", fill=colour, stroke="#fff")
        if share >= SMALLEST_LABELLED:
            x, y = point(start + share / 2, RADIUS * 0.74)
            canvas.write(as_percentage(share), x, y - LINE / 2, text_anchor="middle", fill=ink_on(colour))
        start += share


def draw(canvas: Canvas, series: Series) -> None:
    slices = slices_in(series)
    names, figures = list(map(as_label, slices)), list(map(as_label, slices.values()))
    shares = [value / sum(slices.values()) for value in slices.values()]
    canvas.bottom += canvas.write(as_label(next(iter(series))), MARGIN, canvas.bottom, WIDTH - 2 * MARGIN) + GAP
    left, figures_width = MARGIN + 2 * RADIUS + 3 * GAP, max(map(width_of, figures)) + GAP
    room = WIDTH - MARGIN - SHARE_WIDTH - figures_width - left - SWATCH
    figures_edge = left + SWATCH + max(widest_line(name, room) for name in names) + figures_width
    legend_height = sum(height_of(name, room) + GAP for name in names) - GAP
    height = max(2 * RADIUS, legend_height)
    top = canvas.bottom + (height - legend_height) / 2
    for colour, name, figure, share in zip(COLOURS, names, figures, shares, strict=False):
        key_height = canvas.add_key(name, colour, left, top, room + SWATCH)
        canvas.write(figure, figures_edge, top, text_anchor="end")
        canvas.write(as_percentage(share), figures_edge + SHARE_WIDTH, top, text_anchor="end")
        top += key_height + GAP
    add_slices(canvas, shares, canvas.bottom + height / 2)
    canvas.bottom += height
