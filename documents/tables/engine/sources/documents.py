"""The tables of PDFs, Word files, slides, e-mails and web pages, taken from the text that was read for the agent."""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence

from documents.readers.remarks import without_remarks
from documents.tables.engine.sheet import Area, Sheet
from documents.tables.engine.sources import markdown, page_breaks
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
    sheet = Sheet(name, table.rows, merges=merges, caption=caption_of(table), is_laid_out=True)
    for number, row in enumerate(table.rows):
        for column, cell in enumerate(row):
            if cell.startswith("~~") and markdown.STRUCK.fullmatch(cell):
                row[column] = cell[2:-2]
                sheet.struck.add((number, column))
    if table.first.page:
        sheet.pages = table.pages
        if table.last.page > table.first.page:
            sheet.notes.add("pages", first=table.first.page, last=table.last.page)
    if table.unread_page:
        sheet.notes.add("loose_rows", page=table.unread_page)
    return sheet


def sheets_of(text: str, merges: Sequence[Merges] = ()) -> Iterator[Sheet]:
    """`merges` lists the original's tables in order. The text can have more, such as the figures of a chart."""
    by_height = defaultdict[int, deque[list[Area]]](deque)
    for height, areas in merges:
        by_height[height].append(areas)
    found = []
    for table in page_breaks.tables_of(markdown.parse(text)):
        waiting = by_height[len(table.first.rows)]
        areas = waiting.popleft() if waiting else []
        # A single row or column is a box around some text.
        if len(table.rows) > 1 and table.first.width > 1:
            found.append((table, areas if fits(areas, table.rows) else []))
    for number, (table, areas) in enumerate(found, 1):
        yield sheet_of(table, f"Table {number}" if len(found) > 1 else None, areas)
