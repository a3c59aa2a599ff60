"""The ways in which a row can be worked out from others, tried from the surest to the least sure."""

from collections.abc import Iterable
from itertools import chain, islice

import numpy as np

from documents.tables.engine.totals import balances, coverage, derived, indents, memoranda, rates, scattered
from documents.tables.engine.totals.body import Body, codes_of
from documents.tables.engine.totals.evidence import Flags
from documents.tables.engine.totals.labels import PART, PLAIN, STATISTIC, WORDED, matching, names_a_total
from documents.tables.engine.totals.search import MAX_KEYS, MOST, Search

MAX_TRIALS = 3
MAX_PIVOTS = 2


class Passes:
    """`search` holds every row that is no data. The other flags say why, for those that are no plain total."""

    def __init__(self, body: Body) -> None:
        self.body, self.layout, self.clues, self.amounts = body, body.layout, body.clues, body.amounts
        self.is_rate = self.is_kept_rate = self.is_scattered = np.zeros(body.count, bool)
        self.is_statistic = matching(body.words, STATISTIC, body.count) & (self.clues.dates < 0)
        self.changes = derived.percent_changes(self.amounts)
        self.changes += [row for labels in body.keys for row in derived.shares(self.amounts, labels)]
        self.is_part = self.labelled_parts()
        self.children = indents.families(self.layout.depths, self.is_part)
        self.parents = indents.parents_that_add_up(self.amounts, self.children)
        self.search = self.search_without(self.is_part)
        self.take_indented_parts()
        if body.is_short:
            self.take_round_groups()
            self.take_memoranda()
        self.take_derived()
        if body.is_short:
            self.take_rates()
            self.take_scattered()
        self.take_namesakes()

    @property
    def is_total(self) -> Flags:
        return np.asarray(self.search.is_total & ~self.is_part & ~self.is_rate)

    def labelled_parts(self) -> Flags:
        """Rows labelled "of which", and the rows that are indented with them."""
        depths, is_fixed = self.layout.depths, self.layout.is_fixed
        is_part = matching(self.body.words[:3], PART, len(depths)) & ~is_fixed
        is_part[0] = False
        for row in np.flatnonzero(is_part[:-1]):
            following = row + 1
            while following < len(depths) and depths[following] >= depths[row] > depths[row - 1]:
                is_part[following], following = not is_fixed[following], following + 1
        return is_part

    def search_without(self, is_part: Flags, sums: Iterable[int] = ()) -> Search:
        search = Search(self.clues, self.layout.blocks, self.body.keys, self.layout.is_fixed)
        search.take_derived([*self.changes, *np.flatnonzero(is_part).tolist()])
        search.take(np.array([*self.parents, *sums], np.intp))
        search.totals()
        return search

    def with_parts(self, rows: list[int]) -> Flags:
        return np.asarray((self.is_part | np.isin(np.arange(self.body.count), rows)) & ~self.layout.is_fixed)

    def take_indented_parts(self) -> None:
        """Rows that are indented under a greater one are parts of it, if only without them a total includes it."""
        partial = indents.partial_breakdowns(self.amounts, self.children, self.search.is_total)
        for _ in range(MAX_TRIALS):
            if not partial:
                return
            trial = self.search_without(is_part := self.with_parts(list(chain.from_iterable(partial.values()))))
            now, before = (coverage.covered(each.spans(), self.body.count) for each in (trial, self.search))
            is_proven = (now & ~before & ~trial.is_total) | is_part
            if is_proven[list(partial)].all():
                self.search, self.is_part = trial, is_part
                return
            partial = {parent: rows for parent, rows in partial.items() if is_proven[parent]}

    def take_round_groups(self) -> None:
        """Round or small figures prove little by adding up, unless a labelled total adds up only without their sums."""
        is_worded = (self.clues.hints >= WORDED) & ~self.clues.is_record
        if not (is_open := is_worded & ~self.search.is_total).any():
            return
        rows = np.flatnonzero(~self.search.is_total & ~is_worded & ~self.clues.is_record)
        for order in (rows, rows[::-1]):
            if sums := derived.heads_of_groups(self.amounts, order):
                trial = self.search_without(self.is_part, sums)
                spans = {row: span for row, span in coverage.exact(trial.spans()).items() if is_open[row]}
                is_inside = coverage.covered(spans, self.body.count)
                if is_inside[list(sums.values())].all():
                    self.search, self.parents = trial, [*self.parents, *sums]
                    return

    def take_memoranda(self) -> None:
        is_worded, is_total = self.clues.hints >= WORDED, self.search.is_total
        names = np.full(self.body.count, "", object)
        for row in np.flatnonzero(is_worded)[: memoranda.MAX_TOTALS]:
            names[row] = next(filter(names_a_total, (cells[row] for cells, _words in self.body.words)), "")
        is_taken = self.is_part | (is_total & ~is_worded)
        found = memoranda.rows_passed_over(self.clues, codes_of(names), self.layout.blocks, is_taken)
        if rows := [row for row in found if not is_total[row]]:
            self.is_part = self.with_parts(rows)
            self.search = self.search_without(self.is_part)

    def take_derived(self) -> None:
        """Rows that are worked out from the totals found so far."""
        search, clues, amounts = self.search, self.clues, self.amounts
        is_total, spans = self.is_total, search.spans()
        rows = derived.statistics(amounts, self.is_statistic, search.is_total)
        is_closing = clues.is_unlabelled.copy()
        is_closing[-1] |= self.body.is_short and not clues.is_record[-1] and len(amounts.units) > 1
        rows += derived.closing_means(amounts, is_closing, search.is_total)
        rows += [row for row in derived.closing_statistics(amounts, is_total) if not clues.is_record[row]]
        rows += coverage.brought_forward(amounts, spans) + balances.opening_and_closing(clues, is_total)
        is_included = coverage.covered(spans, len(is_total))
        is_hinted = clues.names_a_balance | clues.is_unlabelled | (clues.hints >= WORDED)
        results = balances.after_totals(amounts, is_total)
        # A statement that goes on to a further balance has not come to its capital yet.
        is_hinted[: max([0, *np.flatnonzero(search.is_balance), *filter(results.get, results)])] = True
        for row, is_difference in results.items():
            if is_included[row]:
                continue
            # Capital is assets less debts, and yet an item, so arithmetic alone cannot tell it from a surplus.
            if self.layout.is_headed[row] or clues.has_id[row] or (is_difference and not is_hinted[row]):
                clues.suspects.add(row)
            else:
                rows.append(row)
        repeats = coverage.of_one_row(amounts, spans, ~search.is_total & ~clues.is_record)
        if search.take_derived(rows) | search.take(repeats):
            search.totals()

    def take_rates(self) -> None:
        """A rate without proof stays, unless totals show that the table's rows are meant to be added."""
        search, clues, amounts, is_total = self.search, self.clues, self.amounts, self.is_total
        has_amounts = amounts.filled.any(axis=1)
        is_free = ~search.is_total & ~search.is_fixed & ~clues.is_record & has_amounts
        has_sign = np.array([[cell.endswith(rates.SIGNS) for cell in cells] for cells, _typed in self.body.measures]).T
        is_signed, is_labelled = rates.in_percent(amounts, has_sign) & is_free, clues.names_a_rate & is_free
        is_count = ~is_labelled & ~is_signed & (~search.is_derived | search.is_balance) & has_amounts
        is_unlike = rates.unlike_the_counts(amounts, is_count) & is_free
        if is_count.sum() < 2 or not 0 < (is_labelled | is_signed | is_unlike).sum() <= is_count.sum():
            return
        spans = search.spans()
        is_added = coverage.covered(coverage.exact(spans), len(is_total))
        is_labelled, is_unlike = is_labelled & ~is_added, is_unlike & ~is_added
        is_likely = is_signed | (is_labelled & is_unlike)
        is_proven = rates.quotients(amounts, is_labelled, is_unlike, is_count)
        is_proven |= is_signed & (is_labelled | (has_sign.sum(axis=1) > 1))
        for cells, typed in self.body.labels[:1]:
            is_proven |= is_labelled & [cell in typed.odd for cell in cells]
        for key in self.body.keys:
            is_proven |= is_labelled & (np.bincount(key, is_proven) >= MOST * np.bincount(key))[key]
        if is_total.any():
            is_proven |= is_likely
        elif all(np.bincount(key)[key[is_proven]].max(initial=0) > 1 for key in self.body.keys):
            # An export that lists several measures for each place is filtered by measure, rates included.
            is_likely, is_proven = is_likely | is_proven, np.zeros_like(is_proven)
        self.is_rate = is_proven
        self.is_kept_rate = ~is_proven & (is_likely | (is_labelled & coverage.uncovered(amounts, spans, is_total)))
        if search.take_derived(np.flatnonzero(is_proven)):
            search.totals()

    def take_scattered(self) -> None:
        search, clues, body, before = self.search, self.clues, self.body, self.search.is_total.copy()
        is_data, is_labelled = ~before & ~clues.is_record & ~search.is_fixed, clues.hints >= WORDED
        is_data[-1] &= not derived.misses_the_last_rows(self.amounts, body.count - 1, before)
        # In a series, one year or day is never the total of others.
        if body.places and all(key.max() + 1 < 0.9 * body.count for key in body.times):
            search.take(scattered.totals_among(self.amounts, is_data, before & ~search.is_derived, is_labelled))
        places = body.places[:MAX_KEYS]
        for labels, wide in islice(scattered.by_label(self.amounts, places, body.times or places), MAX_PIVOTS):
            is_left, is_named, is_derived = (
                np.bincount(labels, flags) > 0 for flags in (~search.is_total, is_labelled, search.is_derived)
            )
            found = scattered.totals_among(wide, is_left, ~is_left & ~is_derived, is_named)
            search.take(np.flatnonzero(np.isin(labels, found) & ~clues.has_id))
        self.is_scattered = search.is_total & ~before
        if self.is_scattered.any():
            search.totals()

    def take_namesakes(self) -> None:
        """Where most rows with one label add up, the others are totals too, whose parts are withheld or missing."""
        hints, blocks = self.clues.hints, self.layout.blocks
        is_free = ~self.clues.is_record | (hints == PLAIN)
        for at, (cells, _typed) in enumerate(self.body.labels if self.is_total.any() else []):
            codes = codes_of(cells)
            is_total_or_data = ~self.is_part & ~self.is_rate
            proven, all_rows = (np.bincount(codes, flags)[codes] for flags in (self.is_total, is_total_or_data))
            is_usual = (proven >= 2) & (proven >= MOST * all_rows) & ((hints >= WORDED) | (proven >= 5))
            # The same holds for a block that adds the other blocks up, label by label.
            in_block, block_rows = np.bincount(blocks, self.is_total)[blocks], np.bincount(blocks)[blocks]
            is_usual |= (at == 0) & (in_block >= 4) & (in_block >= 0.75 * block_rows) & (all_rows > 2)
            self.search.take(np.flatnonzero(is_usual & (cells != "") & is_free))
