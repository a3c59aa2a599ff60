"""Which rows of a sheet are its header, and which its data."""

import re
from collections import Counter, deque
from collections.abc import Iterator
from itertools import chain, groupby, islice, pairwise

from .numbers import parts_of
from .shapes import PLACEHOLDER
from .sheet import STORED_NUMBER, Notes, Row, Sheet, shown
from .totals import TOTAL_LABEL

HEAD_ROWS = 200
MAX_ROWS_ABOVE = 30
MAX_FOOTNOTES = 20
MAX_PREAMBLE_ROWS = 8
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
    values = [
        (cell, under) for cell, under in zip(row, chain(below, [""] * len(row)), strict=False) if is_value(cell.strip())
    ]
    return all(is_period(cell) and not is_period(under) for cell, under in values)


def header_row(head: list[Row]) -> int | None:
    """The place of the header among the first rows. None if the data starts at once."""
    places = [at for at, row in enumerate(head) if filled(row)]
    counts = sorted(len(filled(head[at])) for at in places)
    width = counts[len(counts) * 3 // 4]
    below = {at: head[following] for at, following in pairwise(places)}
    wide = [at for at in places if 2 * len(filled(head[at])) >= width and len(filled(head[at])) >= min(width, 2)]
    labels = [at for at in wide if at <= MAX_ROWS_ABOVE and is_labels(head[at], below.get(at, []))]
    if width == 2 and places[0] < wide[0] and not labels:
        labels = [at for at in places if at + 1 == wide[0] and not head[at][0].strip()]  # over an unnamed first column
    if not labels:
        return None

    # Pairs such as "Account, 1234" can stand above the table, with an empty row after them.
    blocks = [list(run) for is_filled, run in groupby(range(len(head)), lambda at: at in places) if is_filled]
    for block, following in pairwise(blocks):
        starts_a_table = len(following) > 1 and following[0] in labels and not is_labels(head[following[1]], [])
        if len(block) > MAX_PREAMBLE_ROWS:
            break
        if starts_a_table and len(following) >= min(len(block), 3):
            labels = [at for at in labels if at >= following[0]]
            break

    first_data = next((at for at in wide if at > labels[0] and at not in labels), None)
    if sum(at < labels[0] for at in wide) > MAX_PREAMBLE_ROWS:
        return None
    if first_data is None or first_data - labels[0] > MAX_PREAMBLE_ROWS:
        return next(
            at
            for at in labels
            if extent(head[at]) >= min(width, max(extent(head[each]) for each in labels)) - (width > 2)
        )
    return max((at for at in labels if at < first_data), key=lambda at: len(filled(head[at])))


def with_groups(header: Row, above: Row, notes: Notes) -> Row:
    """Repeated headers, such as Q1 and Q2 under each year, take the label that spans them."""
    names = filled(header)
    if len(filled(above)) < 2 or len(set(names)) == len(names):
        return header
    group, joined = "", []
    for name, over in zip(header, chain(above, [""] * len(header)), strict=False):
        group = over.strip() or group
        joined.append(name if group == name.strip() else f"{group} {name}")
    notes.add("two_header_rows")
    return joined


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
        elif at:
            self.names = with_groups(self.header, head[at - 1], self.notes)
            above = [" ".join(filled(row)) for row in head[: at - (self.names is not self.header)] if filled(row)]
            if above:
                self.notes.add("above_header", count=len(above), text=" / ".join(above))
        self.rows = chain(head[0 if at is None else at + 1 :], rows)
        self.width = extent(self.names)

    def without_footnotes(self) -> Iterator[Row]:
        """Footnotes are last rows with one cell each, set apart by an empty row or a total."""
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
            if cells and (not filled(tail[at - 1]) or any(map(TOTAL_LABEL.search, tail[at - 1]))):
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
