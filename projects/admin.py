from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth import get_user_model
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from rest_framework import serializers

from core.api import FreeObject
from core.errors import Unprocessable
from core.pages import LongText
from core.service_admin import ServiceAdmin
from core.users import acting_as
from projects import members, services
from projects.access import Access, people_with
from projects.models import Membership, Project, Role


class InstructionsField(LongText):
    widget = forms.Textarea(attrs={"class": "vLargeTextField"})

    def has_changed(self, initial: Any, data: Any) -> bool:
        return self.to_python(initial) != self.to_python(data)


class ProjectForm(forms.ModelForm[Project]):
    instructions = InstructionsField(label=gettext_lazy("Instructions"))
    successor = forms.ModelChoiceField(
        get_user_model().objects.none(),
        label=gettext_lazy("Hand over to"),
        help_text=gettext_lazy("One of its members. The present owner becomes an editor."),
        required=False,
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.is_shared:
            field: Any = self.fields["successor"]
            field.queryset = people_with(self.instance, Access.READ).exclude(pk=self.instance.owner_id)

    def clean_instructions(self) -> str:
        instructions: str = self.cleaned_data["instructions"]
        try:
            if "instructions" in self.changed_data:
                services.check_instructions(instructions)
        except Unprocessable as error:
            raise forms.ValidationError(str(error)) from error
        return instructions

    def clean_presentation(self) -> Any:
        presentation = self.cleaned_data["presentation"]
        try:
            return FreeObject().to_internal_value({} if presentation is None else presentation)
        except serializers.ValidationError as error:
            raise forms.ValidationError([str(problem) for problem in error.detail]) from error


class ProjectAdmin(ServiceAdmin):
    """trash.admin adds deletion and registers the result, because this app may not import the trash."""

    form = ProjectForm
    fields = [
        "id",
        "owner",
        "name",
        "status",
        "instructions",
        "presentation",
        "chat_search_enabled",
        "created_at",
        "updated_at",
    ]
    autocomplete_fields = ["owner"]
    list_display = ["name", "owner", "is_shared", "status", "created_at", "updated_at"]
    list_filter = ["status", "owner", "created_at"]
    search_fields = ["=id", "name", "owner__username"]
    actions = ["archive", "unarchive", "delete_selected"]

    def get_fields(self, request: HttpRequest, obj: Project | None = None) -> list[Any]:
        return [*self.fields, *(["successor"] if obj and obj.is_shared else [])]

    def get_readonly_fields(self, request: HttpRequest, obj: Project | None = None) -> list[str]:
        return ["id", "status", "created_at", "updated_at", *(["owner"] if obj else [])]

    def save_model(self, request: HttpRequest, obj: Project, form: ProjectForm, change: bool) -> None:
        edits = {name: form.cleaned_data[name] for name in form.changed_data if name not in {"owner", "successor"}}
        if change:
            seen = form.initial["instructions"] if "instructions" in edits else None
            services.update_project(acting_as(obj.owner, request.user), obj.pk, expected_instructions=seen, **edits)
            if successor := form.cleaned_data["successor"]:
                members.hand_over(acting_as(obj.owner, request.user), obj.pk, successor)
        else:
            obj.pk = services.create_project(obj.owner, **edits).pk

    @admin.action(description=gettext_lazy("Archive"), permissions=["act"])
    def archive(self, request: HttpRequest, projects: QuerySet[Project]) -> None:
        self.perform(
            request,
            projects,
            _("Archived"),
            lambda p: services.set_archived(acting_as(p.owner, request.user), p.pk, archived=True),
        )

    @admin.action(description=gettext_lazy("Unarchive"), permissions=["act"])
    def unarchive(self, request: HttpRequest, projects: QuerySet[Project]) -> None:
        self.perform(
            request,
            projects,
            _("Unarchived"),
            lambda p: services.set_archived(acting_as(p.owner, request.user), p.pk, archived=False),
        )


@admin.register(Membership)
class ProjectMemberAdmin(ServiceAdmin):
    deletion_means = gettext_lazy("no longer a member; their chats leave the project, and what they added stays")
    fields = ["project", "user", "group", "role"]
    autocomplete_fields = ["project", "user"]
    list_display = ["__str__", "project", "role", "created_at"]
    list_filter = ["role", "group"]
    search_fields = ["project__name", "project__owner__username", "user__username", "group__name"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Membership]:
        return Membership.objects.filter(project__trashed_at=None).select_related("project", "user", "group")

    def get_readonly_fields(self, request: HttpRequest, obj: Membership | None = None) -> list[str]:
        return ["project", "user", "group"] if obj else []

    def save_model(self, request: HttpRequest, obj: Membership, form: Any, change: bool) -> None:
        project = members.set_role(
            acting_as(obj.project.owner, request.user), obj.project_id, obj.member, Role(obj.role)
        )
        obj.pk = project.memberships.get(user=obj.user, group=obj.group).pk

    def delete_model(self, request: HttpRequest, obj: Membership) -> None:
        members.remove(acting_as(obj.project.owner, request.user), obj.project_id, obj.member)
