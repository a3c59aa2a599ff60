"""From a file to a typed Parquet file for each of its tables."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePath

import duckdb

from documents.readers import limits as reading_limits
from documents.tables.engine import delimited, entries, limits
from documents.tables.engine.corrections import Correction, corrected, fingerprint_of
from documents.tables.engine.database import connect, rows_of
from documents.tables.engine.flat_files import FlatFile, NotFlat, is_long
from documents.tables.engine.parquet import Entry, Folder
from documents.tables.engine.sheet import Sheet, TypedTable
from documents.tables.engine.sources import dispatch
from documents.tables.engine.structure.frames import Frame, frames_of
from documents.tables.engine.structure.grid import Grid
from documents.tables.engine.table import Table, TableReader, breakdowns_of

MAX_NAME_CHARS = 60
MAX_CAPTION_CHARS = 200


def words_of(part: str) -> str:
    kept = (
        each if unicodedata.category(each)[0] in "LNM" else " " for each in unicodedata.normalize("NFKC", part).lower()
    )
    return "_".join("".join(kept).split())[:MAX_NAME_CHARS].strip("_")


def tables_on(grid: Grid) -> Iterator[Table]:
    """As they are read without corrections."""
    frames = frames_of(grid)
    if len(frames) > limits.TABLES_OF_A_SHEET:
        grid.sheet.notes.add("many_tables", count=len(frames))
        frames = [Frame(grid.whole._replace(left=frames[0].area.left), frames[0].head)]
    for frame in frames:
        table = TableReader(grid, frame, {}, {}).read()
        if table.breakdowns and len(parts := breakdowns_of(grid, table)) > 1:
            for part in parts:
                breakdown = TableReader(grid, part, {}, {}).read()
                breakdown.notes.add("breakdown")
                yield breakdown
        elif table.names:
            yield table


def lies_within(inner: Frame, outer: Frame) -> bool:
    body, area = inner.body, outer.body
    return area.top <= body.top and area.left <= body.left and body.bottom <= area.bottom and body.right <= area.right


@dataclass
class Builder:
    folder: Folder
    file_name: str
    corrections: dict[str, Correction]

    def __post_init__(self) -> None:
        reserved = "SELECT keyword_name FROM duckdb_keywords() WHERE keyword_category != 'unreserved'"
        self.reserved = {word for (word,) in rows_of(self.folder.database, reserved)}

    def name_for(self, *parts: str | None) -> str:
        """Gives a name that SQL takes without quotes."""
        given = (words_of(part) for part in (PurePath(self.file_name).stem, *parts) if part)
        name = "_".join(dict.fromkeys(filter(None, given))) or "table"
        return f"t_{name}" if re.match("[0-9]", name) or name in self.reserved else name

    def identity(self, sheet: str | None, number: int = 1, caption: str = "") -> Entry:
        """A sheet's first table is named for the sheet alone."""
        name = self.name_for(sheet, (words_of(caption) or str(number)) if number > 1 else None)
        return {"name": name, "sheet": sheet, "key": f"{sheet or ''}#{number}", "caption": caption[:MAX_CAPTION_CHARS]}

    def of_typed(self, table: TypedTable) -> list[Entry]:
        facts: Entry = {"auxiliary": False, "role": "data", "notes": table.notes, "left_out": {}, "casts": {}}
        no_cells: Entry = {"range": None, "header_rows": 0, "header": "", "source_rows": None, "set_aside": []}
        return [
            self.folder.write_query(table.select) | self.identity(table.name) | facts | no_cells | {"corrected": False}
        ]

    def of_flat_file(self, text: Path) -> list[Entry]:
        """Gives nothing for a file that has to be read as a whole."""
        try:
            flat = FlatFile(self.folder, delimited.sheet_of(text))
            written, auxiliary = flat.entries()
        except NotFlat:
            return []
        header = fingerprint_of(flat.grid, flat.frame)
        data = written | self.identity(None, 1, flat.frame.caption) | {"header": header, "corrected": False}
        return [data, *(entries.as_auxiliary(entry, role, data) for role, entry in auxiliary.items())]

    def readings(self, grid: Grid) -> list[tuple[Table, Entry]]:
        found = []
        captions: Counter[str] = Counter()
        for number, table in enumerate(tables_on(grid), 1):
            facts = self.identity(grid.sheet.name, number, table.frame.caption or grid.sheet.caption)
            captions[caption := facts["caption"]] += 1
            if caption and captions[caption] > 1:
                facts["caption"] = f"{caption} ({captions[caption]})"
            facts["header"] = fingerprint_of(grid, table.frame)
            correction = self.corrections.get(facts["key"], {})
            facts["corrected"] = bool(correction) and correction.get("header", facts["header"]) == facts["header"]
            reading = corrected(grid, table.frame, correction) if facts["corrected"] else table
            found.append((reading if reading.names else table, facts))
        # A range that the user has widened over another table takes its place.
        widened = [table.frame for table, facts in found if facts["corrected"]]
        return [
            (table, facts)
            for table, facts in found
            if facts["corrected"] or not any(lies_within(table.frame, frame) for frame in widened)
        ]

    def of_sheet(self, sheet: Sheet) -> list[Entry]:
        grid, folder = Grid(sheet), self.folder
        data: list[Entry] = []
        auxiliary: list[Entry] = []
        for table, facts in self.readings(grid):
            data.append(entry := entries.data_entry(folder, table) | facts)
            extras = {
                "set_aside": entries.set_aside_entry(folder, grid, table),
                "odd_cells": entries.odd_cells_entry(folder, table),
            }
            auxiliary += [entries.as_auxiliary(extra, role, entry) for role, extra in extras.items() if extra]
        if data and not sheet.is_records:
            auxiliary.append(entries.as_auxiliary(entries.cells_entry(folder, grid), "cells", data[0]))
        return data + auxiliary


def build(
    text: Path, workbook: Path | None, file_name: str, folder: Path, corrections: dict[str, Correction] | None = None
) -> list[Entry]:
    """`workbook` is the original file, where its text does not hold all that is needed."""
    found: list[Entry] = []
    with connect(reading_limits.MEMORY_BYTES // 2) as database:
        builder = Builder(Folder(database, folder), file_name, corrections or {})
        try:
            is_delimited = dispatch.is_delimited(workbook, file_name)
            if is_delimited and not corrections and is_long(text) and (flat := builder.of_flat_file(text)):
                return flat
            for sheet in dispatch.sheets_of(text, workbook, file_name, database, folder):
                found += builder.of_typed(sheet) if isinstance(sheet, TypedTable) else builder.of_sheet(sheet)
        except duckdb.OutOfMemoryException:
            raise MemoryError from None
    return found
