from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.template.defaultfilters import filesizeformat
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from core.service_admin import ReadOnlyAdmin, ServiceAdmin
from core.users import acting_as
from documents.models import BULKY_FIELDS, Document
from documents.shelf import trash_document
from documents.storage.storing import damaged_ids


class FileColumns(ServiceAdmin):
    details = (
        "id",
        "name",
        "folder",
        "owner",
        "size",
        "sha256",
        "storage_key",
        "intact",
        "source_kind",
        "text_status",
        "created_at",
    )

    @admin.display(description=gettext_lazy("Size"), ordering="size_bytes")
    def size(self, document: Document) -> str:
        return filesizeformat(document.size_bytes)

    @admin.display(description=gettext_lazy("Place in storage"))
    def storage_key(self, document: Document) -> str:
        return document.key

    @admin.display(description=gettext_lazy("Content present"), boolean=True)
    def intact(self, document: Document) -> bool:
        return not damaged_ids([document])


@admin.register(Document)
class DocumentAdmin(FileColumns, ReadOnlyAdmin):
    fields = readonly_fields = (*FileColumns.details, "project", "text_cause", "summary", "updated_at")
    list_display = ["name", "folder", "project", "owner", "size", "text_status", "updated_at"]
    list_filter = ["text_status", "source_kind", "owner", "updated_at"]
    list_select_related = ["owner", "project"]
    search_fields = ["=id", "=sha256", "name", "folder", "project__name", "owner__username"]
    ordering = ["-updated_at"]
    actions = ["move_to_trash"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Document]:
        return super().get_queryset(request).filter(trashed_at=None).defer(*BULKY_FIELDS)

    @admin.action(description=gettext_lazy("Move to trash"), permissions=["act"])
    def move_to_trash(self, request: HttpRequest, documents: QuerySet[Document]) -> None:
        self.perform(
            request,
            documents,
            _("Moved to trash"),
            lambda d: trash_document(acting_as(d.owner, request.user), d.project_id, d.pk),
        )
