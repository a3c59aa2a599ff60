"""How unlikely it is that a row equals a sum by chance, in bits: ten bits are one chance in a thousand."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indexes = NDArray[np.intp]
Flags = NDArray[np.bool_]

FLOAT_ERROR = 1e-10
# However many rounded parts there are, a total is no further than this share from their sum.
MAX_ROUNDING = 0.02
ROUNDING_STEPS = (5, 10, 50, 100, 1000)
MIN_ROWS_TO_SHOW_ROUNDING = 6
MAX_BITS_OF_A_COLUMN = 30
BITS_AGAINST = 4
ROWS_TO_COMPARE_COLUMNS = 2000


@dataclass
class Amounts:
    """A table's numeric columns, with NaN for an empty cell."""

    values: Floats
    units: Floats  # The last decimal place of each column.

    def __post_init__(self) -> None:
        self.filled = np.nan_to_num(self.values)
        # Figures that are rounded to fives, tens or thousands stray further from their total.
        self.rounding = self.units.copy()
        # Small figures and rates often have more decimals than the rest of their column.
        sizes = np.sort(np.abs(self.filled[:5000]), axis=0)
        larger = sizes[-max(len(sizes) * 2 // 3, MIN_ROWS_TO_SHOW_ROUNDING) :]
        for step in ROUNDING_STEPS if len(sizes) >= MIN_ROWS_TO_SHOW_ROUNDING else ():
            steps = larger / (step * self.units)
            is_rounded = (np.abs(steps - steps.round()) < 1e-6).all(axis=0)
            self.rounding[is_rounded] = step * self.units[is_rounded]


def independent_columns(amounts: Amounts) -> Indexes:
    """A column that is proportional to another, as tax is to a price, only repeats that one's coincidences."""
    sample, units = amounts.filled[:ROWS_TO_COMPARE_COLUMNS], amounts.units
    sizes = np.abs(sample).sum(axis=0)
    kept: list[int] = []
    # A column of multiples goes first, since rounding hides its step in the others. Then the most digits do.
    is_fine = common_steps(amounts, np.arange(len(sample))) == units
    for column in np.lexsort((-sizes / units, is_fine)).tolist():
        others = [other for other in kept if sizes[other]]
        factors = sizes[column] / sizes[others]
        errors = np.abs(sample[:, others] * factors - sample[:, [column]])
        is_repeat = (errors < (units[column] + factors * units[others]) / 2).all(axis=0).any()
        if not (is_repeat and np.count_nonzero(sample[:, column]) >= MIN_ROWS_TO_SHOW_ROUNDING):
            kept.append(column)
    return np.sort(kept)


def common_steps(amounts: Amounts, rows: Indexes | list[int]) -> Floats:
    """For each column, the greatest step that these rows are multiples of. Round figures add up more often."""
    multiples = np.minimum(np.abs(amounts.filled[rows]) / amounts.units, 2**62).round().astype(np.int64)
    return np.asarray(amounts.units * np.maximum(np.gcd.reduce(multiples, axis=0), 1))


@dataclass
class Fit:
    """How some rows compare with the sums that each is supposed to be."""

    bits: Floats
    matches: NDArray[np.bool_]  # By row and column.
    given: Indexes  # How many numbers other than 0 the row has.

    @property
    def matched(self) -> Indexes:
        return np.asarray(self.matches.sum(axis=1))

    @property
    def is_whole(self) -> Flags:
        return np.asarray((self.matched == self.given) & (self.given > 0))


def fit_of(amounts: Amounts, own: Floats, sums: Floats, counts: Indexes, slack: float | Floats = 0) -> Fit:
    """`counts` are the numbers of rows in the sums. `slack` is a share by which a sum may be off besides."""
    size, error, parts = np.abs(own), np.abs(own - sums), counts[:, None]
    rounding = amounts.rounding * np.minimum((parts + 1) / 2, np.sqrt(parts) + 1)
    allowed = np.maximum(np.minimum(rounding, size * MAX_ROUNDING), size * slack) * (parts > 1)
    matches = (size > 0) & (error <= allowed + size * FLOAT_ERROR + amounts.units / 1000)
    bits = np.log2(np.maximum(size / (2 * error + amounts.units), 1))
    return Fit((np.minimum(bits, MAX_BITS_OF_A_COLUMN) * matches).sum(axis=1), matches, (size > 0).sum(axis=1))


def bits_for(amounts: Amounts, own: Floats, expected: Floats, count: int, slack: float = 0) -> float:
    """The evidence that `own` is `expected`, which is none unless half of the columns agree."""
    fit = fit_of(amounts, own[None], expected[None], np.array([count]), slack)
    return float(fit.bits[0]) if 2 * fit.matched[0] >= fit.given[0] else 0


def strict_bits(amounts: Amounts, row: int, parts: Indexes) -> float:
    """The evidence for a row that nothing else marks as a total, less what ordinary data would explain.

    Multiples of one price add up often, and a column that is proportional to another repeats its coincidences.
    """
    own, block = amounts.filled[row], amounts.filled[parts]
    sums = block.sum(axis=0)
    matches = fit_of(amounts, own[None], sums[None], np.array([len(parts)])).matches[0]
    if not matches.any():
        return 0
    matches &= (block != 0).sum(axis=0) > 1
    steps = common_steps(amounts, parts)
    independent: list[tuple[Floats, float]] = []
    for column in np.flatnonzero(matches):
        step, size = steps[column], abs(own[column])
        # A value that is among its own parts only shows that the others cancel out.
        is_repeat = np.isclose(block[:, column], own[column], rtol=1e-9).any()
        bits = np.log2(max(size / (2 * abs(own[column] - sums[column]) + step), 1)) * (not is_repeat)
        shares = block[:, column] / sums[column]
        twin = next((at for at, (other, _) in enumerate(independent) if np.abs(other - shares).max() < 1e-3), None)
        if twin is None:
            independent.append((shares, min(bits, MAX_BITS_OF_A_COLUMN)))
        else:
            independent[twin] = (shares, min(bits, independent[twin][1]))
    # A rate, a price or a year lies among those of the parts, and so says nothing against a total.
    is_outside = (own < block.min(axis=0)) | (own > block.max(axis=0))
    against = ((own != 0) & ~matches & is_outside).sum() + ((own == 0) & (sums != 0)).sum() / 2
    if against > matches.sum():
        return 0
    choice = np.log2(max(((own != 0) & ~matches).sum(), 1))
    return float(sum(bits for _shares, bits in independent) - BITS_AGAINST * against - choice)
