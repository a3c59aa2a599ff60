"""A page of a table as the grid shows it: each row with its number in the sheet, and set-aside rows in their places."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any

from django.utils.translation import gettext_lazy as _

from documents.tables import querying
from documents.tables.catalog import Catalog, Table
from documents.tables.corrections import parse_range

REASONS = {
    "total": _("Total"),
    "part": _("Included in another row"),
    "rate": _("Rate or average"),
    "struck": _("Struck out"),
    "header": _("Header"),
    "details": _("About the columns"),
    "section": _("Section"),
    "remark": _("Remark"),
    "user": _("Set aside by you"),
}
# Such rows have values in the table's columns. The others are shown as one line of text.
WITH_VALUES = {"total", "part", "rate", "struck", "user"}


@dataclass(frozen=True)
class Row:
    cells: Sequence[Any]
    number: int | None = None
    # "data", "aside", "header" or "outside"
    kind: str = "data"
    reason: str = ""
    text: str = ""
    # By a column's position: text that the table holds as NULL, or that lies outside its range.
    ignored: dict[int, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Page:
    columns: list[str]
    decimals: list[int | None]
    rows: list[Row]


def source_rows(table: Table) -> Iterator[int]:
    return chain.from_iterable(range(first, last + 1) for first, last in table.entry["source_rows"])


def rows_between(tables: Sequence[Table], auxiliary: Table | None, after: int, through: int | None) -> list[list[Any]]:
    """An auxiliary table's last three columns are its own, and the first of them is the row's number."""
    if auxiliary is None:
        return []
    number = f"#{len(auxiliary.entry['columns']) - 2}"
    within = f"{number} > {after}" + (f" AND {number} <= {through}" if through else "")
    return querying.query_over(tables, f'SELECT * FROM "{auxiliary.name}" WHERE {within}').rows


def page_of_table(known: Catalog, table: Table, start: int, size: int) -> Page:
    set_aside, odd_cells = known.auxiliary(table, "set_aside"), known.auxiliary(table, "odd_cells")
    tables = [each for each in (table, set_aside, odd_cells) if each]
    result = querying.query_over(tables, f'SELECT * FROM "{table.name}" LIMIT {size} OFFSET {start}')
    if table.entry["source_rows"] is None:
        return Page(result.columns, result.decimals, [Row(cells) for cells in result.rows])
    after, *numbers = islice(chain([0], source_rows(table)), start, start + len(result.rows) + 1)
    through = numbers[-1] if start + len(numbers) < table.entry["rows"] else None
    rows = {number: Row(cells, number) for number, cells in zip(numbers, result.rows, strict=True)}
    for *_cells, number, column, text in rows_between(tables, odd_cells, after, through):
        if number in rows:
            rows[number].ignored[result.columns.index(column)] = text
    for *cells, number, reason, text in rows_between(tables, set_aside, after, through):
        rows[number] = Row(cells if reason in WITH_VALUES else [], number, "aside", str(REASONS[reason]), text or "")
    return Page(result.columns, result.decimals, [rows[number] for number in sorted(rows)])


def page_of_cells(cells: Table, table: Table, start: int, size: int) -> Page:
    """The sheet as it is written, marked with how `table` reads it."""
    result = querying.query_over([cells], f'SELECT * FROM "{cells.name}" LIMIT {size} OFFSET {start}')
    within, reasons, letters = parse_range(table.entry["range"]), dict(table.entry["set_aside"]), result.columns[1:]
    outside = [at for at, name in enumerate(letters) if not within.has_column(name)]
    rows = []
    for number, *texts in result.rows:
        if not within.has_row(number):
            kind, reason = "outside", ""
        elif number < within.first_row + table.entry["header_rows"]:
            kind, reason = "header", str(REASONS["header"])
        else:
            kind, reason = ("aside", str(REASONS[reasons[number]])) if number in reasons else ("data", "")
        rows.append(Row(texts, number, kind, reason, ignored={at: texts[at] for at in outside if texts[at]}))
    return Page(letters, [], rows)
