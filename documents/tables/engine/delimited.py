"""CSV and its relatives, from text that is already decoded."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from documents.tables.engine.sheet import Notes, Row, Sheet, as_typed

HEAD_CHARS = 65_536
LINES_TO_JUDGE_BY = 100
# Of two that fit equally well, the earlier is the less likely to be there by chance.
DELIMITERS = "\t;|,"
DECLARATION = re.compile(r'"?sep=(.)"?[^\S\n]*\n', re.I)
NUMBER_WITH_COMMA = re.compile(r"\W*\d[\d. ]*,\d+\W*")
NAMES = {"\t": "tab"}


def split(lines: Iterator[str] | list[str], delimiter: str, *, strict: bool = False) -> Iterator[Row]:
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def evenness(lines: list[str], delimiter: str) -> tuple[float, int]:
    """The share of the rows that have the commonest number of several cells, and that number."""
    widths = Counter(len(row) for row in split(lines, delimiter) if row)
    width, rows = next(((width, rows) for width, rows in widths.most_common() if width > 1), (1, 0))
    return rows / max(widths.total(), 1), width


def whole_lines(head: str) -> list[str]:
    lines = re.findall(r".*\n|.+", head)
    return lines[:-1] if len(head) >= HEAD_CHARS and len(lines) > 1 else lines


def looks_delimited(head: str) -> bool:
    """For a file whose name does not say so. Prose has commas too, so only tabs get the benefit of the doubt."""
    lines = [line for line in whole_lines(head) if line.strip()][:LINES_TO_JUDGE_BY]
    share, _width = evenness(lines, "\t")
    is_indented = sum(line.startswith("\t") for line in lines) > len(lines) / 2
    if DECLARATION.match(head) or (share > 0.6 and len(lines) > 1 and not is_indented):
        return True
    fits = (evenness(lines, each) for each in ";|," if f"{each} " not in "".join(lines[:1]))
    return len(lines) > 2 and any(share > 0.95 and width > 1 for share, width in fits)


def delimiter_of(lines: list[str]) -> str:
    filled = [line.strip() for line in lines if line.strip()]
    best = max(DELIMITERS, key=lambda delimiter: evenness(filled, delimiter)[0])
    is_one_column = evenness(filled, best)[0] < 0.2 or (
        best == ","
        and "," not in filled[0]
        and all(NUMBER_WITH_COMMA.fullmatch(line) for line in filled if "," in line)
    )
    return "\x1f" if is_one_column else best


def has_sound_quotes(path: Path, skip: int, delimiter: str) -> bool:
    """Unsound ones let a cell swallow the rows after it."""
    with path.open(encoding="utf-8", newline="\n") as file:
        try:
            rows = split(islice(file, skip, None), delimiter, strict=True)
            # Files with tabs seldom quote, so two stray marks can pair up. No real cell has both a tab and a break.
            return not any(delimiter == "\t" and any("\t" in cell and "\n" in cell for cell in row) for row in rows)
        except csv.Error:
            return False


def cells_of(line: str, delimiter: str) -> Row:
    try:
        return next(split([line], delimiter, strict=True), [])
    except csv.Error:
        return line.split(delimiter)


def rows_in(path: Path, skip: int, delimiter: str, notes: Notes) -> Iterator[Row]:
    is_sound = has_sound_quotes(path, skip, delimiter)
    if not is_sound:
        notes.add("stray_quotes")
    with path.open(encoding="utf-8", newline="\n") as file:
        lines = map(as_typed, islice(file, skip, None))
        if is_sound:
            yield from split(lines, delimiter)
        else:
            yield from (cells_of(line.rstrip("\n"), delimiter) for line in lines)


def sheet_of(path: Path) -> Sheet:
    csv.field_size_limit(2**31 - 1)
    with path.open(encoding="utf-8", newline="\n") as file:
        head = file.read(HEAD_CHARS)
    declared, notes = DECLARATION.match(head), Notes()
    delimiter = declared[1] if declared else delimiter_of(whole_lines(head))
    if delimiter not in ",\x1f":
        notes.add("delimiter", delimiter=NAMES.get(delimiter, delimiter))
    return Sheet(None, rows_in(path, int(bool(declared)), delimiter, notes), notes)
