"""Lays out a workbook: every sheet under its name, as a table."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from ... import limits, marks
from ...base import Reading, check_size
from ..markdown import aside, table, table_rows
from ..placeholders import table_cell

HIDDEN_CELLS = "[This includes rows or columns that are hidden or filtered out in the file.]"
UNREADABLE = "[This sheet could not be read.]"
LONG_GAP = 10  # empty rows
REFERENCE = re.compile(r"\$?([A-Za-z]{1,3})\$?(\d{1,7})")
PAGE_NUMBER = re.compile(r"(?:page\s*)?&P(?:\s*(?:of|/)\s*&N)?", re.I)
PRINT_CODE = re.compile(r'&(?:"[^"]*"|K[0-9A-F+-]{6}|\d+|.)', re.I)
PRINTED_AS = {"&&": "&", "&L": "\n", "&C": "\n", "&R": "\n"}

CellAddress = tuple[int, int]  # a row and a column, counted from 0


@dataclass(eq=False)
class Sheet:
    name: str
    hidden: bool = False
    has_hidden_cells: bool = False
    notes: list[str] = field(default_factory=list)
    rows: dict[int, list[str]] = field(default_factory=dict)  # only filled rows, as Markdown

    def __getitem__(self, place: CellAddress) -> str:
        row, column = place
        cells = self.rows.get(row, [])
        return cells[column] if column < len(cells) else ""

    def __setitem__(self, place: CellAddress, text: str) -> None:
        row, column = place
        if text or self[place]:
            cells = self.rows.setdefault(row, [])
            cells.extend([""] * (column + 1 - len(cells)))
            cells[column] = text

    def add_rows(self, markdown: str, first: int = 0) -> None:
        self.rows |= {row: cells for row, cells in enumerate(table_rows(markdown), first) if any(cells)}

    def add_link(self, first: CellAddress, last: CellAddress, address: str) -> None:
        """A link that covers several cells is given in each."""
        rows = range(first[0], last[0] + 1)
        for row in rows if len(rows) < len(self.rows) else [row for row in self.rows if row in rows]:
            for column, text in enumerate(self.rows.get(row, [])[first[1] : last[1] + 1], first[1]):
                if text and "](" not in text:
                    self[row, column] = marks.link(text, address.replace("|", "%7C"))

    def add_control(self, place: CellAddress, text: str) -> None:
        """A tick box or a list floats over a cell, and is read as part of it."""
        self[place] = f"{self[place]} {table_cell(text)}".strip()

    def add_floating(self, place: CellAddress | None, markdown: str) -> None:
        if markdown:
            self.notes.append(f"[At {reference(place)}]\n{markdown}" if place else markdown)

    def add_comment(self, place: CellAddress, text: str) -> None:
        self.notes.append(aside(f"Comment on {reference(place)}", text.splitlines()))

    def add_header_or_footer(self, label: str, code: str) -> None:
        """Add a header or a footer, without its codes for fonts, dates and page numbers."""
        text = PRINT_CODE.sub(lambda found: PRINTED_AS.get(found[0], ""), PAGE_NUMBER.sub("", code))
        if (note := aside(label, text.splitlines())) not in self.notes:
            self.notes.append(note)


def place_of(cell_reference: str) -> CellAddress:
    if not (match := REFERENCE.match(cell_reference)):
        return 0, 0
    column = 0
    for letter in match[1].upper():
        column = column * 26 + ord(letter) - ord("A") + 1
    return int(match[2]) - 1, column - 1


def reference(place: CellAddress) -> str:
    row, column = place
    letters = ""
    while column >= 0:
        letters = chr(ord("A") + column % 26) + letters
        column = column // 26 - 1
    return f"{letters}{row + 1}"


def uncalculated(formula: str) -> str:
    return f"[formula with no saved result: ={formula}]" if formula else "[formula with no saved result]"


def tables_by_number(markdown: str) -> Iterator[tuple[int, str]]:
    """The sheets must have been renamed 0, 1, 2. anydoc omits the name if there is only one."""
    number = 0
    for block in markdown.strip().split("\n\n"):
        if heading := re.fullmatch(r"## (\d+)", block):
            number = int(heading[1])
        elif block.startswith("|"):
            yield number, block


def reading(sheets: list[Sheet]) -> Reading:
    parts = []
    for sheet in sheets:
        cells = grid(sheet.rows)
        parts += [
            f"## {sheet.name}{' (hidden sheet)' if sheet.hidden else ''}",
            table(cells) if cells else "" if any(sheet.notes) else "[This sheet has no filled cells.]",
            HIDDEN_CELLS if sheet.has_hidden_cells else "",
            *sheet.notes,
        ]
    return Reading(parts)


def grid(rows: dict[int, list[str]]) -> list[list[str]]:
    """Return the rectangle around the filled cells."""
    filled = {row: cells for row, cells in sorted(rows.items()) if any(cells)}
    if not filled:
        return []
    left = min(next(column for column, cell in enumerate(cells) if cell) for cells in filled.values())
    right = max(map(len, filled.values()))
    check_size(len(filled) * (right - left) * len(" | "), limits.OUTPUT_CHARACTERS)
    lines: list[list[str]] = []
    previous = min(filled) - 1
    for row, cells in filled.items():
        gap = row - previous - 1
        lines += [[f"[{gap} empty rows]"]] if gap >= LONG_GAP else [[""] * (right - left)] * gap
        lines.append(cells[left:] + [""] * (right - len(cells)))
        previous = row
    return lines
