"""The tool with which the agent starts a review, waits for it, and gets its rows."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from django.conf import settings
from django.db import connection
from django.http import Http404
from django.utils import translation

from agent.catalog import Model
from agent.tokens import estimate
from agent.tools import Tool, ToolError
from conversations.models import Run
from conversations.tools import arguments, results
from conversations.tools.lookup import resolve_document, resolve_folder
from conversations.tools.shelf import ShelfTools
from conversations.tools.tables import MAX_RESULT_TOKENS, as_tool_errors
from core.escaping import one_line
from core.users import AuthUser
from documents.text.refs import ref_in
from projects.access import Access
from reviews import grid, services
from reviews.lookup import get_review
from reviews.models import Cell, Review
from reviews.outstanding import outstanding

NAME = "review_documents"
DESCRIPTION = "Have every document read whole, to fill a table with checked answers to the same questions."
SEEN_BY_MEMBERS = (
    " This chat is private, but all of the project's members see a review."
    " Start one only if the user asks for it or agrees, and keep what is private out of its name and questions."
)
SECONDS_FOR_A_CLICK = 45
POLL_SECONDS = 0.25
MAX_VALUE_CHARS = 500

NEEDS_A_CLICK = (
    "Nothing was read, because that takes about {tokens:,} tokens. Ask the user to press Start below your answer."
)
STILL_RUNNING = "It goes on after your answer. Say that these rows are incomplete, and give the link."
STOPPED = "It was stopped, so say that these rows are incomplete. {cause}"
HAS_GAPS = "Name the documents with failed or unverified cells: their answers are unknown."


def cell_for_model(document_id: str, cell: Cell) -> str | dict[str, Any]:
    """A cell without a trusted value is only its status. The quotes are in the table."""
    is_trusted = cell.status == Cell.Status.FOUND or cell.is_checked
    has_place = cell.is_located and not cell.is_corrected and cell.status != Cell.Status.FAILED
    if not (has_place or cell.is_corrected or (is_trusted and cell.value is not None)):
        return str(cell.status)
    value = cell.value
    if isinstance(value, str):
        value = one_line(value) if len(value) <= MAX_VALUE_CHARS else f"{one_line(value[:MAX_VALUE_CHARS])}… (cut)"
    shown = {"value": value} | ({"note": one_line(cell.note)} if cell.note else {})
    if not has_place or cell.offset is None:
        return shown
    place = {"page": cell.page, "offset": cell.offset, "length": cell.length}
    return shown | {"ref": ref_in(document_id, cell.offset, cell.length)} | place


@dataclass
class ReviewTool:
    user: AuthUser
    run: Run
    model: Model
    shelf: ShelfTools
    # Tools run in English, but a review's causes are for the user.
    language: str | None = field(default_factory=translation.get_language)
    # Many small reviews count together, or the agent could spend any amount without a click.
    tokens_started: int = 0

    def tool(self, *, is_offered: bool) -> Tool:
        is_private = self.shelf.project.is_shared and not self.run.thread.shared
        description = DESCRIPTION + SEEN_BY_MEMBERS if is_private else DESCRIPTION
        return Tool(NAME, description, arguments.NewReview, self.review, is_offered=is_offered)

    def scope(self, folder: str, document_ids: list[str]) -> dict[str, Any]:
        documents = self.shelf.documents()
        folder = resolve_folder(documents, folder)
        if document_ids:
            return {"document_ids": {resolve_document(self.shelf.project, documents, each).pk for each in document_ids}}
        if self.run.thread.sources is None:
            return {"folder": folder}
        return {"document_ids": set(documents.beneath(folder).values_list("pk", flat=True))}

    def review(
        self, name: str, columns: list[arguments.ReviewColumn], folder: str, document_ids: list[str]
    ) -> dict[str, Any]:
        asked = {"name": name, "columns": list(map(dict, columns)), **self.scope(folder, document_ids)}
        try:
            with as_tool_errors():
                review = services.review_for_run(self.user, self.shelf.project.pk, self.run.pk, self.model.id, **asked)
                tokens = 0 if review.is_running else outstanding(review).tokens
                needs_a_click = tokens and self.tokens_started + tokens > settings.CONFIG.reviews.confirm_above_tokens
                if not needs_a_click:
                    self.tokens_started += tokens
                    with translation.override(self.language):
                        services.start_review(self.user, review.pk)
                elif not self.is_clicked(review):
                    return self.result(review, NEEDS_A_CLICK.format(tokens=tokens), with_rows=False)
            review = self.wait(review, lambda now: not now.is_running)
        except Http404:
            raise ToolError("The project is archived, or the review was deleted. Tell the user.") from None
        notes: dict[str, str] = {
            Review.Status.RUNNING: STILL_RUNNING,
            Review.Status.STOPPED: STOPPED.format(cause=one_line(review.cause)),
        }
        return self.result(review, notes.get(review.status, ""), with_rows=True)

    def wait(self, review: Review, until: Callable[[Review], bool]) -> Review:
        while not (until(review := get_review(self.user, review.pk, Access.READ)) or self.shelf.caller.gave_up()):
            connection.close()  # Many waiting runs would otherwise empty PostgreSQL's pool.
            time.sleep(POLL_SECONDS)
        return review

    def is_clicked(self, review: Review) -> bool:
        deadline = time.monotonic() + SECONDS_FOR_A_CLICK
        latest = self.wait(review, lambda now: now.started_at != review.started_at or time.monotonic() > deadline)
        return latest.started_at != review.started_at

    def rows(self, review: Review, heads: list[grid.RowHead], room: int) -> Iterator[dict[str, Any]]:
        for head, cells in grid.with_cells(heads, review.live_columns()):
            by_column = {one_line(cell.column.name): cell_for_model(head.document_id, cell) for cell in cells}
            row = {"document_id": head.document_id, "name": one_line(head.path), "cells": by_column}
            if (room := room - estimate(row)) < 0:
                return
            yield row

    def result(self, review: Review, note: str, *, with_rows: bool) -> dict[str, Any]:
        heads, counts = grid.heads_of(review, self.shelf.documents()), grid.status_counts(review, review.live_columns())
        has_gaps = counts[Cell.Status.FAILED] or counts[Cell.Status.UNVERIFIED]
        note = f"{note} {HAS_GAPS if has_gaps else ''}".strip()
        named = {"review_id": review.pk, "name": one_line(review.name), "link": review.get_absolute_url()}
        result = named | {"table": review.table_name, "status": review.status, "documents": len(heads)}
        result |= {"counts": counts} | ({"note": note} if note else {})
        if not with_rows:
            return result | {"rows": []}
        rows = list(self.rows(review, heads, min(self.shelf.caller.room(), MAX_RESULT_TOKENS) - estimate(result)))
        way_on = "use query_tables, where each column X also has X_quote, X_page and X_status"
        return result | results.shortened(len(rows), len(heads), "rows", way_on) | {"rows": rows}
