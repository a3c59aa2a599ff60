"""Markdown's tables as an Excel workbook, in which no cell is a formula."""

import io
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import chain, count, dropwhile
from typing import Any

import xlsxwriter
from markdown_it.token import Token
from xlsxwriter.utility import xl_rowcol_to_cell

from conversations.writing import numbers, source_columns
from conversations.writing.pieces import Cell, Span, spans_of, storable, take_table, text_of, width_of
from conversations.writing.source_columns import Cited, Given
from core.errors import BadInput

MAX_SHEETS = 200
# Excel's own limits.
MAX_COLUMNS = 16_384
MAX_CELL_CHARS = 32_767
MAX_NAME_UNITS = 31
MAX_ROW_POINTS = 409

NARROWEST, WIDEST = 9, 60
LINE_POINTS = 15
HEADER = {"bold": True, "bg_color": "#EEF1F5", "bottom": 1}
LINK = {"font_color": "#0B57D0", "underline": 1}
SOURCE = {"font_color": "#5B6470", "align": "left", "indent": 1}

TOTAL = re.compile(r"(?:(?:grand )?total|sum|summe|gesamt|[合总總][计計])[:：]?", re.I)
FORMULA = re.compile(r"\{?=\s*[-+(\w$'\"]|[-+@][A-Z]+\(")
MAX_FORMULAS_NAMED = 10
FORMULAS_STAY_TEXT = "No cell can be a formula, so {} stayed text. Write computed values instead, and make it again."
POINT_IN_DOUBT = (
    "In {}, a number such as 1.200 was stored as 1.2. If you meant thousands, write 1200 and make it again."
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
    def notation(self) -> re.Pattern[str] | None:
        return numbers.notation_of(self.texts[1:])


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
    has_numbers = False
    for row, (cell, text) in enumerate(zip(column.cells[1:], column.texts[1:], strict=True), 1):
        properties = {"bold": is_bold(cell), "valign": "top"} | ({"align": cell.alignment} if cell.alignment else {})
        url = next((span.url for span in cell.spans if span.url), "")
        is_literal = url or is_code(cell) or column.holds_sources
        notation = column.notation or numbers.WITH_POINT
        if value := not is_literal and (numbers.number_in(text, notation) or numbers.date_in(text)):
            sheet.write(row, at, value[0], style(num_format=value[1], **properties))
            has_numbers = True
            continue
        if url:
            sheet.write_url(row, at, url, string=text)
        # Without the format for text, Excel would make a number of 00123 as soon as the cell is edited.
        kept = {"num_format": "@"} if re.match(r"[-+=@\d]", text) and len(text) < 256 else {}
        look = LINK if url else SOURCE if column.holds_sources else {}
        write_text(sheet, (row, at), text, style(text_wrap=True, **properties, **kept, **look))
    alignment = column.cells[0].alignment or ("right" if has_numbers else "left")
    # The filter's button would cover the end of a header on the right.
    indent = 2 if alignment == "right" else int(column.holds_sources)
    write_text(sheet, (0, at), column.texts[0], style(text_wrap=True, align=alignment, indent=indent, **HEADER))
    widest = max(NARROWEST, width_of(column.texts[0]) + 2, *map(width_of, column.texts))
    sheet.set_column(at, at, min(widest + 3, WIDEST))


def lines_in(text: str) -> int:
    return sum(1 + max(width_of(line), len(line)) // WIDEST for line in text.split("\n"))


def write_sheet(sheet: Any, columns: Sequence[Column], style: Callable[..., Any]) -> None:
    if len(columns) > MAX_COLUMNS:
        raise BadInput(f"A sheet takes {MAX_COLUMNS:,} columns at most.")
    sheet.freeze_panes(1, 0)
    sheet.repeat_rows(0)
    sheet.fit_to_pages(1, 0)
    for at, column in enumerate(columns):
        write_column(sheet, at, column, style)
    rows = list(zip(*(column.cells for column in columns), strict=True))
    for number, row in enumerate(rows):
        # LibreOffice does not make room for wrapped text by itself.
        if (lines := max(lines_in(cell.text) for cell in row)) > 1:
            sheet.set_row(number, min(lines * LINE_POINTS, MAX_ROW_POINTS))
    # A closing total stays outside the filter, so that sorting leaves it in its place.
    has_total = len(rows) > 2 and TOTAL.fullmatch(next((cell.text for cell in rows[-1] if cell.text), "").strip())
    sheet.autofilter(0, 0, len(rows) - 1 - bool(has_total), len(columns) - 1)


def formulas_in(columns: Sequence[Column]) -> Iterator[str]:
    """Yield the address of each cell that was meant as a formula. One in backticks was meant as text."""
    for at, column in enumerate(columns):
        for row, cell in enumerate(column.cells):
            if FORMULA.match(cell.text) and not (is_code(cell) or column.holds_sources):
                yield xl_rowcol_to_cell(row, at)


def workbook(tokens: Sequence[Token], given: Given) -> tuple[bytes, list[str]]:
    """Return the file, and warnings for the agent. `given` holds the places that its cells may cite."""
    tables = list(titled_tables(tokens))
    if not tables:
        raise BadInput("A workbook needs a Markdown table for each sheet: a header row, a row of |---|, then the rows.")
    if len(tables) > MAX_SHEETS:
        raise BadInput(f"A workbook takes {MAX_SHEETS} tables at most.")
    written, taken = io.BytesIO(), {"history"}  # Excel reserves that sheet name.
    doubtful, formulas = list[str](), list[str]()
    with xlsxwriter.Workbook(written, {"in_memory": True}) as book:
        style = cache(lambda **properties: book.add_format(properties))
        for heading, rows in tables:
            title, columns = source_columns.cited_in(heading, given), list(columns_of(rows, given))
            sheet = book.add_worksheet(sheet_name(title.value, taken))
            taken.add(sheet.name.lower())
            write_sheet(sheet, columns, style)
            if title.source:
                sheet.write_comment(0, 0, storable(title.source))
            doubtful += [column.texts[0] for column in columns if column.notation is None]
            formulas += [f"{sheet.name}!{address}" for address in formulas_in(columns)]
    warnings = [POINT_IN_DOUBT.format(", ".join(doubtful)[:300])] if doubtful else []
    if formulas:
        named = ", ".join(formulas[:MAX_FORMULAS_NAMED]) + " and others" * (len(formulas) > MAX_FORMULAS_NAMED)
        warnings.append(FORMULAS_STAY_TEXT.format(named))
    return written.getvalue(), warnings
