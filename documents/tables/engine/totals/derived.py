"""Rows that are worked out from others in some way other than a sum, and blocks that count the same things again."""

from copy import copy
from itertools import combinations

import numpy as np

from documents.tables.engine.totals.coverage import Spans
from documents.tables.engine.totals.evidence import MAX_ROUNDING, Amounts, Flags, Indexes, bits_for, fit_of

BITS = 10
MAX_ROWS = 20_000
MAX_BLOCKS = 60
MAX_ROWS_IN_GROUPS = 300


def statistics(amounts: Amounts, is_labelled: Flags, is_total: Flags) -> list[int]:
    """Labelled averages and extremes of the rows above them, from the top or from the last total."""
    found = []
    for row in np.flatnonzero(is_labelled & ~is_total)[:MAX_BLOCKS].tolist():
        above = np.flatnonzero(~is_labelled[:row] & ~is_total[:row])
        if len(above) < 2:
            continue
        last_break = np.flatnonzero((is_labelled | is_total)[: above[-1]]).max(initial=-1)
        for rows in (above, above[above > last_break]):
            block = np.ma.masked_invalid(amounts.values[rows])
            own = np.ma.masked_invalid(amounts.values[row])
            middle = [np.median(each.compressed()) if each.count() else np.nan for each in block.T]
            results = (block.mean(axis=0), np.ma.masked_invalid(middle), block.min(axis=0), block.max(axis=0))
            agreeing = max((np.abs(each - own) <= amounts.units / 2 + 1e-9).filled(False).sum() for each in results)
            if len(rows) > 1 and agreeing > own.count() / 2:
                found.append(row)
                break
    return found


def closing_means(amounts: Amounts, is_closing: Flags, is_total: Flags) -> list[int]:
    """Those of the rows that may close a run, by their place or for lack of a label, which give its mean."""
    found = []
    for row in np.flatnonzero(is_closing & ~is_total)[:MAX_BLOCKS].tolist():
        above = np.flatnonzero(~is_closing[:row] & ~is_total[:row])
        run = above[above > np.flatnonzero(is_closing[: above.max(initial=0)]).max(initial=-1)]
        for block in (np.ma.masked_invalid(amounts.values[rows]) for rows in (run, above) if len(rows) > 2):
            means = np.where(np.ma.ptp(block, axis=0).filled(0) > 0, block.mean(axis=0).filled(0), 0)
            is_mean = (np.abs(means - amounts.values[row]) <= amounts.units / 2 + 1e-9) & (means != 0)
            bits = np.log2(block.std(axis=0).filled(0) / amounts.units + 1)[is_mean].sum()
            if 3 * is_mean.sum() > 2 * np.count_nonzero(amounts.filled[row]) and bits >= BITS:
                found.append(row)
    return found


def closing_statistics(amounts: Amounts, is_total: Flags) -> list[int]:
    """The rows after the last total that give the count, the extremes or the average of the data, under any label.

    One such row could be data, so there have to be two.
    """
    end = int(np.flatnonzero(is_total).max(initial=0))
    if not 1 < len(is_total) - end - 1 <= MAX_BLOCKS or (~is_total[:end]).sum() < 3:
        return []
    columns = [each[~np.isnan(each)] for each in amounts.values[:end][~is_total[:end]].T]
    results = np.array(
        [
            [len(each), each.min(), each.max(), each.mean(), np.median(each)] if len(each) else [np.nan] * 5
            for each in columns
        ]
    ).T
    found = {}
    for row, own in enumerate(amounts.values[end + 1 :], end + 1):
        agrees = ((np.abs(results - own) <= amounts.units / 2) | np.isnan(own)).all(axis=1)
        if agrees.any() and amounts.filled[row].any():
            found[row] = int(agrees.argmax())
    return list(found) if len(set(found.values())) > 1 else []


def shares(amounts: Amounts, labels: Indexes) -> list[int]:
    """Rows with one label that each give the row above them as a share of all those rows."""
    rows = np.flatnonzero(labels == np.bincount(labels).argmax())
    if len(rows) < 2 or np.diff(rows, prepend=-1).min() < 2:
        return []
    own, counts = amounts.filled[rows], amounts.filled[rows - 1]
    is_given = own.any(axis=0)
    if len(np.unique(own)) < 3 or not counts.sum(axis=0)[is_given].all():
        return []
    own, counts, allowed = own[:, is_given], counts[:, is_given], amounts.units[is_given] / 2 + 1e-9
    for whole in (100, 1):
        is_share = np.abs(whole * counts / counts.sum(axis=0) - own) <= np.minimum(allowed, whole / 200 + 1e-9)
        if is_share.all() and not np.array_equal(own, counts):
            return list(rows.tolist())
    return []


def heads_of_groups(amounts: Amounts, order: Indexes) -> dict[int, int]:
    """The rows that are exactly the sum of the next few in this order, each with the first of those."""
    found, at = {}, 0
    while at < len(order) - 2 and len(order) <= MAX_ROWS_IN_GROUPS:
        own, sums = amounts.filled[order[at]], amounts.filled[order[at + 1 :]].cumsum(axis=0)[1:]
        is_equal = (np.abs(sums - own) < amounts.units / 2).all(axis=1)
        if own.any() and is_equal.any():
            found[int(order[at])] = int(order[at + 1])
            at += int(is_equal.argmax()) + 2
        at += 1
    return found


def misses_the_last_rows(amounts: Amounts, row: int, is_total: Flags) -> bool:
    """Whether the row adds up the data from the top but stops short, as a formula does after rows were added."""
    sums = amounts.filled[:row][~is_total[:row]].cumsum(axis=0)[1:]
    fit = fit_of(amounts, np.broadcast_to(amounts.filled[row], sums.shape), sums, np.ones(len(sums), np.intp))
    return bool((fit.is_whole & (fit.bits >= BITS))[len(sums) // 2 :].any())


def percent_changes(amounts: Amounts) -> list[int]:
    """Rows that give the change between the two rows above them, in at least three columns."""
    if not 2 < len(amounts.values) <= MAX_ROWS:
        return []
    before, after, own = amounts.values[:-2], amounts.values[1:-1], amounts.values[2:]
    with np.errstate(all="ignore"):
        matches = (np.abs(100 * (after / before - 1) - own) <= 0.051) & (np.abs(own) >= 0.3) & (np.abs(own) != 100)
    is_change = matches.sum(axis=1) >= np.maximum(3, (np.nan_to_num(own) != 0).sum(axis=1) / 3)
    return list((np.flatnonzero(is_change) + 2).tolist())


def repeat_one_total(amounts: Amounts, blocks: Indexes, is_total: Flags, spans: Spans) -> bool:
    """Whether blocks of rows break the same total down in different ways, such as by age and by place."""
    known = list(filter(None, spans.values()))
    if any(blocks[span.first] != blocks[span.last] and span.is_exact for span in known):
        return False  # The sheet itself adds the blocks together.
    if known and all(span.is_exact for span in known):
        # Figures that add up exactly are round, and not rounded.
        amounts = copy(amounts)
        amounts.rounding = amounts.units
    numbers, counts = np.unique(blocks[~is_total], return_counts=True)
    if not 1 < len(numbers) <= MAX_BLOCKS:
        return False
    parts = [amounts.filled[(blocks == number) & ~is_total] for number in numbers]
    is_stated = [is_total[blocks == number].any() for number in numbers]
    alike: set[int] = set()
    for first, second in combinations(range(len(numbers)), 2):
        if min(counts[first], counts[second]) < 2 or np.array_equal(parts[first], parts[second]):
            continue
        sums = parts[first].sum(axis=0), parts[second].sum(axis=0)
        needed = (BITS / 2 if is_stated[first] and is_stated[second] else BITS) + np.log2(len(numbers) - 1)
        if bits_for(amounts, *sums, counts[first] + counts[second]) >= needed:
            alike |= {first, second}
    return len(alike) >= max(2, len(numbers) / 2)


def starts_of_repeats(amounts: Amounts, is_total: Flags, is_aside: Flags) -> list[int]:
    """The rows at which the data has added up to the greatest total once more, if it does so several times over."""
    totals, data = np.flatnonzero(is_total), np.flatnonzero(~is_aside)
    if not len(totals) or not 3 < len(data) <= MAX_ROWS:
        return []
    total = amounts.filled[totals[np.abs(amounts.filled[totals]).sum(axis=1).argmax()]]
    running, ends = np.vstack([0 * total, amounts.filled[data].cumsum(axis=0)]), [0]
    while ends[-1] < len(data) and len(ends) <= MAX_BLOCKS:
        sums = running[ends[-1] + 1 :] - running[ends[-1]]
        fit = fit_of(amounts, np.broadcast_to(total, sums.shape), sums, np.arange(1, len(sums) + 1))
        bits = fit.bits * (3 * fit.matched >= fit.given)
        # Rows of zeros change no sum, so the last of equally good ends is taken.
        best = len(bits) - 1 - int(bits[::-1].argmax())
        if bits[best] < BITS - 3 * (ends[-1] + best + 1 == len(data)) or not best:
            break
        ends.append(ends[-1] + best + 1)
    if len(ends) < 3:
        return []
    opens_with_total = is_total[: data[0]].any() and not is_total[data[-1] :].any()
    return [int(data[end - 1]) + 1 if opens_with_total else int(data[end]) for end in ends[1:] if end < len(data)]


def exceeded_total(amounts: Amounts, is_candidate: Flags, is_aside: Flags, labels: Indexes) -> int | None:
    """The greatest row, if it and its namesakes are a total of everything, and yet the data sums to more."""
    sizes = np.abs(amounts.filled)
    greatest = int((sizes / np.maximum(sizes.max(axis=0), amounts.units)).sum(axis=1).argmax())
    is_namesake = (labels == labels[greatest]) & is_candidate
    total, sums = np.abs(is_namesake @ amounts.filled), np.abs((~is_aside & ~is_namesake) @ amounts.filled)
    allowed = np.minimum(MAX_ROUNDING * total, amounts.rounding * (~is_aside).sum() / 2)
    return greatest if is_candidate[greatest] and (sums > total + allowed)[total > 0].all() else None
