"""The tools that every run has, for its own conversation's files."""

import difflib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.db.models import QuerySet
from django.http import Http404

from agent.tools import Tool, ToolError
from conversations import files
from conversations.models import Thread, ThreadFile
from conversations.tools import arguments, reading, results, searching
from conversations.tools.saving import SavingTool
from conversations.tools.tables import ChartTool, TableTools
from core.escaping import one_line
from core.users import AuthUser

LIST = "List this chat's uploaded and written files."
READ = "Read a page of one, or from a line or offset. limit: characters, up to 20000."
SEARCH = "Get their best passages. It matches words: give several wordings as queries."
FIND = "Count and list the occurrences of an exact text in them."
OUTLINE = "List the headings of one."
VIEW = "See a PDF page or a picture among them."


@contextmanager
def unless_deleted() -> Iterator[None]:
    try:
        yield
    except Http404:
        raise ToolError("That file has just been deleted.") from None


@dataclass(frozen=True)
class FileTools:
    user: AuthUser
    thread: Thread
    caller: results.Caller
    # These tools query the tables of both the project's shelf and this conversation.
    tables: TableTools

    def tools(self, context_tokens: int, *, has_files: bool, has_tables: bool) -> list[Tool]:
        offered = [
            Tool("list_conversation_files", LIST, arguments.Listing, self.page, is_offered=has_files),
            Tool("read_conversation_file", READ, arguments.FileSlice, self.read, is_offered=has_files),
        ]
        # Each tool takes room in every request, and gives a small model one more way to go wrong.
        if self.caller.draw and has_files:
            offered.append(Tool("view_conversation_file", VIEW, arguments.FilePage, self.view))
        if settings.CONFIG.projects.search_enabled and has_files:
            offered += [
                Tool("search_conversation_files", SEARCH, arguments.FileSearch, self.search),
                Tool("find_in_conversation_files", FIND, arguments.FileFind, self.find),
                Tool("outline_conversation_file", OUTLINE, arguments.FileOutline, self.outline),
            ]
        if has_tables:
            offered += [
                *self.tables.tools(),
                ChartTool(self.user, self.thread, self.tables).tool(),
                SavingTool(self.user, self.thread, self.tables).tool(context_tokens),
            ]
        return offered

    def page(self, offset: int, limit: int) -> dict[str, Any]:
        listed = files.in_order(self.thread.files_for_the_agent())
        entries = [
            {"name": one_line(file.name), "path": one_line(file.virtual_path), "size_bytes": file.size_bytes}
            for file in listed[offset : offset + limit]
        ]
        return results.page_of("files", entries, offset, len(listed), self.caller)

    def read(self, name: str, **place: Any) -> dict[str, Any]:
        with unless_deleted():
            file = self.file_named(name)
            read = reading.read(file, self.caller, **place)
        return self.tables.pointer_for(file) | read

    def view(self, name: str, page: int) -> dict[str, Any]:
        return reading.view(self.file_named(name), self.caller, page)

    def outline(self, name: str, **choice: Any) -> dict[str, Any]:
        with unless_deleted():
            return reading.outline(self.file_named(name), self.caller, **choice)

    def search(self, name: str | None, **query: Any) -> dict[str, Any]:
        return searching.search(self.searchable(name), self.caller, **query)

    def find(self, name: str | None, **query: Any) -> dict[str, Any]:
        return searching.find(self.searchable(name), self.caller, **query)

    def searchable(self, name: str | None) -> QuerySet[ThreadFile]:
        return files.searchable(self.thread, self.caller.gave_up, self.file_named(name).pk if name else None)

    def file_named(self, name: str) -> ThreadFile:
        listed = files.in_order(self.thread.files_for_the_agent())
        matches = [file for file in listed if one_line(name) in (one_line(file.name), one_line(file.virtual_path))]
        matches = [file for file in matches if name in (file.name, file.virtual_path)] or matches
        paths = [one_line(file.virtual_path) for file in matches or listed]
        if len(matches) > 1:
            raise ToolError(f"Several files have that name. Call again with one of these as name: {', '.join(paths)}.")
        if not matches:
            nearest = ", ".join(difflib.get_close_matches(name[:300], paths, n=5, cutoff=0)) or "none"
            raise ToolError(
                f"This conversation has no such file (nearest: {nearest}). "
                "A project's documents are read with read_project_document."
            )
        return matches[0]
