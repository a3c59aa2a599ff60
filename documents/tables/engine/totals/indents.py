"""Rows that other rows are indented under. The layout names the parts, so a looser fit is proof enough."""

import numpy as np

from documents.tables.engine.totals.evidence import Amounts, Flags, Indexes, bits_for

MAX_ROWS = 20_000
BITS = 6
# Figures at constant prices, or with small cells withheld, add up only roughly.
SLACK = 0.01


def families(depths: Indexes, is_skipped: Flags) -> dict[int, list[int]]:
    """By each parent's row, the rows that are indented directly under it."""
    found: dict[int, list[int]] = {}
    parents: list[int] = []
    for row in np.flatnonzero(~is_skipped).tolist() if depths.any() and len(depths) <= MAX_ROWS else []:
        while parents and depths[parents[-1]] >= depths[row]:
            parents.pop()
        if parents:
            found.setdefault(parents[-1], []).append(row)
        parents.append(row)
    return found


def parents_that_add_up(amounts: Amounts, children: dict[int, list[int]]) -> list[int]:
    def bits(parent: int, rows: list[int]) -> float:
        return bits_for(amounts, amounts.filled[parent], amounts.filled[rows].sum(axis=0), len(rows), SLACK)

    found = [parent for parent, rows in children.items() if bits(parent, rows) >= BITS]
    # A parent with one child only repeats it, which two rows of data can do too.
    return found if any(len(children[parent]) > 1 for parent in found) else []


def partial_breakdowns(amounts: Amounts, children: dict[int, list[int]], is_total: Flags) -> dict[int, list[int]]:
    """By each parent that is no total, all the rows under it, if they come to less than it does."""

    def descendants(row: int) -> list[int]:
        return [each for child in children.get(row, []) for each in (child, *descendants(child))]

    def is_partial(parent: int, rows: list[int]) -> bool:
        own, sums = np.abs(amounts.filled[parent]), np.abs(amounts.filled[rows].sum(axis=0))
        return bool(2 * (sums < own).sum() > np.count_nonzero(own) > 0)

    return {row: descendants(row) for row, rows in children.items() if not is_total[row] and is_partial(row, rows)}
