from typing import Any

from django.contrib import admin
from django.db.models import QuerySet, Sum
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse

from agent.models import Usage
from core.service_admin import ReadOnlyAdmin

FIGURES = ("calls", "input_tokens", "cached_tokens", "output_tokens")


def totals_by(days: QuerySet[Usage], *fields: str) -> list[dict[str, Any]]:
    sums = {f"total_{name}": Sum(name) for name in FIGURES}
    return list(days.values(*fields).annotate(**sums).order_by("-total_input_tokens", *fields))


@admin.register(Usage)
class UsageAdmin(ReadOnlyAdmin):
    """The list of days has their totals above it, which follow its filters."""

    list_display = ("day", "user", "model_name", "purpose", *FIGURES)
    list_filter = ["day", "purpose", "model_name", "user"]
    list_select_related = ["user"]
    search_fields = ["user__username", "model_name", "host"]
    date_hierarchy = "day"
    ordering = ["-day", "-input_tokens"]

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        response = super().changelist_view(request, extra_context)
        if isinstance(response, TemplateResponse) and response.context_data and "cl" in response.context_data:
            days = response.context_data["cl"].queryset
            response.context_data |= {
                "by_model": totals_by(days, "model_name", "host"),
                "by_user": totals_by(days, "user__username", "model_name", "host"),
            }
        return response
