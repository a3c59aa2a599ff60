"""Which rows of a table are no data because they are worked out from its other rows."""

from dataclasses import dataclass
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from documents.tables.engine.shapes import Typed
from documents.tables.engine.totals import coverage, derived
from documents.tables.engine.totals.evidence import Amounts, Flags, Indexes
from documents.tables.engine.totals.identifiers import numbers_the_lines, rows_with_ids
from documents.tables.engine.totals.labels import PART, PLAIN, STATISTIC, WORDED, Labels, hints_of, matching
from documents.tables.engine.totals.runs import Clues
from documents.tables.engine.totals.search import MAX_ROWS_TO_REGROUP, MAX_ROWS_TO_SEARCH, MOST, Search

Texts = NDArray[np.object_]

MAX_AMOUNT_COLUMNS = 40
MAX_AMOUNTS = 4_000_000
MAX_LABEL_COLUMNS = 12
MAX_YEAR_COLUMN = 4
MAX_ID_COLUMN = 3


@dataclass
class Verdict:
    is_total: Flags
    # Closing totals that are set aside although they are not the sum of the rows.
    is_stale: Flags
    # Rows such as "of which", whose amounts another row includes.
    is_part: Flags
    # Rows that look like totals, and stay for lack of proof. Also rows that the totals leave out.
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


def amount_flags(types: list[Typed]) -> list[bool]:
    """Which columns hold amounts. Years near the left edge label the rows."""
    flags = [bool(typed.amounts) for typed in types]
    for at, typed in enumerate(types[:MAX_YEAR_COLUMN]):
        flags[at] &= not (holds_years(typed) and any(flags[at + 1 :]))
    return flags


def clues_of(amounts: Amounts, labels: list[tuple[Texts, Typed]], depths: Indexes, has_id: Flags) -> Clues:
    count = len(depths)
    with_blanks = [cells for cells, typed in labels if typed.filled < count]
    hints = hints_of([(cells, typed.words) for cells, typed in labels], with_blanks, depths)
    dates, is_unlabelled = np.full(count, -1), np.zeros(count, bool)
    for cells, typed in [(cells, typed) for cells, typed in labels if typed.dated][:1]:
        numbers = {cell: number for number, cell in enumerate(typed.dated)}
        dates = np.fromiter(map(numbers.get, cells, repeat(-1)), np.intp, count)
    if with_blanks:
        is_unlabelled = np.asarray(np.all([cells == "" for cells, _typed in labels], axis=0))
    return Clues(amounts, hints, dates, is_unlabelled, has_id)


def parts_of_others(words: list[Labels], depths: Indexes, is_fixed: Flags) -> Flags:
    """Rows labelled "of which", and the rows that are indented with them."""
    is_part = matching(words[:3], PART, len(depths)) & ~is_fixed
    is_part[0] = False
    for row in np.flatnonzero(is_part[:-1]):
        following = row + 1
        while following < len(depths) and depths[following] >= depths[row] > depths[row - 1]:
            is_part[following], following = not is_fixed[following], following + 1
    return is_part


def doubtful_rows(clues: Clues, verdict: Verdict, blocks: Indexes, depths: Indexes, is_statistic: Flags) -> Flags:
    count, is_total, own = len(blocks), verdict.is_total, clues.amounts.filled
    is_last, is_undated = np.append(blocks[1:] != blocks[:-1], True), clues.dates < 0
    is_prominent = (clues.hints == PLAIN) | is_last | (np.arange(count) == 0)
    is_doubtful = ((clues.hints >= WORDED) & is_undated & is_prominent) | (is_statistic & is_last)
    if depths.any():
        sizes = np.abs(own).sum(axis=1)
        is_doubtful[:-1] |= (depths[1:] > depths[:-1]) & (sizes[:-1] > sizes[1:]) & ~verdict.is_part[1:]
    is_doubtful[list(clues.suspects)] = True
    # What follows a closing total is often worked out from it, as shares are.
    if is_total[2:].sum() == is_total.sum() == 1 and 0 < (tail := int(np.argmax(is_total[::-1]))) <= min(2, count / 3):
        is_doubtful[-tail:] |= own[-tail:].any(axis=1) & is_undated[-tail:]
    return np.asarray(is_doubtful & ~is_total & ~verdict.is_stale)


def breakdowns_in(
    amounts: Amounts, blocks: Indexes, is_total: Flags, is_aside: Flags, spans: coverage.Spans
) -> list[int]:
    if starts := derived.starts_of_repeats(amounts, is_total, is_aside):
        return starts
    after_totals = np.append(0, np.cumsum(is_total[:-1] & ~is_total[1:]))
    for parts in (blocks, after_totals):
        if parts[-1] and derived.repeat_one_total(amounts, parts, is_aside, spans):
            return list((np.flatnonzero(np.diff(parts)) + 1).tolist())
    return []


def take_totals(search: Search, keys: list[Indexes], is_statistic: Flags, is_part: Flags, is_headed: Flags) -> Flags:
    """Returns the rows that it took for some other reason than being a sum."""
    clues, amounts = search.clues, search.clues.amounts
    is_derived = is_part.copy()

    def take(rows: list[int]) -> bool:
        is_derived[rows] = True
        return search.take(np.array(rows, np.intp))

    search.is_total |= is_part
    take(derived.percent_changes(amounts) + [row for labels in keys for row in derived.shares(amounts, labels)])
    search.totals()
    is_total = search.is_total & ~is_part
    others = derived.statistics(amounts, is_statistic, search.is_total)
    others += [row for row in derived.closing_statistics(amounts, is_total) if not clues.is_record[row]]
    spans = coverage.spans_of(amounts, is_total & ~is_derived, search.is_total)
    others += coverage.brought_forward(amounts, spans)
    # Capital is assets less debts, and yet an item: it has a total or a heading of its own.
    items = {span.first for total, span in spans.items() if span and span.first == span.last == total - 1}
    for row in set(derived.balances(amounts, is_total)) - items:
        if is_headed[row] or clues.has_id[row]:
            clues.suspects.add(row)
        else:
            others.append(row)
    if take(others):
        search.totals()
    return is_derived


def judge(
    columns: list[tuple[Texts, Typed]], blocks: Indexes, depths: Indexes, is_fixed: Flags, is_headed: Flags
) -> Verdict:
    """`blocks` numbers the runs of rows between gaps and headings. `depths` are the indents of the labels.

    The rows of `is_headed` stand right under a heading.
    """
    count, is_amount = len(blocks), amount_flags([typed for _cells, typed in columns])
    nothing = np.zeros(count, bool)
    verdict = Verdict(nothing, nothing.copy(), nothing, nothing, breakdowns=[])
    if count < 2 or not any(is_amount):
        return verdict
    amounts = amounts_of([column for column, flag in zip(columns, is_amount, strict=True) if flag], count)
    # A "Total" in a nearly empty column beside the data belongs to something else.
    labels = [
        (cells, typed)
        for at, (cells, typed) in enumerate(columns)
        if (not is_amount[at] or (at == 0 and typed.odd)) and (at <= is_amount.index(True) or typed.filled >= count / 2)
    ][:MAX_LABEL_COLUMNS]
    texts, words = [cells for cells, _typed in labels], [(cells, typed.words) for cells, typed in labels]
    # A report numbers its totals like its other lines, so ids count only in a plain list.
    is_a_list = not (blocks.any() or depths.any()) and count <= MAX_ROWS_TO_SEARCH and len(columns) > 1
    has_id = rows_with_ids([cells for cells, _typed in columns[:MAX_ID_COLUMN]]) if is_a_list else nothing
    clues = clues_of(amounts, labels, depths, has_id)
    hints, is_dated = clues.hints, clues.dates >= 0
    if numbers_the_lines(columns[0][0]):
        # An export that numbers its lines numbers its labelled totals too.
        clues.has_id = has_id = has_id & (hints < (WORDED if (hints >= WORDED).sum() > 1 else PLAIN))
    has_keys = count <= MAX_ROWS_TO_REGROUP or (hints == PLAIN).any()
    keys = [codes_of(cells) for cells in texts] if has_keys else []
    search = Search(clues, blocks, keys, is_fixed)

    verdict.is_part = parts_of_others(words, depths, is_fixed)
    is_statistic = matching(words, STATISTIC, count) & ~is_dated
    is_derived = take_totals(search, keys, is_statistic, verdict.is_part, is_headed)
    is_total = verdict.is_total = search.is_total & ~verdict.is_part
    take_namesakes(is_total, texts, is_fixed | (clues.is_record & (hints < PLAIN)), hints)

    last = count - 1 - int(np.argmax(~is_total[::-1]))
    if last > 0 and hints[last] >= WORDED and not (is_fixed[last] or is_dated[last]):
        verdict.is_stale[last] = is_out_of_place(last, labels) or (
            hints[last] == PLAIN and not has_id[last] and derived.misses_the_last_rows(amounts, last, is_total)
        )
    is_aside = is_total | verdict.is_part | verdict.is_stale
    spans = coverage.spans_of(amounts, is_total & ~is_derived, is_aside)
    is_unexplained = coverage.uncovered(amounts, spans, is_aside)
    is_unexplained[coverage.sums_of_the_rest(amounts, is_aside)] = True
    is_doubtful = doubtful_rows(clues, verdict, blocks, depths, is_statistic) | (is_unexplained & ~is_dated)
    verdict.is_doubtful = is_doubtful & ~is_fixed
    verdict.breakdowns = breakdowns_in(amounts, blocks, is_total, is_aside, spans)
    verdict.is_exceeded = derived.exceeds_its_total(amounts, is_total & (hints >= WORDED), is_aside)
    return verdict


def take_namesakes(is_total: Flags, texts: list[Texts], is_fixed: Flags, hints: NDArray[np.int8]) -> None:
    """Where most rows with one label add up, the others are totals too, whose parts are withheld or missing."""
    for cells in texts if is_total.any() else []:
        codes = codes_of(cells)
        proven, all_rows = np.bincount(codes, is_total), np.bincount(codes)
        is_usual = (proven >= 2) & (proven >= MOST * all_rows)
        is_total |= is_usual[codes] & (cells != "") & ~is_fixed & ((hints >= WORDED) | (proven[codes] >= 5))
