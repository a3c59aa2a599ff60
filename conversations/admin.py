from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Case, F, Q, QuerySet, TextField, Value, When
from django.http import HttpRequest
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from conversations import threads
from conversations.deleting import trash_thread
from conversations.models import Extraction, Run, Thread
from conversations.runs.admission import stop_run
from core.service_admin import ReadOnlyAdmin, ServiceAdmin
from projects.access import Access, projects_for
from projects.models import Project


def private_from(request: HttpRequest, chat: str = "") -> Q:
    """An administrator is often a colleague too, and a title holds the first words of a question."""
    return Q(**{f"{chat}project__is_shared": True, f"{chat}shared": False}) & ~Q(**{f"{chat}owner": request.user})


class WithoutPrivateChats(ServiceAdmin):
    def get_queryset(self, request: HttpRequest) -> QuerySet[Thread]:
        return super().get_queryset(request).exclude(private_from(request))


class ThreadForm(forms.ModelForm[Thread]):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        usable = Q(status=Project.Status.ACTIVE) | Q(pk=self.instance.project_id)
        project: Any = self.fields.get("project")
        if project:
            project.queryset = projects_for(self.instance.owner, Access.READ).filter(usable)


@admin.register(Thread)
class ThreadAdmin(WithoutPrivateChats):
    deletion_means = gettext_lazy("moved to the trash, with its messages and files")
    form = ThreadForm
    readonly_fields = ("id", "owner", "status", "pinned", "archived", "created_at", "updated_at")
    fields = ("title", "project", *readonly_fields)
    list_display = ["__str__", "owner", "project", "status", "archived", "updated_at"]
    list_filter = ["status", "archived", "owner", "updated_at"]
    list_select_related = ["owner", "project"]
    search_fields = ["=id", "title", "project__name", "owner__username"]
    ordering = ["-updated_at"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def save_model(self, request: HttpRequest, obj: Thread, form: ThreadForm, change: bool) -> None:
        # Moving comes first, because a project is locked before its threads.
        if "project" in form.changed_data:
            threads.move_thread(obj.owner, obj.pk, obj.project_id)
        if "title" in form.changed_data:
            threads.rename_thread(obj.owner, obj.pk, obj.title)

    def delete_model(self, request: HttpRequest, obj: Thread) -> None:
        trash_thread(obj.owner, obj.pk)


class InThreadAdmin(ReadOnlyAdmin):
    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        title = Case(
            When(private_from(request, "thread__"), then=Value("")),
            default=F("thread__title"),
            output_field=TextField(),
        )
        rows: QuerySet[Any] = super().get_queryset(request).filter(thread__trashed_at=None).annotate(chat_title=title)
        return rows

    @admin.display(description=gettext_lazy("conversation"), ordering="chat_title")
    def chat(self, row: Any) -> str:
        return str(row.chat_title or row.thread_id)

    @admin.display(description=gettext_lazy("owner"), ordering="thread__owner__username")
    def owner(self, row: Run | Extraction) -> str:
        return str(row.thread.owner)


@admin.register(Run)
class RunAdmin(InThreadAdmin):
    list_display = (
        "id",
        "chat",
        "owner",
        "status",
        "stop_reason",
        "llm_call_count",
        "total_input_tokens",
        "total_output_tokens",
        "created_at",
    )
    fields = ("id", "chat", "status", "stop_reason", *list_display[5:], "updated_at", "extraction")
    list_filter = ["status", "stop_reason", "thread__owner", "created_at"]
    list_select_related = ["thread__owner"]
    search_fields = ["=id", "=thread__id", "chat_title", "thread__owner__username"]
    actions = ["stop"]

    @admin.action(description=gettext_lazy("Stop"), permissions=["act"])
    def stop(self, request: HttpRequest, runs: QuerySet[Run]) -> None:
        def stop_one(run: Run) -> None:
            stop_run(run.thread.owner, run.thread_id, run.pk, by_operator=run.thread.owner != request.user)

        self.perform(request, runs, _("Asked to stop"), stop_one)


@admin.register(Extraction)
class ExtractionAdmin(InThreadAdmin):
    list_display = ["id", "chat", "owner", "success", "project_memory_apply_success", "kept", "created_at"]
    list_filter = ["success", "project_memory_apply_success", "thread__owner", "created_at"]
    fields = ["chat", "success", "project_memory_apply_success", "kept", "dropped", "error", "created_at"]
    list_select_related = ["thread__owner"]
    search_fields = ["=thread__id", "chat_title", "thread__owner__username", "error"]
