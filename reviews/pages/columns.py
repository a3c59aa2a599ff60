"""The dialog that adds or changes a column."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from core.pages import leave, user_of, valid
from projects.access import Access
from reviews import columns
from reviews.lookup import get_review
from reviews.models import Column
from reviews.pages.forms import ColumnsForm


def dialog(request: HttpRequest, column: Column) -> HttpResponse:
    context = {"column": column, "is_new": not column.name, "types": Column.Type.choices}
    context["removed"] = column.review.columns.filter(is_removed=True)
    return render(request, "reviews/_column.html", context)


def submitted(request: HttpRequest) -> dict[str, Any]:
    return next(iter(valid(ColumnsForm(request.POST))["columns"]), {"name": "", "question": ""})


def add(request: HttpRequest, review_id: str) -> HttpResponse:
    review = get_review(user_of(request), review_id, Access.EDIT)
    if request.method != "POST":
        return dialog(request, Column(review=review))
    columns.add_column(user_of(request), review_id, **submitted(request))
    return leave(request)


def change(request: HttpRequest, review_id: str, column_id: str) -> HttpResponse:
    review = get_review(user_of(request), review_id, Access.EDIT)
    if request.method != "POST":
        return dialog(request, get_object_or_404(review.columns, is_removed=False, pk=column_id))
    columns.change_column(
        user_of(request), review_id, column_id, seen_state=request.POST.get("seen_state"), **submitted(request)
    )
    return leave(request)


@require_POST
def remove(request: HttpRequest, review_id: str, column_id: str) -> HttpResponse:
    column = columns.set_removed(user_of(request), review_id, column_id, is_removed=True)
    message = _("“%(name)s” was removed.") % {"name": column.name}
    return leave(request, message=message, undo=reverse("restore_column", args=[review_id, column_id]))


@require_POST
def restore(request: HttpRequest, review_id: str, column_id: str) -> HttpResponse:
    columns.set_removed(user_of(request), review_id, column_id, is_removed=False)
    return leave(request)
