"""What is stored of a table: its data, and the auxiliary tables that keep every other row and cell within reach."""

from collections.abc import Iterable
from itertools import chain, repeat

import numpy as np

from documents.tables.engine.columns import read_alike
from documents.tables.engine.corrections import letters_of, range_of, top_of
from documents.tables.engine.database import identifier
from documents.tables.engine.parquet import Entry, Folder
from documents.tables.engine.shapes import Typed
from documents.tables.engine.sheet import Notes
from documents.tables.engine.structure.grid import Grid, Rows, Texts
from documents.tables.engine.structure.names import free_name
from documents.tables.engine.table import Table, picked

MAX_LISTED = 5000
MAX_ODD_ROWS_CELLS = 5_000_000


def values_of(cells: Texts, typed: Typed) -> Iterable[str]:
    return cells if typed.type == "VARCHAR" else map(typed.values.get, cells, repeat(""))


def runs_of(rows: Rows) -> list[list[int]] | None:
    starts = np.flatnonzero(np.diff(rows, prepend=-2) != 1)
    if len(starts) > MAX_LISTED:
        return None
    return list((np.column_stack([rows[starts], rows[np.roll(starts, -1) - 1]]) + 1).tolist())


def odd_places(table: Table) -> dict[int, Rows]:
    """By column, the places of the rows of data whose cell does not fit its type."""
    return {
        at: np.flatnonzero(np.fromiter(map(typed.odd.__contains__, cells), bool, len(cells)) & table.is_data)
        for at, (cells, typed) in enumerate(zip(table.cells, table.types, strict=True))
        if typed.odd
    }


def data_entry(folder: Folder, table: Table) -> Entry:
    is_data = table.is_data
    columns = (values_of(picked(cells, is_data), typed) for cells, typed in zip(table.cells, table.types, strict=True))
    return folder.write(table.names, [typed.type for typed in table.types], columns) | facts_of(table)


def facts_of(table: Table) -> Entry:
    is_data, frame = table.is_data, table.frame
    return {
        "auxiliary": False,
        "role": "data",
        "notes": table.notes,
        "range": range_of(frame),
        "header_rows": frame.head.start - top_of(frame),
        "source_rows": runs_of(table.rows[is_data]),
        "set_aside": [[row + 1, reason] for row, reason in sorted(table.set_aside.items())[:MAX_LISTED]],
        "left_out": {table.names[at]: len(places) for at, places in odd_places(table).items()},
        "casts": {
            name: typed.cast.replace("{}", identifier(name))
            for name, typed in zip(table.names, table.types, strict=True)
            if typed.cast
        },
    }


def with_extras(folder: Folder, table: Table, places: Rows, types: list[Typed], extras: dict[str, list[str]]) -> Entry:
    """Some of the table's rows, each with its number on the sheet and the `extras`."""
    names = table.names[: len(types)]
    for name in ("source_row", *extras):
        names = [*names, free_name(name, names)]
    columns = [values_of(cells[places], typed) for cells, typed in zip(table.cells, types, strict=False)]
    kinds = [*(typed.type for typed in types), "BIGINT", *["VARCHAR"] * len(extras)]
    return folder.write(names, kinds, [*columns, map(str, (table.rows[places] + 1).tolist()), *extras.values()])


def set_aside_entry(folder: Folder, grid: Grid, table: Table) -> Entry | None:
    if not len(places := np.flatnonzero(~table.is_data)):
        return None
    rows = table.rows[places].tolist()
    extras = {
        "set_aside_as": [table.set_aside[row] for row in rows],
        "row_text": [grid.line(row, table.frame.area) for row in rows],
    }
    types = [read_alike(cells[places].tolist(), typed) for cells, typed in zip(table.cells, table.types, strict=True)]
    return with_extras(folder, table, places, types, extras)


def odd_cells_entry(folder: Folder, table: Table) -> Entry | None:
    odd = sorted((place, at) for at, places in odd_places(table).items() for place in places.tolist())
    if not odd:
        return None
    extras = {
        "odd_column": [table.names[at] for _place, at in odd],
        "odd_text": [table.cells[at][place] for place, at in odd],
    }
    # A whole row for each odd cell would grow with the square of a wide table's width.
    types = table.types[: max(MAX_ODD_ROWS_CELLS // len(odd), 1)]
    return with_extras(folder, table, np.array([place for place, _at in odd]), types, extras)


def cells_entry(folder: Folder, grid: Grid) -> Entry:
    is_filled = np.asarray(grid.kinds.any(axis=1))
    rows, columns = grid.filled_rows(grid.whole), range(grid.filled_columns(grid.whole)[-1] + 1)
    return folder.write(
        ["source_row", *map(letters_of, columns)],
        ["BIGINT", *["VARCHAR"] * len(columns)],
        chain([map(str, (rows + 1).tolist())], (picked(grid.text[:, column], is_filled) for column in columns)),
    )


def as_auxiliary(entry: Entry, role: str, parent: Entry) -> Entry:
    return entry | {
        "name": f"{parent['name']}_{role}",
        "sheet": parent["sheet"],
        "key": f"{parent['key']}/{role}",
        "of": parent["key"],
        "auxiliary": True,
        "role": role,
        "caption": "",
        "notes": Notes(),
    }
