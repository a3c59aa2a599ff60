"""The sheets of an XML Spreadsheet 2003 file."""

import re
from collections.abc import Iterator
from pathlib import Path

from documents.readers.datasets.spreadsheet_xml import Cell, worksheets
from documents.tables.engine.cell_styles import unit_of
from documents.tables.engine.sheet import Area, Row, Sheet, as_typed
from documents.tables.engine.sources.cells import cell_of

NUMBER = re.compile(r"-?(?:(?P<whole>0|[1-9]\d*)|\d*\.\d+(?:E[-+]?\d+)?|\d+E[-+]?\d+)", re.I)


def text_of(cell: Cell) -> str:
    number = NUMBER.fullmatch(cell.text.strip()) if cell.is_number else None
    return cell_of(int(number[0]) if number["whole"] else float(number[0])) if number else as_typed(cell.text)


def sheets_of(path: Path) -> Iterator[Sheet]:
    for worksheet in worksheets(path.read_bytes()):
        rows: list[Row] = []
        sheet = Sheet(worksheet.name, rows, is_laid_out=True)
        for cell in worksheet.cells:
            place = (cell.row, cell.column)
            rows += [[] for _ in range(cell.row + 1 - len(rows))]
            rows[-1] += [""] * (cell.column - len(rows[-1])) + [text_of(cell)]
            if cell.rows_below or cell.columns_beside:
                sheet.merges.append(Area(*place, cell.row + cell.rows_below, cell.column + cell.columns_beside))
            if cell.style.is_struck:
                sheet.struck.add(place)
            if cell.style.indent:
                sheet.indents[place] = cell.style.indent
            if cell.is_number and (unit := unit_of(cell.style.number_format)):
                sheet.units[place] = unit
        if worksheet.has_hidden_cells:
            sheet.notes.add("hidden")
        yield sheet
