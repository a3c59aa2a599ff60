"""Entries about documents in a project's activity list."""

import json

from core.users import AuthUser
from documents.models import Document, DocumentQuerySet, StoredFile
from projects import activity
from projects.access import Access, lock_project
from projects.models import Project


def record(
    project: Project, user: AuthUser, kind: activity.Kind, documents: DocumentQuerySet, detail: str = ""
) -> None:
    """Name the first of the documents, and count them."""
    if project.is_shared and (first := documents.order_by("folder", "name").only("folder", "name").first()):
        activity.record(project, user, kind, first.path, detail=detail, row_ids=[first.pk], count=documents.count())


def record_reading(user: AuthUser, file: StoredFile) -> None:
    """Check the user's role under the project's lock, and note who corrected how a document is read."""
    if isinstance(file, Document):
        project = lock_project(user, file.project_id, Access.EDIT)
        before = json.dumps(list(file.table_corrections.values()), ensure_ascii=False)
        detail = f"{before} → …" if file.table_corrections else ""
        Document.objects.filter(pk=file.pk).update(reading_corrected_by=user)
        activity.record(project, user, activity.Kind.READING, file.path, detail=detail, row_ids=[file.pk])
