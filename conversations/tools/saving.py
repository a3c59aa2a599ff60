"""The tool that gives the user a query's whole result as a file, so that the model never retypes rows."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from agent.models import TINY_CONTEXT_TOKENS
from agent.tokens import estimate
from agent.tools import Tool, ToolError
from conversations import files
from conversations.models import Thread
from conversations.tools import arguments, results
from conversations.tools.outputs import RENAMED
from conversations.tools.tables import TableTools, as_tool_errors
from conversations.writing.revising import FOLDER
from core.escaping import one_line
from core.users import AuthUser
from documents.filetypes import extension
from documents.models import SourceKind
from documents.names import clean_name
from documents.storage import CHUNK_BYTES
from documents.storage.staging import scratch_folder
from documents.tables import caveats, querying

SAVE = "Give the user all rows of a query as .xlsx or .csv. Never retype rows."
FORMULAS = {
    "xlsx": "{} cell(s) start with = and are text, not formulas. Compute values in SQL instead.",
    "csv": "{} cell(s) start like a formula, so they got an apostrophe and are text. An .xlsx keeps them unchanged.",
}
NOTES_LEFT_OUT = "A CSV has no place for the notes on the review. Tell the user of them, or save an .xlsx."
NO_ROWS = "The query gave no rows, so the file has only its header."


@dataclass(frozen=True)
class SavingTool:
    user: AuthUser
    thread: Thread
    tables: TableTools

    def tool(self, context_tokens: int) -> Tool:
        # In a tiny context, the downloads under each query's step have to do.
        is_offered = context_tokens >= TINY_CONTEXT_TOKENS
        return Tool("save_query", SAVE, arguments.SavedQuery, self.save, delivers=True, is_offered=is_offered)

    def save(self, sql: str, name: str) -> dict[str, Any]:
        tables = self.tables
        with as_tool_errors(), scratch_folder() as folder:
            name = clean_name(name.strip().removeprefix(FOLDER))
            if (kind := extension(name)) not in FORMULAS:
                raise ToolError("The name has to end in .xlsx or .csv. Nothing was written.")
            target, language = folder / "result", caveats.language_of(name.rpartition(".")[0])
            written = querying.write_result(
                tables.owner_id, tables.collections(), sql, target, kind, tables.caller.gave_up, language
            )
            with target.open("rb") as result:
                chunks = iter(partial(result.read, CHUNK_BYTES), b"")
                [file] = files.add_files(self.user, self.thread.pk, [(name, chunks)], kind=SourceKind.OUTPUT)
        warnings = {
            FORMULAS[kind].format(written.formulas): written.formulas,
            NO_ROWS: not written.row_count,
            NOTES_LEFT_OUT: kind == "csv" and caveats.on_reviews(written.result.used),
            RENAMED: file.name != name,
        }
        warning = " ".join(words for words, applies in warnings.items() if applies)
        stored = {"name": one_line(file.name), "path": one_line(file.virtual_path), "size_bytes": file.size_bytes}
        return stored | self.summary_of(sql, written) | ({"warning": warning} if warning else {})

    def summary_of(self, sql: str, written: querying.Written) -> dict[str, Any]:
        result, room = written.result, self.tables.room() // 4
        rows = results.that_fit(result.rows, room)
        rows = rows if estimate(rows) <= room else []
        shown = {"columns": result.columns, "rows": rows, "truncated": len(rows) < written.row_count}
        notes = self.tables.notes_on(result)
        if shown["truncated"]:
            notes.append(f"The file has all {written.row_count} rows.")
        counted = {"row_count": written.row_count} | ({"notes": notes} if notes else {})
        return self.tables.source_of(sql, result) | shown | counted
