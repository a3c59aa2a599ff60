"""Which rows of a table are no data because they are worked out from its other rows."""

from dataclasses import dataclass
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from documents.tables.engine.shapes import Typed
from documents.tables.engine.totals import derived
from documents.tables.engine.totals.evidence import Amounts, Flags, Indexes
from documents.tables.engine.totals.labels import PART, PLAIN, STATISTIC, WORDED, hints_of, matching
from documents.tables.engine.totals.runs import Clues
from documents.tables.engine.totals.search import MAX_ROWS_TO_REGROUP, MOST, Search

Texts = NDArray[np.object_]

MAX_AMOUNT_COLUMNS = 40
MAX_AMOUNTS = 4_000_000
MAX_LABEL_COLUMNS = 12


@dataclass
class Verdict:
    is_total: Flags
    # Closing totals that are set aside although they are not the sum of the rows.
    is_stale: Flags
    # Rows such as "of which", whose amounts another row includes.
    is_part: Flags
    # Rows that look like totals, and stay because nothing adds up to them.
    is_doubtful: Flags
    # The first rows of blocks that each give the same total.
    breakdowns: list[int]
    # The rows add up to more than the table's only total, so some of them overlap.
    is_exceeded: bool = False


def codes_of(cells: Texts) -> Indexes:
    numbers = {cell: number for number, cell in enumerate(dict.fromkeys(cells))}
    return np.fromiter(map(numbers.__getitem__, cells), np.intp, len(cells))


def holds_years(typed: Typed) -> bool:
    years = typed.amounts.values()
    return typed.decimals == 0 and len(years) > 0 and all(1800 <= year <= 2100 for year in years)


def amounts_of(columns: list[tuple[Texts, Typed]], count: int) -> Amounts:
    columns = columns[: max(min(MAX_AMOUNT_COLUMNS, MAX_AMOUNTS // count), 3)]
    read = (np.fromiter(map(typed.amounts.get, cells, repeat(np.nan)), float, count) for cells, typed in columns)
    values = np.array(list(read)).T
    values[~(np.abs(values) < 1e30)] = np.nan
    return Amounts(values, np.array([10.0 ** -min(typed.decimals or 0, 9) for _cells, typed in columns]))


def is_out_of_place(row: int, labels: list[tuple[Texts, Typed]]) -> bool:
    """Whether a total's label stands where no datum could: among dates or numbers, or beside empty labels."""
    filled = [(cells[row], typed) for cells, typed in labels if cells[row] and cells[row].strip("-–— ")]
    is_misplaced = any(typed.type != "VARCHAR" and cell not in typed.values for cell, typed in filled)
    return is_misplaced or len(filled) == 1 < len(labels)


def judge(columns: list[tuple[Texts, Typed]], blocks: Indexes, depths: Indexes, is_fixed: Flags) -> Verdict:
    """`blocks` numbers the runs of rows between gaps and headings. `depths` are the indents of the labels."""
    count = len(blocks)
    verdict = Verdict(*(np.zeros(count, bool) for _ in range(4)), breakdowns=[])  # type: ignore[misc]
    is_amount = [bool(typed.amounts) for _cells, typed in columns]
    for at, (_cells, typed) in enumerate(columns):
        is_amount[at] &= not (holds_years(typed) and any(is_amount[at + 1 :]) and at < 4)
    if count < 2 or not any(is_amount):
        return verdict
    amounts = amounts_of([column for column, flag in zip(columns, is_amount, strict=True) if flag], count)
    # A "Total" in a nearly empty column beside the data belongs to something else.
    labels = [
        (cells, typed)
        for at, (cells, typed) in enumerate(columns)
        if (not is_amount[at] or (at == 0 and typed.odd)) and (at <= is_amount.index(True) or typed.filled >= count / 2)
    ][:MAX_LABEL_COLUMNS]
    texts = [cells for cells, _typed in labels]
    words = [(cells, typed.words) for cells, typed in labels]
    with_blanks = [cells for cells, typed in labels if typed.filled < count]
    hints, dates = hints_of(words, with_blanks, depths), np.full(count, -1)
    for cells, typed in [(cells, typed) for cells, typed in labels if typed.dated][:1]:
        numbers = {cell: number for number, cell in enumerate(typed.dated)}
        dates = np.fromiter(map(numbers.get, cells, repeat(-1)), np.intp, count)
    is_unlabelled = np.all([cells == "" for cells in texts], axis=0) if with_blanks else np.zeros(count, bool)
    has_keys = count <= MAX_ROWS_TO_REGROUP or (hints == PLAIN).any()
    keys = [codes_of(cells) for cells in texts] if has_keys else []
    verdict.is_part = matching(words[:3], PART, count) & ~is_fixed
    verdict.is_part[0] = False
    for row in np.flatnonzero(verdict.is_part[:-1]):
        following = row + 1
        while following < count and depths[following] >= depths[row] > depths[row - 1]:
            verdict.is_part[following], following = not is_fixed[following], following + 1
    search = Search(Clues(amounts, hints, dates, is_unlabelled), blocks, keys, is_fixed)
    search.is_total |= verdict.is_part
    is_statistic = matching(words, STATISTIC, count) & (dates < 0)
    search.take(np.array(derived.percent_changes(amounts), np.intp))
    search.totals()
    search.take(np.array(derived.statistics(amounts, is_statistic, search.is_total), np.intp))
    search.take(np.array(derived.balances(amounts, search.is_total & ~verdict.is_part), np.intp))
    is_total = verdict.is_total = search.totals() & ~verdict.is_part
    take_namesakes(is_total, texts, is_fixed | (dates >= 0) & (hints < PLAIN), hints)
    is_open = ~is_total & ~is_fixed & (hints >= WORDED) & (dates < 0)
    last = count - 1 - int(np.argmax(~is_total[::-1]))
    if is_open[last] and last > 0 and is_out_of_place(last, labels):
        verdict.is_stale[last], is_open[last] = True, False
    is_last = np.append(blocks[1:] != blocks[:-1], True)
    is_parent = np.append(depths[1:] > depths[:-1], False) & ~np.roll(verdict.is_part, -1)
    sizes = np.abs(amounts.filled).sum(axis=1) if is_parent.any() else np.zeros(count)
    is_parent &= sizes > np.roll(sizes, -1)
    is_first = np.arange(count) == 0
    verdict.is_doubtful = is_open & ((hints == PLAIN) | is_last | is_first)
    verdict.is_doubtful |= (is_parent | (is_statistic & is_last)) & ~is_total & ~is_fixed
    verdict.is_doubtful[list(search.clues.suspects)] = True
    # What follows a closing total is often worked out from it, as shares are.
    if is_total[2:].any() and 0 < (tail := int(np.argmax(is_total[::-1]))) <= min(2, count / 3):
        verdict.is_doubtful[-tail:] |= amounts.filled[-tail:].any(axis=1) & (dates[-tail:] < 0) & (is_total.sum() == 1)
    verdict.is_doubtful &= ~is_total & ~is_fixed
    is_aside = is_total | verdict.is_part | verdict.is_stale
    if starts := derived.starts_of_repeats(amounts, is_total, is_aside):
        verdict.breakdowns = starts
        return verdict
    after_totals = np.append(0, np.cumsum(is_total[:-1] & ~is_total[1:]))
    for parts in (blocks, after_totals):
        if derived.repeat_one_total(amounts, parts, is_aside):
            verdict.breakdowns = (np.flatnonzero(np.diff(parts)) + 1).tolist()
            return verdict
    verdict.is_exceeded = derived.exceeds_its_total(amounts, is_total & (hints >= WORDED), is_aside)
    return verdict


def take_namesakes(is_total: Flags, texts: list[Texts], is_fixed: Flags, hints: NDArray[np.int8]) -> None:
    """Where most rows with one label add up, the others are totals too, whose parts are withheld or missing."""
    for cells in texts if is_total.any() else []:
        codes = codes_of(cells)
        proven, all_rows = np.bincount(codes, is_total), np.bincount(codes)
        is_usual = (proven >= 2) & (proven >= MOST * all_rows)
        is_total |= is_usual[codes] & (cells != "") & ~is_fixed & ((hints >= WORDED) | (proven[codes] >= 5))
