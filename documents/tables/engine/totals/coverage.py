"""Which rows of data the totals account for, and what that says about the other rows."""

from typing import NamedTuple

import numpy as np

from documents.tables.engine.totals.evidence import Amounts, Flags, Indexes, fit_of

MAX_COMPARISONS = 3_000_000
MAX_TOTALS = 500
MIN_PARTS = 3
MOST_WITHHELD = 0.25
LONGER_RUN_DISCOUNT = 0.03
BITS_OF_A_REPEAT = 12


class Span(NamedTuple):
    """The first and the last row of data that a total adds up."""

    first: int
    last: int
    is_exact: bool


Spans = dict[int, Span | None]


def spans_of(amounts: Amounts, is_sum: Flags, is_aside: Flags) -> Spans:
    """By the row of each total. One whose parts are not the data right above or below it has None."""
    totals, data = np.flatnonzero(is_sum), np.flatnonzero(~is_aside)
    if not (0 < len(totals) <= MAX_TOTALS and 0 < len(totals) * len(data) * len(amounts.units) <= MAX_COMPARISONS):
        return {}
    running = np.vstack([0 * amounts.units, amounts.filled[data].cumsum(axis=0)])
    spans: Spans = {}
    for total in totals.tolist():
        place = int(np.searchsorted(data, total))
        steps = np.arange(len(running)) - place
        sums, own = (running - running[place]) * np.sign(steps)[:, None], amounts.filled[total]
        fit = fit_of(amounts, np.broadcast_to(own, sums.shape), sums, np.abs(steps))
        bits = fit.bits * (3 * fit.matched >= fit.given)
        # Sales are the sum of the few rows above them, and also of the many costs and the profit below.
        end = int((bits * (1 - LONGER_RUN_DISCOUNT * np.log2(np.abs(steps) + 1) * (steps > 0))).argmax())
        is_exact = bool((np.abs(sums[end] - own) < amounts.units / 2)[fit.matches[end]].all())
        first, last = min(place, end), max(place, end) - 1
        spans[total] = Span(int(data[first]), int(data[last]), is_exact) if bits[end] else None
    return spans


def exact(spans: Spans) -> Spans:
    return {total: span for total, span in spans.items() if span and span.is_exact}


def covered(spans: Spans, count: int) -> Flags:
    is_inside = np.zeros(count, bool)
    for span in filter(None, spans.values()):
        is_inside[span.first : span.last + 1] = True
    return is_inside


def uncovered(amounts: Amounts, spans: Spans, is_aside: Flags) -> Flags:
    """The rows with amounts that no total includes, in a table whose totals include most rows."""
    is_data = ~is_aside & amounts.filled.any(axis=1)
    is_outside = is_data & ~covered(spans, len(is_aside))
    return np.asarray(is_outside & (all(spans.values()) and 2 * is_outside.sum() <= is_data.sum()))


def of_one_row(amounts: Amounts, spans: Spans, is_data: Flags) -> Indexes:
    """Among groups with totals, the total of a group of one row. It only repeats that row, and no total has both."""
    are_above = [total < span.first for total, span in spans.items() if span]
    is_free, own = is_data & ~covered(spans, len(is_data)), amounts.filled
    bits = np.log2(np.maximum(np.abs(own[1:]) / amounts.rounding, 1)).sum(axis=1)
    pairs = np.flatnonzero(is_free[:-1] & is_free[1:] & (own[:-1] == own[1:]).all(axis=1) & (bits >= BITS_OF_A_REPEAT))
    return pairs + (2 * sum(are_above) < len(are_above)) if are_above else pairs[:0]


def brought_forward(amounts: Amounts, spans: Spans) -> list[int]:
    """Rows that repeat the total right above them, and carry it into the next total."""
    closing = {total: span for total, span in spans.items() if span and span.first < span.last < total}
    starts = {span.first for span in closing.values()}
    return [
        total + 1
        for total in closing
        if total + 1 in starts and np.array_equal(amounts.filled[total], amounts.filled[total + 1])
    ]


def sums_of_the_rest(amounts: Amounts, is_aside: Flags) -> Indexes:
    """The first or the last row of data, if it is the sum of the others, however small the figures are.

    Where some of their figures are withheld, it may be somewhat more.
    """
    data = np.flatnonzero(~is_aside)
    if len(data) <= MIN_PARTS:
        return data[:0]
    ends = data[[0, -1]]
    own = amounts.filled[ends]
    sums, is_withheld = ~is_aside @ amounts.filled - own, np.isnan(amounts.values[data[1:-1]]).any(axis=0)
    sums = np.where(is_withheld & (own > sums) & (sums > (1 - MOST_WITHHELD) * own), own, sums)
    return np.asarray(ends[fit_of(amounts, own, sums, np.ones(2, np.intp)).is_whole])
