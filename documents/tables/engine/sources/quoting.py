"""Splits lines into cells. A quotation mark that quotes nothing stays in its cell, and swallows no rows."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice

from documents.tables.engine.sheet import Notes, Row

BATCH_LINES = 500
QUOTED_TEXT = r'(?:[^"]++|"")*+'
UP_TO_CLOSING_QUOTE = re.compile(f'{QUOTED_TEXT}"')
NUMERIC = re.compile(r"\W*\d[\d\W]*")
LONGEST_UNESCAPED = 1000  # keeps matching linear on a line full of opening quotes


class Splitter:
    """`width` is the number of cells that rows should have, or 0 if that is not known yet."""

    def __init__(self, delimiter: str, width: int = 0, notes: Notes | None = None) -> None:
        self.delimiter, self.width = delimiter, width
        self.notes = Notes() if notes is None else notes
        self.has_strays = False
        self.dialect = csv.reader([], delimiter=delimiter, skipinitialspace=True, strict=True).dialect
        # Banks pad cells with tabs, inside or outside the quotes, so that Excel keeps them as text.
        mark, padding = re.escape(delimiter), " *+" if delimiter == "\t" else r"[ \t]*+"
        end = rf"{padding}(?={mark}|\Z)"
        self.quoted = re.compile(rf'{padding}"({QUOTED_TEXT})"{end}')
        self.unescaped = re.compile(rf'{padding}"(.{{1,{LONGEST_UNESCAPED}}}?)"{end}')
        self.unclosed = re.compile(rf'{padding}"{QUOTED_TEXT}\Z')
        self.unquoted = re.compile(rf'="[^"]*"{end}|[^{mark}]*')

    def batches(self, source: Iterable[str]) -> Iterator[list[Row]]:
        """The lines come with their ends. Most batches are regular, and are split all at once."""
        lines = iter(source)
        while batch := list(islice(lines, BATCH_LINES)):
            yield self.regular_rows(batch) or list(self.rows_one_by_one(deque(batch), lines))

    def regular_rows(self, batch: list[str]) -> list[Row] | None:
        text = "".join(batch)
        if '"' not in text and f"{self.delimiter} " not in text:
            return [line.split(self.delimiter) if line else [] for line in text.removesuffix("\n").split("\n")]
        if text[0] == " " or "\n " in text or self.has_leading_tabs(text):
            return None
        try:
            rows = list(csv.reader(batch, self.dialect))
        except csv.Error:
            return None
        is_even = '"' not in text or (len(rows) == len(batch) and set(map(len, rows)) == {self.width})
        return rows if is_even else None

    def has_leading_tabs(self, text: str) -> bool:
        """csv sees no opening quote behind a tab."""
        if self.delimiter == "\t" or "\t" not in text:
            return False
        return text[0] == "\t" or "\n\t" in text or f"{self.delimiter}\t" in text

    def rows_one_by_one(self, ahead: deque[str], lines: Iterator[str]) -> Iterator[Row]:
        """Of the lines in `ahead`. A cell of several lines may go on in `lines`."""
        while ahead:
            line = ahead.popleft().removesuffix("\n")
            if line:
                row = self.regular_row(line) or self.row_with_breaks(line, lines, ahead)
                yield row or self.irregular_row(line, lines, ahead)
            else:
                yield []

    def regular_row(self, line: str) -> Row | None:
        has_quotes = '"' in line
        if has_quotes and self.has_leading_tabs(line):
            return None
        try:
            row = next(csv.reader((line,), self.dialect))
        except csv.Error:
            return None
        if has_quotes and self.width and len(row) != self.width:
            return None
        if line[0] == " ":  # Indentation can show a row's level.
            row[0] = line[: len(line) - len(line.lstrip(" "))] + row[0]
        return row

    def row_with_breaks(self, line: str, lines: Iterator[str], ahead: deque[str]) -> Row | None:
        """A quick way through the usual cell of several lines, whose first or last line is too short for a row."""
        if not line.count('"') % 2:
            return None
        taken = []
        while (following := ahead.popleft() if ahead else next(lines, None)) is not None:
            taken.append(following.removesuffix("\n"))
            if following.count('"') % 2:
                is_partial = min(line.count(self.delimiter), following.count(self.delimiter)) < self.width - 1
                if is_partial and (row := self.regular_row("\n".join([line, *taken]))):
                    return row
                break
        ahead.extendleft(reversed(taken))
        return None

    def irregular_row(self, line: str, lines: Iterator[str], ahead: deque[str]) -> Row:
        """Lines that turn out not to belong to this row are left in `ahead`."""
        plain, taken = line.split(self.delimiter), list[str]()
        has_ditto_marks = len(plain) == self.width and all(cell.strip() == '"' for cell in plain if '"' in cell)
        row = None if has_ditto_marks and line.count('"') > 1 else self.cells_over_lines(line, lines, ahead, taken)
        if row is not None and not (taken and self.are_rows([line, *taken], row)):
            return row
        ahead.extendleft(reversed(taken))
        if not self.has_strays:
            self.has_strays = True
            self.notes.add("stray_quotes")
        return plain if has_ditto_marks else self.cells_of_line(line)

    def cells_over_lines(self, text: str, lines: Iterator[str], ahead: deque[str], taken: list[str]) -> Row | None:
        """None if a quote is not closed at the end of a cell. Further lines that were read are added to `taken`."""
        row, at = [], 0
        while at <= len(text):
            if self.unclosed.match(text, at):
                first = len(taken)
                while (line := ahead.popleft() if ahead else next(lines, None)) is not None:
                    taken.append(line.removesuffix("\n"))
                    if UP_TO_CLOSING_QUOTE.match(line):
                        break
                text, at = "\n".join([text[at:], *taken[first:]]), 0
            if cell := self.quoted.match(text, at):
                row.append(cell[1].replace('""', '"'))
            elif (cell := self.unquoted.match(text, at)) and not cell[0].lstrip().startswith('"'):
                row.append(cell[0].lstrip(" ") if row else cell[0])
            else:
                return None
            at = cell.end() + 1
        return row

    def cells_of_line(self, line: str) -> Row:
        """A cell such as "5" pipe, long" is taken whole, unless that leaves the row short."""
        whole = self.cells_by(line, self.quoted, self.unescaped)
        return whole if len(whole) >= self.width else self.cells_by(line, self.quoted)

    def cells_by(self, line: str, *patterns: re.Pattern[str]) -> Row:
        row, at = [], 0
        while at <= len(line):
            cell = next(filter(None, (pattern.match(line, at) for pattern in (*patterns, self.unquoted))))
            row.append(cell[1].replace('""', '"') if cell.lastindex else cell[0])
            at = cell.end() + 1
        return row

    def are_rows(self, lines: list[str], folded: Row) -> bool:
        """Whether two stray quotes have paired up. An address of two lines can have a row's commas by chance."""
        rows = [self.cells_by(line, self.quoted) for line in lines if line.strip()]
        if self.width < 2 or len(rows) < 2 or any(len(row) != self.width for row in rows):
            return False
        if len(folded) != self.width or self.delimiter == "\t" or any(cell.strip() == '"' for cell in rows[0]):
            return True
        return any(all(NUMERIC.fullmatch(cell) for cell in column) for column in zip(*rows, strict=True))
