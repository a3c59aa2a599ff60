"""A table's last row, alone on its page, shows no columns. The PDF reader may take it for a line of prose."""

import re
from collections.abc import Iterator
from itertools import islice

from documents.tables.engine.sheet import Row
from documents.tables.engine.sources.markdown import Piece, plain
from documents.tables.engine.sources.page_breaks import CAPTION, ROWS_TO_JUDGE_BY, VALUE, Pages, Table, is_data, wording

# These bound the ways of splitting a line.
MOST_WORDS = 30
MOST_TEXT_COLUMNS = 3


def digit_mask(cell: str) -> str:
    return re.sub(r"\d[\d.,]*", "9", cell)


def as_row(line: str, table: Table) -> Row | None:
    """None unless the line can be split in only one way, with values that are written like the table's."""
    columns = range(table.first.width)
    if len(line.split()) > MOST_WORDS or len(columns) - len(table.value_columns) > MOST_TEXT_COLUMNS:
        return None
    recent = [row for row in table.rows[-ROWS_TO_JUDGE_BY:] if len(row) == len(columns)]
    masks = {column: {digit_mask(row[column]) for row in recent} for column in table.value_columns}

    def splits(words: list[str], column: int) -> Iterator[Row]:
        if column == len(columns):
            if not words:
                yield []
            return
        for end in range(1, len(words) + 1):
            cell = " ".join(words[:end])
            if column not in masks or digit_mask(cell) in masks[column]:
                yield from ([cell, *rest] for rest in splits(words[end:], column + 1))

    found = list(islice(splits(line.split(), 0), 2))
    return found[0] if len(found) == 1 and is_data(found[0], table.value_columns) else None


def resembles_row(line: str, table: Table) -> bool:
    words, columns = line.split(), table.value_columns
    ends = [at for at, column in ((0, 0), (-1, table.first.width - 1)) if column in columns]
    has_values = sum(bool(VALUE.fullmatch(word)) for word in words) >= len(columns)
    is_wide = len(words) >= table.first.width
    return is_wide and has_values and not CAPTION.match(line) and all(VALUE.fullmatch(words[at]) for at in ends)


def add_loose_rows(table: Table, following: Piece | None, pages: Pages) -> None:
    """`following` is the start of the next table."""
    page = table.last.page
    ends_page = not (following and following.page == page) and not pages.own_lines(table.last.below, page - 1, page + 1)
    if not (page and table.value_columns and ends_page):
        return
    lines = following.above if following and following.page == page + 1 else pages.prose.get(page + 1, [])
    header = {"".join(wording(row)) for row in table.header}
    for line in pages.own_lines(lines, page - 1, page):
        if "".join(wording([line])) in header:
            continue
        if not resembles_row(line, table):
            return
        if not (row := as_row(plain(line), table)):
            table.notes.add("loose_rows", page=page + 1)
            return
        table.rows.append(row)
        table.pages.append(page + 1)
