from collections.abc import Iterable
from dataclasses import dataclass

from django.db import transaction
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.translation import gettext as _

from core.errors import BadInput
from core.owners import Owner
from core.read_as import AUTOMATIC, ReadAs
from documents import summaries
from documents.models import BULKY_FIELDS, Document, DocumentQuerySet, SourceKind, TextStatus
from documents.names import clean_name, name_in_storage
from documents.search import index
from documents.staging import Staged, stage
from documents.storage import store
from documents.storing import damaged_ids, storing
from documents.text import extraction, head_start
from projects.models import Project
from projects.services import get_project, lock_project


@dataclass(frozen=True)
class Provenance:
    kind: str = SourceKind.UPLOAD
    thread_id: str | None = None
    name: str | None = None


DIRECT_UPLOAD = Provenance()


def shelf_of(project: Project) -> DocumentQuerySet:
    return Document.objects.on_shelf(project.pk).defer(*BULKY_FIELDS)


def searchable(project: Project, document_id: str | None = None) -> DocumentQuerySet:
    """The documents that a search covers: the whole shelf, or one document on it."""
    shelf = Document.objects.on_shelf(project.pk)
    if document_id is None:
        return shelf
    return shelf.filter(pk=get_object_or_404(shelf.only("pk"), pk=document_id).pk)


def get_document(user: Owner, project_id: str, document_id: str) -> Document:
    return get_object_or_404(Document.objects.on_shelf(project_id), owner=user, pk=document_id)


def new_document(project: Project, name: str, staged: Staged, source: Provenance, read_as: ReadAs) -> Document:
    """An unsaved row with a namespace of its own."""
    document = Document(
        owner_id=project.owner_id,
        project_id=project.pk,
        name=name,
        sha256=staged.sha256,
        size_bytes=staged.size,
        source_kind=source.kind,
        source_thread_id=source.thread_id,
        source_name=source.name,
    )
    document.read_as = read_as
    namespace = f"{project.pk}/documents/{staged.sha256[:2]}/{staged.sha256}/{document.pk}"
    document.stored_relpath = f"{namespace}/original/{name_in_storage(name)}"
    return document


def add_document(
    user: Owner,
    project_id: str,
    *,
    name: str,
    chunks: Iterable[bytes],
    source: Provenance = DIRECT_UPLOAD,
    read_as: ReadAs = AUTOMATIC,
) -> tuple[Document, bool]:
    """The document with this content, and whether it is new. Of two with the same content, the first stays."""
    # Only spares needless work: the check that counts is the one under the lock.
    project = get_project(user, project_id, active=True)
    name = clean_name(name)
    with stage(chunks, f"users/{user.pk}/projects/{project.pk}/documents") as staged:
        if not staged.size:
            raise BadInput(_("The file is empty."))
        same_content = Document.live().filter(project_id=project_id, sha256=staged.sha256)
        twin = same_content.first()
        if twin and keep_twin(twin, staged):
            return twin, False
        document = new_document(project, name, staged, source, read_as)
        document.summary_due = summaries.are_wanted()
        text = extraction.read_at_once(document, staged)
        entries = None if text is None else index.index_at_once(document, text)

        with storing([(document, staged)]):
            lock_project(user, project_id, active=True)
            if twin := same_content.first():
                return twin, False
            document.save(force_insert=True)
            if entries:
                entries.save()
            head_start.queue_new(document)
    return document, True


def keep_twin(twin: Document, staged: Staged) -> bool:
    """Let a document stand for an upload of the same bytes, which mend it if its own are lost.

    False if it has left the shelf meanwhile.
    """
    if not damaged_ids([twin]):
        return True
    checksum = store().checksum(staged.path)
    with transaction.atomic():
        # Under the row's lock, so that a purge cannot come between the check and the new file.
        if not Document.live().filter(pk=twin.pk).select_for_update().only("pk").first():
            return False
        store().place(staged.path, twin.key, checksum)
        if twin.text_status == TextStatus.FAILED:
            extraction.start_again(twin)
        else:
            extraction.queue(twin)
    return True


def move_to_trash(project: Project, documents: DocumentQuerySet) -> None:
    """The caller holds the project's lock, and then the documents'."""
    documents.update(trashed_at=timezone.now(), trash_origin={"project_id": project.pk, "project_name": project.name})


@transaction.atomic
def trash_document(user: Owner, project_id: str, document_id: str) -> None:
    project = lock_project(user, project_id, active=True)
    document = Document.live().filter(project_id=project.pk, pk=document_id)
    get_object_or_404(document.select_for_update().only("pk"))
    move_to_trash(project, document)
