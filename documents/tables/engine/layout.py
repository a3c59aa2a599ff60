"""Which rows of a sheet are its header, and which its data."""

import re
from collections import Counter, deque
from collections.abc import Iterator
from itertools import chain, groupby, islice, pairwise, zip_longest

from documents.tables.engine.numbers import parts_of
from documents.tables.engine.shapes import PLACEHOLDER
from documents.tables.engine.sheet import STORED_NUMBER, Notes, Row, Sheet, shown
from documents.tables.engine.totals import TOTAL_LABEL

HEAD_ROWS = 200
MAX_ROWS_ABOVE = 30
MAX_FOOTNOTES = 20
MAX_PREAMBLE_ROWS = 8
FULL = 0.7
FOOTNOTE = re.compile(r"\*|(sources?|notes?|quelle|注|备注|(数据|资料)?来源) ?[:：]", re.I)
DATE = re.compile(r"\d{1,4}[-./]\d{1,2}[-./]\d{1,4}([ T].*)?")
YEAR = re.compile(r"(19|20)\d\d")


def filled(row: Row) -> list[str]:
    return [cell.strip() for cell in row if cell.strip()]


def extent(row: Row) -> int:
    return max((at for at, cell in enumerate(row, 1) if cell.strip()), default=0)


def is_value(cell: str) -> bool:
    return bool(cell.startswith(STORED_NUMBER) or parts_of(cell) or DATE.fullmatch(cell) or PLACEHOLDER.fullmatch(cell))


def is_period(cell: str) -> bool:
    return bool(YEAR.fullmatch(shown(cell)) or DATE.fullmatch(cell.strip()))


def is_labels(row: Row, below: Row) -> bool:
    """Years and dates can be headers too, where the cells below them are something else."""
    values = [(cell, under) for cell, under in zip_longest(row, below, fillvalue="") if is_value(cell.strip())]
    are_periods = all(is_period(cell) for cell, _under in values)
    return not values or (are_periods and not all(is_period(under) for _cell, under in values))


def is_preamble(block: list[Row], header: Row) -> bool:
    """Pairs such as "Account, 1234" can stand above a table. Rows of numbers that are as wide as it are data."""
    as_wide = [row for row in block if len(filled(row)) >= len(filled(header))]
    with_numbers = [row for row in as_wide if any(parts_of(shown(cell)) for cell in filled(row))]
    return len(block) <= MAX_PREAMBLE_ROWS and len(with_numbers) < 2


def header_row(head: list[Row]) -> int | None:
    """The place of the header among the first rows. None if the data starts at once."""
    places = [at for at, row in enumerate(head) if filled(row)]
    counts = {at: len(filled(head[at])) for at in places}
    width = sorted(counts.values())[len(places) * 3 // 4]
    below = {at: head[following] for at, following in pairwise(places)}

    def can_be_header(at: int) -> bool:
        is_wide = counts[at] >= max(min(width, 2), width / 2) or (width == 2 and not head[at][0].strip())
        return at <= MAX_ROWS_ABOVE and is_wide and is_labels(head[at], below.get(at, []))

    start = 0
    blocks = [list(run) for is_filled, run in groupby(range(len(head)), counts.__contains__) if is_filled]
    for block, following in pairwise(blocks):
        if not is_preamble([head[at] for at in block], head[following[0]]):
            break
        if len(following) > 1 and can_be_header(following[0]) and not is_labels(head[following[1]], []):
            start = following[0]
            break

    # Only titles may be skipped from here on. A row that is nearly full is the header, or else already data.
    candidates = []
    for at in (at for at in places if at >= start):
        if can_be_header(at):
            candidates.append(at)
        if counts[at] > FULL * width or at > MAX_ROWS_ABOVE:
            break
    return next((at for at in candidates if counts[at] >= max(counts[each] for each in candidates) - 1), None)


def continues_header(header: Row, row: Row, below: Row) -> bool:
    """Whether `row` names the columns that a merged cell of the header spans, and adds nothing to another."""
    pairs = [(over.strip(), under.strip()) for over, under in zip_longest(header, row, fillvalue="")]
    fills_a_gap = any(
        left_over and left_under and under and not over for (left_over, left_under), (over, under) in pairwise(pairs)
    )
    return fills_a_gap and pairs[0][1] in ("", pairs[0][0]) and is_labels(row, below)


def spans(above: Row, header: Row) -> bool:
    """Whether repeated headers, such as Q1 and Q2, are told apart by the row above."""
    return len(filled(above)) > 1 and len(set(filled(header))) < len(filled(header))


def joined(above: Row, header: Row) -> Row:
    group, names = "", []
    for over, name in zip_longest(above, header, fillvalue=""):
        group = over.strip() or (group if name.strip() else "")
        names.append(name if group == name.strip() else f"{group} {name}")
    return names


def column_names(header: Row, width: int, notes: Notes) -> list[str]:
    given = [" ".join(cell.replace(STORED_NUMBER, "").split()) for cell in header[:width]]
    names: list[str] = []
    taken = Counter(name.casefold() for name in given)
    used: set[str] = set()
    for number, name in enumerate(given + [""] * (width - len(given)), 1):
        chosen, repeat = name or f"column_{number}", 1
        while chosen.casefold() in used or (chosen != name and taken[chosen.casefold()]):
            repeat += 1
            chosen = f"{name or f'column_{number}'}_{repeat}"
        if header and chosen != name:
            notes.add("repeated_header" if name else "empty_header", number=number, header=name, column=chosen)
        used.add(chosen.casefold())
        names.append(chosen)
    return names


class Layout:
    """Reads a sheet once. `width` is known when `data` has been read to its end."""

    def __init__(self, sheet: Sheet) -> None:
        self.notes, rows = sheet.notes, iter(sheet.rows)
        head = list(islice(chain(islice(filter(filled, rows), 1), rows), HEAD_ROWS))
        at = header_row(head) if head else None
        self.header = self.names = [] if at is None else head[at]
        if at is None:
            self.notes.add("no_header")
        else:
            first = at - 1 if at and spans(head[at - 1], head[at]) else at
            if first == at and len(head) > at + 2 and continues_header(*head[at : at + 3]):
                at += 1
            if first < at:
                self.header, self.names = head[at], joined(head[first], head[at])
                self.notes.add("two_header_rows")
            if above := [" ".join(filled(row)) for row in head[:first] if filled(row)]:
                self.notes.add("above_header", count=len(above), text=" / ".join(above))
        self.rows = chain(head[0 if at is None else at + 1 :], rows)
        self.width = extent(self.names)

    def without_footnotes(self) -> Iterator[Row]:
        """Footnotes are last rows with one cell each, set apart by an empty row, a total or a word like "Source:"."""
        last: deque[Row] = deque()
        for row in self.rows:
            if not last or any(row) or any(last[-1]):
                last.append(row)
            if len(last) > 2 * MAX_FOOTNOTES:
                yield last.popleft()
        tail, end = list(last), len(last)
        for at in reversed(range(1, len(tail)) if self.width > 1 else []):
            cells = filled(tail[at])
            if len(cells) > 1 or (cells and is_value(cells[0])):
                break
            is_set_apart = not filled(tail[at - 1]) or any(map(TOTAL_LABEL.search, tail[at - 1]))
            if cells and (is_set_apart or FOOTNOTE.match(cells[0])):
                end = at
        if footnotes := [cell for row in tail[end:] for cell in filled(row)]:
            self.notes.add("below_table", count=len(footnotes), text=" / ".join(footnotes))
        yield from tail[:end]

    def data(self) -> Iterator[Row]:
        empty = repeated = too_wide = 0
        example, named = "", len(self.header)
        for row in self.without_footnotes():
            if not "".join(row).strip():
                empty += 1
            elif row == self.header:
                repeated += 1
            else:
                if len(row) > self.width:
                    row = row[: extent(row)]
                    self.width = max(self.width, len(row))
                if named and len(row) > named and extent(row) > named:
                    too_wide, example = too_wide + 1, example or " | ".join(row)
                yield row
        for kind, count in {"empty_rows": empty, "header_again": repeated, "too_wide": too_wide}.items():
            if count:
                self.notes.add(kind, count=count, text=example)
