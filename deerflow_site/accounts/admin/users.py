from typing import Any

from django.contrib import admin, messages
from django.contrib.auth import admin as auth_admin
from django.db.models import BigIntegerField, OuterRef, QuerySet, Subquery, Sum
from django.db.models.functions import Coalesce
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.defaultfilters import filesizeformat
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from conversations.models import ThreadFile
from core.errors import Conflict
from deerflow_site.accounts.admin.memberships import MembershipAdmin
from deerflow_site.accounts.deleting import DELETED_USER_SUFFIX, delete_user
from deerflow_site.accounts.forms import OperatorPasswordForm
from deerflow_site.accounts.groups import change_groups
from deerflow_site.accounts.models import User
from documents.models import Document
from projects.members import successor_for
from projects.models import Project


def bytes_in(files: QuerySet[Any]) -> Coalesce:
    total = files.filter(owner=OuterRef("pk")).order_by().values("owner").annotate(total=Sum("size_bytes"))
    return Coalesce(Subquery(total.values("total")), 0, output_field=BigIntegerField())


@admin.register(User)
class UserAdmin(MembershipAdmin, auth_admin.UserAdmin[User]):
    deletion_means = gettext_lazy("erased permanently, with all their projects, documents, trash and conversations")
    membership_field = "groups"
    change_password_form = OperatorPasswordForm
    readonly_fields = ("id", "storage", "in_trash", "single_sign_on", "last_login", "date_joined")
    fieldsets = [
        (None, {"fields": ["username", "password", "first_name", "last_name", "email"]}),
        (gettext_lazy("Permissions"), {"fields": ["is_active", "is_staff", "is_superuser", "groups"]}),
        (gettext_lazy("Use"), {"fields": readonly_fields}),
    ]
    list_display = ["username", "email", "is_active", "is_staff", "storage", "in_trash", "last_login"]
    list_filter = ["is_active", "is_staff", "is_superuser", "groups"]
    search_fields = ["=id", "username", "first_name", "last_name", "email"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        users = super().get_queryset(request).exclude(username__endswith=DELETED_USER_SUFFIX)
        return users.annotate(  # type: ignore[no-any-return]
            stored_bytes=bytes_in(Document.objects.all()) + bytes_in(ThreadFile.objects.all()),
            trashed_bytes=bytes_in(Document.objects.trashed())
            + bytes_in(ThreadFile.objects.filter(thread__trashed_at__isnull=False)),
        )

    def get_readonly_fields(self, request: HttpRequest, obj: User | None = None) -> list[str]:
        # Operators cannot remove their own rights, so at least one administrator always remains.
        return [*self.readonly_fields, *(["is_active", "is_staff", "is_superuser"] if obj == request.user else [])]

    @admin.display(description=gettext_lazy("Storage"), ordering="stored_bytes")
    def storage(self, user: Any) -> str:
        return filesizeformat(user.stored_bytes)

    @admin.display(description=gettext_lazy("Of which in the trash"), ordering="trashed_bytes")
    def in_trash(self, user: Any) -> str:
        return filesizeformat(user.trashed_bytes)

    @admin.display(description=gettext_lazy("Single sign-on"))
    def single_sign_on(self, user: User) -> str:
        return str(getattr(user, "identity", self.get_empty_value_display()))

    def formfield_for_manytomany(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        # Django's own text speaks of permissions, which groups do not have here.
        help_text = _("Projects can be shared with groups.")
        return super().formfield_for_manytomany(db_field, request, help_text=help_text, **kwargs)

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        return redirect("admin:accounts_invitation_add")

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        change_groups(form.instance, add=form.added, remove=form.removed)

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        if obj.is_superuser and not obj.is_staff:
            self.message_user(request, _("A superuser always has staff status too."), messages.WARNING)
        super().save_model(request, obj, form, change)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        rows, *rest = super().get_deleted_objects(objs, request)
        users = list(objs)
        for project in Project._base_manager.filter(owner__in=[user.pk for user in users], is_shared=True):
            if not project.trashed_at and (successor := successor_for(project, passing_over=users)):
                message = _("“%(project)s” has members, and is not erased. It is handed over to %(name)s.")
                rows.append(message % {"project": project, "name": successor})
            else:
                message = _("“%(project)s” was shared, but is erased too: it is in the trash, or no member remains.")
                rows.append(message % {"project": project})
        return rows, *rest

    def delete_model(self, request: HttpRequest, obj: User) -> None:
        if obj == request.user:
            raise Conflict(_("You cannot delete your own account."))
        delete_user(obj)
