"""Markdown's tables as an Excel workbook, in which no cell is a formula."""

import io
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import chain, count
from typing import Any

import xlsxwriter
from markdown_it.token import Token

from conversations.writing import numbers
from conversations.writing.pieces import SOURCE_SEPARATOR, Cell, spans_of, take_table, text_of, width_of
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

Rows = list[list[Cell]]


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
            title = text_of(spans_of(tokens[at + 1])).replace(SOURCE_SEPARATOR, "")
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


def without_source(cell: Cell) -> str:
    return cell.text.partition(SOURCE_SEPARATOR)[0].strip()


def write_column(
    sheet: Any, column: int, cells: Sequence[Cell], notation: re.Pattern[str], style: Callable[..., Any]
) -> None:
    texts = [cell.text.replace(SOURCE_SEPARATOR, "") for cell in cells]
    has_numbers = False
    for row, (cell, text) in enumerate(zip(cells[1:], texts[1:], strict=True), 1):
        bold = bool(text) and all("strong" in span.tags for span in cell.spans)
        properties = {"bold": bold, "valign": "top"} | ({"align": cell.alignment} if cell.alignment else {})
        url = next((span.url for span in cell.spans if span.url), "")
        is_literal = url or any("code" in span.tags for span in cell.spans)
        bare = without_source(cell)
        if value := not is_literal and (numbers.number_in(bare, notation) or numbers.date_in(bare)):
            sheet.write(row, column, value[0], style(num_format=value[1], **properties))
            if source := text.removeprefix(bare).strip():
                sheet.write_comment(row, column, source)
            has_numbers = True
            continue
        if url:
            sheet.write_url(row, column, url, string=text)
        # Without the format for text, Excel would make a number of 00123 as soon as the cell is edited.
        kept = {"num_format": "@"} if re.match(r"[-+=@\d]", text) and len(text) < 256 else {}
        write_text(sheet, (row, column), text, style(text_wrap=True, **properties, **kept, **(LINK if url else {})))
    alignment = cells[0].alignment or ("right" if has_numbers else "left")
    write_text(sheet, (0, column), texts[0], style(text_wrap=True, align=alignment, **HEADER))
    sheet.set_column(column, column, min(max(NARROWEST, *map(width_of, texts)) + 3, WIDEST))


def lines_in(text: str) -> int:
    return sum(1 + max(width_of(line), len(line)) // WIDEST for line in text.split("\n"))


def workbook(tokens: Sequence[Token]) -> tuple[bytes, list[str]]:
    """Return the file, and the headers of the columns in which a point may stand for decimals or for thousands."""
    tables = list(titled_tables(tokens))
    if not tables:
        raise BadInput("A workbook needs a Markdown table for each sheet: a header row, a row of |---|, then the rows.")
    if len(tables) > MAX_SHEETS or any(len(rows[0]) > MAX_COLUMNS for _title, rows in tables):
        raise BadInput(f"A workbook takes {MAX_SHEETS} tables of {MAX_COLUMNS:,} columns at most.")
    written, taken = io.BytesIO(), {"history"}  # Excel reserves that sheet name.
    doubtful = []
    with xlsxwriter.Workbook(written, {"in_memory": True}) as book:
        style = cache(lambda **properties: book.add_format(properties))
        for title, rows in tables:
            sheet = book.add_worksheet(sheet_name(title, taken))
            taken.add(sheet.name.lower())
            sheet.freeze_panes(1, 0)
            sheet.repeat_rows(0)
            sheet.fit_to_pages(1, 0)
            for column, cells in enumerate(zip(*rows, strict=True)):
                notation = numbers.notation_of([without_source(cell) for cell in cells[1:]])
                if notation is None:
                    doubtful.append(cells[0].text)
                write_column(sheet, column, cells, notation or numbers.WITH_POINT, style)
            for number, row in enumerate(rows):
                # LibreOffice does not make room for wrapped text by itself.
                if (lines := max(lines_in(cell.text) for cell in row)) > 1:
                    sheet.set_row(number, min(lines * LINE_POINTS, MAX_ROW_POINTS))
    return written.getvalue(), doubtful
