"""The engine's readings, without a server between, since there are many."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

import duckdb
import openpyxl

from documents.tables.engine.building import build
from documents.tables.notes import in_words
from tests import samples

database = duckdb.connect()


@dataclass
class Built:
    entry: dict
    rows: list
    auxiliary: dict

    @property
    def columns(self):
        return self.entry["columns"]

    @property
    def kinds(self):
        return {note["kind"] for note in self.entry["notes"]}

    @property
    def notes(self):
        return " ".join(map(in_words, self.entry["notes"]))

    def column(self, which):
        return [row[self.columns.index(which) if isinstance(which, str) else which] for row in self.rows]

    def sum(self, which):
        return sum(filter(None, self.column(which)))


def workbook(rows, merges=()):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for area in merges:
        book.active.merge_cells(area)
    return book


def read_all(source, corrections=None):
    """The tables of data in a CSV's text, or in a workbook or its bytes, each with its auxiliary tables by role."""
    with tempfile.TemporaryDirectory() as scratch:
        folder, is_text = Path(scratch), isinstance(source, str)
        (folder / "text").write_text(source if is_text else "", encoding="utf-8", newline="")
        original = None if is_text else folder / "original"
        if original:
            original.write_bytes(source if isinstance(source, bytes) else samples.saved(source))
        tables = {}
        for entry in build(folder / "text", original, "a.csv" if is_text else "a.xlsx", folder, corrections):
            rows = database.execute("FROM read_parquet(?)", [str(folder / entry["file"])]).fetchall()
            if entry["auxiliary"]:
                tables[entry["of"]].auxiliary[entry["role"]] = Built(entry, rows, {})
            else:
                tables[entry["key"]] = Built(entry, rows, {})
        return list(tables.values())


def read(source, corrections=None):
    [table] = read_all(source, corrections)
    return table
