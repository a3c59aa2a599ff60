"""The tools for the tables of spreadsheets and delimited files, on the shelf and in the conversation alike."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from agent.tokens import estimate
from agent.tools import Tool, ToolError
from conversations import files
from conversations.models import Thread
from conversations.tools import arguments, results
from conversations.tools.reading import with_safe_names
from core.errors import DomainError
from core.owners import Owner
from documents.models import SourceKind, StoredFile
from documents.search.collection import Files
from documents.storage import StorageUnavailable
from documents.tables import catalog, charts, querying
from documents.text.refs import ref_from

# A result stays in every later request, so even a large context gets no more than this.
MAX_RESULT_TOKENS = 12_000

DESCRIBE = "List the tables that spreadsheets and CSV files hold, with their columns, types, first rows and notes."
QUERY = (
    "Run SQL on those tables. Use it for every sum, count, filter, ranking or join: it is exact, and reading is not."
)
CHART = "Show the user a chart of a query's result. Its first column is the label or x, and the others are numbers."


@contextmanager
def told_to_the_model() -> Iterator[None]:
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

    def tools(self) -> list[Tool]:
        return [
            Tool("describe_tables", DESCRIBE, arguments.Describing, self.describe),
            Tool("query_tables", QUERY, arguments.Query, self.query),
        ]

    def room(self) -> int:
        return min(self.caller.room(), MAX_RESULT_TOKENS)

    def describe(self, contains: str, offset: int) -> dict[str, Any]:
        with told_to_the_model():
            known = catalog.built(self.collections(), self.caller.gave_up)
        tables = [
            table
            for table in known.tables.values()
            if any(
                contains.casefold() in name.casefold()
                for name in (table.name, table.file.name, *table.entry["columns"])
            )
        ] or list(known.tables.values())
        described = [with_safe_names(table.description) for table in tables[offset : offset + 200]]
        if estimate(described) > self.room():
            described = [{key: value for key, value in each.items() if key != "sample"} for each in described]
        result = results.page_of("tables", described, offset, len(tables), replace(self.caller, room=self.room))
        if known.pending:
            result["note"] = (
                f"{len(known.pending)} file(s) are still being read, and their tables are missing. Tell the user."
            )
        return result | ({"unread": list(map(with_safe_names, known.unread[:20]))} if known.unread else {})

    def run(self, sql: str) -> tuple[querying.Result, dict[str, Any]]:
        """Also what makes the result a source."""
        with told_to_the_model():
            result = querying.query(self.owner_id, self.collections(), sql, self.caller.gave_up)
        ref = ref_from(f"{sql} {[table.key for table in result.tables]}")
        return result, {"ref": ref, "sql": sql, "tables": [with_safe_names(table.origin) for table in result.tables]}

    def notes_on(self, result: querying.Result) -> list[str]:
        notes = [f"{table.name}: {note}" for table in result.tables for note in table.notes]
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
            notes.append(f"Only the first {len(rows)} rows are here. Aggregate in SQL; the user can download them all.")
        return answer | ({"notes": notes} if notes else {})

    def pointer_for(self, file: StoredFile) -> dict[str, Any]:
        """For the result of reading a file as text."""
        if file.table_state is None:
            return {}
        tables = catalog.built(self.collections(), self.caller.gave_up, only=file).of_file(file)
        hint = "This file is also a table. For sums, counts and filters, use query_tables instead of reading on."
        return {"tables": [table.name for table in tables[:50]], "hint": hint} if tables else {}


@dataclass(frozen=True)
class ChartTool:
    user: Owner
    thread: Thread
    tables: TableTools

    def tool(self) -> Tool:
        return Tool("draw_chart", CHART, arguments.Chart, self.draw)

    def draw(self, sql: str, kind: str, title: str) -> dict[str, Any]:
        result, source = self.tables.run(sql)
        if result.truncated:
            raise ToolError(f"A chart takes {len(result.rows)} rows at most. Aggregate or sample them.")
        name = "-".join(re.findall(r"\w+", title))[:60] or "chart"
        with told_to_the_model():
            drawn = charts.draw(kind, title, result.columns, result.rows).encode()
            [file] = files.add_files(self.user, self.thread.pk, [(f"{name}.svg", [drawn])], kind=SourceKind.OUTPUT)
        rows = results.that_fit(result.rows[: charts.MAX_BARS], self.tables.room() // 2)
        shown = {"columns": result.columns, "rows": rows, "truncated": len(rows) < len(result.rows)}
        shown["notes"] = self.tables.notes_on(result)
        return (
            source
            | shown
            | {
                "name": file.name,
                "path": file.virtual_path,
                "note": "The user sees it in your answer. Add no image link.",
            }
        )
