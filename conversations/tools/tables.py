"""The tools for the tables that files hold, on the shelf and in the conversation alike."""

import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from django.utils import translation

from agent.tokens import estimate
from agent.tools import Tool, ToolError
from conversations import files
from conversations.models import Thread, ThreadFile
from conversations.tools import arguments, results
from conversations.tools.reading import with_safe_names, without_advice
from core.errors import DomainError
from core.escaping import one_line
from core.users import AuthUser
from documents.models import SourceKind, StoredFile, TableState
from documents.readers.results import Cause
from documents.search.collection import Files
from documents.storage import StorageUnavailable
from documents.tables import catalog, caveats, charts, querying
from documents.tables.catalog import AnyTable, Catalog, Table
from documents.tables.charts.bars import MAX_BARS
from documents.text.causes import LOST
from documents.text.refs import ref_from

# A result stays in every later request, so even a large context gets no more than this.
MAX_RESULT_TOKENS = 12_000
# Without `contains`, the tables inside documents are built only if this few documents have any.
FEW_DOCUMENTS = 3
MAX_FILES_NAMED = 20
MAX_TABLES_NAMED = 50
# A run waits this long for the tables of files that were just attached, so that it can name them.
WAIT_SECONDS = 2
WORTH_ANOTHER_TRY = {Cause.CRASHED, Cause.TOO_SLOW, LOST}

DESCRIBE = "List the files' tables, with columns, first rows and notes."
QUERY = (
    "Run a DuckDB SELECT, for every sum, count, filter, ranking or join. Double-quote columns. Tables can be misread: "
    "heed the notes. Rows left out, such as totals, are in NAME_set_aside."
)
CHART = "Show a query as a chart: first the label or x, then numbers."
AUXILIARY = {
    "set_aside": "The rows that its table leaves out, with the same columns and source_row, set_aside_as, row_text.",
    "odd_cells": "Its table's rows in which a cell became NULL, with source_row, odd_column and odd_text.",
    "cells": "The sheet as written, in text: source_row, A, B, C and so on. For when the reading will not do.",
}


def encoding_notes(tables: Sequence[AnyTable]) -> list[str]:
    guesses = {one_line(table.file.name): table.file.guessed_encoding for table in tables if isinstance(table, Table)}
    return [
        f"{name}: its encoding was guessed as {guess}, so letters may be wrong."
        for name, guess in guesses.items()
        if guess
    ]


def description_for_model(table: AnyTable, contains: str) -> dict[str, Any]:
    """An auxiliary table gets one line, unless it is asked for by its whole name."""
    if not table.is_auxiliary:
        return with_safe_names(table.description) | {"notes": [*table.notes, *encoding_notes([table])]}
    brief = {"table": table.name, "auxiliary": True, "rows": table.entry["rows"]}
    described = with_safe_names(table.description) if contains == table.name else brief
    return described | {"holds": AUXILIARY[table.entry["role"]]}


def matches(table: AnyTable, contains: str) -> bool:
    own = [] if table.is_auxiliary else [table.entry.get("caption", ""), *table.entry["columns"]]
    is_of_that_file = isinstance(table, Table) and is_file_meant(table.file, contains)
    return is_of_that_file or any(contains in name.casefold() for name in (table.name, *own))


def is_file_meant(file: StoredFile, contains: str) -> bool:
    return contains in file.path.casefold() or contains == file.pk


def files_to_build(known: Catalog, contains: str) -> list[StoredFile]:
    if not contains:
        return known.pending + (known.on_request if len(known.on_request) <= FEW_DOCUMENTS else [])
    unbuilt = known.on_request + [file for file in known.failed if file.table_cause in WORTH_ANOTHER_TRY]
    named = {file for file in unbuilt if is_file_meant(file, contains)} | {*querying.files_meant(contains, unbuilt)}
    return [*known.pending, *named]


def remarks_on(known: Catalog, contains: str, *, found: bool) -> Iterator[str]:
    if contains and not found:
        own = [name for name, table in known.queryable.items() if not table.is_auxiliary]
        yield "No table, file or column has that in its name."
        if own:
            yield f"The nearest tables are {', '.join(querying.nearest(contains[:100], own, querying.NEAREST_TABLES))}."
    if known.pending:
        yield f"{len(known.pending)} file(s) are still being read, and their tables are missing. Tell the user."
    if known.on_request and not (contains and found):
        named = ", ".join(one_line(file.path) for file in known.on_request[:MAX_FILES_NAMED])
        yield f"{len(known.on_request)} more file(s) have tables. For those of one, pass its name as contains: {named}."
    if any(file.table_cause in WORTH_ANOTHER_TRY for file in known.failed):
        yield "To try an unread file again, pass its name as contains."


@contextmanager
def as_tool_errors() -> Iterator[None]:
    try:
        yield
    except DomainError as error:
        raise ToolError(str(error)) from None
    except StorageUnavailable:
        raise ToolError("File storage is unavailable just now. Tell the user.") from None


@dataclass(frozen=True)
class TableTools:
    owner_id: str
    collections: Callable[[], Sequence[Files]]
    caller: results.Caller = field(default_factory=results.Caller)
    review_tables: Sequence[str] = ()

    def tools(self) -> list[Tool]:
        reviews = f" Reviews have the tables {', '.join(self.review_tables)}." if self.review_tables else ""
        return [
            Tool("describe_tables", DESCRIBE, arguments.Describing, self.describe),
            Tool("query_tables", QUERY + reviews + self.note_on_chat_tables(), arguments.Query, self.query),
        ]

    def note_on_chat_tables(self) -> str:
        """The index covers only the shelf, so a model could take a document's table for an attached file's."""
        own, deadline = (
            [each for each in self.collections() if each.model is ThreadFile],
            time.monotonic() + WAIT_SECONDS,
        )
        try:
            known = catalog.built(own, give_up=lambda: time.monotonic() > deadline)
        except StorageUnavailable:
            return ""
        names = [name for name, table in known.tables.items() if not table.is_auxiliary][:MAX_FILES_NAMED]
        return f" The files of this conversation have the tables {', '.join(names)}." if names else ""

    def room(self) -> int:
        return min(self.caller.room(), MAX_RESULT_TOKENS)

    def describe(self, contains: str, offset: int) -> dict[str, Any]:
        contains = contains.strip().casefold()
        with as_tool_errors():
            to_build = partial(files_to_build, contains=contains)
            known = catalog.built(self.collections(), to_build, self.caller.gave_up)
        tables = [table for table in known.queryable.values() if matches(table, contains)]
        described = [description_for_model(table, contains) for table in tables[offset : offset + 200]]
        remarks = list(remarks_on(known, contains, found=bool(tables)))
        if estimate(described) > self.room():
            remarks.append("First rows are left out, to fit your context. For a table's, pass its name as contains.")
            described = [{key: value for key, value in each.items() if key != "sample"} for each in described]
        result = results.page_of("tables", described, offset, len(tables), replace(self.caller, room=self.room))
        if len(known.failed) > MAX_FILES_NAMED:
            remarks.append(f"{len(known.failed)} files could not be read, of which only {MAX_FILES_NAMED} are named.")
        if remarks:
            result["note"] = " ".join(remarks)
        unread = [
            with_safe_names(each) | {"cause": without_advice(each["cause"])} for each in known.unread[:MAX_FILES_NAMED]
        ]
        return result | ({"unread": unread} if unread else {})

    def run(self, sql: str) -> tuple[querying.Result, dict[str, Any]]:
        """Run the query. Return its result, and the fields that let an answer cite it and say what it lacks."""
        with as_tool_errors():
            result = querying.query(self.owner_id, self.collections(), sql, self.caller.gave_up)
        return result, self.source_of(sql, result)

    def source_of(self, sql: str, result: querying.Result) -> dict[str, Any]:
        ref = ref_from(f"{sql} {[table.storage_key for table in result.tables]}")
        source = {"ref": ref, "sql": sql, "tables": [with_safe_names(table.origin) for table in result.tables]}
        left_out = results.that_fit(result.left_out, self.room() // 8)
        source |= results.shortened(len(left_out), len(result.left_out), "entries of left_out", "call describe_tables")
        return source | ({"left_out": left_out} if left_out else {})

    def notes_on(self, result: querying.Result) -> list[str]:
        notes = [*result.notes, *encoding_notes(result.tables)]
        fitting = results.that_fit(notes, self.room() // 4)
        return fitting if fitting == notes else [*fitting, "There are more notes. describe_tables has them all."]

    def query(self, sql: str) -> dict[str, Any]:
        result, source = self.run(sql)
        notes = self.notes_on(result)
        room = self.room() - estimate([source, notes, result.columns])
        rows = results.that_fit(result.rows, room)
        if estimate(rows) > self.room():
            raise ToolError("One row is too large to show. Select fewer columns, or cut them with left().")
        answer = source | {
            "columns": result.columns,
            "rows": rows,
            "truncated": result.truncated or len(rows) < len(result.rows),
        }
        if answer["truncated"]:
            why = "more do not fit in one result" if len(rows) < len(result.rows) else "a query returns no more"
            way_on = f"Aggregate in SQL, or go on with OFFSET {len(rows)}. The user can download them all."
            notes.append(f"Only the first {len(rows)} rows are here, as {why}. {way_on}")
        return answer | ({"notes": notes} if notes else {})

    def pointer_for(self, file: StoredFile) -> dict[str, Any]:
        """Return a hint to query the file's tables, to go with the result of reading it as text."""
        if file.table_state is None:
            return {}
        if file.table_state == TableState.ON_REQUEST:
            return {"hint": "This file has tables. To query them, first pass its name to describe_tables as contains."}
        tables = catalog.built_for(self.collections(), file, self.caller.gave_up).of_file(file)
        hint = "This file has tables. For their sums, counts and filters, use query_tables instead of reading on."
        names = [table.name for table in tables if not table.is_auxiliary]
        if len(names) > MAX_TABLES_NAMED:
            hint += f" describe_tables names all {len(names)}."
        return {"tables": names[:MAX_TABLES_NAMED], "hint": hint} if names else {}


@dataclass(frozen=True)
class ChartTool:
    user: AuthUser
    thread: Thread
    tables: TableTools

    def tool(self) -> Tool:
        return Tool("draw_chart", CHART, arguments.Chart, self.draw, delivers=True)

    def draw(self, sql: str, kind: charts.Kind, title: str) -> dict[str, Any]:
        result, source = self.tables.run(sql)
        if result.truncated:
            raise ToolError(f"A chart takes {len(result.rows)} rows at most. Aggregate or sample them.")
        name = "-".join(re.findall(r"\w+", title))[:60] or "chart"
        with as_tool_errors():
            omissions = charts.omissions(kind, result.columns, result.rows)
            with translation.override(caveats.language_of(title)):
                notes = [*caveats.on_reviews(result.used), *caveats.on_odd_cells(result.left_out)]
                drawn = charts.draw(kind, title, result.columns, result.rows, notes).encode()
            [file] = files.add_files(self.user, self.thread.pk, [(f"{name}.svg", [drawn])], kind=SourceKind.OUTPUT)
        rows = results.that_fit(result.rows[:MAX_BARS], self.tables.room() // 2)
        shown = {"columns": result.columns, "rows": rows, "truncated": len(rows) < len(result.rows)}
        way_on = f"The chart has all {len(result.rows)} rows. To see the rest, use query_tables."
        omissions = results.that_fit(omissions, self.tables.room() // 8)
        shown["notes"] = [*omissions, *self.tables.notes_on(result), *([way_on] if shown["truncated"] else [])]
        return (
            source
            | shown
            | {
                "name": file.name,
                "path": file.virtual_path,
                "note": "The user sees it in your answer. Add an image link only in a .docx or .pdf.",
            }
        )
