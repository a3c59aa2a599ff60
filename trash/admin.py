from functools import partial
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.db.models.fields.json import KT
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from conversations.admin import WithoutPrivateChats
from conversations.models import Thread
from core.errors import Conflict
from core.service_admin import ReadOnlyAdmin
from core.users import acting_as
from documents.admin import FileColumns
from documents.models import BULKY_FIELDS, Document
from documents.taken_paths import IfTaken
from projects.access import Access, projects_for
from projects.admin import ProjectAdmin
from projects.models import Project
from reviews.admin import ReviewFields
from reviews.models import Review
from trash.models import TrashedDocument, TrashedReview, TrashedThread
from trash.pages.restore import restoration_message
from trash.projects import delete_project
from trash.purge import purge_document, purge_review, purge_thread
from trash.restore import restore_document
from trash.reviews import restore_review
from trash.threads import restore_thread


@admin.register(Project)
class DeletableProjectAdmin(ProjectAdmin):
    deletion_means = gettext_lazy(
        "it goes to its owner's trash with its documents, and its conversations stay without a project"
    )

    def delete_model(self, request: HttpRequest, obj: Project) -> None:
        delete_project(acting_as(obj.owner, request.user), obj.pk)


class RestoreForm(forms.ModelForm[Document]):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        target: Any = self.fields["restore_into"]
        target.queryset = projects_for(self.instance.owner, Access.EDIT, active=True)

    restore_into = forms.ModelChoiceField(Project.objects.none(), label=gettext_lazy("Restore into"))
    replace = forms.BooleanField(
        label=gettext_lazy("Replace a document that has its path"),
        help_text=gettext_lazy("That one goes to the trash. Otherwise both stay, and this one gains a number."),
        required=False,
    )


@admin.register(TrashedDocument)
class TrashAdmin(FileColumns):
    """Nothing here may join the project's table, or documents whose project is gone would drop out."""

    deletion_means = gettext_lazy("erased permanently; this cannot be undone")
    form = RestoreForm
    readonly_fields = (*FileColumns.details, "origin", "trashed_at")
    fields = (*readonly_fields, "restore_into", "replace")
    list_display = ["name", "origin", "owner", "size", "trashed_at"]
    list_filter = ["owner", "trashed_at"]
    list_select_related = ["owner"]
    search_fields = ["=id", "=sha256", "name", "origin_name", "owner__username"]
    ordering = ["-trashed_at"]
    actions = ["restore", "delete_selected"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Document]:
        trash: QuerySet[Document] = super().get_queryset(request).filter(trashed_at__isnull=False)
        return trash.defer(*BULKY_FIELDS).alias(origin_name=KT("trash_origin__project_name"))

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    @admin.display(description=gettext_lazy("Origin"))
    def origin(self, document: Document) -> str | None:
        return (document.trash_origin or {}).get("project_name")

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        return super().change_view(request, object_id, extra_context={"show_save_and_continue": False})

    def save_model(self, request: HttpRequest, obj: Document, form: RestoreForm, change: bool) -> None:
        if_taken = IfTaken.REPLACE if form.cleaned_data["replace"] else IfTaken.RENAME
        done = restore_document(
            acting_as(obj.owner, request.user), obj.pk, form.cleaned_data["restore_into"].pk, if_taken=if_taken
        )
        self.message_user(request, restoration_message(done), messages.SUCCESS)

    def response_change(self, request: HttpRequest, obj: Document) -> HttpResponse:
        # Django's own message links to the entry's page, which is gone now that it has left the trash.
        return self.response_post_save_change(request, obj)

    def delete_model(self, request: HttpRequest, obj: Document) -> None:
        purge_document(obj.owner, obj.pk)

    @admin.action(description=gettext_lazy("Restore to the project it came from"), permissions=["act"])
    def restore(self, request: HttpRequest, documents: QuerySet[Document]) -> None:
        self.perform(request, documents, _("Restored"), partial(self.restore_to_origin, request))

    def restore_to_origin(self, request: HttpRequest, document: Document) -> None:
        if not projects_for(document.owner, Access.EDIT, active=True).filter(pk=document.project_id).exists():
            raise Conflict(
                _("Its project is archived or deleted. To restore it into another, click its name in this list.")
            )
        done = restore_document(acting_as(document.owner, request.user), document.pk)
        if done.is_merged or done.is_renamed:
            self.message_user(request, f"{document}: {restoration_message(done)}", messages.INFO)


@admin.register(TrashedThread)
class TrashedThreadAdmin(WithoutPrivateChats, ReadOnlyAdmin):
    deletion_means = TrashAdmin.deletion_means
    fields = ("id", "title", "owner", "project", "created_at", "updated_at", "trashed_at")
    list_display = ["__str__", "project", "owner", "trashed_at"]
    list_filter = ["owner", "trashed_at"]
    list_select_related = ["owner", "project"]
    search_fields = ["=id", "title", "project__name", "owner__username"]
    ordering = ["-trashed_at"]
    actions = ["restore", "delete_selected"]

    def delete_model(self, request: HttpRequest, obj: Thread) -> None:
        purge_thread(obj.owner, obj.pk)

    @admin.action(description=gettext_lazy("Restore"), permissions=["act"])
    def restore(self, request: HttpRequest, threads: QuerySet[Thread]) -> None:
        self.perform(request, threads, _("Restored"), lambda thread: restore_thread(thread.owner, thread.pk))


@admin.register(TrashedReview)
class TrashedReviewAdmin(ReviewFields):
    deletion_means = TrashAdmin.deletion_means
    list_display = ["name", "project", "owner", "trashed_at"]
    list_filter = ["owner", "trashed_at"]
    actions = ["restore", "delete_selected"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return TrashedReview.objects.trashed().filter(project__trashed_at=None)

    def delete_model(self, request: HttpRequest, obj: Review) -> None:
        purge_review(obj.owner, obj.pk)

    @admin.action(description=gettext_lazy("Restore"), permissions=["act"])
    def restore(self, request: HttpRequest, reviews: QuerySet[Review]) -> None:
        self.perform(
            request,
            reviews,
            _("Restored"),
            lambda review: restore_review(acting_as(review.owner, request.user), review.pk),
        )
