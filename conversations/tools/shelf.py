"""The tools of a run that has a project. They read the pinned project's live rows. MCP calls the same methods."""

import difflib
from dataclasses import dataclass, field
from typing import Any

from django.conf import settings
from django.http import Http404

from agent.tools import Tool, ToolError
from conversations.context.escaping import one_line
from conversations.tools import arguments, results
from documents.api import ATTACH_HINT
from documents.models import Document
from documents.search.ranking import search
from documents.shelf import shelf_of
from projects.models import Project

CONSIDERED_FOR_HINTS = 1000


@dataclass(frozen=True)
class ShelfTools:
    project: Project
    caller: results.Caller = field(default_factory=results.Caller)

    def tools(self) -> list[Tool]:
        offered = [
            Tool("list_project_documents", "List the project's documents, newest first.", arguments.Listing, self.page),
            Tool(
                "read_project_document",
                "Read a project document's text. While `truncated` is true, go on at offset + returned_chars.",
                arguments.DocumentSlice,
                self.read,
            ),
        ]
        if settings.CONFIG.projects.search_enabled:
            description = "Find passages in all of the project's documents. Read on from a passage's offset for more."
            offered.append(Tool("search_project_documents", description, arguments.Search, self.search))
        return offered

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

    def read(self, document_id: str, offset: int, limit: int) -> dict[str, Any]:
        try:
            document = Document.objects.on_shelf(self.project.pk).get(pk=document_id)
            return results.read(document, offset, limit, self.caller, ATTACH_HINT)
        except (Document.DoesNotExist, Http404):
            raise ToolError(self.how_to_recover(document_id)) from None

    def search(self, query: str, limit: int) -> dict[str, Any]:
        found = search(self.project, query, limit)
        hits = [hit | {"name": one_line(hit["name"])} for hit in found["results"]]
        return found | {"results": results.that_fit(hits, self.caller.room())}

    def how_to_recover(self, asked: str) -> str:
        """Models pass a name for an id, or miscopy one."""
        shelf, asked = shelf_of(self.project).values_list("pk", "name"), asked[:255].casefold()
        known = {*shelf[:CONSIDERED_FOR_HINTS], *shelf.filter(name__icontains=asked)[:3]}

        def likeness(entry: tuple[str, str]) -> tuple[float, str]:
            return max(difflib.SequenceMatcher(None, asked, text.casefold()).ratio() for text in entry), entry[0]

        nearest = "; ".join(f"{pk} ({one_line(name)})" for pk, name in sorted(known, key=likeness, reverse=True)[:3])
        advice = f"If you meant one of these, call again with its id as document_id: {nearest}." if known else ""
        return f"That id is unknown, or its document is no longer on the shelf. {advice or 'The shelf is empty.'}"
