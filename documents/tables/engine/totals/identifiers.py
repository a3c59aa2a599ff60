"""The rows that have an id of their own, such as an invoice number, and so are records."""

from collections import Counter
from string import digits

import numpy as np
from numpy.typing import NDArray

from documents.tables.engine.sheet import STORED_NUMBER
from documents.tables.engine.totals.evidence import Flags

MOST = 0.75
SAMPLE_ROWS = 200
MAX_DIGITS = 18


def ids_in(cells: NDArray[np.object_], *, is_first: bool) -> Flags:
    """Ids differ only in their last digits. Bare numbers are ids if they stand first and count the rows."""
    stems = [cell.rstrip(digits) for cell in cells]
    [(usual, _count)] = Counter(stems).most_common(1)
    has_id = np.array(
        [stem == usual and 0 < len(cell) - len(stem) <= MAX_DIGITS for cell, stem in zip(cells, stems, strict=True)]
    )
    ids = cells[has_id]
    is_a_series = has_id.mean() >= MOST and len(set(ids)) == len(ids) > 2
    if is_a_series and not any(map(str.isalpha, usual)) and usual != "#":
        steps = np.abs(np.diff([int(cell[len(usual) :]) for cell in ids]))
        is_a_series = is_first and usual in ("", STORED_NUMBER) and np.median(steps) == 1
    return np.asarray(has_id & is_a_series)


def numbers_the_lines(cells: NDArray[np.object_]) -> bool:
    return cells[0].removeprefix(STORED_NUMBER) in ("0", "1")


def rows_with_ids(columns: list[NDArray[np.object_]]) -> Flags:
    for at, cells in enumerate(columns):
        if ids_in(cells[:SAMPLE_ROWS], is_first=not at).any():
            return ids_in(cells, is_first=not at)
    return np.zeros(len(columns[0]), bool)
