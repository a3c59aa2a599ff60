"""The tables of PDFs, Word files, slides, e-mails and web pages, taken from the text that was read for the agent."""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from documents.readers.remarks import without_remarks
from documents.tables.engine.sheet import Area, Sheet
from documents.tables.engine.sources import markdown, page_breaks
from documents.tables.engine.sources.loose_rows import add_loose_rows
from documents.tables.engine.sources.merges import Merges, fits

LONGEST_CAPTION = 200
CAPTION_LINES = 3


def caption_of(table: page_breaks.Table) -> str:
    """The nearest heading above the table, or else a short line just above it."""
    lines = [line for line in table.first.above[-CAPTION_LINES:] if without_remarks(line).strip()]
    short = [line for line in reversed(lines) if len(line) <= LONGEST_CAPTION]
    chosen = next(filter(page_breaks.CAPTION.match, short), lines[-1] if lines and lines[-1] in short else "")
    return markdown.plain(chosen.lstrip("# "))


def sheet_of(table: page_breaks.Table, name: str | None, merges: list[Area]) -> Sheet:
    sheet = Sheet(name, table.rows, table.notes, merges=merges, caption=caption_of(table), is_laid_out=True)
    for number, row in enumerate(table.rows):
        for column, cell in enumerate(row):
            if cell.startswith("~~") and markdown.STRUCK.fullmatch(cell):
                row[column] = cell[2:-2]
                sheet.struck.add((number, column))
    if table.first.page:
        sheet.pages = table.pages
        if table.pages[-1] > table.first.page:
            sheet.notes.add("pages", first=table.first.page, last=table.pages[-1])
    return sheet


def joined_tables(text: str) -> list[page_breaks.Table]:
    document = markdown.parse(text)
    pages = page_breaks.Pages(document)
    tables = page_breaks.tables_of(document, pages)
    for table, following in zip_longest(tables, [each.first for each in tables[1:]]):
        add_loose_rows(table, following, pages)
    return tables


def sheets_of(text: str, merges: Sequence[Merges] = ()) -> Iterator[Sheet]:
    """`merges` lists the original's tables in order. The text can have more, such as the figures of a chart."""
    by_height = defaultdict[int, deque[list[Area]]](deque)
    for height, areas in merges:
        by_height[height].append(areas)
    found = []
    for table in joined_tables(text):
        waiting = by_height[len(table.first.rows)]
        areas = waiting.popleft() if waiting else []
        # A single row or column is a box around some text.
        if len(table.rows) > 1 and table.first.width > 1:
            found.append((table, areas if fits(areas, table.rows) else []))
    for number, (table, areas) in enumerate(found, 1):
        yield sheet_of(table, f"Table {number}" if len(found) > 1 else None, areas)
