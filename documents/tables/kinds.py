"""Which files hold tables, and whether those are built at once or on request."""

import re
from pathlib import Path

from documents.filetypes import DELIMITED, extension
from documents.models import StoredFile, TableState, TextSource
from documents.tables.engine import delimited
from documents.tables.engine.sources.extensions import DATABASES, DOCUMENTS, JSON, JSON_LINES, WORKBOOKS
from documents.tables.engine.sources.json_records import looks_like_records

# These extensions may hold a table, so check the content.
SOMETIMES_DELIMITED = {"txt", "dat"}
SOMETIMES_DATABASE = {"db", "db3", "xml"}
# The line under the header of a Markdown table with two or more columns.
TABLE_RULE = re.compile(rb"\| ?--- ?\| ?--- ?\|")


def is_surely_tabular(name: str) -> bool:
    return extension(name) in WORKBOOKS | DELIMITED | DATABASES | JSON_LINES


def opens_as_table(name: str) -> bool:
    """A report is previewed as a report, even when it has tables."""
    return extension(name) not in DOCUMENTS | JSON


def needs_original(file: StoredFile) -> bool:
    """A PDF's text holds all that is known of its tables."""
    return file.text_source == TextSource.CONVERTED and extension(file.name) != "pdf"


def state_for(file: StoredFile, text: str | None = None) -> TableState | None:
    """The state of a file whose tables are not built. Pass its text, or the start of it, once that is known."""
    kind = extension(file.name)
    head = None if text is None else text[: delimited.HEAD_CHARS]
    may_be_converted = head is None or file.text_source == TextSource.CONVERTED
    if kind in DOCUMENTS:
        return TableState.ON_REQUEST if may_be_converted else None
    if kind in JSON:
        return TableState.ON_REQUEST if head is None or looks_like_records(head) else None
    if kind in SOMETIMES_DATABASE:
        return TableState.DUE if may_be_converted else None
    if kind in SOMETIMES_DELIMITED:
        return TableState.DUE if head is None or delimited.looks_delimited(head) else None
    return TableState.DUE if is_surely_tabular(file.name) else None


def state_once_read(file: StoredFile, text: Path) -> TableState | None:
    """Most reports have no table, and are never offered as one."""
    with text.open(encoding="utf-8") as lines:
        state = state_for(file, lines.read(delimited.HEAD_CHARS))
    if state and extension(file.name) in DOCUMENTS and not TABLE_RULE.search(text.read_bytes()):
        return None
    return state
