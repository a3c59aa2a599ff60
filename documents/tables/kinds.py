"""Which files hold tables."""

from documents.filetypes import DELIMITED, extension
from documents.models import StoredFile, TableState
from documents.tables.engine import delimited

WORKBOOKS = {"xlsx", "xlsm", "xltx", "xlsb", "xls", "ods"}
# Only a look at the text tells.
SOMETIMES_DELIMITED = {"txt", "dat"}


def is_surely_tabular(name: str) -> bool:
    return extension(name) in WORKBOOKS | DELIMITED


def state_for(file: StoredFile, text: str | None = None) -> TableState | None:
    """Of a file whose tables have not been built. With its text, or the start of it, the answer is sure."""
    if extension(file.name) not in SOMETIMES_DELIMITED:
        return TableState.DUE if is_surely_tabular(file.name) else None
    return TableState.DUE if text is None or delimited.looks_delimited(text[: delimited.HEAD_CHARS]) else None
