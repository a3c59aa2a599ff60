"""The tables in JSON and JSON Lines. Each list of records is one, however deep it lies among objects."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from documents.readers.base import check_size
from documents.tables.engine import limits
from documents.tables.engine.sheet import Row, Sheet, as_typed
from documents.tables.engine.sources.cells import cell_of

Keys = tuple[str, ...]

DEEPEST_COLUMN = 4  # levels of objects
MAX_CELLS = 200_000_000
MAX_TABLES = 100
KEY = r'"[^"\n]{0,200}"\s*:\s*'
SIGNS_OF_RECORDS = (
    r"\[\s*[{\[]",  # a list of objects or of rows
    r"\}[ \t\r]*\n\s*\{",  # JSON Lines
    rf"\]\s*,\s*{KEY}\[",  # a list for each column
    r'\{\s*("[^"\n]{0,200}")\s*:[^{}]*+\}[\s}]*+,\s*' + KEY + r"\{\s*\1",  # records under their ids
)
RECORDS = re.compile("|".join(SIGNS_OF_RECORDS))
# Comments and trailing commas, outside strings.
HAND_WRITTEN = re.compile(r'("(?:[^"\\]++|\\.)*+"?)|//[^\n]*|/\*.*?(?:\*/|\Z)|,(?=\s*+[\]}])', re.DOTALL)
FIRST_RECORD = re.compile(r"\s*\{[^\n]*(?:\},? *\n|\Z)")
FIRST_LINE_CHARS = 65_536
BETWEEN_VALUES = re.compile(r"[\s,]+")
DECODER = json.JSONDecoder(strict=False)  # Hand-made files have tabs and line breaks inside strings.


def looks_like_records(head: str) -> bool:
    return RECORDS.search(head) is not None


def leaves(record: Any, depth: int, above: Keys = ()) -> Iterator[tuple[Keys, Any]]:
    for key, value in record.items() if isinstance(record, dict) else [("value", record)]:
        if isinstance(value, dict) and depth > 1:
            yield from leaves(value, depth - 1, (*above, key))
        else:
            yield (*above, key), value


def columns_of(records: Iterable[Any], depth: int) -> tuple[list[Keys], int]:
    """Also counts the records. A null where other records have an object is no column of its own."""
    is_filled: dict[Keys, bool] = {}
    count = 0
    for record in records:
        count += 1
        for keys, value in leaves(record, depth):
            if not is_filled.get(keys):
                is_filled[keys] = value is not None
        if len(is_filled) > limits.COLUMNS:
            return list(is_filled), count
    parents = {keys[:length] for keys in is_filled for length in range(1, len(keys))}
    return [keys for keys, filled in is_filled.items() if filled or keys not in parents], count


def text_of(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else cell_of(value)


def valid(name: str) -> str:
    """JSON can spell half of a surrogate pair, which UTF-8 cannot."""
    return as_typed(name).encode(errors="replace").decode()


def sheet_of(name: str | None, records: Callable[[], Iterable[Any]]) -> Sheet:
    """`records` is read more than once, so that JSON Lines need not fit in memory."""
    # Objects whose keys are ids or dates would give a column each, so they stay JSON.
    for depth in range(DEEPEST_COLUMN, 0, -1):
        columns, count = columns_of(records(), depth)
        if len(columns) <= limits.COLUMNS:
            break
    check_size(len(columns), limits.COLUMNS)
    check_size(len(columns) * count, MAX_CELLS)

    def rows() -> Iterator[Row]:
        yield [valid(".".join(keys)) for keys in columns]
        for record in records():
            values = dict(leaves(record, depth))
            yield [text_of(values.get(keys)) for keys in columns]

    sheet = Sheet(name, rows(), is_records=True)
    if any(len(keys) > 1 for keys in columns):
        sheet.notes.add("nested")
    return sheet


def are_all(kind: type, values: Iterable[Any]) -> bool:
    present = [value for value in values if value is not None]
    return bool(present) and all(isinstance(value, kind) for value in present)


def is_flat(values: Iterable[Any]) -> bool:
    return not any(isinstance(value, list | dict) for value in values)


def holds_records(value: dict[str, Any]) -> bool:
    return any(isinstance(each, list) and are_all(dict, each) for each in value.values())


def records_in_object(value: dict[str, Any]) -> list[Any] | None:
    """The ways of writing a table as an object: names beside rows, a list for each column, or records under keys."""
    names, rows = value.get("columns"), value.get("data", value.get("rows"))
    if isinstance(names, list) and isinstance(rows, list) and are_all(str, names) and are_all(list, rows):
        is_regular = len(set(names)) == len(names) and all(row and len(row) == len(names) for row in rows)
        return [dict(zip(map(str, names), row, strict=True)) for row in rows] if is_regular else None
    parts = list(value.values())
    if len(parts) < 2:
        return None
    if all(isinstance(part, list) and len(part) == len(parts[0]) > 1 and is_flat(part) for part in parts):
        return [dict(zip(value, row, strict=True)) for row in zip(*parts, strict=True)]
    if not all(isinstance(part, dict) and not holds_records(part) for part in parts):
        return None
    shared = set(parts[0]).intersection(*parts)
    if not shared or 2 * len(shared) * len(parts) < sum(map(len, parts)):
        return None
    if all(part.keys() == shared for part in parts) and "0" in shared and all(map(str.isdecimal, shared)):
        # pandas writes each column as an object from row numbers to values.
        return [{name: column[row] for name, column in value.items()} for row in parts[0]]
    label = "key"
    while any(label in part for part in parts):
        label = f"_{label}"
    return [{label: key} | part for key, part in value.items()]


def tables_in(value: Any, keys: Keys = ()) -> Iterator[tuple[Keys, list[Any]]]:
    if isinstance(value, list) and (any(isinstance(each, dict) for each in value) or are_all(list, value)):
        yield keys, value
    elif isinstance(value, dict):
        if records := records_in_object(value):
            yield keys, records
        else:
            for key, each in value.items():
                yield from tables_in(each, (*keys, key))


def decoded(text: str) -> Any:
    """Several values in a row, as jq writes them, are a list."""
    with suppress(ValueError):
        return DECODER.decode(text)
    strict = HAND_WRITTEN.sub(lambda found: found[1] or "", text).strip()
    values, at = list[Any](), 0
    while at < len(strict) or not values:
        value, end = DECODER.raw_decode(strict, at)
        values.append(value)
        at = gap.end() if (gap := BETWEEN_VALUES.match(strict, end)) else end
    return values if len(values) > 1 else values[0]


def sheets_in(content: Any) -> Iterator[Sheet]:
    tables = list(tables_in(content))
    if len(tables) > MAX_TABLES:
        # So many lists are groups of one table, such as a day's orders under each date.
        grouped = [{"key": ".".join(keys), "record": each} for keys, records in tables for each in records]
        tables = [((), grouped)]
    for keys, records in tables:
        name = valid(".".join(keys)) if len(tables) > 1 else None
        if are_all(list, records):
            # Its first row may or may not be a header, as in a CSV.
            yield Sheet(name, [list(map(text_of, row or [])) for row in records])
        else:
            yield sheet_of(name, partial(iter, [record for record in records if record is not None]))


def records_on_lines(path: Path, bad_lines: set[int]) -> Iterator[Any]:
    with path.open(encoding="utf-8", newline="\n") as file:
        for number, line in enumerate(file, 1):
            try:
                value = decoded(line) if line.strip() else []
            except ValueError:
                bad_lines.add(number)
            else:
                yield from value if isinstance(value, list) and (not value or are_all(dict, value)) else [value]


def sheet_of_lines(path: Path) -> Sheet | None:
    """A log may end in half a line, which costs no other record. None if most lines are no records."""
    bad_lines: set[int] = set()
    records = partial(records_on_lines, path, bad_lines)
    sheet = sheet_of(None, records)
    if bad_lines:
        if len(bad_lines) > sum(isinstance(record, dict) for record in records()):
            return None
        sheet.notes.add("bad_lines", count=len(bad_lines), line=min(bad_lines))
    return sheet


def sheets_of(path: Path, *, is_lines: bool) -> Iterator[Sheet]:
    """JSON and JSON Lines are often given each other's extension, so `is_lines` only says which to try first."""
    with path.open(encoding="utf-8") as file:
        starts_with_record = FIRST_RECORD.match(file.read(FIRST_LINE_CHARS)) is not None
    if is_lines and starts_with_record and (sheet := sheet_of_lines(path)):
        yield sheet
        return
    try:
        content = decoded(path.read_text("utf-8"))
    except ValueError:
        if not ((is_lines or starts_with_record) and (sheet := sheet_of_lines(path))):
            raise
        yield sheet
    else:
        yield from sheets_in(content)
