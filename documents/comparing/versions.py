"""Finds the versions of a document. A replaced one stays in its project's trash, and is forwarded to the newest."""

from collections.abc import Iterable
from typing import cast

from core.users import AuthUser
from documents.models import Document, DocumentQuerySet, Forwarding
from projects.access import Access, get_row


def get_version(user: AuthUser, project_id: str, document_id: str) -> Document:
    """Return a document of the project, from its shelf or its trash."""
    return cast(Document, get_row(Document.objects.filter(project_id=project_id, pk=document_id), user, Access.READ))


def earlier_versions(project_id: str, documents: DocumentQuerySet) -> DocumentQuerySet:
    """Return what these documents have replaced, the latest first."""
    replaced = Forwarding.objects.filter(successor__in=documents.order_by().values("pk"), same_content=False)
    # A successor may have been restored into another project, whose members must not see this one's trash.
    return Document.objects.trashed().filter(project_id=project_id, pk__in=replaced.values("old_id"))


def versions_before(document: Document) -> DocumentQuerySet:
    return earlier_versions(document.project_id, Document.objects.filter(pk=document.pk))


def newer_versions(trashed: Iterable[Document]) -> dict[str, str]:
    """Map the id of each replaced document to that of its successor, if that is on the same project's shelf."""
    projects = {document.pk: document.project_id for document in trashed}
    rows = Forwarding.objects.filter(pk__in=projects, same_content=False, successor__trashed_at=None)
    found = rows.values_list("old_id", "successor_id", "successor__project_id")
    return {old_id: new_id for old_id, new_id, project_id in found if project_id == projects[old_id]}
