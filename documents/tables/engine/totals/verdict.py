"""Which rows of a table are no data because they are worked out from its other rows, and which are in doubt."""

from dataclasses import dataclass

import numpy as np

from documents.tables.engine.totals import coverage, derived, rates
from documents.tables.engine.totals.body import Body, Columns, Layout, amount_flags
from documents.tables.engine.totals.evidence import Flags, Indexes
from documents.tables.engine.totals.labels import PLAIN, WORDED
from documents.tables.engine.totals.passes import Passes
from documents.tables.engine.totals.runs import Clues


@dataclass
class Verdict:
    is_total: Flags
    # Closing totals that are set aside although they are not the sum of the rows.
    is_stale: Flags
    # Rows such as "of which", whose amounts another row includes.
    is_part: Flags
    is_rate: Flags
    # Rates that stay, because the table may be a list of different measures.
    is_kept_rate: Flags
    # Rows that look like totals, and stay for lack of proof. Also rows that the totals leave out.
    is_doubtful: Flags
    # Those of the doubtful rows that arithmetic points to. They stay so if the table is cut into its breakdowns.
    suspects: list[int]
    # The first rows of blocks that each give the same total.
    breakdowns: list[int]
    # The table's grand total, if the rows add up to more, so that some of them overlap.
    exceeded: int | None = None


def doubtful_rows(clues: Clues, verdict: Verdict, blocks: Indexes, depths: Indexes, is_statistic: Flags) -> Flags:
    count, is_total, own = len(blocks), verdict.is_total, clues.amounts.filled
    is_last, is_undated = np.append(blocks[1:] != blocks[:-1], True), clues.dates < 0
    is_prominent = (clues.hints == PLAIN) | is_last | (np.arange(count) == 0)
    is_doubtful = ((clues.hints >= WORDED) & is_undated & is_prominent) | (is_statistic & is_last)
    if depths.any():
        sizes = np.abs(own).sum(axis=1)
        is_doubtful[:-1] |= (depths[1:] > depths[:-1]) & (sizes[:-1] > sizes[1:]) & ~verdict.is_part[1:]
    is_doubtful[verdict.suspects] = True
    # What follows a closing total is often worked out from it, as shares are.
    if is_total[2:].sum() == is_total.sum() == 1 and 0 < (tail := int(np.argmax(is_total[::-1]))) <= min(2, count / 3):
        is_doubtful[-tail:] |= own[-tail:].any(axis=1) & is_undated[-tail:]
    return np.asarray(is_doubtful & ~is_total & ~verdict.is_stale)


def breakdowns_in(body: Body, is_total: Flags, is_aside: Flags, spans: coverage.Spans) -> list[int]:
    amounts, blocks = body.amounts, body.layout.blocks
    if starts := derived.starts_of_repeats(amounts, is_total, is_aside):
        return starts
    after_totals = np.append(0, np.cumsum(is_total[:-1] & ~is_total[1:]))
    for parts in (blocks, after_totals):
        if parts[-1] and derived.repeat_one_total(amounts, parts, is_aside, spans):
            return list((np.flatnonzero(np.diff(parts)) + 1).tolist())
    starts = rates.starts_of_other_units(amounts, blocks, body.keys[0], is_aside) if body.keys else []
    return [start for start in starts if not any(span and span.first < start <= span.last for span in spans.values())]


def stale_total(body: Body, is_taken: Flags) -> Flags:
    clues, is_stale = body.clues, np.zeros(body.count, bool)
    last = body.count - 1 - int(np.argmax(~is_taken[::-1]))
    if last > 0 and clues.hints[last] >= WORDED and not body.layout.is_fixed[last] and clues.dates[last] < 0:
        may_stop_short = clues.hints[last] == PLAIN and not clues.has_id[last]
        is_stale[last] = body.is_out_of_place(last) or (
            may_stop_short and derived.misses_the_last_rows(body.amounts, last, is_taken)
        )
    return is_stale


def exceeded_total(body: Body, passes: Passes, spans: coverage.Spans, is_aside: Flags) -> int | None:
    """A total that ends a run has been checked against that. This checks the others against the whole table."""
    clues, labels = body.clues, (body.places or [np.arange(body.count)])[0]
    is_worded = (clues.hints >= WORDED) & ~clues.has_id
    is_grand = is_worded & (len(set(labels[is_worded].tolist())) == 1) & (passes.is_total | (clues.hints == PLAIN))
    is_unchecked = (is_grand | passes.is_scattered) & (passes.is_total | ~is_aside)
    is_unchecked[[total for total, span in spans.items() if span and total]] = False
    return derived.exceeded_total(body.amounts, is_unchecked, is_aside, labels) if is_unchecked.any() else None


def judge(columns: Columns, layout: Layout) -> Verdict:
    is_amount, nothing = amount_flags([typed for _cells, typed in columns]), np.zeros(len(layout.blocks), bool)
    if len(nothing) < 2 or not any(is_amount):
        return Verdict(nothing, nothing, nothing, nothing, nothing, nothing, suspects=[], breakdowns=[])
    body = Body(columns, is_amount, layout)
    passes, amounts = Passes(body), body.amounts
    is_total, is_stale = passes.is_total, stale_total(body, passes.search.is_total)
    is_aside = passes.search.is_total | is_stale
    spans = coverage.spans_of(amounts, is_total & ~passes.search.is_derived, is_aside)
    breakdowns = breakdowns_in(body, is_total, is_aside, spans)
    is_kept_rate, suspects = passes.is_kept_rate & ~is_aside, sorted(body.clues.suspects)
    verdict = Verdict(is_total, is_stale, passes.is_part, passes.is_rate, is_kept_rate, nothing, suspects, breakdowns)
    is_unexplained = coverage.uncovered(amounts, spans, is_aside)
    is_unexplained[coverage.sums_of_the_rest(amounts, is_aside)] = True
    is_doubtful = doubtful_rows(body.clues, verdict, layout.blocks, layout.depths, passes.is_statistic)
    is_doubtful |= is_unexplained & (body.clues.dates < 0)
    verdict.is_doubtful = is_doubtful & ~layout.is_fixed & ~is_aside & ~verdict.is_kept_rate
    verdict.exceeded = exceeded_total(body, passes, spans, is_aside)
    return verdict
