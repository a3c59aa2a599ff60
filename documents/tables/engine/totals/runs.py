"""Totals of the rows right above or below them, in one ordering of a table's rows."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from documents.tables.engine.totals.evidence import Amounts, Fit, Flags, Floats, Indexes, fit_of, strict_bits
from documents.tables.engine.totals.labels import BLANK, NONE, PLAIN, WORDED

BREAKS_BACK = 30
MAX_COMPARISONS = 3_000_000
LEAD_COLUMNS = 3
MAX_CANDIDATES = 5000
# The evidence that is needed, beyond what trying so many rows would give by chance.
BITS_WITHOUT_HINT = 11
BITS_WITH_HINT = {BLANK: 7, WORDED: 5, PLAIN: 3}
BITS_FOR_SOME_COLUMNS = 10
BITS_OF_A_LINK = 3
BITS_OF_DOUBT = 6.5
MAX_ROWS_FOR_DOUBT = 200
# Statistics offices perturb small counts, so that a labelled total can be slightly off.
SLACK = {BLANK: 0, WORDED: 0.002, PLAIN: 0.005}


@dataclass
class Clues:
    """What is known of each row of a table."""

    amounts: Amounts
    hints: NDArray[np.int8]
    # Equal for rows of one date, and -1 for a row without one.
    dates: Indexes
    is_unlabelled: Flags
    has_id: Flags
    # By their label, such as "Gross profit" and "Margin %".
    names_a_balance: Flags
    names_a_rate: Flags
    # The search adds the rows that are a sum, with too little evidence to set them aside.
    suspects: set[int] = field(default_factory=set)

    @property
    def is_record(self) -> Flags:
        return np.asarray((self.dates >= 0) | self.has_id)


class Runs:
    """Looks for totals that stand below their parts. Reversing `order` finds those that stand above them."""

    def __init__(self, clues: Clues, order: Indexes, blocks: Indexes) -> None:
        """`order` lists the rows still taken for data. `blocks` numbers them, and changes where a run may start."""
        self.clues, self.amounts, self.order = clues, clues.amounts, order
        self.own, self.hints, self.dates = self.amounts.filled[order], clues.hints[order], clues.dates[order]
        self.running = np.vstack([np.zeros(self.own.shape[1]), self.own.cumsum(axis=0)])
        self.is_break = np.append(True, (blocks[1:] != blocks[:-1]) | (self.hints[:-1] != NONE))
        self.date_changes = np.append(0, np.cumsum(self.dates[1:] != self.dates[:-1]))

    def fit(self, places: Indexes, starts: Indexes, slack: float | Floats = 0) -> Fit:
        sums = self.running[places] - self.running[starts]
        return fit_of(self.amounts, self.own[places], sums, places - starts, slack)

    def has_own_date(self, places: Indexes, starts: Indexes) -> Flags:
        """A row with a date that its parts do not share is an event, such as a purchase."""
        return np.asarray((self.dates[places] >= 0) & (self.date_changes[places] != self.date_changes[starts]))

    def is_event(self, places: Indexes, starts: Indexes) -> Flags:
        return np.asarray(self.has_own_date(places, starts) | self.clues.has_id[self.order[places]])

    def outweighs_record(self, place: int, start: int, bits: float, is_alone: bool) -> bool:
        """A payment can be the sum of earlier ones to the cent, so a record has to agree in several columns.

        A date marks a record only if no other group has such a total.
        """
        is_dated = self.dates[place] >= 0 and self.hints[place] == NONE
        if not (self.clues.has_id[self.order[place]] or (is_dated and is_alone)):
            return True
        return bits >= 2 * BITS_WITHOUT_HINT and bool(self.fit(np.array([place]), np.array([start])).matched[0] > 1)

    def hinted(self, hint: int) -> tuple[Indexes, Floats, Indexes]:
        """The places of the rows with this hint that fit a run from a break, with the evidence and the run's length."""
        places, breaks = np.flatnonzero(self.hints == hint), np.flatnonzero(self.is_break)
        places = places[places > 0]
        best, lengths = np.full(len(places), -np.inf), np.zeros(len(places), np.intp)
        nearest = np.searchsorted(breaks, places) - 1
        slack = SLACK[hint] * (hint == PLAIN or self.own.shape[1] > 1)
        tries = min(BREAKS_BACK, len(breaks), MAX_COMPARISONS // max(places.size * self.own.shape[1], 1) + 1)
        for back in [*range(tries), len(breaks)] if len(places) else []:
            starts = breaks[np.maximum(nearest - back, 0)]
            fit, counts = self.fit(places, starts, slack), places - starts
            if hint == WORDED and slack:
                fit = self.fit(places, starts, np.where(fit.is_whole[:, None], slack, 0.0))
            is_enough = (fit.bits >= BITS_FOR_SOME_COLUMNS) | ((hint == PLAIN) & (fit.matched > 0))
            fits = fit.is_whole | (is_enough & (counts > 1) & (fit.matched * 8 >= fit.given))
            # A record such as a fund with Total in its name may match in one column, as account numbers do.
            fits &= (hint == PLAIN) | (self.dates[places] < 0) | (fit.matched * 2 > fit.given)
            if hint == BLANK:
                fits &= ~self.is_event(places, starts) & (fit.matched * 3 >= fit.given)
            else:
                fits &= ~self.is_event(places, starts) | ((counts > 2) & (fit.bits >= BITS_WITHOUT_HINT))
            bits = fit.bits - np.log2(np.where(starts == 0, 1, back + 1))
            is_better = fits & (bits > best)
            best[is_better], lengths[is_better] = bits[is_better], counts[is_better]
        found = lengths > 0
        return places[found], best[found], lengths[found]

    def nearest_starts(self, column: int) -> Iterator[Indexes]:
        """For each place, the starts at which the running sum of `column` is nearest to what a total there needs."""
        running = self.running[:-1, column]
        by_sum = np.argsort(running, kind="stable")
        after = np.searchsorted(running[by_sum], running - self.own[:, column])
        for step in (-1, 0):
            yield by_sum[np.clip(after + step, 0, len(running) - 1)]

    def candidates(self, least_bits: float) -> dict[int, tuple[int, float]]:
        """By the place of each row that may be a total: where its run starts, and the evidence."""
        everywhere, rough = np.arange(len(self.order)), {}
        telling = np.log2(np.abs(self.own[:5000]) / self.amounts.units + 1).sum(axis=0)
        for column in np.argsort(-telling)[:LEAD_COLUMNS]:
            for nearest in self.nearest_starts(column):
                places = np.flatnonzero(everywhere - nearest > 1)
                places = places[~self.has_own_date(places, nearest[places])]
                bits = self.fit(places, nearest[places]).bits
                for at in np.argsort(-bits)[: min(MAX_CANDIDATES, (bits >= least_bits).sum())]:
                    rough[int(places[at]), int(nearest[places[at]])] = bits[at]
        found: dict[int, tuple[int, float]] = {}
        for place, start in sorted(rough, key=rough.__getitem__, reverse=True)[:MAX_CANDIDATES]:
            bits_of_run = strict_bits(self.amounts, self.order[place], self.order[start:place])
            bits_of_run -= 0 if self.is_break[start] else np.log2(place - start)
            if bits_of_run > found.get(place, (0, BITS_OF_A_LINK))[1]:
                found[place] = start, bits_of_run
        return found

    def unhinted(self) -> list[int]:
        """Totals whose runs follow each other without a gap support each other, as the groups of one table."""
        count = len(self.order)
        needed = BITS_WITHOUT_HINT + np.log2(count)
        links = self.candidates(max(BITS_OF_A_LINK + 1, 2 * np.log2(count) - 14))
        # A group of one row has a total that only repeats it.
        repeats = np.flatnonzero((self.own[1:] == self.own[:-1]).all(axis=1) & self.own[1:].any(axis=1)) + 1
        if len(links) > 1:
            links = {place: (place - 1, BITS_OF_A_LINK) for place in repeats[:MAX_CANDIDATES].tolist()} | links
        chains: dict[int, list[int]] = {}
        for place in sorted(links):
            chains[place] = chains.pop(links[place][0] - 1, [])
            chains[place].append(place)
        found = []
        for chain in chains.values():
            real = [place for place in chain if place - links[place][0] > 1]
            bits = sum(links[place][1] for place in real) - BITS_OF_A_LINK * (len(real) - 1)
            is_whole_table = links[chain[0]][0] == 0 and chain[-1] >= count - 2 + (len(chain) == 1)
            bar = BITS_WITHOUT_HINT - (count > 3) if is_whole_table else needed
            if real and (hints := self.hints[real]).min() >= WORDED:
                bar = min(bar, BITS_WITH_HINT[int(hints.min())] + 1 + np.log2((self.clues.hints >= WORDED).sum()))
            is_alone = len(real) == 1 and not is_whole_table
            if bits >= bar and any(self.outweighs_record(place, *links[place], is_alone) for place in real):
                found += chain if len(real) > 1 else real
            elif real and (bits >= bar or (bits >= needed - BITS_OF_DOUBT and count <= MAX_ROWS_FOR_DOUBT)):
                self.clues.suspects.update(self.order[real].tolist())
        return found
