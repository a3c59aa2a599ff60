"""Markdown's tables as an Excel workbook, in which no cell is a formula."""

import io
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache, cached_property
from itertools import chain, count, dropwhile
from typing import Any

import xlsxwriter
from markdown_it.token import Token
from xlsxwriter.utility import xl_rowcol_to_cell

from conversations.writing import numbers, source_columns
from conversations.writing.pieces import Cell, Span, spans_of, storable, take_table, text_of
from conversations.writing.source_columns import Cited, Given
from core.errors import BadInput
from documents.tables.engine import layout

MAX_SHEETS = 200
# Excel's own limits.
MAX_COLUMNS = 16_384
MAX_CELL_CHARS = 32_767
MAX_NAME_UNITS = 31

HEADER = {"bold": True, "bg_color": "#EEF1F5", "bottom": 1}
LINK = {"font_color": "#0B57D0", "underline": 1}
SOURCE = {"font_color": "#5B6470", "align": "left", "indent": 1}

TOTAL = re.compile(r"(?:(?:grand )?total|sum|summe|gesamt|[合总總][计計])[:：]?", re.I)
FORMULA = re.compile(r"\{?=\s*[-+(\w$'\"]|[-+@][A-Z]+\(")
MAX_CELLS_NAMED = 10
FORMULAS_STAY_TEXT = "No cell can be a formula, so {} stayed text. Write computed values instead, and make it again."
POINT_IN_DOUBT = (
    "In {}, a number such as 1.200 was stored as 1.2. If you meant thousands, write 1200 and make it again."
)
FIGURES_STAY_TEXT = (
    "{} stayed text among numbers or dates, so sums and sorting miss them. "
    "If they are values, write them like the others, with any unit in the header, and make it again."
)
TAKEN_FOR_CLAUSES = (
    "{} stayed text, since numbers such as 9.1 and 9.10 would become the same. "
    "If they are amounts, give them equal decimals and make it again."
)

Rows = list[list[Cell]]


@dataclass(frozen=True)
class Column:
    # The header comes first.
    cells: list[Cell]
    holds_sources: bool = False

    @cached_property
    def texts(self) -> list[str]:
        return [cell.text.strip() for cell in self.cells]

    @cached_property
    def figures(self) -> list[str]:
        """The texts below the header, with "" for each that is meant as text."""
        return [
            "" if self.holds_sources or is_code(cell) or url_of(cell) else text.translate(numbers.FULL_WIDTH)
            for cell, text in zip(self.cells[1:], self.texts[1:], strict=True)
        ]

    @cached_property
    def notation(self) -> re.Pattern[str] | None:
        return numbers.notation_of(self.figures)

    @cached_property
    def is_outline(self) -> bool:
        return numbers.is_outline(self.texts[0], self.figures)

    @cached_property
    def may_be_outline(self) -> bool:
        return not self.is_outline and numbers.would_merge(self.figures)

    @cached_property
    def values(self) -> list[tuple[float | datetime, str] | None]:
        """For each cell below the header that is a number or a date, its value and format."""
        if self.is_outline or self.may_be_outline:
            return [None] * len(self.figures)
        notation = self.notation or numbers.WITH_POINT
        return [numbers.number_in(text, notation) or numbers.date_in(text) for text in self.figures]


def is_title(tokens: Sequence[Token], at: int) -> bool:
    """Whether a heading starts here, or a bold line that stands for one."""
    if tokens[at].type != "paragraph_open":
        return tokens[at].type == "heading_open"
    return all("strong" in span.tags for span in spans_of(tokens[at + 1]))


def has_more_than_tables(tokens: Sequence[Token]) -> bool:
    texts = {"paragraph_open", "fence", "code_block", "formula"}
    return any(token.type in texts and not is_title(tokens, at) for at, token in enumerate(tokens))


def titled_tables(tokens: Sequence[Token]) -> Iterator[tuple[str, Rows]]:
    title = ""
    for at, token in enumerate(tokens):
        if is_title(tokens, at):
            title = text_of(spans_of(tokens[at + 1]))
        elif token.type == "table_open":
            yield title, take_table(map(tokens.__getitem__, count(at)))


def sheet_name(title: str, taken: set[str]) -> str:
    words = " ".join(re.sub(r"[][:*?/\\]", " ", title[:200]).split()).strip("' ") or f"Sheet{len(taken)}"

    def with_ending(ending: str) -> str:
        units = words.encode("utf-16-le")[: 2 * (MAX_NAME_UNITS - len(ending))]
        return units.decode("utf-16-le", "ignore").rstrip("' ") + ending

    endings = chain([""], (f" ({number})" for number in count(2)))
    return next(name for name in map(with_ending, endings) if name.lower() not in taken)


def write_text(sheet: Any, place: tuple[int, int], text: str, style: Any) -> None:
    if len(text.encode("utf-16-le")) > 2 * MAX_CELL_CHARS:
        raise BadInput(f"A cell holds {MAX_CELL_CHARS:,} characters at most.")
    if text:
        sheet.write_string(*place, text, style)
    else:
        sheet.write_blank(*place, None, style)


def is_bold(cell: Cell) -> bool:
    return bool(cell.text) and all("strong" in span.tags for span in cell.spans)


def is_code(cell: Cell) -> bool:
    return any("code" in span.tags for span in cell.spans)


def url_of(cell: Cell) -> str:
    return next((span.url for span in cell.spans if span.url), "")


def bare(cell: Cell, given: Given) -> Cell:
    """Return the cell without its citations."""
    spans = (replace(span, text=source_columns.without_citations(span.text, given)) for span in cell.spans)
    kept = [span for span in spans if span.text]
    return replace(cell, spans=list(dropwhile(lambda span: span.text.isspace(), kept)))


def plain(text: str) -> Cell:
    return Cell([Span(storable(text))] if text else [], "")


def columns_of(rows: Rows, given: Given) -> Iterator[Column]:
    """Yield each column, and after it one with its sources if it cites any."""

    def cited(cell: Cell) -> Cited:
        source = source_columns.sources_in((span.text for span in cell.spans), given)
        return Cited(bare(cell, given).text.strip() if source else cell.text, source)

    headers = list(map(cited, rows[0]))
    for cells in zip(*rows, strict=True):
        header, *body = parts = list(map(cited, cells))
        pairs = list(zip(cells, parts, strict=True))
        if source_columns.needs_column(parts):
            yield Column([bare(cell, given) if part.source else cell for cell, part in pairs])
            sources = [source_columns.header_beside(header, headers), *(part.source for part in body)]
            yield Column(list(map(plain, sources)), holds_sources=True)
        else:
            yield Column([plain(part.source) if part.source else cell for cell, part in pairs])


def write_column(sheet: Any, at: int, column: Column, style: Callable[..., Any]) -> None:
    for row, (cell, text, value) in enumerate(zip(column.cells[1:], column.texts[1:], column.values, strict=True), 1):
        properties = {"bold": is_bold(cell), "valign": "top"} | ({"align": cell.alignment} if cell.alignment else {})
        if value:
            sheet.write(row, at, value[0], style(num_format=value[1], **properties))
            continue
        if url := url_of(cell):
            sheet.write_url(row, at, url, string=text)
        # Without the format for text, Excel would make a number of 00123 as soon as the cell is edited.
        kept = {"num_format": "@"} if re.match(r"[-+=@\d]", text) and len(text) < 256 else {}
        look = LINK if url else SOURCE if column.holds_sources else {}
        write_text(sheet, (row, at), text, style(text_wrap=True, **properties, **kept, **look))
    alignment = column.cells[0].alignment or ("right" if any(column.values) else "left")
    # The filter's button would cover the end of a header on the right.
    indent = 2 if alignment == "right" else int(column.holds_sources)
    write_text(sheet, (0, at), column.texts[0], style(text_wrap=True, align=alignment, indent=indent, **HEADER))


def write_sheet(sheet: Any, columns: Sequence[Column], style: Callable[..., Any]) -> None:
    if len(columns) > MAX_COLUMNS:
        raise BadInput(f"A sheet takes {MAX_COLUMNS:,} columns at most.")
    sheet.freeze_panes(1, 0)
    widths = layout.widths_of([column.texts for column in columns])
    layout.set_up_pages(sheet, [column.texts[0] for column in columns], widths)
    for at, column in enumerate(columns):
        sheet.set_column(at, at, widths[at])
        write_column(sheet, at, column, style)
    rows = list(zip(*(column.cells for column in columns), strict=True))
    for number, row in enumerate(rows):
        layout.fit_row(sheet, number, (cell.text for cell in row), widths)
    # A closing total stays outside the filter, so that sorting leaves it in its place.
    has_total = len(rows) > 2 and TOTAL.fullmatch(next((cell.text for cell in rows[-1] if cell.text), "").strip())
    sheet.autofilter(0, 0, len(rows) - 1 - bool(has_total), len(columns) - 1)


def formulas_in(columns: Sequence[Column]) -> Iterator[str]:
    """Yield the address of each cell that was meant as a formula. One in backticks was meant as text."""
    for at, column in enumerate(columns):
        for row, cell in enumerate(column.cells):
            if FORMULA.match(cell.text) and not (is_code(cell) or column.holds_sources):
                yield xl_rowcol_to_cell(row, at)


def strays_in(columns: Sequence[Column]) -> Iterator[str]:
    """Yield the address of each cell that looks like the numbers or dates around it, and is text."""
    for at, column in enumerate(columns):
        pairs = zip(column.figures, column.values, strict=True) if any(column.values) else ()
        for row, (text, value) in enumerate(pairs, 1):
            if not value and numbers.LIKE_A_FIGURE.fullmatch(text) and not FORMULA.match(text):
                yield xl_rowcol_to_cell(row, at)


def warnings_on(sheets: Mapping[str, Sequence[Column]]) -> list[str]:
    def addresses(find: Callable[[Sequence[Column]], Iterator[str]]) -> str:
        found = [f"{name}!{address}" for name, columns in sheets.items() for address in find(columns)]
        return ", ".join(found[:MAX_CELLS_NAMED]) + " and others" * (len(found) > MAX_CELLS_NAMED)

    def headers(applies: Callable[[Column], bool]) -> str:
        return ", ".join(each.texts[0] or "a column" for each in chain(*sheets.values()) if applies(each))[:300]

    named = {
        POINT_IN_DOUBT: headers(lambda column: column.notation is None and any(column.values)),
        TAKEN_FOR_CLAUSES: headers(lambda column: column.may_be_outline),
        FIGURES_STAY_TEXT: addresses(strays_in),
        FORMULAS_STAY_TEXT: addresses(formulas_in),
    }
    return [warning.format(names) for warning, names in named.items() if names]


def workbook(tokens: Sequence[Token], given: Given) -> tuple[bytes, list[str]]:
    """Return the file, and warnings for the agent. `given` holds the places that its cells may cite."""
    tables = list(titled_tables(tokens))
    if not tables:
        raise BadInput("A workbook needs a Markdown table for each sheet: a header row, a row of |---|, then the rows.")
    if len(tables) > MAX_SHEETS:
        raise BadInput(f"A workbook takes {MAX_SHEETS} tables at most.")
    written, taken = io.BytesIO(), {"history"}  # Excel reserves that sheet name.
    sheets: dict[str, list[Column]] = {}
    with xlsxwriter.Workbook(written, {"in_memory": True} | layout.FONT) as book:
        style = cache(lambda **properties: book.add_format(properties))
        for heading, rows in tables:
            title, columns = source_columns.cited_in(heading, given), list(columns_of(rows, given))
            sheet = book.add_worksheet(sheet_name(title.value, taken))
            taken.add(sheet.name.lower())
            write_sheet(sheet, columns, style)
            if title.source:
                sheet.write_comment(0, 0, storable(title.source))
            sheets[sheet.name] = columns
    return written.getvalue(), warnings_on(sheets)
