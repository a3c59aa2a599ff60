"""A review's page, and what can be done to it as a whole."""

from collections.abc import Sequence
from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from agent import catalog
from core.pages import leave, stay, user_of, valid
from documents.pages.forms import NameForm
from projects.access import Access
from reviews import grid, services
from reviews.download import download_response
from reviews.lookup import get_review
from reviews.models import Cell, Column, Review
from reviews.outstanding import outstanding
from reviews.pages.forms import STATUSES, GridQuery, StartForm
from reviews.reading.dispatching import due_rows

PAGE_SIZE = 50


def status_of(review: Review, columns: Sequence[Column]) -> dict[str, Any]:
    """Return what reviews/_status.html shows."""
    models, counts = catalog.all_models(), grid.status_counts(review, columns)
    total = sum(counts.values()) // len(columns)
    return {
        "review": review,
        "counts": [(status, Cell.Status(status).label, count) for status, count in counts.items() if count],
        "total": total,
        "finished": total - due_rows(review).count(),
        "models": models,
        "working_model": catalog.find(models, review.last_model),
        "next_run": None if review.is_running else outstanding(review),
    }


def review_page(request: HttpRequest, review_id: str) -> HttpResponseBase:
    review, asked = get_review(user_of(request), review_id, Access.READ), valid(GridQuery(request.GET))
    if asked["download"]:
        return download_response(review, asked["download"])
    columns = review.live_columns()
    searched = [column for column in columns if column.pk == asked["column"]]
    heads = grid.filtered(
        grid.heads_of(review), searched or columns, text=asked["q"], status=asked["status"], in_paths=not searched
    )
    page = Paginator(grid.sorted_by(heads, columns, asked["sort"]), PAGE_SIZE).get_page(request.GET.get("page"))
    context = {
        "project": review.project,
        "asked": asked,
        "statuses": STATUSES,
        "columns": columns,
        "page": page,
        "rows": list(grid.with_cells(list(page), columns)),
    }
    return render(request, "reviews/review.html", context | status_of(review, columns))


def card(request: HttpRequest, review_id: str) -> HttpResponse:
    """Show a review's name and progress inside another page."""
    review = get_review(user_of(request), review_id, Access.READ)
    return render(request, "reviews/_card.html", status_of(review, review.live_columns()))


@require_POST
def start(request: HttpRequest, review_id: str) -> HttpResponse:
    services.start_review(user_of(request), review_id, **valid(StartForm(request.POST)))
    return stay("", "review-changed")


@require_POST
def stop(request: HttpRequest, review_id: str) -> HttpResponse:
    services.stop_review(user_of(request), review_id)
    return stay("", "review-changed")


def rename(request: HttpRequest, review_id: str) -> HttpResponse:
    review = get_review(user_of(request), review_id, Access.EDIT)
    if request.method != "POST":
        return render(request, "documents/_name.html", {"title": _("Rename review"), "name": review.name})
    services.rename_review(user_of(request), review_id, **valid(NameForm(request.POST)))
    return leave(request)


@require_POST
def delete(request: HttpRequest, review_id: str) -> HttpResponse:
    review = get_review(user_of(request), review_id, Access.EDIT)
    services.trash_review(user_of(request), review_id)
    undo = f"{reverse('restore_review', args=[review_id])}?open"
    return leave(request, reverse("reviews", args=[review.project_id]), _("Moved to the trash."), undo=undo)
