"""Reads one table of a sheet: its columns, its rows of data, and the rows that are set aside."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from decimal import Decimal

import numpy as np

from documents.tables.engine.columns import Choice, types_of
from documents.tables.engine.numbers import CODES, are_no_fractions
from documents.tables.engine.shapes import Column, Typed, survey
from documents.tables.engine.sheet import PERCENT, STORED_NUMBER, Notes
from documents.tables.engine.structure import groups
from documents.tables.engine.structure.frames import Frame, names_of
from documents.tables.engine.structure.grid import NUMBER, TEXT, YEAR, Flags, Grid, Rows, Texts
from documents.tables.engine.structure.names import free_name, unique_names
from documents.tables.engine.structure.roles import Roles
from documents.tables.engine.totals.body import Layout
from documents.tables.engine.totals.verdict import judge

MAX_ROWS_NAMED = 5
MAX_ROWS_TO_COMPARE = 20_000
# The kinds of note that tell of the rows set aside for each reason.
NOTE_KINDS = {
    "total": "totals",
    "part": "parts",
    "rate": "rates",
    "struck": "struck",
    "header": "header_again",
    "remark": "below_table",
    "user": "set_aside_by_user",
}


@dataclass
class Table:
    frame: Frame
    names: list[str]
    # These two cover the rows that are set aside as well.
    rows: Rows
    cells: list[Texts]
    set_aside: dict[int, str]
    notes: Notes
    types: list[Typed] = field(default_factory=list)
    # The rows at which the same total starts to be broken down in another way.
    breakdowns: list[int] = field(default_factory=list)
    suspects: list[int] = field(default_factory=list)

    @property
    def is_data(self) -> Flags:
        return ~np.isin(self.rows, np.fromiter(self.set_aside, np.intp))


def picked(cells: Texts, chosen: Flags) -> Texts:
    """Spares a long table the copy where no row is left out."""
    return cells if chosen.all() else cells[chosen]


def with_formats(grid: Grid, rows: Rows, column: int) -> Texts:
    """The column's cells, showing what only their format says: that they are struck out, or differ in unit."""
    cells, sheet = np.asarray(grid.text[rows, column]), grid.sheet
    if not (sheet.units or sheet.struck):
        return cells
    numbers = np.flatnonzero(np.isin(grid.kinds[rows, column], (NUMBER, YEAR))).tolist()
    places = {at: (int(rows[at]), column) for at in numbers}
    units = {at: sheet.units[place] for at, place in places.items() if place in sheet.units}
    currencies = {at: unit for at, unit in units.items() if unit != PERCENT}
    percents = {at for at in units.keys() - currencies.keys() if cells[at].startswith(STORED_NUMBER)}
    for at in percents if percents and are_no_fractions(cells[at] for at in places.keys() - percents) else []:
        cells[at] = f"{Decimal(cells[at].removeprefix(STORED_NUMBER)).scaleb(2):.6f}".rstrip("0").rstrip(".") + PERCENT
    for at in currencies if len(set(currencies.values())) > 1 else []:
        cells[at] = f"{currencies[at]} {cells[at].removeprefix(STORED_NUMBER)}"
    for at in (at for at, place in places.items() if place in sheet.struck):
        cells[at] = f"~~{cells[at].removeprefix(STORED_NUMBER)}~~"
    return cells


def note_the_head(grid: Grid, frame: Frame, notes: Notes) -> None:
    head, area = frame.head, frame.area
    if not head.header:
        notes.add("no_header")
    if head.titles:
        notes.add("above_header", count=len(head.titles), text=" / ".join(grid.line(row, area) for row in head.titles))
    if len(head.header) > 1:
        notes.add("header_rows", count=len(head.header))
    if head.details:
        notes.add(
            "details", count=len(head.details), text=" / ".join(grid.filled(row, area)[0] for row in head.details)
        )


class TableReader:
    def __init__(self, grid: Grid, frame: Frame, choices: dict[str, Choice], chosen_rows: dict[int, bool]) -> None:
        """`chosen_rows` says for some rows of the sheet whether the user counts them as data."""
        self.grid, self.frame, self.choices, self.notes = grid, frame, choices, Notes(grid.sheet.notes)
        self.counted = [row for row, is_data in chosen_rows.items() if is_data]
        head, area = frame.head, frame.area
        note_the_head(grid, frame, self.notes)
        self.set_aside = Roles(grid, frame).set_aside | frame.set_aside | dict.fromkeys(head.details, "details")
        self.set_aside |= {row: "user" for row, is_data in chosen_rows.items() if not is_data}
        for row in self.counted:
            self.set_aside.pop(row, None)
        self.rows = np.concatenate([np.array(head.details, np.intp), grid.filled_rows(frame.body)])
        inside = self.rows[np.isin(self.rows, list(self.set_aside))]
        self.set_aside = {row: self.set_aside[row] for row in inside.tolist()}
        self.is_body = ~np.isin(self.rows, list(self.set_aside))
        written = names_of(grid, area, head)
        is_used = grid.kinds[self.rows[self.is_body], area.left : area.right + 1].any(axis=0)
        is_named = grid.kinds[head.header, area.left : area.right + 1].any(axis=0)
        given = {at + 1: written[at] for at in np.flatnonzero(is_used | is_named).tolist()}
        self.names = unique_names(given, self.notes)
        self.columns = [area.left + number - 1 for number in given]
        self.cells = [with_formats(grid, self.rows, column) for column in self.columns]

    def repeat_labels(self) -> None:
        rows = self.rows[self.is_body]
        body = {column: picked(cells, self.is_body) for column, cells in zip(self.columns, self.cells, strict=True)}
        if groups.repeat_merged(self.grid, rows, body):
            self.notes.add("merged")
        for column in groups.repeat_group_labels(self.grid, rows, body):
            self.notes.add("label_repeated", column=self.names[self.columns.index(column)])
        for cells, repeated in zip(self.cells, body.values(), strict=True):
            if repeated is not cells:
                cells[self.is_body] = repeated

    def surveys(self, is_data: Flags) -> list[Column]:
        return [survey(name, picked(cells, is_data)) for name, cells in zip(self.names, self.cells, strict=True)]

    def typed(self, is_data: Flags, notes: Notes, earlier: Iterable[Typed] = ()) -> list[Typed]:
        """`earlier` are the types with the totals, of which 1,234,567 can show what the mark in 234,567 is."""
        marks = {
            name: each.choice["mark"] for name, each in zip(self.names, earlier, strict=False) if "mark" in each.choice
        }
        return types_of(self.surveys(is_data), self.choices, notes, marks)

    def blocks(self) -> Rows:
        """Numbers the runs of the body's rows between gaps and headings."""
        rows = self.rows[self.is_body]
        passed_over = sorted(row for row, reason in self.set_aside.items() if reason != "section")
        return np.cumsum(np.append(0, np.diff(rows - np.searchsorted(passed_over, rows)) > 1))

    def set_totals_aside(self, table: Table, types: list[Typed], depths: Rows) -> None:
        rows = self.rows[self.is_body]
        columns = [(picked(cells, self.is_body), typed) for cells, typed in zip(self.cells, types, strict=True)]
        is_headed = np.isin(rows - 1, [row for row, reason in self.set_aside.items() if reason == "section"])
        verdict = judge(columns, Layout(self.blocks(), depths, np.isin(rows, self.counted), is_headed))
        self.set_aside |= dict.fromkeys(rows[verdict.is_total].tolist(), "total")
        self.set_aside |= dict.fromkeys(rows[verdict.is_part].tolist(), "part")
        self.set_aside |= dict.fromkeys(rows[verdict.is_rate].tolist(), "rate")
        self.set_aside |= dict.fromkeys(self.summary_under_periods(rows, verdict.is_total), "total")
        self.note_set_aside()
        for row in rows[verdict.is_stale].tolist():
            self.set_aside[row] = "total"
            self.notes.add("total_differs", text=self.grid.filled(row, self.frame.area)[0])
        is_suspect = np.isin(rows, self.frame.suspects) & ~np.isin(rows, [*self.counted, *self.set_aside])
        if doubtful := rows[verdict.is_doubtful | is_suspect].tolist():
            self.notes.add("total_kept", count=len(doubtful), text=self.lines(doubtful))
        if kept := rows[verdict.is_kept_rate].tolist():
            self.notes.add("rates_kept", count=len(kept), text=self.lines(kept))
        if verdict.exceeded is not None:
            self.notes.add("overlapping", text=self.grid.line(int(rows[verdict.exceeded]), self.frame.area))
        table.breakdowns = [int(rows[at - 1]) + 1 for at in verdict.breakdowns]
        table.suspects = rows[verdict.suspects].tolist()

    def summary_under_periods(self, rows: Rows, is_total: Flags) -> list[int]:
        """Under a series by date, rows such as "Year to date" that start with a total and have words for a date."""
        kinds, first = self.grid.kinds[rows, self.columns[0]], int(np.argmax(is_total))
        is_a_series = first > len(rows) / 2 and (kinds[:first] >= YEAR).any() and TEXT not in kinds[:first]
        return list(rows[first:].tolist()) if is_a_series and kinds[first] == kinds[first:].max() == TEXT else []

    def lines(self, rows: list[int]) -> list[str]:
        """The first few of the rows, for a note."""
        lines = [self.grid.line(row, self.frame.area) for row in rows[:MAX_ROWS_NAMED]]
        return lines + ["…"] * (len(rows) > MAX_ROWS_NAMED)

    def note_set_aside(self) -> None:
        by_reason = defaultdict(list)
        for row, reason in sorted(self.set_aside.items()):
            by_reason[reason].append(row)
        for reason, rows in by_reason.items():
            if reason in NOTE_KINDS:
                self.notes.add(NOTE_KINDS[reason], count=len(rows), text=self.lines(rows))

    def add_column(self, table: Table, name: str, cells: Texts, typed: Typed, kind: str = "") -> None:
        if any(cells[table.is_data]):
            table.names.append(free_name(name, table.names))
            table.cells.append(cells)
            table.types.append(typed)
            if kind:
                self.notes.add(kind, column=table.names[-1])

    def add_group_columns(self, table: Table, stub: int, depths: Rows) -> None:
        headings = sorted(row for row, reason in self.set_aside.items() if reason == "section")
        for cells in groups.section_columns(self.grid, self.frame.area, headings, self.rows):
            self.add_column(table, "section", cells, Typed(), "sections")
        for parents in groups.parent_columns(self.cells[stub][self.is_body], depths):
            cells = np.full(len(self.rows), "", object)
            cells[self.is_body] = parents
            self.add_column(table, "parent", cells, Typed(), "indented")
        if pages := self.grid.sheet.pages:
            cells = np.array([str(pages[min(row, len(pages) - 1)]) for row in self.rows.tolist()], object)
            self.add_column(table, "page", cells, Typed("BIGINT", {page: page for page in cells}))

    def is_irregular(self, table: Table) -> bool:
        """Whether numbers stand in a column that has no name, or words of the header recur among the numbers."""
        area, head = self.frame.area, self.frame.head
        written = names_of(self.grid, area, head)
        words = {cell for row in head.header for cell in self.grid.filled(row, area) if len(cell) > 3}
        return any(
            typed.amounts and (not written[column - area.left] or not words.isdisjoint(typed.odd))
            for column, typed in zip(self.columns[2:], table.types[2:], strict=False)
        )

    def note_rows_like_a_header(self, table: Table) -> None:
        """Without a gap, nothing settles whether "Product, Units" starts a table or only lacks its values."""
        amounts = [(cells, typed) for cells, typed in zip(table.cells, table.types, strict=True) if typed.amounts]
        if not (amounts and all(typed.odd for _cells, typed in amounts)) or len(self.rows) > MAX_ROWS_TO_COMPARE:
            return
        is_like = table.is_data & (self.grid.kinds[self.rows][:, self.columns] == TEXT).all(axis=1)
        for cells, _typed in amounts:
            counts = Counter(cells)
            is_like &= [counts[cell] == 1 and not cell.islower() and not re.search(r"\d", cell[:1]) for cell in cells]
        inner = self.rows[1:-2][is_like[1:-2]].tolist()
        if rows := [row for row in inner if len(set(self.grid.filled(row, self.frame.area))) == len(self.columns)]:
            self.notes.add("like_a_header", text=self.lines(rows))

    def note_the_rows(self, table: Table) -> None:
        body, header = self.frame.body, self.frame.head.header
        if len(rows := self.grid.filled_rows(body)) and (empty := int(rows[-1]) - body.top + 1 - len(rows)):
            self.notes.add("empty_rows", count=empty)
        named = np.flatnonzero(self.grid.kinds[header].any(axis=0))
        if len(named) and not self.grid.sheet.is_laid_out and body.right == self.grid.width - 1:
            data = self.rows[table.is_data]
            too_wide = data[self.grid.kinds[data, named[-1] + 1 :].any(axis=1)]
            if 0 < len(too_wide) < len(data):
                self.notes.add("too_wide", count=len(too_wide), text=" | ".join(self.grid.cells(too_wide[0], body)))
        if header and self.is_irregular(table):
            self.notes.add("irregular")
        elif header and not self.grid.sheet.is_records:
            self.note_rows_like_a_header(table)
        for name, cells, typed in zip(table.names, table.cells, table.types, strict=True):
            names_currencies = typed.type == "VARCHAR" and any(re.fullmatch(CODES, cell) for cell in cells[:3])
            if names_currencies and len(codes := set(cells[table.is_data]) - {""}) > 1:
                self.notes.add("currency_column", name=name, text=" ".join(sorted(codes)))

    def read(self) -> Table:
        has_structure = bool(self.is_body.any() and self.columns and not self.grid.sheet.is_records)
        if has_structure:
            self.repeat_labels()
        table = Table(self.frame, list(self.names), self.rows, list(self.cells), self.set_aside, self.notes)
        table.types = self.typed(self.is_body, type_notes := Notes())
        if has_structure:
            rows = self.rows[self.is_body]
            with_text = [at for at, column in enumerate(self.columns[:3]) if TEXT in self.grid.kinds[rows[:50], column]]
            depths = {at: groups.depths_of(self.grid, rows, self.columns[at]) for at in with_text or [0]}
            stub = max(depths, key=lambda at: depths[at].any())
            types = list(table.types)
            if with_text and (outline := groups.outline_depths(picked(self.cells[0], self.is_body))) is not None:
                stub = with_text[-1]
                depths[stub], types[0] = outline, Typed(filled=len(rows))
            self.set_totals_aside(table, types, depths[stub])
            # A total's label or its decimals say nothing about the data.
            if (table.is_data != self.is_body).any():
                table.types = self.typed(table.is_data, type_notes := Notes(), table.types)
            self.add_group_columns(table, stub, depths[stub])
        else:
            self.note_set_aside()
        self.note_the_rows(table)
        self.notes += type_notes
        return table


def breakdowns_of(grid: Grid, table: Table) -> list[Frame]:
    """A frame for each way in which the table breaks its total down. They share its header."""
    frame, data, starts = table.frame, table.rows[table.is_data], [table.frame.head.start]
    for start in table.breakdowns:
        if 0 < np.searchsorted(data, start) < len(data) and ((data >= starts[-1]) & (data < start)).any():
            starts.append(start)
    frames: list[Frame] = []
    for start, end in zip(starts, [*starts[1:], frame.area.bottom + 1], strict=True):
        area = frame.area._replace(top=start if frames else frame.area.top, bottom=end - 1)
        head = replace(frame.head, start=start, titles=[], details=[]) if frames else frame.head
        headings = sorted(row for row, reason in table.set_aside.items() if reason == "section" and start <= row < end)
        caption = grid.line(headings[0], area) if headings else frame.caption
        frames.append(Frame(area, head, caption, table.set_aside, table.suspects))
    return frames
