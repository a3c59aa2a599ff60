from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from core.service_admin import ReadOnlyAdmin
from core.users import acting_as
from reviews.grid import status_counts
from reviews.models import Cell, Review
from reviews.services import stop_review, trash_review


class ReviewFields(ReadOnlyAdmin):
    fields = (
        *("id", "name", "owner", "project", "folder", "status", "cause", "questions", "cells"),
        *("input_tokens", "cached_tokens", "output_tokens", "created_at", "trashed_at"),
    )
    list_select_related = ["owner", "project"]
    search_fields = ["=id", "name", "project__name", "owner__username"]

    @admin.display(description=gettext_lazy("Questions"))
    def questions(self, review: Review) -> str:
        return "\n".join(f"{column.name}: {column.question}" for column in review.live_columns())

    @admin.display(description=gettext_lazy("Cells"))
    def cells(self, review: Review) -> str:
        counts = status_counts(review, review.live_columns())
        return ", ".join(f"{Cell.Status(status).label}: {count}" for status, count in counts.items())


@admin.register(Review)
class ReviewAdmin(ReviewFields):
    list_display = ["name", "project", "owner", "status", "input_tokens", "output_tokens", "created_at"]
    list_filter = ["status", "owner", "created_at"]
    actions = ["stop", "move_to_trash"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return Review.objects.live()

    @admin.action(description=gettext_lazy("Stop"), permissions=["act"])
    def stop(self, request: HttpRequest, reviews: QuerySet[Review]) -> None:
        self.perform(request, reviews, _("Stopped"), lambda review: stop_review(review.owner, review.pk))

    @admin.action(description=gettext_lazy("Move to trash"), permissions=["act"])
    def move_to_trash(self, request: HttpRequest, reviews: QuerySet[Review]) -> None:
        self.perform(
            request,
            reviews,
            _("Moved to trash"),
            lambda review: trash_review(acting_as(review.owner, request.user), review.pk),
        )
