"""Rows that are one amount less others, as a profit or a surplus is."""

from functools import lru_cache
from itertools import combinations, pairwise, product

import numpy as np

from documents.tables.engine.totals.coverage import Spans
from documents.tables.engine.totals.evidence import Amounts, Flags, Floats, bits_for, common_steps, fit_of
from documents.tables.engine.totals.runs import Clues

MAX_ROWS = 20_000
TOTALS_BACK = 4
ROWS_BACK = 40
ROWS_AHEAD = 2
MAX_FREE_SIGNS = 7
BITS = 10
BITS_WITH_LABEL = 4


def after_totals(amounts: Amounts, is_total: Flags) -> dict[int, bool]:
    """Rows after a total that are the sum or the difference of two totals, each with whether it is the difference."""
    found: dict[int, bool] = {}
    totals: list[int] = []
    for row in range(len(is_total) if is_total.any() and len(is_total) <= MAX_ROWS else 0):
        if is_total[row]:
            totals.append(row)
        elif totals and totals[-1] == row - 1:
            pairs = list(combinations(amounts.filled[totals[-TOTALS_BACK:]], 2))
            sums = [first + second for first, second in pairs]
            differences = [sign * (first - second) for first, second in pairs for sign in (1, -1)]
            needed = BITS + np.log2(max(len(pairs) * is_total.sum() / 4, 0.25))
            is_sum, is_difference = (
                any(bits_for(amounts, amounts.filled[row], each, 2) >= needed for each in results)
                for results in (sums, differences)
            )
            if is_sum or is_difference:
                found[row] = not is_sum
                totals.append(row)
    return found


def opening_and_closing(clues: Clues, is_total: Flags) -> list[int]:
    """Dated balances among the transactions of an account, which differ by just those between them."""
    amounts, rows = clues.amounts, np.flatnonzero(clues.names_a_balance & (clues.dates >= 0) & ~is_total).tolist()
    found = []
    for first, last in pairwise(rows):
        moved = ~is_total[first + 1 : last] @ amounts.filled[first + 1 : last]
        # A statement may run from its newest entry.
        orders = (amounts.filled[[first, last]], amounts.filled[[last, first]]) if moved.any() else ()
        if any(bits_for(amounts, closing, opening + moved, 1) >= BITS for opening, closing in orders):
            found += [first, last]
    return found


@lru_cache(maxsize=ROWS_BACK)
def signs_for(count: int) -> Floats:
    """The first amount less all the others comes first, as the likeliest. Their plain sum comes last."""
    if count > MAX_FREE_SIGNS:
        return np.array([[1.0] + [sign] * (count - 1) for sign in (-1, 1)])
    return np.array([(1.0, *signs) for signs in product((-1, 1), repeat=count - 1)])


def best_fit(amounts: Amounts, row: int, results: Floats, count: int, steps: Floats) -> float:
    """The evidence that the row is one of the results, less what round figures and so many tries give by chance."""
    own, roundness = np.broadcast_to(amounts.filled[row], results.shape), np.log2(steps / amounts.units)
    fits = (fit_of(amounts, own, sign * results, np.full(len(results), count)) for sign in (1, -1))
    bits = np.max([(fit.bits - fit.matches @ roundness) * (2 * fit.matched > fit.given) for fit in fits], axis=0)
    return float((bits - np.log2(np.arange(len(bits)) + 1)).max())


class Statement:
    """Follows a statement downwards. `lines` are the rows so far that no later total or balance has taken in."""

    def __init__(self, clues: Clues, spans: Spans) -> None:
        self.clues, self.amounts, self.spans = clues, clues.amounts, spans
        self.lines: list[int] = []
        self.found: list[int] = []

    def is_balance_of(self, row: int, rows: list[int]) -> bool:
        """A label is little help unless the balance takes in the statement from its top or from a total."""
        amounts, count, steps = self.amounts, len(rows), common_steps(self.amounts, rows)
        is_whole = count == len(self.lines) or rows[0] in self.spans or rows[0] in self.found
        is_expected = is_whole and self.clues.names_a_balance[row]
        results = signs_for(count) @ amounts.filled[rows]
        bits = best_fit(amounts, row, results, count, steps)
        if is_expected:
            # A budget has round figures, so they do not count against the two usual ways to a balance.
            bits = max(bits, best_fit(amounts, row, results[[0, -1]], count, amounts.units))
        return bool(bits >= (BITS_WITH_LABEL if is_expected else BITS + 2) + np.log2(count - 1))

    def first_operand(self, row: int) -> int | None:
        """Without a label, a balance has to carry on from another."""
        for count in range(2, min(len(self.lines), ROWS_BACK) + 1):
            rows = self.lines[-count:]
            if (self.clues.names_a_balance[row] or rows[0] in self.found[-1:]) and self.is_balance_of(row, rows):
                return rows[0]
        return None

    def is_difference_of_any_two(self, row: int) -> bool:
        rows = np.arange(max(row - ROWS_BACK, 0), row)[::-1]
        above, steps = self.amounts.filled[rows], common_steps(self.amounts, rows)
        above = above[above.any(axis=1)]
        first, second = np.triu_indices(len(above), 1)
        return len(first) > 0 and best_fit(self.amounts, row, above[first] - above[second], 2, steps) >= BITS + 2

    def makes_up_a_line(self, row: int) -> bool:
        """Whether an earlier line recurs just below, as net assets do under the reserves that they are made of."""
        later, earlier = self.amounts.filled[row + 1 : row + 1 + ROWS_AHEAD], self.amounts.filled[self.lines]
        return bool((later[:, None] == earlier[None]).all(axis=2).any())

    def balances(self, is_skipped: Flags) -> list[int]:
        covered_to = -1
        for row in np.flatnonzero(~is_skipped & self.amounts.filled.any(axis=1)).tolist():
            span, start = self.spans.get(row), None
            if row <= covered_to:
                continue
            if span:
                start, covered_to = span.first, span.last
            elif self.makes_up_a_line(row):
                start = None
            elif not self.clues.is_record[row] and (start := self.first_operand(row)) is not None:
                self.found.append(row)
            elif self.clues.names_a_balance[row] and not self.clues.is_record[row]:
                self.found += [row] * self.is_difference_of_any_two(row)
                if row in self.found or self.clues.names_a_rate[row]:
                    continue
            elif self.clues.names_a_rate[row]:
                continue
            self.lines = [line for line in self.lines if start is None or line < start] + [row]
        return self.found
