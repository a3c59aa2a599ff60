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
MAX_BITS_OF_A_COLUMN = 30
BITS_AGAINST = 4


@dataclass
class Amounts:
    """A table's numeric columns, with NaN for an empty cell."""

    values: Floats
    units: Floats  # The last decimal place of each column.

    def __post_init__(self) -> None:
        self.filled = np.nan_to_num(self.values)
        # Figures that are rounded to tens or thousands stray further from their total.
        self.rounding = self.units.copy()
        for _ in range(3):
            steps = self.filled[:5000] / (10 * self.rounding)
            self.rounding[(np.abs(steps - steps.round()) < 1e-6).all(axis=0) & (len(steps) > 5)] *= 10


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


def fit_of(amounts: Amounts, own: Floats, sums: Floats, counts: Indexes, slack: float = 0) -> Fit:
    """`counts` are the numbers of rows in the sums. `slack` is a share by which a sum may be off besides."""
    size, error, parts = np.abs(own), np.abs(own - sums), counts[:, None]
    rounding = amounts.rounding * np.minimum((parts + 1) / 2, np.sqrt(parts) + 1)
    allowed = np.maximum(np.minimum(rounding, size * MAX_ROUNDING), size * slack) * (parts > 1)
    matches = (size > 0) & (error <= allowed + size * FLOAT_ERROR + amounts.units / 1000)
    bits = np.log2(np.maximum(size / (2 * error + amounts.units), 1))
    return Fit((np.minimum(bits, MAX_BITS_OF_A_COLUMN) * matches).sum(axis=1), matches, (size > 0).sum(axis=1))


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
    independent: list[tuple[Floats, float]] = []
    for column in np.flatnonzero(matches):
        unit, size = amounts.units[column], abs(own[column])
        steps = np.abs(block[:, column] / unit).round()
        step = unit * max(int(np.gcd.reduce(steps.astype(np.int64))), 1) if steps.max() < 2**62 else unit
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
