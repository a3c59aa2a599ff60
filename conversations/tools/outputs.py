"""The tools that write files for the user."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import PurePosixPath
from typing import Any

from agent.models import SMALL_CONTEXT_TOKENS
from agent.tools import Tool, ToolError
from conversations import citations, files
from conversations.models import Thread
from conversations.pages.sources import files_at
from conversations.tools import arguments
from conversations.writing import formats, revising
from conversations.writing.citing import with_sources_named
from conversations.writing.materials import Materials, files_by_path
from conversations.writing.revising import FOLDER
from core.errors import BadInput, DomainError
from core.escaping import one_line
from core.users import AuthUser
from documents.filetypes import extension
from documents.models import SourceKind
from documents.names import MAX_NAME_BYTES, clean_name, cut_to_bytes

WRITE = "Give the user a text file, or a .pdf, .docx or .xlsx from Markdown. ![](path) adds a chart or picture."
REVISE = "Replace one passage in a file that you wrote, as a new version."
RENAMED = "The name was taken, so the file has another. Give the user this path."
# In code or data, a source's name would break the syntax. Word and PDF get footnotes, and sheets a column.
PROSE = {"md", "markdown", "txt"}


@contextmanager
def or_nothing_written() -> Iterator[None]:
    try:
        yield
    except DomainError as error:
        raise ToolError(f"{error} Nothing was written.") from None


def name_of_version(first_name: str, number: int) -> str:
    """Turn `report.docx` into `report_v2.docx`, for example."""
    first = PurePosixPath(first_name)
    own_number = re.search(r"_v(\d{1,3})$", first.stem)
    ending = f"_v{number - 1 + int(own_number[1]) if own_number else number}{first.suffix}"
    stem = first.stem[: own_number.start()] if own_number else first.stem
    return cut_to_bytes(stem, MAX_NAME_BYTES - len(ending.encode())) + ending


@dataclass(frozen=True)
class OutputTools:
    user: AuthUser
    thread: Thread

    def tools(self, context_tokens: int, *, has_files: bool) -> list[Tool]:
        # A small context has no room for a tool that may never be needed.
        may_revise = has_files and (
            context_tokens >= SMALL_CONTEXT_TOKENS or self.thread.files.filter(kind=SourceKind.OUTPUT).exists()
        )
        return [
            Tool(revising.WRITE, WRITE, arguments.Output, self.write, delivers=True),
            Tool(revising.REVISE, REVISE, arguments.Revision, self.revise, delivers=True, is_offered=may_revise),
        ]

    def write(self, name: str, content: str) -> dict[str, Any]:
        with or_nothing_written():
            name = clean_name(name.removeprefix(FOLDER))
            return self.store(name, self.namer(name)(content))

    def revise(self, name: str, old_text: str, new_text: str) -> dict[str, Any]:
        """Revise the newest version whichever is named, so that several calls in one reply add up."""
        with or_nothing_written():
            history = self.history_of(name)
            first_name = history.paths[0].removeprefix(FOLDER)
            named = self.namer(first_name)
            text = named(history.first_text)
            for old, new in history.replacements:
                if named(old) not in text:
                    # Word files once named their sources in words, and a stored revision may quote those.
                    text, old = (with_sources_named(each, self.places_by_ref()) for each in (text, old))
                text = text.replace(named(old), named(new), 1)
            text = revising.replaced(text, named(old_text), named(new_text))
            stored = self.store(name_of_version(first_name, len(history.paths) + 1), text)
        return stored | {"earlier_version": history.paths[-1], "note": "Give the user this version's path."}

    def history_of(self, name: str) -> revising.FileHistory:
        written = revising.histories(self.thread.messages().iterator())
        if history := written.get(one_line(FOLDER + name.removeprefix(FOLDER))):
            return history
        names = ", ".join(path.removeprefix(FOLDER) for path in list(written)[-10:]) or "none"
        raise BadInput(f"You can revise only what you wrote in this conversation ({names}). Write other files anew.")

    def places_by_ref(self) -> dict[str, citations.Place]:
        return citations.by_ref(citations.places_read(self.thread.messages().iterator()))

    def materials_for(self, text: str) -> Materials:
        given = self.places_by_ref() if citations.refs_in(text) else {}
        cited = files_at(self.thread, {given[ref].address for ref in citations.refs_in(text) if ref in given})
        paths_given = revising.paths_given(self.thread.messages().iterator()) if "![" in text else {}
        return Materials(given, cited, files_by_path(self.thread, paths_given), self.thread.project_id)

    def namer(self, name: str) -> Callable[[str], str]:
        """Return a function that replaces refs with the names of their sources, as suits a file of this name."""
        given = cache(self.places_by_ref)

        def named(text: str) -> str:
            if extension(name) not in PROSE or not citations.refs_in(text):
                return text
            return with_sources_named(text, given(), extension(name))

        return named

    def store(self, name: str, text: str) -> dict[str, Any]:
        made = formats.make(name, text, self.materials_for(text))
        [file] = files.add_files(self.user, self.thread.pk, [(name, [made.data])], kind=SourceKind.OUTPUT)
        stored = {"name": one_line(file.name), "path": one_line(file.virtual_path), "size_bytes": file.size_bytes}
        warnings = [*made.warnings, *([RENAMED] if file.name != name else [])]
        return stored | ({"warning": " ".join(warnings)} if warnings else {})
