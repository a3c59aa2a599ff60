"""Rows that a labelled total passes over because a neighbour includes them, although no label says "of which"."""

from collections.abc import Iterator
from itertools import combinations
from math import comb

import numpy as np

from documents.tables.engine.totals.evidence import Amounts, Flags, Indexes, fit_of
from documents.tables.engine.totals.labels import PLAIN, WORDED
from documents.tables.engine.totals.runs import SLACK, Clues

MAX_TOTALS = 300
MAX_RUN_ROWS = 60
MAX_SETS = 2000
BITS = 10


def lesser_neighbours(amounts: Amounts, run: Indexes) -> Indexes:
    """The rows that the row above or below them could include."""
    own = amounts.filled[run]
    lies_within = (own >= 0).all(axis=1) & own.any(axis=1)
    fits_above, fits_below = (own[1:] <= own[:-1]).all(axis=1), (own[:-1] <= own[1:]).all(axis=1)
    return np.asarray(run[lies_within & (np.append(False, fits_above) | np.append(fits_below, False))])


def fewest_to_skip(amounts: Amounts, total: int, run: Indexes) -> list[int]:
    """The fewest rows of the run without which it adds up to the total."""
    own, whole = amounts.filled[total], amounts.filled[run].sum(axis=0)
    candidates, tried = lesser_neighbours(amounts, run).tolist(), 0
    for size in range(min(len(candidates), len(run) // 2) + 1):
        if (tried := tried + comb(len(candidates), size)) > MAX_SETS:
            break
        sets = np.array(list(combinations(candidates, size)), np.intp)
        sums = whole - amounts.filled[sets].sum(axis=1)
        fit = fit_of(
            amounts,
            np.broadcast_to(own, sums.shape),
            sums,
            np.full(len(sets), len(run) - size),
            0 if size else SLACK[PLAIN],
        )
        bits = fit.bits * (3 * fit.matched > 2 * fit.given)
        if bits.max() >= BITS * bool(size) + np.log2(tried + 1):
            return list(sets[bits.argmax()].tolist())
    return []


def runs_of_totals(clues: Clues, labels: Indexes, blocks: Indexes) -> Iterator[tuple[int, Indexes]]:
    """A total's run reaches to the next total with its label, or to the end of its block."""
    # "Total fruit" passes over the vegetables, which no other row includes.
    is_for_all = (clues.hints == PLAIN) | ((clues.hints == WORDED) & (np.bincount(labels)[labels] > 2))
    totals, rows = np.flatnonzero(is_for_all & ~clues.is_record), np.arange(len(labels))
    for total in totals.tolist() if len(totals) <= MAX_TOTALS else []:
        is_bound = (blocks != blocks[total]) | (labels == labels[total]) | (clues.hints == PLAIN)
        above = rows[np.flatnonzero(is_bound[:total]).max(initial=-1) + 1 : total]
        below = rows[total + 1 : total + 1 + np.flatnonzero(np.append(is_bound[total + 1 :], True))[0]]
        yield total, above if len(above) else below


def rows_passed_over(clues: Clues, labels: Indexes, blocks: Indexes, is_taken: Flags) -> list[int]:
    found = []
    for total, rows in runs_of_totals(clues, labels, blocks):
        run = rows[~is_taken[rows] & ~clues.names_a_rate[rows]]
        if 2 < len(run) <= MAX_RUN_ROWS and not clues.is_record[run].any():
            skipped = fewest_to_skip(clues.amounts, total, run)
            # Rows at the ends of the run may simply lie outside the total, as those added after a formula do.
            is_inner = np.diff(np.flatnonzero(~np.isin(run, skipped))).max() > 1
            found += skipped if is_inner else []
    return found
