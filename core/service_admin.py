"""What the apps' admins share. Each write is a service called as the row's owner, and logged as the operator's."""

from collections.abc import Callable, Iterable
from copy import copy
from typing import Any

from django.contrib import admin, messages
from django.contrib.admin import actions
from django.contrib.admin.utils import unquote
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django_stubs_ext import StrOrPromise

from core.errors import DomainError
from core.stale_forms import KeepsNewerEdits


def error_message(error: Exception) -> str:
    if isinstance(error, Http404):
        return _("It has changed meanwhile, or its project is archived or deleted.")
    return str(error)


class ServiceAdmin(admin.ModelAdmin[Any]):
    # An admin that allows deleting says what follows from it, and defines `delete_model`.
    deletion_means: StrOrPromise = ""
    actions: Any = ["delete_selected"]

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return bool(self.deletion_means) and super().has_delete_permission(request, obj)

    def has_act_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm(f"{self.opts.app_label}.change_{self.opts.model_name}")

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        form = super().get_form(request, obj, change=change, **kwargs)
        return type(form.__name__, (KeepsNewerEdits, form), {}) if obj else form

    def attempt(self, request: HttpRequest, row: Any, service: Callable[[Any], object]) -> bool:
        try:
            service(row)
        except (DomainError, Http404) as error:
            self.message_user(request, f"{row}: {error_message(error)}", messages.ERROR)
            return False
        return True

    def perform(self, request: HttpRequest, rows: Iterable[Any], done: str, service: Callable[[Any], object]) -> None:
        """Call the service for each row in its own transaction, so that one failure undoes none of the others."""
        count = 0
        for row in rows:
            if self.attempt(request, row, service):
                self.log_change(request, row, done)
                count += 1
        if count:
            self.message_user(request, f"{done}: {count}", messages.SUCCESS)

    def delete_queryset(self, request: HttpRequest, queryset: Iterable[Any]) -> None:
        count = 0
        for row in queryset:
            # Django clears the id of what it deletes, and the log needs it.
            if self.attempt(request, row, lambda row: self.delete_model(request, copy(row))):
                self.log_deletions(request, [row])  # type: ignore[arg-type]
                count += 1
        if count:
            self.message_user(request, _("Deleted: %(count)d") % {"count": count}, messages.SUCCESS)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        rows = [f"{row} — {self.deletion_means}" for row in objs]
        return rows, {self.opts.verbose_name_plural: len(rows)}, set(), []

    @admin.action(description=gettext_lazy("Delete selected %(verbose_name_plural)s"), permissions=["delete"])
    def delete_selected(self, request: HttpRequest, queryset: QuerySet[Any]) -> HttpResponse | None:
        if not request.POST.get("post"):
            return actions.delete_selected(self, request, queryset)
        self.delete_queryset(request, queryset)
        return None

    def delete_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> HttpResponse:
        # Django's delete_view runs in a transaction, whose rollback would bring back rows without their files.
        if request.method != "POST":
            return super().delete_view(request, object_id, extra_context)
        row = self.get_object(request, unquote(object_id))
        if not self.has_delete_permission(request, row):
            raise PermissionDenied
        self.delete_queryset(request, [row] if row else [])
        return redirect(f"admin:{self.opts.app_label}_{self.opts.model_name}_changelist")

    def changeform_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        try:
            return super().changeform_view(request, *args, **kwargs)
        except (DomainError, Http404) as error:
            self.message_user(request, error_message(error), messages.ERROR)
            return redirect(request.get_full_path())

    def render_change_form(self, request: HttpRequest, context: Any, *args: Any, **kwargs: Any) -> HttpResponse:
        response = super().render_change_form(request, context, *args, **kwargs)
        if context.get("errors"):
            response.status_code = 422
        return response


class ReadOnlyAdmin(ServiceAdmin):
    """Rows are changed through actions only."""

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False
