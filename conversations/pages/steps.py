"""Describes the agent's tool calls on the chat page."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

from django.utils.translation import gettext_lazy as _

from agent.loop import NO_ROOM, TOO_LATE
from conversations.citations import LISTING_TOOLS, QUERYING_TOOLS, places_given_by, shown_name
from conversations.models import Event
from conversations.pages.sources import in_words

# Each tool's icon, and what to say before and after it has run.
TOOLS = {
    "list_project_documents": ("list-bullet", _("List the documents"), _("Listed the documents")),
    "read_project_document": ("document-text", _("Read a document"), _("Read %(name)s")),
    "search_project_documents": ("magnifying-glass", _("Search the documents"), _("Searched for “%(query)s”")),
    "find_in_project_documents": ("magnifying-glass", _("Find exact text"), _("Looked for the exact text “%(text)s”")),
    "outline_project_document": ("queue-list", _("Get an outline"), _("Got the outline of %(name)s")),
    "compare_documents": ("arrows-right-left", _("Compare two documents"), _("Compared %(name)s")),
    "search_conversation_files": ("magnifying-glass", _("Search this chat's files"), _("Searched for “%(query)s”")),
    "find_in_conversation_files": ("magnifying-glass", _("Find exact text"), _("Looked for the exact text “%(text)s”")),
    "outline_conversation_file": ("queue-list", _("Get an outline"), _("Got the outline of %(name)s")),
    "search_project_chats": ("magnifying-glass", _("Search earlier chats"), _("Searched the chats for “%(query)s”")),
    "read_project_chat": ("chat-bubble-left", _("Read an earlier chat"), _("Read %(name)s")),
    "list_conversation_files": ("list-bullet", _("List this chat's files"), _("Listed this chat's files")),
    "read_conversation_file": ("document-text", _("Read a file"), _("Read %(name)s")),
    "view_page": ("eye", _("Look at a page"), _("Looked at %(name)s")),
    "view_conversation_file": ("eye", _("Look at a page"), _("Looked at %(name)s")),
    "review_documents": ("table-cells", _("Review the documents"), _("Review: %(name)s")),
    "describe_tables": ("table-cells", _("Look at the tables"), _("Looked at the tables")),
    "query_tables": ("table-cells", _("Run a query"), _("Queried %(name)s")),
    "draw_chart": ("chart-bar", _("Draw a chart"), _("Drew %(name)s")),
    "save_query": ("table-cells", _("Save a result"), _("Saved a result as %(name)s")),
    "write_output_file": ("pencil", _("Write a file"), _("Wrote %(name)s")),
    "revise_output_file": ("pencil", _("Revise a file"), _("Saved a revision as %(name)s")),
}


def first_wording(asked: Mapping[str, Any]) -> Any:
    queries = asked.get("queries")
    return asked.get("query") or (queries[0] if queries and isinstance(queries, list) else queries)


@dataclass
class Step:
    kind: ClassVar[str] = "step"

    call: dict[str, Any]
    result: Event | None = None

    @property
    def failed(self) -> bool:
        return self.result is not None and not (self.succeeded or self.was_put_off)

    @property
    def succeeded(self) -> bool:
        return self.result is not None and self.result.content["status"] == "success"

    @property
    def was_put_off(self) -> bool:
        return self.result is not None and self.result.content["content"] in (NO_ROOM, TOO_LATE)

    @property
    def is_query(self) -> bool:
        return self.call["name"] in QUERYING_TOOLS and self.succeeded

    @property
    def is_chart(self) -> bool:
        return self.is_query and self.call["name"] == "draw_chart"

    @property
    def is_saved_query(self) -> bool:
        return self.is_query and self.call["name"] == "save_query"

    @property
    def is_review(self) -> bool:
        return bool(self.call["name"] == "review_documents")

    @property
    def icon(self) -> str:
        if self.was_put_off:
            return "clock"
        return "exclamation-triangle" if self.failed else TOOLS.get(self.call["name"], ["wrench"])[0]

    @property
    def returned(self) -> dict[str, Any]:
        text = self.result.content["content"] if self.result else "{}"
        try:
            return dict(json.loads(text))
        except (ValueError, TypeError):
            return {"content": text}  # An imported chat may hold any text here.

    @property
    def label(self) -> str:
        if self.call["name"] not in TOOLS:
            return str(self.call["name"])
        _icon, before, after = TOOLS[self.call["name"]]
        if not self.succeeded:
            return str(before)
        asked = self.call["args"]
        returned = self.returned
        files = [returned] if returned.get("name") else returned["tables"] if self.is_query else []
        files = [returned["old"], returned["new"]] if self.call["name"] == "compare_documents" else files
        name = ", ".join(dict.fromkeys(map(shown_name, files))) or "SQL"
        return after % {"name": name, "query": first_wording(asked), "text": asked.get("text")}

    @property
    def passages(self) -> list[tuple[str, str]]:
        """Return the source and the text of each passage that a search found."""
        is_search = self.call["name"] in {*LISTING_TOOLS, "search_project_chats", "compare_documents"}
        places = places_given_by(self.result, {}) if self.result and is_search else ()
        return [(in_words(place), place.text) for place in places]

    def in_full(self) -> dict[str, str]:
        returned = self.returned
        text = returned.pop("content", "")
        return {
            "call": f"{self.call['name']} {json.dumps(self.call['args'], ensure_ascii=False)}",
            "result": json.dumps(returned, ensure_ascii=False, indent=None if text else 1),
            "text": text,
        }
