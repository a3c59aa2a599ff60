"""Totals whose parts lie anywhere in the table, such as Europe and World in an alphabetical list of countries.

There are very many sets of rows to try, so a match needs many more digits to agree than one with a run does.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import product
from math import comb

import numpy as np

from documents.tables.engine.totals.evidence import (
    MAX_BITS_OF_A_COLUMN,
    Amounts,
    Flags,
    Floats,
    Indexes,
    common_steps,
    fit_of,
)

MAX_ROWS = 300
MAX_CANDIDATES = 60
MAX_MISSES = 10
# Every set of this many rows is tried, as the sums of its two halves.
MAX_POOL = 26
MAX_MATCHES = 20_000
MAX_COLUMNS = 24
# A sum of rounded figures may be this many steps of their rounding away from its total.
STEPS_OFF = 2.5
BITS = 9
BITS_WITH_LABEL = 3


@lru_cache(maxsize=MAX_POOL)
def all_sets(count: int) -> Flags:
    return np.asarray((np.arange(2**count)[:, None] >> np.arange(count)) & 1, bool)


def meeting(left: Floats, right: Floats, target: float, allowed: float) -> tuple[Indexes, Indexes]:
    """The pairs of places whose two values add up to the target."""
    # Searching is several times faster for values that are in order too.
    order, wanted = np.argsort(right), np.argsort(-left)
    starts, ends = (np.searchsorted(right[order], target - left[wanted] + bound) for bound in (-allowed, allowed))
    counts = (ends - starts) * (np.cumsum(ends - starts) <= MAX_MATCHES)
    lefts = np.repeat(np.arange(len(left)), counts)
    return wanted[lefts], order[starts[lefts] + np.arange(len(lefts)) - np.repeat(np.cumsum(counts) - counts, counts)]


def best_sets(amounts: Amounts, row: int, pool: Indexes, lead: int) -> Iterator[Indexes]:
    """The set that fits the row best among any two of the pool, and among any of its first rows."""
    own, greatest = amounts.filled[row], pool[:MAX_POOL]
    allowed, second = STEPS_OFF * amounts.rounding, np.argsort(own / amounts.rounding)[-2:][0]
    halves = np.array_split(greatest, 2)
    single = np.eye(len(pool), dtype=bool)
    for sides in ([(pool, single)] * 2, [(half, all_sets(len(half))) for half in halves]):
        left, right = (sets @ amounts.filled[rows] for rows, sets in sides)
        lefts, rights = meeting(left[:, lead], right[:, lead], own[lead], allowed[lead])
        is_near = np.abs(left[lefts, second] + right[rights, second] - own[second]) <= allowed[second]
        lefts, rights = lefts[is_near], rights[is_near]
        if len(lefts):
            errors = np.abs(left[lefts] + right[rights] - own) / amounts.rounding
            best = np.log1p(errors).sum(axis=1).argmin()
            picked = zip(sides, (lefts[best], rights[best]), strict=True)
            yield np.unique(np.concatenate([rows[sets[at]] for (rows, sets), at in picked]))


def independent_bits(amounts: Amounts, row: int, parts: Indexes, pool: Indexes, matches: Flags) -> float:
    """A column counts only as far as the columns before it do not predict it, as one year predicts the next."""
    own, block = amounts.filled[row, matches], amounts.filled[parts][:, matches]
    alike = amounts.filled[pool][:, matches]
    alike = alike[alike.all(axis=1) | np.isin(pool, parts)]
    residues = np.abs(np.diag(np.linalg.qr(alike, mode="r")))
    count = len(residues)
    spreads = np.append(own[0], 2 * residues[1:] * np.sqrt(len(parts) / (len(alike) - np.arange(1, count))))
    margins = 2 * np.abs(own - block.sum(axis=0)) + common_steps(amounts, parts)[matches]
    bits = np.log2(np.maximum(np.minimum(np.abs(spreads), np.abs(own[:count])) / margins[:count], 1))
    return float(np.minimum(bits, MAX_BITS_OF_A_COLUMN).sum())


def parts_of(amounts: Amounts, row: int, is_usable: Flags, needed: float) -> Indexes | None:
    own = amounts.filled[row]
    lead = int((own / amounts.rounding).argmax())
    values = amounts.filled[:, lead]
    pool = np.flatnonzero(is_usable & (values > 0) & (values < own[lead]))
    pool = pool[np.argsort(-values[pool])]
    if len(pool) < 2:
        return None
    for parts in best_sets(amounts, row, pool, lead):
        fit = fit_of(amounts, own[None], amounts.filled[parts].sum(axis=0)[None], np.array([len(parts)]))
        tried = sum(comb(len(pool), size) for size in range(2, len(parts) + 1))
        if len(parts) > 1 and 3 * fit.matched[0] >= 2 * fit.given[0]:
            bits = independent_bits(amounts, row, parts, pool, fit.matches[0])
            if bits >= needed + np.log2(float(min(tried, 2**MAX_POOL))):
                return parts
    return None


def totals_among(amounts: Amounts, is_data: Flags, is_sum: Flags, is_labelled: Flags) -> Indexes:
    """`is_sum` marks the known totals, which can be parts too."""
    sizes = np.abs(amounts.filled) / amounts.rounding
    candidates = [row for row in np.argsort(-sizes.max(axis=1)).tolist() if is_data[row]][:MAX_CANDIDATES]
    found, misses = {}, 0
    for row in candidates if len(sizes) <= MAX_ROWS else []:
        # Totals are among the greatest rows, so a long run of data ends the search for those without a label.
        if (misses := misses + 1) > MAX_MISSES and not is_labelled[row]:
            continue
        needed = BITS_WITH_LABEL + np.log2(is_labelled.sum()) if is_labelled[row] else BITS + np.log2(len(candidates))
        if (parts := parts_of(amounts, row, is_data | is_sum, needed)) is not None:
            found[row], misses = parts, 0
    is_left = is_data.copy()
    is_left[list(found)] = False
    for row, parts in list(found.items())[:1]:
        # If the other rows add up to the greatest total as well, its parts are groups of them.
        is_left[parts] = False
        own, count = amounts.filled[[row]], is_left.sum(keepdims=True)
        if count > len(parts) and fit_of(amounts, own, is_left[None] @ amounts.filled, count).is_whole:
            return np.append(list(found), parts)
    return np.array(list(found), np.intp)


def by_label(amounts: Amounts, places: list[Indexes], times: list[Indexes]) -> Iterator[tuple[Indexes, Amounts]]:
    """A long table by country and year as a wide one, with a row for each country. Also gives each row's country."""
    for labels, periods in product(places, times):
        height, width = labels.max() + 1, periods.max() + 1
        is_nearly_full = 3 < height <= MAX_ROWS and width > 1 and len(labels) >= 0.75 * height * width
        if is_nearly_full and len(np.unique(labels * width + periods)) == len(labels):
            wide = np.full((height, width, len(amounts.units)), np.nan)
            wide[labels, periods] = amounts.values
            fullest = np.argsort(np.isnan(wide).sum(axis=0).ravel(), kind="stable")[:MAX_COLUMNS]
            yield labels, Amounts(wide.reshape(height, -1)[:, fullest], np.tile(amounts.units, width)[fullest])
