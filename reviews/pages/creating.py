"""The Reviews tab, and the dialog for a new review."""

from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from agent import catalog
from core.pages import leave, user_of, valid
from documents import listing, shelf
from documents.pages.browsing import selection_in
from documents.pages.dialogs import MAX_FOLDERS_SUGGESTED
from projects.access import Access, get_project
from projects.models import Project
from reviews.lookup import get_review, reviews_for
from reviews.models import Column
from reviews.pages.forms import ColumnSource, NewReviewForm
from reviews.services import create_review

PAGE_SIZE = 50
MAX_SOURCES_OFFERED = 200


def reviews_tab(request: HttpRequest, project_id: str) -> HttpResponse:
    project = get_project(user_of(request), project_id, Access.READ)
    reviews = reviews_for(user_of(request), Access.READ).filter(project=project).prefetch_related("columns")
    page = Paginator(reviews, PAGE_SIZE).get_page(request.GET.get("page"))
    return render(request, "reviews/tab.html", {"project": project, "page": page})


def ticked_scope(request: HttpRequest, project: Project) -> dict[str, Any]:
    """One ticked folder stays a folder, so that its later documents are offered."""
    if not {"ids", "folders", "all"} & request.GET.keys():
        return {}
    selection = selection_in(request, project)
    if len(selection.folders) == 1 and not selection.ids:
        return {"folder": next(iter(selection.folders))}
    return {"document_ids": [row.pk for row in selection.rows(project.pk)]}


def new_review(request: HttpRequest, project_id: str) -> HttpResponse:
    user = user_of(request)
    project = get_project(user, project_id, Access.EDIT, active=True)
    ticked = ticked_scope(request, project)
    if request.method == "POST":
        form = valid(NewReviewForm(request.POST))
        scope = ticked or {"folder": form["scope"]}
        review = create_review(user, project_id, name=form["name"], columns=form["columns"], **scope)
        return leave(request, review.get_absolute_url())
    source_id = valid(ColumnSource(request.GET))["columns_from"]
    counts = listing.direct_counts(shelf.searchable(project))
    context = {
        "project": project,
        "ticked": ticked,
        "total": sum(counts.values()),
        "folders": listing.every_folder(counts)[:MAX_FOLDERS_SUGGESTED],
        "sources": reviews_for(user, Access.READ).values("id", "name", "project__name")[:MAX_SOURCES_OFFERED],
        "source_id": source_id,
        "columns": get_review(user, source_id, Access.READ).live_columns() if source_id else [Column()],
        "blank_column": Column(),
        "types": Column.Type.choices,
        "has_model": bool(catalog.all_models()),
    }
    return render(request, "reviews/_new.html", context)
