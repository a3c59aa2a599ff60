from dataclasses import replace

import duckdb
import pytest

from documents.filetypes import AUTOMATIC
from documents.sandbox import jobs
from documents.tables.engine.sheet import STORED_NUMBER
from documents.tables.engine.sources import dispatch


@pytest.fixture
def sheets(tmp_path):
    """A file's sheets with their rows as lists. A stored number is written #5."""

    def read(name, data):
        original, text = tmp_path / "original", tmp_path / "text"
        original.write_bytes(data.encode() if isinstance(data, str) else data)
        is_plain = jobs.convert(original, name, text, {}, AUTOMATIC)["plain"]
        return [
            replace(sheet, rows=[[cell.replace(STORED_NUMBER, "#") for cell in row] for row in sheet.rows])
            for sheet in dispatch.sheets_of(text, None if is_plain else original, name, duckdb, tmp_path)
        ]

    return read
