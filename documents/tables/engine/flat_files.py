"""A long delimited file with one plain table, which is built without holding its cells in Python.

The usual reader gets the file's first and last rows, and DuckDB checks that the rows between are more of the same.
"""

import re
import unicodedata
from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path

from documents.readers.base import check_size
from documents.tables.engine import entries, limits
from documents.tables.engine.corrections import letters_of, range_of
from documents.tables.engine.database import identifier, literal, rows_of
from documents.tables.engine.flat_columns import conversion_of, converts_alike, sample_of
from documents.tables.engine.parquet import Entry, Folder
from documents.tables.engine.shapes import Column, survey
from documents.tables.engine.sheet import Row, Sheet
from documents.tables.engine.structure.frames import Frame, frames_of
from documents.tables.engine.structure.grid import BATCH_ROWS, Flags, Grid, trimmed
from documents.tables.engine.structure.names import free_name
from documents.tables.engine.table import Table, TableReader
from documents.tables.engine.totals.labels import MAX_BLANK_ROWS, PLAIN_IN_SQL, WORDED_IN_SQL
from documents.tables.engine.totals.search import MAX_ROWS_TO_SEARCH

FIRST_ROWS = 2000
LAST_ROWS = 100
# A total of a run that is too long for the first rows to show is far above its column's mean.
TIMES_THE_MEAN = 100
NOTES_OF_A_LAYOUT = {"empty_rows", "too_wide", "label_repeated", "irregular"}
SPACES = [each for each in map(chr, range(0x3001)) if each.isspace()]
FULL_WIDTH_DIGIT = re.compile("[０-９]")


class NotFlat(Exception):
    pass


def require(is_flat: object) -> None:
    if not is_flat:
        raise NotFlat


def is_long(text: Path) -> bool:
    with text.open("rb") as file:
        return sum(block.count(b"\n") for block in iter(partial(file.read, 2**20), b"")) > MAX_ROWS_TO_SEARCH


def trimmed_rows(rows: list[Row]) -> list[Row]:
    """Most batches need no trimming, and one look at all their text shows that."""
    text = "\0".join(["", *map("\0".join, rows), ""])
    is_normal = text.isascii() or (unicodedata.is_normalized("NFC", text) and not FULL_WIDTH_DIGIT.search(text))
    if '="' in text or not is_normal:
        return [list(map(trimmed, row)) for row in rows]
    is_padded = any(space in text and (f"{space}\0" in text or f"\0{space}" in text) for space in SPACES)
    return [list(map(str.strip, row)) for row in rows] if is_padded else rows


class ExcerptReader(TableReader):
    """Types each column by its own cells and by a sample of those that the excerpt skips."""

    def __init__(self, grid: Grid, frame: Frame, samples: list[Counter[str]]) -> None:
        super().__init__(grid, frame, {}, {})
        require(not self.set_aside and len(self.columns) == len(samples))
        counts = (Counter(cells) + sample for cells, sample in zip(self.cells, samples, strict=True))
        self.surveyed = list(map(survey, self.names, counts))

    def surveys(self, is_data: Flags) -> list[Column]:
        return self.surveyed


class FlatFile:
    """Raises NotFlat as soon as the file shows any structure."""

    def __init__(self, folder: Folder, sheet: Sheet) -> None:
        self.folder, self.database, rows = folder, folder.database, iter(sheet.rows)
        first = list(islice(rows, FIRST_ROWS))
        self.width = Grid(replace(sheet, rows=first)).width
        self.last: deque[Row] = deque(maxlen=LAST_ROWS)
        self.height = 0
        require(self.width)
        self.cells = self.write_cells(chain(first, rows))
        require(self.height > FIRST_ROWS + LAST_ROWS)
        self.grid = Grid(replace(sheet, rows=[*first, *self.last]))
        self.frame, *others = frames_of(self.grid)
        require(not others and self.frame.head.start < FIRST_ROWS)
        self.raw = [identifier(letters_of(at)) for at in range(self.width)]
        self.rows = f"(FROM {folder.relation(self.cells['file'])} WHERE source_row > {self.frame.head.start})"

    def even_batches(self, rows: Iterator[Row]) -> Iterator[list[Row]]:
        while batch := trimmed_rows(list(islice(rows, BATCH_ROWS))):
            self.height += len(batch)
            check_size(self.height * self.width, limits.CELLS)
            if set(map(len, batch)) != {self.width}:
                require(not any(any(row[self.width :]) for row in batch))
                batch = [row[: self.width] + [""] * (self.width - len(row)) for row in batch]
            self.last.extend(batch)
            yield batch

    def write_cells(self, rows: Iterator[Row]) -> Entry:
        names, types = list(map(letters_of, range(self.width))), ["VARCHAR"] * self.width
        picks = ", ".join(f"c{at} AS {identifier(name)}" for at, name in enumerate(names))
        with self.folder.staged(types, chain.from_iterable(self.even_batches(rows))) as staged:
            numbered = f"SELECT row_number() OVER () AS source_row, {picks} FROM {staged}"
            filled = f"FROM ({numbered}) WHERE coalesce({', '.join(map(identifier, names))}) NOTNULL"
            return self.folder.copy(filled, ["source_row", *names], ["BIGINT", *types])

    def has_row(self, condition: str, rows: str) -> bool:
        return bool(rows_of(self.database, f"SELECT 1 FROM {rows} WHERE {condition} LIMIT 1"))

    def check_the_rows(self, table: Table, skipped: str) -> None:
        """No skipped row may be a heading, a remark, the header again, or a labelled total."""
        filled = " + ".join(f"({cell} NOTNULL)::INT" for cell in self.raw)
        signs = [f"{filled} < {min(self.width - 1, 2)}"]
        for row in self.frame.head.header:
            names = zip(self.raw, self.grid.text[row], strict=True)
            signs.append(" AND ".join(f"{cell} = {literal(name)}" for cell, name in names if name))
        for cell, typed in zip(self.raw, table.types, strict=True):
            if typed.type == "VARCHAR" or typed.odd:
                signs.append(f"regexp_full_match({cell}, {literal(PLAIN_IN_SQL)})")
        require(not self.has_row(" OR ".join(signs), skipped))

    def check_the_amounts(self, table: Table, data: Entry, last_row: int) -> None:
        """No row that is first, last or labelled like a total may be as large as one."""
        rows = f"{self.folder.relation(data['file'])} AS data POSITIONAL JOIN {self.rows} AS raw"
        columns = list(zip(table.names, self.raw, table.types, strict=True))
        amounts = [f"data.{identifier(name)}" for name, _cell, typed in columns if typed.choice["type"] == "number"]
        labels = [f"raw.{cell}" for _name, cell, typed in columns if not typed.amounts or typed.odd]
        if not amounts:
            return
        measures = ", ".join(f"[avg(abs({each}::DOUBLE)), sum({each}::DOUBLE)]" for each in amounts)
        [found] = rows_of(self.database, f"SELECT {measures} FROM {self.folder.relation(data['file'])} AS data")
        measured = list(zip(amounts, found, strict=True))
        is_at_an_end = f"raw.source_row IN ({self.frame.head.start + 1}, {last_row})"
        hints = [f"regexp_matches({each}, {literal(WORDED_IN_SQL)})" for each in labels]
        # A missing label is a hint only where it is rare, and where the row has no date of its own.
        is_undated = "".join(f" AND raw.{cell} ISNULL" for _name, cell, typed in columns if typed.dated)
        rarely_blank = (cell for _name, cell, typed in columns if data["rows"] - typed.filled <= MAX_BLANK_ROWS)
        hints += [f"raw.{cell} ISNULL{is_undated}" for cell in rarely_blank if f"raw.{cell}" in labels]
        large = [f"abs({each}::DOUBLE) > '{TIMES_THE_MEAN * mean}'" for each, (mean, _sum) in measured]
        halves = [f"abs({each}::DOUBLE * 2 / '{total}'::DOUBLE - 1) < 1e-6" for each, (_mean, total) in measured]
        is_hinted = " OR ".join([is_at_an_end, *hints])
        require(not self.has_row(f"if({' OR '.join(large + halves)}, {is_hinted}, false)", rows))

    def write_odd_cells(self, table: Table, values: list[str]) -> Entry:
        names = table.names
        for name in ("source_row", "odd_column", "odd_text"):
            names = [*names, free_name(name, names)]
        odd = [
            f"if({value} ISNULL AND {cell} NOTNULL, [{literal(name)}, {cell}], NULL)"
            for name, cell, value, typed in zip(table.names, self.raw, values, table.types, strict=True)
            if typed.odd
        ]
        rows = f"(SELECT *, unnest([{', '.join(odd)}]) AS odd_cell FROM {self.rows}) WHERE odd_cell NOTNULL"
        picks = zip([*values, "source_row", "odd_cell[1]", "odd_cell[2]"], map(identifier, names), strict=True)
        return self.folder.write_query(f"SELECT {', '.join(map(' AS '.join, picks))} FROM {rows}")

    def entries(self) -> tuple[Entry, dict[str, Entry]]:
        """The table of data, and its auxiliary tables by their role."""
        start, last_row = self.frame.head.start, self.frame.area.bottom + 1 + self.height - self.grid.height
        skipped = f"(FROM {self.rows} WHERE source_row > {FIRST_ROWS} AND source_row <= {self.height - LAST_ROWS})"
        reader = ExcerptReader(self.grid, self.frame, [sample_of(self.database, cell, skipped) for cell in self.raw])
        table = reader.read()
        require(not table.set_aside and len(table.names) == self.width)
        require(NOTES_OF_A_LAYOUT.isdisjoint(note["kind"] for note in table.notes))
        require(all(map(partial(converts_alike, self.database), reader.surveyed, table.types)))
        self.check_the_rows(table, skipped)
        values = list(map(conversion_of, self.raw, reader.surveyed, table.types))
        picks = ", ".join(f"{value} AS {identifier(name)}" for value, name in zip(values, table.names, strict=True))
        data = self.folder.copy(f"SELECT {picks} FROM {self.rows}", table.names, [each.type for each in table.types])
        require(data["rows"] == last_row - start)
        [counts] = rows_of(self.database, f"SELECT count(COLUMNS(*)) FROM {self.folder.relation(data['file'])}")
        left_out: dict[str, int] = {}
        for column, typed, count in zip(reader.surveyed, table.types, counts, strict=True):
            odd = sum(column.counts[cell] for cell in typed.odd)
            require(typed.type == "VARCHAR" or count == typed.filled - odd)
            left_out |= {column.name: odd} if odd else {}
        self.check_the_amounts(table, data, last_row)
        whole = replace(self.frame, area=self.frame.area._replace(bottom=last_row - 1))
        facts = {"range": range_of(whole), "source_rows": [[start + 1, last_row]], "left_out": left_out}
        odd_cells = {"odd_cells": self.write_odd_cells(table, values)} if left_out else {}
        return data | entries.facts_of(table) | facts, odd_cells | {"cells": self.cells}
