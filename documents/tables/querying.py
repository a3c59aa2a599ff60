"""Running one SELECT over a catalogue's tables."""

import difflib
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Any

from django.db import connection
from django.template.defaultfilters import filesizeformat
from django.utils.translation import gettext as _

from core.errors import Unprocessable
from documents.models import StoredFile, TableState
from documents.readers.results import Cause, Refusal
from documents.search.collection import Files
from documents.tables import catalog, caveats
from documents.tables.catalog import AnyTable, Catalog, Table
from documents.tables.engine import limits
from documents.tables.pool import Cancelled, pool

NEAREST_TABLES = 5
NEAREST_COLUMNS = 30
CONSIDERED_FOR_HINTS = 1000


@dataclass(frozen=True)
class Result:
    columns: list[str]
    rows: list[list[Any]]
    truncated: bool
    # The digits after the point, for each column that is a DECIMAL.
    decimals: list[int | None]
    # Each table that the query read, with the columns that it read.
    used: list[tuple[AnyTable, list[str]]]
    # For each column that was read, how many cells in the selected rows are NULL although the file has something there.
    left_out: list[dict[str, Any]]

    @property
    def tables(self) -> list[AnyTable]:
        return [table for table, _columns in self.used]

    @property
    def notes(self) -> list[str]:
        return [f"{table.name}: {note}" for table, columns in self.used for note in table.notes_on(columns)]


@dataclass(frozen=True)
class Written:
    """A whole result, in a file."""

    # This holds only the first few rows.
    result: Result
    row_count: int
    # So many cells read like a formula, and were kept as text.
    formulas: int


def never() -> bool:
    return False


def named_in(sql: str, tables: Mapping[str, AnyTable]) -> dict[str, AnyTable]:
    """Return the tables to load. A name that merely occurs in a string does no harm."""
    words = set(re.findall(r"[\w\x80-\U0010ffff]+", sql.casefold())) | set(re.findall(r"\w+", sql.casefold()))
    named = {name: table for name, table in tables.items() if name.casefold() in words}
    return named | {odd: tables[odd] for name, odd in odd_tables_among(tables).items() if name in named}


def odd_tables_among(queryable: Mapping[str, AnyTable]) -> dict[str, str]:
    """Map a table's name to that of its odd cells, from which the child counts what a query leaves out."""
    tables = {name: table for name, table in queryable.items() if isinstance(table, Table)}
    odd = {(each.file.pk, each.entry["of"]): name for name, each in tables.items() if each.entry["role"] == "odd_cells"}
    return {name: odd[each.file.pk, each.key] for name, each in tables.items() if (each.file.pk, each.key) in odd}


def stopped(cause: Cause, seconds: int) -> Unprocessable:
    if cause == Cause.TOO_SLOW:
        message = _("The query was stopped at its time limit of %(seconds)d seconds. Check its joins, or narrow it.")
        return Unprocessable(message % {"seconds": seconds})
    if cause == Cause.TOO_LARGE:
        message = _("The query was stopped at its memory limit of %(size)s. Check its joins, or narrow it.")
        return Unprocessable(message % {"size": filesizeformat(limits.MEMORY_BYTES)})
    return Unprocessable(_("The query stopped unexpectedly, perhaps at its memory limit. Narrow it, and try again."))


def ask_child(
    owner_id: str, tables: Mapping[str, AnyTable], sql: str, give_up: Callable[[], bool], **options: Any
) -> dict[str, Any]:
    if len(sql) > limits.SQL_CHARACTERS:
        raise Unprocessable(_("A query can have %(limit)d characters.") % {"limit": limits.SQL_CHARACTERS})
    keys = {name: table.storage_key for name, table in tables.items()}
    suspects = {name: list(table.entry.get("casts", {})) for name, table in tables.items()}
    request = {"sql": sql, "tables": keys, "suspects": suspects, "odd_tables": odd_tables_among(tables), **options}
    if not connection.in_atomic_block:
        connection.close()  # A query can take long, and there are fewer connections than requests.
    try:
        with pool.borrow(owner_id, keys, give_up) as child, ExitStack() as copies:
            reply = child.ask(request)
            if "needs_paths" in reply:
                paths = {name: str(copies.enter_context(table.local_copy())) for name, table in tables.items()}
                computed = {name: table.entry for name, table in tables.items() if not isinstance(table, Table)}
                request |= {"paths": paths, "computed": computed}
                reply = child.ask(request)
            if "needs_notes" in reply:
                notes = caveats.as_sheet(tables, reply["needs_notes"], options.get("language"))
                reply = child.ask(request | {"notes": notes})
            return reply
    except FileNotFoundError:
        return {"lost": True}
    except Refusal as refusal:
        if give_up():
            raise Cancelled from None
        raise stopped(refusal.cause, options.get("cpu_seconds", limits.CPU_SECONDS_PER_CALL)) from None


def nearest(wanted: str, names: Iterable[str], count: int) -> list[str]:
    def likeness(name: str) -> tuple[bool, float]:
        return wanted in name.casefold(), difflib.SequenceMatcher(None, wanted, name[:100].casefold()).ratio()

    return sorted(list(names)[:CONSIDERED_FOR_HINTS], key=likeness, reverse=True)[:count]


def hints(wanted: str, tables: Mapping[str, AnyTable]) -> str:
    """List the nearest tables, with the columns of the first few."""
    wanted, listed = wanted[:100].casefold(), []
    tables = {name: table for name, table in tables.items() if not table.is_auxiliary} or tables
    for place, name in enumerate(nearest(wanted, tables, NEAREST_TABLES)):
        columns = ", ".join(f'"{each}"' for each in nearest(wanted, tables[name].entry["columns"], NEAREST_COLUMNS))
        listed.append(f"{name} ({columns})" if place < 3 else name)
    return (
        _("Nearest tables and columns: %(names)s") % {"names": "; ".join(listed)}
        if listed
        else _("There are no tables here.")
    )


def files_meant(table_name: str, files: Iterable[StoredFile]) -> list[StoredFile]:
    """Return those of the unbuilt files whose tables could have this name."""

    def letters(text: str) -> str:
        return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).lower()))

    def starts_of(file: StoredFile) -> list[str]:
        return list(filter(None, map(letters, [PurePath(file.name).stem[:50], *file.table_names.values()])))

    wanted = letters(re.sub(r"\A(shelf_)?(t_)?", "", table_name.lower())), letters(table_name)
    return [file for file in files if any(each.startswith(start) for start in starts_of(file) for each in wanted)]


def rejection(reply: Mapping[str, str], named: Mapping[str, AnyTable], known: Catalog) -> Unprocessable:
    kind, detail = reply["rejected"], reply["detail"]
    if kind == "no_table":
        pending = _("Some files are still being read.") if known.pending else ""
        missing = _("There is no table “%(name)s”.") % {"name": detail[:100]}
        causes = [f"{file.name}: {catalog.why_unread(file)}" for file in files_meant(detail, known.failed)[:3]]
        return Unprocessable(" ".join(filter(None, [missing, pending, *causes, hints(detail, known.queryable)])))
    if kind == "text_column":
        table = named[reply["table"]]
        message = _(
            "“%(column)s” is text that looks like numbers or dates, so its order, sum or maximum would be wrong. "
            "Write %(cast)s in its place, or %(text)s if you mean the text. "
            "The cast is a guess, so check it against the values."
        )
        if any(note["kind"] == "units_mixed" and note["column"] == detail for note in table.entry["notes"]):
            message = _(
                "“%(column)s” mixes units, so its values cannot be added or ranked together. "
                "Group or filter by %(unit)s, and use %(cast)s within each unit only. "
                "The cast is a guess, so check it against the values."
            )
        column = '"{}"'.format(detail.replace('"', '""'))
        forms = {"text": f"{column} || ''", "unit": f"regexp_replace({column}, '[^\\pL\\p{{Sc}}%]', '', 'g')"}
        reasons = [note for note in table.notes_on([detail]) if note not in table.notes_on([])]
        advice = message % {"column": detail, "cast": table.entry["casts"][detail], **forms}
        return Unprocessable(" ".join([advice, *reasons]))
    if kind == "sql":
        wanted = re.search('"([^"]+)"', detail)
        return Unprocessable(f"{detail}\n{hints(wanted[1] if wanted else '', named or known.queryable)}")
    messages = {
        "not_a_select": _(
            "Only one SELECT can be run. It cannot change, copy or load anything, and PIVOT needs IN (…)."
        ),
        "function": _("%(name)s() cannot be used here. A query reads only these tables."),
        "row_too_large": _("One row of the result is larger than the limit of %(size)s."),
        "download_too_large": _("A download can have %(rows)s rows and %(download)s. Narrow the query."),
        "cell_too_long": _("A cell is longer than a spreadsheet holds. Download it as CSV."),
    }
    sizes = {"size": filesizeformat(limits.RESULT_BYTES), "download": filesizeformat(limits.DOWNLOAD_BYTES)}
    return Unprocessable(messages[kind] % {"name": detail[:100], "rows": f"{limits.DOWNLOAD_ROWS:,}", **sizes})


def answered(
    owner_id: str, collections: Sequence[Files], sql: str, give_up: Callable[[], bool], **options: Any
) -> tuple[dict[str, Any], dict[str, AnyTable]]:
    """Tables that are not yet built, or whose stored copy is lost, are waited for only if the query needs them."""
    known = catalog.current(collections)
    reply = ask_child(owner_id, named := named_in(sql, known.queryable), sql, give_up, **options)
    if "lost" in reply:
        mark_lost(named.values())
    tried: set[StoredFile] = set()
    # A reply names only the first missing table, so a join of two documents' tables takes two rounds.
    while "lost" in reply or reply.get("rejected") == "no_table":
        lost = files_of(named.values()) if "lost" in reply else set()
        needed = {*lost, *known.pending, *files_meant(reply.get("detail", ""), known.on_request)} - tried
        if not needed or give_up():
            break
        tried.update(needed)
        known = catalog.built(collections, lambda now: tried & {*now.pending, *now.on_request}, give_up)
        reply = ask_child(owner_id, named := named_in(sql, known.queryable), sql, give_up, **options)
    return accepted(reply, named, known), named


def files_of(tables: Iterable[AnyTable]) -> set[StoredFile]:
    return {table.file for table in tables if isinstance(table, Table)}


def mark_lost(tables: Iterable[AnyTable]) -> None:
    for file in files_of(tables):
        type(file).rows().filter(pk=file.pk).update(table_state=TableState.DUE)


def accepted(reply: dict[str, Any], named: Mapping[str, AnyTable], known: Catalog) -> dict[str, Any]:
    if "lost" in reply:
        raise Unprocessable(_("A table was removed or rebuilt during the query. Try again."))
    if "rejected" in reply:
        raise rejection(reply, named, known)
    return reply


def result_from(reply: Mapping[str, Any], named: Mapping[str, AnyTable]) -> Result:
    used = [(named[name], columns) for name, columns in reply["used"].items()]
    counts = {table.name: table.entry.get("left_out", {}) for table, _columns in used}
    counts |= {name: selected for name, selected in reply["left_out"].items() if selected is not None}
    left_out = [
        {"table": table.name, "column": column, "cells": cells}
        for table, columns in used
        for column in columns
        if (cells := counts[table.name].get(column))
    ]
    return Result(reply["columns"], reply["rows"], reply["truncated"], reply["decimals"], used, left_out)


def query(owner_id: str, collections: Sequence[Files], sql: str, give_up: Callable[[], bool] = never) -> Result:
    return result_from(*answered(owner_id, collections, sql, give_up))


def query_over(tables: Sequence[Table], sql: str) -> Result:
    """Run our own SQL over tables of one file. Queries over the same tables find them loaded already."""
    named = {table.name: table for table in tables}
    reply = ask_child(tables[0].file.owner_id, named, sql, never)
    if "lost" in reply:
        mark_lost(tables)
    return result_from(accepted(reply, named, Catalog(named)), named)


def download_options(target: Path, file_format: str) -> dict[str, Any]:
    return {"target": str(target), "format": file_format, "cpu_seconds": limits.CPU_SECONDS_PER_DOWNLOAD}


def write_result(
    owner_id: str,
    collections: Sequence[Files],
    sql: str,
    target: Path,
    file_format: str,
    give_up: Callable[[], bool] = never,
    language: str | None = None,
) -> Written:
    options = download_options(target, file_format) | {"language": language}
    reply, named = answered(owner_id, collections, sql, give_up, **options)
    return Written(result_from(reply, named), reply["row_count"], reply["formulas"])


def write_table(owner_id: str, table: AnyTable, target: Path, file_format: str) -> None:
    named, sql = {table.name: table}, f'SELECT * FROM "{table.name}"'
    accepted(ask_child(owner_id, named, sql, never, **download_options(target, file_format)), named, Catalog())
