"""Joins the pieces of a table that runs over several pages."""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

from documents.readers.remarks import without_remarks
from documents.tables.engine.sheet import Notes, Row
from documents.tables.engine.sources.markdown import Document, Piece, plain

MOST_HEADER_ROWS = 4
ROWS_TO_JUDGE_BY = 50
# A letterhead or some footnotes can stand between two pieces. More lines than this are prose.
MOST_LINES_BETWEEN = 12
# An amount, a date or a code: digits, with no more letters than a currency, a unit or a month has.
VALUE = re.compile(r"\W*(?:[^\W\d]{1,3}\W*)?\d[\d\W]*(?:[^\W\d]{1,3}[\d\W]*)?")
WORD = re.compile(r"[^\W\d]{2}")
YEAR = re.compile(r"(?:19|20)\d\d")
PAGE_NUMBER = re.compile(
    r"^\W*\d+\W*$|\b(?:page|seite|p[aá]gina|p\.) ?\d+|\b\d+ ?(?:of|von|sur|de|/) ?\d+\W*$|第 ?\d+ ?页", re.I
)
CONTINUED = re.compile(r"\bcont(?:inued|inuación|['’]?d|\.)|fortsetzung|\(suite\)|续表|（续）|\(续\)|続き", re.I)
CAPTION = re.compile(r"#|\*\*|(?:tab(?:le|elle|leau|la|\.)|exhibit|schedule|表) ?[A-Z]{0,3}\d", re.I)


@dataclass
class Table:
    first: Piece
    last: Piece
    rows: list[Row]
    pages: list[int]
    notes: Notes = field(default_factory=Notes)

    @cached_property
    def value_columns(self) -> set[int]:
        return value_columns(self.first.rows)

    @cached_property
    def header(self) -> list[Row]:
        rows = self.first.rows[: MOST_HEADER_ROWS if self.value_columns else 1]
        return rows[: next((at for at, row in enumerate(rows) if is_data(row, self.value_columns)), len(rows))]


def is_data(row: Row, columns: set[int]) -> bool:
    """Whether the row has values in these columns, rather than words. Years can head columns."""
    cells = [row[column] for column in columns if column < len(row)]
    values = [cell for cell in cells if VALUE.fullmatch(cell)]
    words = sum(bool(WORD.search(cell)) and not VALUE.fullmatch(cell) for cell in cells)
    return len(values) > words and not all(map(YEAR.fullmatch, values))


def value_columns(rows: list[Row]) -> set[int]:
    filled, values = Counter[int](), Counter[int]()
    for row in rows[1:][-ROWS_TO_JUDGE_BY:] or rows:
        filled.update(column for column, cell in enumerate(row) if any(map(str.isalnum, cell)))
        values.update(column for column, cell in enumerate(row) if VALUE.fullmatch(cell))
    return {column for column, count in values.items() if 2 * count >= filled[column]}


def wording(row: Row) -> list[str]:
    """A header can wrap differently on each page."""
    return ["".join(filter(str.isalnum, CONTINUED.sub("", cell))).casefold() for cell in row]


def in_columns_of(table: Table, piece: Piece) -> list[Row] | None:
    """The PDF reader may leave out a column that is empty on a page. A repeated header says where the others belong."""
    if piece.width == table.first.width:
        return piece.rows
    names = wording(piece.rows[0])
    for header in map(wording, table.header):
        if len(set(header)) == len(header) and len(set(names)) == len(names) and set(names) < set(header):
            by_name = [dict(zip(names, row, strict=False)) for row in piece.rows[1:]]
            return [table.header[0], *([row.get(name, "") for name in header] for row in by_name)]
    return None


def further_rows(table: Table, piece: Piece, *, is_adjacent: bool) -> list[Row] | None:
    """The rows that the piece adds to the table, or None if it has a header of its own."""
    if (rows := in_columns_of(table, piece)) is None:
        return None
    header = list(map(wording, table.header))
    if (start := wording(rows[0])) in header:
        rest = header[header.index(start) :]
        pairs = enumerate(zip(rest, map(wording, rows), strict=False))
        return rows[next((at for at, (ours, theirs) in pairs if ours != theirs), len(rest)) :]
    return rows if reads_on(table, rows, is_adjacent=is_adjacent) else None


def reads_on(table: Table, rows: list[Row], *, is_adjacent: bool) -> bool:
    """Whether the rows have no header, and have values where the table has them."""
    theirs = value_columns([[], *rows])
    ours_filled = {column for row in table.first.rows[len(table.header) :] for column, cell in enumerate(row) if cell}
    if 4 * len((theirs - table.value_columns) & ours_filled) > len(rows[0]):
        return False
    # The table's columns of values may be empty so far, as when only its header fitted on the page before.
    columns = table.value_columns | (theirs - ours_filled)
    # Rows without values are a section's label, or the end of a cell that the page break cut.
    first = next((row for row in rows if any(cell for column, cell in enumerate(row) if column in columns)), None)
    return is_adjacent if first is None else is_data(first, columns)


class Pages:
    def __init__(self, document: Document) -> None:
        self.prose = document.prose
        self.lines = {page: set(lines) for page, lines in document.prose.items()}
        later = [lines for page, lines in self.lines.items() if page > 1]
        self.on_every_page = set.intersection(*later) if len(later) > 1 else set()

    def own_lines(self, lines: list[str], *others: int) -> list[str]:
        """Without page numbers, and running headers and footers, which the pages `others` have too."""
        return [
            line
            for line in lines
            if without_remarks(line).strip()
            and not (line in self.on_every_page or any(line in self.lines.get(page, ()) for page in others))
            and not PAGE_NUMBER.search(line)
        ]


def names_another_table(line: str, table: Table) -> bool:
    """A caption does, and so does "Region: South" after a table under "Region: North"."""
    return bool(CAPTION.match(line)) or any(line.split()[0] == each.split()[0] for each in table.first.above[-1:])


def rows_of_section(table: Table, piece: Piece) -> list[Row] | None:
    """A section's heading can cut a table in two on one page. The heading becomes a row again."""
    has_heading_only = len(piece.above) < 2 and not any(line[-1] in ".:" for line in piece.above)
    has_same_columns = bool(table.header) and piece.width == table.first.width > 2
    if has_heading_only and has_same_columns and is_data(piece.rows[0], table.value_columns):
        rows = further_rows(table, piece, is_adjacent=False)
        return rows and [*([plain(line.lstrip("# "))] for line in piece.above), *rows]
    return None


def rows_added(table: Table, piece: Piece, pages: Pages) -> list[Row] | None:
    """None if the piece starts another table."""
    page = table.last.page
    if page and piece.page == page:
        return rows_of_section(table, piece)
    if not page or piece.page != page + 1:
        return None
    below = pages.own_lines(table.last.below, page - 1, page + 1, page + 2)
    above = pages.own_lines(piece.above, page - 1, page)
    if not any(map(CONTINUED.search, above)):
        has_caption = any(names_another_table(line, table) for line in above) or any(
            line.startswith("#") for line in below
        )
        if has_caption or len(below) + len(above) > MOST_LINES_BETWEEN:
            return None
    return further_rows(table, piece, is_adjacent=not (below or above))


def tables_of(document: Document, pages: Pages) -> list[Table]:
    tables: list[Table] = []
    for piece in document.pieces:
        if not piece.rows:
            continue
        rows = rows_added(tables[-1], piece, pages) if tables else None
        if rows is None:
            tables.append(Table(piece, piece, list(piece.rows), [piece.page] * len(piece.rows)))
        else:
            tables[-1].last = piece
            tables[-1].rows += rows
            tables[-1].pages += [piece.page] * len(rows)
    return tables
