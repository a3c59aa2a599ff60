from django.db import transaction
from django.db.models import Q
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.utils import timezone

from core.owners import Owner
from documents.erasing import erase
from documents.models import Document
from documents.search import index
from documents.storing import check_content
from documents.text import extraction, rereading
from projects.services import lock_project


def restore_document(user: Owner, document_id: str, project_id: str | None = None) -> tuple[Document, bool]:
    """The document now on the shelf, and whether that is an identical one which the trashed entry merged into."""
    row = Document.objects.trashed().filter(owner=user, pk=document_id)
    seen = get_object_or_404(row)
    project_id = project_id or seen.project_id
    if Document.live().filter(owner=user, project_id=project_id, sha256=seen.sha256).exists():
        index.shrink(row)
    return restore_or_merge(user, seen, project_id)


@transaction.atomic
def restore_or_merge(user: Owner, seen: Document, project_id: str) -> tuple[Document, bool]:
    project = lock_project(user, project_id, active=True)

    source_or_twin = Q(pk=seen.pk) | Q(project_id=project.pk, sha256=seen.sha256, trashed_at=None)
    locked = {row.pk: row for row in Document.objects.filter(source_or_twin).order_by("pk").select_for_update()}
    document = locked.pop(seen.pk, None)
    # A different time means that it was restored and trashed again meanwhile, perhaps from another project.
    if document is None or document.trashed_at != seen.trashed_at:
        raise Http404
    check_content(document, *locked.values())

    if twin := next(iter(locked.values()), None):
        erase(document)
        return twin, True

    document.project = project
    document.trashed_at = document.trash_origin = None
    document.updated_at = timezone.now()
    document.save(update_fields=["project", "trashed_at", "trash_origin", "updated_at"])
    extraction.queue(document)
    rereading.queue_if_outdated(document)
    return document, False
