"""The user's corrections to how a file's tables are read. The file keeps them, and each build applies them."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from django.db import transaction
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from core.errors import Conflict, Unprocessable
from core.users import AuthUser
from documents.activity import record_reading
from documents.models import StoredFile, TableState
from documents.search.collection import Files
from documents.tables import building, catalog, querying
from documents.tables.catalog import Catalog, Table

RANGE = re.compile(r"([A-Z]{1,3})([1-9][0-9]{0,7}):([A-Z]{1,3})([1-9][0-9]{0,7})?")
MAX_HEADER_ROWS = 10
MAX_ROWS = 1000
TYPES = ("text", "number", "date", "duration")
ORDERS = ("day", "month", "year")
MARKS = (".", ",")

# Any of range, header_rows, rows ([{row, data}]) and columns ({name: {type, order, mark}}). None means automatic.
Change = Mapping[str, Any]


class CellRange(NamedTuple):
    first_column: str
    first_row: int
    last_column: str
    last_row: int | None  # None reaches to the end of the sheet.

    def __str__(self) -> str:
        return f"{self.first_column}{self.first_row}:{self.last_column}{self.last_row or ''}"

    def has_column(self, letters: str) -> bool:
        first, last = self.first_column, self.last_column
        return (len(first), first) <= (len(letters), letters) <= (len(last), last)

    def has_row(self, row: int) -> bool:
        return self.first_row <= row <= (self.last_row or row)


def parse_range(text: str) -> CellRange:
    if found := RANGE.fullmatch(re.sub(r"[\s$]", "", text).upper()):
        cells = CellRange(found[1], int(found[2]), found[3], int(found[4]) if found[4] else None)
        if cells.has_column(cells.first_column) and cells.has_row(cells.first_row):
            return cells
    raise Unprocessable(_("A range goes from its top left cell to its bottom right one, such as A3:F20."))


def first_label(cells: Table, within: CellRange, rows: str) -> tuple[int, str] | None:
    """The number and the first text of the first of these `rows` that has a cell in the range's columns."""
    columns = ", ".join(f'"{name}"' for name in cells.entry["columns"][1:] if within.has_column(name))
    sql = f'SELECT source_row, coalesce({columns}) AS label FROM "{cells.name}" WHERE {rows} AND label NOTNULL'
    found = querying.query_over([cells], f"{sql} ORDER BY 1 LIMIT 1").rows if columns else []
    return (found[0][0], found[0][1]) if found else None


def range_to_store(cells: Table, wanted: CellRange) -> dict[str, str]:
    """A replacement may have more rows, so the end is left open, or is tied to the label of the row below it."""
    first = first_label(cells, wanted, f"source_row >= {wanted.first_row}")
    if first is None or not wanted.has_row(first[0]):
        raise Unprocessable(_("The range %(range)s has no cells.") % {"range": wanted})
    below = wanted.last_row and first_label(cells, wanted, f"source_row > {wanted.last_row}")
    return {"range": str(wanted), "before": below[1]} if below else {"range": str(wanted._replace(last_row=None))}


def rows_to_store(cells: Table, within: CellRange, earlier: list[Any], wanted: list[Any]) -> list[dict[str, Any]]:
    """A row's label finds it again in a replacement, where it may have moved."""
    rows = {each["row"]: each for each in earlier}
    if len({*rows, *(each["row"] for each in wanted if each["data"] is not None)}) > MAX_ROWS:
        raise Unprocessable(_("Up to %(limit)d rows of a table can be corrected.") % {"limit": MAX_ROWS})
    for each in wanted:
        row = each["row"]
        if each["data"] is None:
            rows.pop(row, None)
        elif within.has_row(row) and (found := first_label(cells, within, f"source_row = {row:d}")):
            rows[row] = {"row": row, "label": found[1], "data": each["data"]}
        else:
            raise Unprocessable(_("Row %(row)d has no cells in the range %(range)s.") % {"row": row, "range": within})
    return [rows[row] for row in sorted(rows)]


def changed(known: Catalog, table: Table, change: Change) -> dict[str, Any]:
    """The table's correction, in the form that the engine takes, once the change is made."""
    cells = known.auxiliary(table, "cells")
    if table.is_auxiliary or not table.entry["range"] or cells is None:
        raise Unprocessable(_("The reading of “%(name)s” cannot be corrected.") % {"name": table.name})
    correction = table.correction
    if "range" in change:
        correction |= {"range": None, "before": None}
        correction |= range_to_store(cells, parse_range(change["range"])) if change["range"] else {}
    if "header_rows" in change:
        correction["header_rows"] = change["header_rows"]
    within = parse_range(change.get("range") or table.entry["range"])
    correction["rows"] = rows_to_store(cells, within, correction.get("rows", []), change.get("rows", []))
    columns, spellings = dict(correction.get("columns", {})), {name.casefold(): name for name in table.entry["columns"]}
    for name, choice in change.get("columns", {}).items():
        if name.casefold() not in spellings:
            raise Unprocessable(_("“%(table)s” has no column “%(name)s”.") % {"table": table.name, "name": name[:100]})
        columns[spellings[name.casefold()]] = choice and dict(choice)
    correction["columns"] = {name: choice for name, choice in columns.items() if choice}
    chosen = {key: value for key, value in correction.items() if key != "header" and value not in (None, [], {})}
    return chosen and chosen | {"header": table.entry["header"]}


def read_tables(
    user: AuthUser,
    file: StoredFile,
    collections: Sequence[Files],
    changes: Mapping[str, Change],
    *,
    reset: bool = False,
) -> None:
    """Have the file's tables built with these changes. Without any, a failed build is tried again.

    The changes go by the names that the tables have among `collections`. `reset` forgets all of the file's corrections.
    """
    known = catalog.built_for(collections, file) if changes else Catalog()
    tables = {table.name: table for table in known.of_file(file)}
    corrected = {}
    for name, change in changes.items():
        if name.lower() not in tables:
            missing = _("“%(file)s” has no table “%(name)s”.") % {"file": file.name, "name": name[:100]}
            raise Conflict(_("Some files are still being read.")) if file in known.pending else Unprocessable(missing)
        corrected[tables[name.lower()].key] = changed(known, tables[name.lower()], change)
    with transaction.atomic():
        if corrected or reset:
            record_reading(user, file)
        row = type(file).live().filter(pk=file.pk)
        stored = get_object_or_404(row.select_for_update().only("table_corrections")).table_corrections
        if corrected and any(table.file.table_corrections != stored for table in tables.values()):
            raise Conflict(_("The reading was changed meanwhile. Look at it again."))
        wanted = {} if reset else {key: each for key, each in (stored | corrected).items() if each}
        if wanted != stored:
            row.update(table_corrections=wanted, table_state=TableState.DUE)
            building.queue(file)
        else:
            building.request_build(file)
