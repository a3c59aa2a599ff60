"""Takes out one level of totals after another, until the rows that are left count each amount once."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from documents.tables.engine.totals.balances import Statement
from documents.tables.engine.totals.coverage import Spans, spans_of
from documents.tables.engine.totals.evidence import Flags, Indexes, fit_of, strict_bits
from documents.tables.engine.totals.labels import BLANK, NONE, PLAIN, WORDED
from documents.tables.engine.totals.runs import (
    BITS_FOR_SOME_COLUMNS,
    BITS_WITH_HINT,
    BITS_WITHOUT_HINT,
    MAX_CANDIDATES,
    Clues,
    Runs,
)

MAX_LEVELS = 8
MAX_KEYS = 6
MAX_ROWS_OF_A_STATEMENT = 1000
MAX_ROWS_TO_REGROUP = 20_000
# In a longer table, only its first or last row can be a total without a hint.
MAX_ROWS_TO_SEARCH = 100_000
MOST = 0.6


def groupings(keys: list[Indexes]) -> Iterator[Indexes]:
    """In a table by year and region, a total's parts are the rows that share all its labels but one, or just one."""
    keys = keys[:MAX_KEYS]
    choices: set[tuple[int, ...]] = {(at,) for at in range(len(keys))}
    choices |= {tuple(other for other in range(len(keys)) if other != at) for at in range(len(keys))}
    for choice in sorted(choices - {()}, key=lambda choice: (-len(choice), choice)):
        groups = keys[choice[0]]
        for at in choice[1:]:
            groups = np.unique(groups * (keys[at].max() + 1) + keys[at], return_inverse=True)[1]
        sizes = np.bincount(groups)
        if len(sizes) > 1 and 2 * sizes[sizes > 2].sum() >= len(groups):
            yield groups


class Search:
    def __init__(self, clues: Clues, blocks: Indexes, keys: list[Indexes], is_fixed: Flags) -> None:
        """`blocks` numbers the runs between gaps and headings. The rows of `is_fixed` are data whatever they sum to."""
        self.clues, self.is_fixed = clues, is_fixed
        self.is_total = np.zeros(len(blocks), bool)
        # Those of the rows taken that are no sum of others.
        self.is_derived = np.zeros(len(blocks), bool)
        self.is_balance = np.zeros(len(blocks), bool)
        self.orderings = [(np.arange(len(blocks)), blocks)]
        if len(blocks) <= MAX_ROWS_TO_REGROUP or (clues.hints == PLAIN).any():
            self.orderings += [(np.argsort(groups, kind="stable"), groups) for groups in groupings(keys)]

    def both_ways(self, order: Indexes, blocks: Indexes) -> Iterator[Runs]:
        numbers = np.cumsum(self.is_total[order] | np.append(False, np.diff(blocks[order]) != 0))
        is_left = ~self.is_total[order]
        for step in (1, -1) if is_left.sum() > 1 else ():
            yield Runs(self.clues, order[is_left][::step], numbers[is_left][::step])

    def by_hint(self, runs: Runs, hint: int) -> Indexes:
        """Weak evidence is enough where most rows with this hint add up."""
        places, bits, lengths = runs.hinted(hint)
        rows, has_hint = runs.order[places], self.clues.hints == hint
        known = (has_hint & self.is_total).sum()
        proven = known + (lengths > 1).sum()
        is_usual = proven > 0 and known + len(rows) >= MOST * has_hint.sum()
        if hint == BLANK:
            is_usual &= proven > 1 or (self.clues.is_unlabelled[rows].all() and bits.sum() >= BITS_WITH_HINT[PLAIN])
        is_sure = (lengths > 1) & (bits >= BITS_WITH_HINT[hint] + np.log2(has_hint.sum()))
        # Records lack labels too, and their round amounts often add up.
        for at in np.flatnonzero(is_sure & (hint == BLANK) & (not is_usual)):
            strict = strict_bits(self.clues.amounts, rows[at], runs.order[places[at] - lengths[at] : places[at]])
            is_sure[at] = strict >= BITS_WITH_HINT[PLAIN if self.clues.is_unlabelled[rows[at]] else BLANK] + np.log2(
                has_hint.sum()
            )
        # The total of a single row only repeats it, which two rows of data can do too.
        is_closing = (hint > BLANK) & (len(runs.order) == 2) & (rows == rows.max(initial=0)) & (rows > 0)
        is_subtotal = (hint == WORDED) & (len(rows) > 1) & (len(rows) >= MOST * has_hint.sum())
        is_paired = (hint > BLANK) & (len(rows) == has_hint.sum() > 1)
        return np.asarray(rows[is_usual | is_sure | is_closing | is_subtotal | is_paired])

    def of_subtotals(self) -> Indexes:
        """A labelled total of the other labelled rows, or of all the rest, wherever those stand."""
        amounts, hints = self.clues.amounts, self.clues.hints
        rows = np.flatnonzero((hints >= WORDED) & ~self.is_total & ~self.clues.is_record)
        own, found = amounts.filled[rows], np.zeros(len(rows), bool)
        for parts in ((hints < WORDED) & ~self.is_total, hints >= WORDED, ~self.is_total) if len(rows) else ():
            sums, counts = amounts.filled[parts].sum(axis=0) - own * parts[rows, None], parts.sum() - parts[rows]
            fit = fit_of(amounts, own, sums, counts)
            found |= (counts > 1) & (fit.bits >= BITS_FOR_SOME_COLUMNS + np.log2(len(rows)) - 5 * fit.is_whole)
        return rows[found]

    def take(self, rows: Indexes) -> bool:
        rows = rows[~self.is_fixed[rows]]
        self.is_total[rows] = True
        return bool(len(rows))

    def take_derived(self, rows: Sequence[int] | Indexes) -> bool:
        new = np.array([row for row in rows if not (self.is_total[row] or self.is_fixed[row])], np.intp)
        self.is_derived[new] = True
        return self.take(new)

    def spans(self) -> Spans:
        return spans_of(self.clues.amounts, self.is_total & ~self.is_derived, self.is_total)

    def take_balances(self) -> bool:
        """These go first, or sales would pass for the total of the costs and the profit below them."""
        if not self.clues.names_a_balance.any() or len(self.is_total) > MAX_ROWS_OF_A_STATEMENT:
            return False
        is_skipped = self.is_derived & ~self.is_balance
        rows = Statement(self.clues, self.spans()).balances(is_skipped)
        self.is_balance[[row for row in rows if not self.is_total[row]]] = True
        return self.take_derived(rows)

    def amid_their_parts(self, order: Indexes, groups: Indexes) -> Indexes:
        """Rows that are the sum of all the others of their group, wherever in it they stand."""
        rows, amounts = order[~self.is_total[order]], self.clues.amounts
        own, sums = amounts.filled[rows], np.zeros((groups.max() + 1, len(amounts.units)))
        np.add.at(sums, groups[rows], own)
        counts = np.bincount(groups[rows])[groups[rows]] - 1
        bits = fit_of(amounts, own, sums[groups[rows]] - own, counts).bits
        needed = BITS_WITHOUT_HINT + np.log2(len(np.unique(groups)) + 1)
        needed = np.where(self.clues.hints[rows] >= WORDED, BITS_WITH_HINT[WORDED], needed)
        is_likely = (bits >= needed) & (counts > 1) & ~self.clues.is_record[rows]
        found = [
            row
            for row, least in islice(zip(rows[is_likely], needed[is_likely], strict=True), MAX_CANDIDATES)
            if strict_bits(amounts, row, rows[(groups[rows] == groups[row]) & (rows != row)]) >= least
        ]
        return np.array(found, np.intp)

    def take_amid(self) -> bool:
        everything = np.arange(len(self.is_total)), np.zeros(len(self.is_total), np.intp)
        orderings = [everything, *self.orderings] if len(self.is_total) <= MAX_ROWS_TO_REGROUP else []
        return any(self.take(self.amid_their_parts(*ordering)) for ordering in orderings)

    def take_hinted(self, order: Indexes, blocks: Indexes) -> bool:
        for hint in (PLAIN, WORDED, BLANK):
            if ((self.clues.hints == hint) & ~self.is_total).any():
                found = [self.by_hint(runs, hint) for runs in self.both_ways(order, blocks)]
                # Taking one direction at a time keeps a part from passing for the total of its own total.
                if found and self.take(max(found, key=lambda rows: (~self.is_fixed[rows]).sum())):
                    return True
        return False

    def at_either_end(self) -> Indexes:
        amounts, ends = self.clues.amounts, np.array([0, len(self.is_total) - 1])
        own, count = amounts.filled[ends], np.full(2, len(self.is_total))
        fit = fit_of(amounts, own, ~self.is_total @ amounts.filled - own, count)
        return np.asarray(ends[~self.is_total[ends] & (fit.bits >= BITS_FOR_SOME_COLUMNS)])

    def take_unhinted(self, order: Indexes, blocks: Indexes) -> bool:
        if len(order) > MAX_ROWS_TO_SEARCH:
            return self.take(self.at_either_end())
        found = [runs.order[runs.unhinted()] for runs in self.both_ways(order, blocks)]
        return bool(found) and self.take(max(found, key=lambda rows: (~self.is_fixed[rows]).sum()))

    def take_level(self) -> bool:
        return (
            self.take_balances()
            or any(self.take_hinted(*ordering) for ordering in self.orderings)
            or any(self.take_unhinted(*ordering) for ordering in self.orderings)
            or ((self.clues.hints != NONE).any() and self.take(self.of_subtotals()))
            or self.take_amid()
        )

    def totals(self) -> Flags:
        for _ in range(MAX_LEVELS * 3):
            if not self.take_level():
                break
        return self.is_total
