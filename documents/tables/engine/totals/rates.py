"""Rates, shares and averages that stand among counts, and would spoil their sum."""

from itertools import pairwise

import numpy as np

from documents.tables.engine.totals.evidence import Amounts, Flags, Floats, Indexes, common_steps

SIGNS = ("%", "％", "%)")
MAX_RATES = 200
MAX_BLOCKS = 60
ROWS_AROUND = 20
SCALES = np.array([1, 100, 1000, 100_000])
BITS = 12
BITS_WITH_LABEL = 3
# The two amounts of a quotient may have been rounded since.
SLACK = 0.0005
TIMES_SMALLER = 50
MOSTLY = 0.6


def last_places(values: Floats) -> Floats:
    """The last decimal place that each value shows."""
    places = np.full(len(values), 1e-6)
    for decimals in range(5, -1, -1):
        places[np.abs(values.round(decimals) - values) < 1e-9] = 10.0**-decimals
    return places


def is_quotient(amounts: Amounts, row: int, is_count: Flags, needed: float) -> bool:
    """Whether the row is one nearby row over another, or the change between two."""
    near = np.flatnonzero(is_count & (np.abs(np.arange(len(is_count)) - row) <= ROWS_AROUND))
    given = np.flatnonzero(amounts.filled[row])
    own, values = amounts.filled[row, given], amounts.values[near][:, given]
    allowed = np.maximum(last_places(own).min(initial=1) / 2 + 1e-9, SLACK * np.abs(own))
    with np.errstate(all="ignore"):
        quotients = (values[:, None] / values[None])[~np.eye(len(near), dtype=bool)]
        results = np.concatenate([*(scale * quotients for scale in SCALES), quotients - 1, 100 * (quotients - 1)])
        matches = np.abs(results - own) <= allowed
    # A row of round figures fits a quotient of others by chance.
    margins = np.maximum(2 * allowed, common_steps(amounts, np.append(near, row))[given])
    bits = matches @ np.log2(np.maximum(np.abs(own) / margins, 1))
    return bool(((3 * matches.sum(axis=1) >= 2 * len(own)) & (bits >= needed + np.log2(len(results) + 1))).any())


def quotients(amounts: Amounts, is_labelled: Flags, is_unlike: Flags, is_count: Flags) -> Flags:
    found, is_operand = np.zeros_like(is_labelled), is_count & ~is_unlike
    for row in np.flatnonzero(is_labelled | is_unlike)[:MAX_RATES].tolist():
        found[row] = is_quotient(amounts, row, is_operand, BITS_WITH_LABEL if is_labelled[row] else BITS)
    return found


def unlike_the_counts(amounts: Amounts, is_count: Flags) -> Flags:
    """The rows that have fractions where the counts have none, or are far smaller, in several columns."""
    sizes, is_given = np.abs(amounts.filled), amounts.filled != 0
    counts = [column[column > 0] if column.any() else np.zeros(1) for column in sizes[is_count].T]
    are_whole = np.array([(column % 1 == 0).mean() > MOSTLY for column in counts])
    is_small = sizes * TIMES_SMALLER < np.array(list(map(np.median, counts)))
    is_small &= (sizes % 1 != 0).any(axis=1, keepdims=True)
    is_unlike = ((sizes % 1 != 0) & are_whole) | is_small
    unlike = (is_unlike & is_given).sum(axis=1)
    return np.asarray((unlike > 1) & (3 * unlike >= 2 * is_given.sum(axis=1)))


def is_in_shares(amounts: Amounts, rows: Indexes) -> bool:
    """Whether the rows add up to 100 in each column. In one column of whole numbers that could be chance."""
    block = amounts.filled[rows]
    sums = block.sum(axis=0)[block.any(axis=0)]
    is_telling = len(rows) > 1 and (len(sums) > 1 or (block % 1).any())
    return bool(is_telling and (np.abs(sums - 100) <= len(rows) * last_places(block.ravel()).min() / 2).all())


def starts_of_other_units(amounts: Amounts, blocks: Indexes, labels: Indexes, is_aside: Flags) -> list[int]:
    """The rows at which a block of counts gives way to one of their shares or rates, or the other way round."""
    data = np.flatnonzero(~is_aside)
    parts = np.split(data, np.flatnonzero(np.diff(blocks[data])) + 1)
    starts = []
    for above, below in pairwise(parts if len(parts) <= MAX_BLOCKS else []):
        fractions = [amounts.filled[rows] % 1 != 0 for rows in (above, below)]
        is_repeat = len(above) > 1 and np.array_equal(labels[above], labels[below])
        has_other_unit = not all(each.any() for each in fractions) and max(each.mean() for each in fractions) > MOSTLY
        if (is_repeat and has_other_unit) or is_in_shares(amounts, above) != is_in_shares(amounts, below):
            starts.append(int(np.argmax(blocks == blocks[below[0]])))
    return starts


def in_percent(amounts: Amounts, has_sign: Flags) -> Flags:
    """The rows whose amounts all have a per cent sign, in columns where most have none. `has_sign` goes by cell."""
    is_given = ~np.isnan(amounts.values)
    is_plain_column = 2 * has_sign.sum(axis=0) <= is_given.sum(axis=0)
    return np.asarray((has_sign & is_plain_column).any(axis=1) & (has_sign | ~is_given).all(axis=1))
