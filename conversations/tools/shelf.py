"""The tools of a run that has a project. They read the pinned project's live rows. MCP calls the same methods."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from django.conf import settings
from django.http import Http404

from agent.tokens import estimate
from agent.tools import Tool, ToolError
from conversations.models import Thread
from conversations.tools import arguments, comparing, reading, results, searching
from conversations.tools.lookup import how_to_recover, resolve_document, resolve_folder
from conversations.tools.tables import TableTools
from core.escaping import one_line
from documents import listing
from documents.models import BULKY_FIELDS, Document, DocumentQuerySet
from documents.shelf import searchable
from projects.models import Project

MAX_FOLDERS_LISTED = 200
OFFERED_WITHOUT_SEARCH = {"list_project_documents", "read_project_document", "compare_documents"}

SEARCH = (
    "Get the best passages. Start here. It matches words, not meanings: give several wordings as queries, in the "
    "documents' own terms and languages, with names and dates. per_document=1 covers every document."
)
FIND = "Count and list the occurrences of an exact text."
READ = "Read a page, or from a line or offset. limit: characters, up to 20000."
VIEW = "See a PDF page or a picture: for a chart, a formula or garbled text."
LIST = "List documents."
COMPARE = "Get only what changed between two documents (id or path). Omit old for the version that new replaced."
OUTLINE = "List headings. Read one at its offset, with chars as limit."


@dataclass(frozen=True)
class ShelfTools:
    project: Project
    caller: results.Caller = field(default_factory=results.Caller)
    # Its sources limit what the tools see. MCP has no chat, and sees the whole shelf.
    thread: Thread | None = None
    can_compare: bool = True

    def documents(self) -> DocumentQuerySet:
        return self.thread.visible_documents() if self.thread else searchable(self.project)

    @property
    def tables(self) -> TableTools:
        return TableTools(self.project.owner_id, lambda: [self.documents()], self.caller)

    def all_tools(self) -> list[Tool]:
        return [
            Tool("search_project_documents", SEARCH, arguments.DocumentSearch, self.search),
            Tool("find_in_project_documents", FIND, arguments.DocumentFind, self.find),
            Tool("read_project_document", READ, arguments.DocumentSlice, self.read),
            Tool("outline_project_document", OUTLINE, arguments.DocumentOutline, self.outline),
            Tool("list_project_documents", LIST, arguments.DocumentListing, self.page),
            Tool("compare_documents", COMPARE, comparing.TwoDocuments, self.compare, is_offered=self.can_compare),
        ]

    def tools(self) -> list[Tool]:
        search_is_on = settings.CONFIG.projects.search_enabled
        offered = [tool for tool in self.all_tools() if search_is_on or tool.name in OFFERED_WITHOUT_SEARCH]
        return [*offered, Tool("view_page", VIEW, arguments.DocumentPage, self.view)] if self.caller.draw else offered

    def page(self, offset: int, limit: int, folder: str) -> dict[str, Any]:
        folder = resolve_folder(self.documents(), folder)
        shelf = self.documents().defer(*BULKY_FIELDS).beneath(folder)
        entries = [
            {
                "id": document.pk,
                "name": one_line(document.name),
                **({"path": one_line(document.path)} if document.folder else {}),
                "size_bytes": document.size_bytes,
                "updated_at": document.updated_at.isoformat(timespec="seconds"),
                "summary": document.summary and one_line(document.summary),
            }
            for document in shelf[offset : offset + limit]
        ]
        children = [] if offset else listing.children_of(folder, listing.direct_counts(shelf))
        listed = [{"folder": one_line(child.path), "documents": child.documents} for child in children]
        fitting = results.that_fit(listed[:MAX_FOLDERS_LISTED], self.caller.room() // 2)
        overview = {"folders": fitting, "total_folders": len(listed)} if listed else {}
        if len(fitting) < len(listed):
            overview["note"] = f"Only {len(fitting)} folders are named. The documents' paths show the others."
        rest = replace(self.caller, room=lambda: self.caller.room() - estimate(fitting)) if listed else self.caller
        return overview | results.page_of("documents", entries, offset, shelf.count(), rest)

    def read(self, document_id: str, path: str, **place: Any) -> dict[str, Any]:
        if not (document_id or path):
            raise ToolError("Give document_id or path. Call again.")
        with self.document(document_id or path) as document:
            read = reading.read(document, self.caller, **place)
        return self.tables.pointer_for(document) | read

    def view(self, document_id: str, page: int) -> dict[str, Any]:
        with self.document(document_id) as document:
            return reading.view(document, self.caller, page)

    def outline(self, document_id: str, **choice: Any) -> dict[str, Any]:
        with self.document(document_id) as document:
            return reading.outline(document, self.caller, **choice)

    def search(self, document_id: str | None, folder: str, **query: Any) -> dict[str, Any]:
        return searching.search(self.covered(document_id, folder), self.caller, **query)

    def find(self, document_id: str | None, folder: str, **query: Any) -> dict[str, Any]:
        return searching.find(self.covered(document_id, folder), self.caller, **query)

    def compare(self, old: str, new: str, offset: int) -> dict[str, Any]:
        return comparing.compare(self.project, self.documents(), self.caller, old=old, new=new, offset=offset)

    def covered(self, document_id: str | None, folder: str) -> DocumentQuerySet:
        documents = self.documents()
        if document_id:
            return documents.filter(pk=resolve_document(self.project, documents, document_id).pk)
        return documents.beneath(resolve_folder(documents, folder))

    @contextmanager
    def document(self, asked: str) -> Iterator[Document]:
        try:
            yield resolve_document(self.project, self.documents(), asked)
        except Http404:  # It left the shelf while its text was awaited.
            raise ToolError(how_to_recover(self.project, self.documents(), asked)) from None
