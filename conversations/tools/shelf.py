"""The tools of a run that has a project. They read the pinned project's live rows. MCP calls the same methods."""

import difflib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from django.conf import settings
from django.http import Http404
from django.shortcuts import get_object_or_404

from agent.tools import Tool, ToolError
from conversations.context.escaping import one_line
from conversations.tools import arguments, looking, results
from conversations.tools.tables import TableTools
from documents.api import ATTACH_HINT
from documents.models import Document
from documents.shelf import searchable, shelf_of
from projects.models import Project

CONSIDERED_FOR_HINTS = 1000
OFFERED_WITHOUT_SEARCH = {"list_project_documents", "read_project_document"}

SEARCH = "Get the passages that best match a question, from all of the project's documents or from one. Start here."
FIND = (
    "Count and list every occurrence of an exact word, phrase or code in the project's documents, with page and line."
)
READ = "Read a project document by page, line or offset. While `truncated` is true, more is at offset + returned_chars."
VIEW = "See a PDF page or a picture from the project's documents: for a chart, a formula, or text that looks garbled."
OUTLINE = "List a project document's headings with their pages. To read a section, pass its offset, and chars as limit."


@dataclass(frozen=True)
class ShelfTools:
    project: Project
    caller: results.Caller = field(default_factory=results.Caller)

    @property
    def tables(self) -> TableTools:
        return TableTools(self.project.owner_id, [searchable(self.project)], self.caller)

    def all_tools(self) -> list[Tool]:
        return [
            Tool("search_project_documents", SEARCH, arguments.DocumentSearch, self.search),
            Tool("find_in_project_documents", FIND, arguments.DocumentFind, self.find),
            Tool("read_project_document", READ, arguments.DocumentSlice, self.read),
            Tool("outline_project_document", OUTLINE, arguments.DocumentOutline, self.outline),
            Tool("list_project_documents", "List the project's documents, newest first.", arguments.Listing, self.page),
        ]

    def tools(self) -> list[Tool]:
        search_is_on = settings.CONFIG.projects.search_enabled
        offered = [tool for tool in self.all_tools() if search_is_on or tool.name in OFFERED_WITHOUT_SEARCH]
        return [*offered, Tool("view_page", VIEW, arguments.DocumentPage, self.view)] if self.caller.draw else offered

    def page(self, offset: int, limit: int) -> dict[str, Any]:
        shelf = shelf_of(self.project)
        entries = [
            {
                "id": document.pk,
                "name": one_line(document.name),
                "size_bytes": document.size_bytes,
                "updated_at": document.updated_at.isoformat(),
                "summary": document.summary and one_line(document.summary),
            }
            for document in shelf[offset : offset + limit]
        ]
        return results.page_of("documents", entries, offset, shelf.count(), self.caller)

    def read(self, document_id: str, **place: Any) -> dict[str, Any]:
        with self.helping_with(document_id):
            document = self.document(document_id)
            read = looking.read(document, self.caller, ATTACH_HINT, **place)
        return self.tables.pointer_for(document) | read

    def view(self, document_id: str, page: int) -> dict[str, Any]:
        with self.helping_with(document_id):
            return looking.view(self.document(document_id), self.caller, page)

    def outline(self, document_id: str, **choice: Any) -> dict[str, Any]:
        with self.helping_with(document_id):
            return looking.outline(self.document(document_id), self.caller, ATTACH_HINT, **choice)

    def search(self, document_id: str | None, **query: Any) -> dict[str, Any]:
        with self.helping_with(document_id or ""):
            return looking.search(searchable(self.project, document_id or None), self.caller, **query)

    def find(self, document_id: str | None, **query: Any) -> dict[str, Any]:
        with self.helping_with(document_id or ""):
            return looking.find(searchable(self.project, document_id or None), self.caller, **query)

    def document(self, document_id: str) -> Document:
        return get_object_or_404(Document.objects.on_shelf(self.project.pk), pk=document_id)

    @contextmanager
    def helping_with(self, document_id: str) -> Iterator[None]:
        try:
            yield
        except Http404:
            raise ToolError(self.how_to_recover(document_id)) from None

    def how_to_recover(self, asked: str) -> str:
        """Models pass a name for an id, or miscopy one."""
        shelf, asked = shelf_of(self.project).values_list("pk", "name"), asked[:255].casefold()
        known = {*shelf[:CONSIDERED_FOR_HINTS], *shelf.filter(name__icontains=asked)[:3]}

        def likeness(entry: tuple[str, str]) -> tuple[float, str]:
            return max(difflib.SequenceMatcher(None, asked, text.casefold()).ratio() for text in entry), entry[0]

        nearest = "; ".join(f"{pk} ({one_line(name)})" for pk, name in sorted(known, key=likeness, reverse=True)[:3])
        advice = f"If you meant one of these, call again with its id as document_id: {nearest}." if known else ""
        return f"That id is unknown, or its document is no longer on the shelf. {advice or 'The shelf is empty.'}"
