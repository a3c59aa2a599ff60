"""Delimited text in which a spreadsheet finds no formula. An apostrophe in front makes a cell text."""

import re
from collections import Counter

from documents.tables.engine.delimited import DECLARATION, DELIMITERS, HEAD_CHARS, delimiter_of
from documents.tables.engine.numbers import parts_of

FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
BREAKS = f"{DELIMITERS}\r\n"
# Inside a cell, a sign is usually prose. It counts only if a function or a program is called after it.
INNER_FORMULA = rf"(?= *+=| *+[+\-@][^{BREAKS}]*?[a-zA-Z]\d*+[(|])"
HARMLESS = re.compile(r"-+|[-+]\d+(\.\d+)?[eE][-+]?\d+")


def without_inner_formulas(text: str, delimiter: str) -> str:
    """Excel splits at its own language's delimiter, whichever the file has, and quotes then protect nothing."""
    others = BREAKS.replace(delimiter, "")
    return re.sub(rf'[{others}]"*+{INNER_FORMULA}', r"\g<0>'", text)


def cell_as_text(cell: str) -> str:
    """Guard a cell that has yet to be written into a file with commas."""
    return without_inner_formulas(f"'{cell}" if FORMULA.match(cell) else cell, ",")


def is_formula(value: str) -> bool:
    bare = value.strip()
    return bool(FORMULA.match(value)) and not (parts_of(bare) or HARMLESS.fullmatch(bare))


def guarded(cell: re.Match[str]) -> str:
    is_quoted = cell["quoted"] is not None
    value = cell["quoted"].replace('""', '"') + cell["rest"] if is_quoted else cell["rest"].lstrip(' "')
    start = cell[0].index('"') + 1 if cell[0].lstrip(" ").startswith('"') else 0
    return f"{cell[0][:start]}'{cell[0][start:]}" if is_formula(value) else cell[0]


def delimiter_in(text: str) -> str:
    if declared := DECLARATION.match(text):
        if declared[1] not in DELIMITERS:
            raise ValueError("The delimiter has to be a comma, a semicolon, a tab or |.")
        return declared[1]
    found = delimiter_of(re.findall(r"[^\r\n]+", text[:HEAD_CHARS]))
    return found if found in DELIMITERS else ";"  # A single column may have decimal commas.


def file_as_text(content: str) -> str:
    """Numbers, quoting and line ends stay as they were written."""
    text = content.removeprefix("\ufeff")
    mark, delimiter = content.removesuffix(text), delimiter_in(text)
    # Excel takes a file that starts like this for SYLK, whose formulas have another form.
    text = re.sub(r"\AID(?=;P)", '"ID"', text)
    return mark + without_inner_formulas(cells_between(delimiter).sub(guarded, text), delimiter)


def cells_between(delimiter: str) -> re.Pattern[str]:
    return re.compile(rf'(?:"(?P<quoted>(?:[^"]|"")*+)")?(?P<rest>[^{delimiter}\r\n]*)')


def formulas_in(text: str) -> Counter[str]:
    """Return, with their apostrophes, the cells that `file_as_text` changes."""
    cells = cells_between(delimiter_in(text))
    after, before = (Counter(cell[0] for cell in cells.finditer(each)) for each in (file_as_text(text), text))
    return after - before
