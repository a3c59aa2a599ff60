"""A cell, shown above its document with the quote marked."""

from typing import Any

from django.http import HttpRequest, HttpResponseBase
from django.utils.translation import gettext as _

from core.pages import stay, user_of, valid
from documents.pages.shelf_tab import document_preview
from documents.text.quotes import quote_of
from projects.access import Access
from reviews.corrections import cell_at, change_cell
from reviews.lookup import get_review
from reviews.models import Cell, text_signature_of
from reviews.pages.forms import CellForm, CellQuery


def passage_of(cell: Cell, finding: int | None) -> dict[str, Any]:
    chosen = cell.current_findings[finding:][:1] if finding is not None else []
    place = chosen[0] if chosen else vars(cell)
    if not (cell.is_located and place["offset"] is not None):
        return {}
    is_read_anew = cell.row.text_signature != text_signature_of(cell.row.document)
    found_again = {"quote": quote_of(place["quote"])} if is_read_anew else {}
    return {key: place[key] for key in ("offset", "length", "page")} | found_again


def cell(request: HttpRequest, review_id: str, document_id: str, column_id: str) -> HttpResponseBase:
    review = get_review(user_of(request), review_id, Access.EDIT if request.method == "POST" else Access.READ)
    shown = cell_at(review, document_id, column_id)
    if request.method == "POST":
        form = valid(CellForm(request.POST))
        changes: dict[str, dict[str, Any]] = {
            "correct": {"value": form["value"]},
            "undo": {"undo_correction": True},
            "check": {"checked": True},
            "uncheck": {"checked": False},
        }
        change = changes[form["action"]] | form["seen"]
        change_cell(user_of(request), review_id, document_id, column_id, **change)
        return stay(_("Saved."), "review-changed")
    shown.row.document.role = review.role
    return document_preview(
        request,
        shown.row.document,
        passage=passage_of(shown, valid(CellQuery(request.GET))["finding"]),
        template="reviews/_cell.html",
        more_context={"cell": shown, "review": review},
    )
