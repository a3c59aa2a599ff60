from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum, auto
from functools import partial
from itertools import chain, count

from django.db import transaction
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.translation import gettext as _

from core.errors import BadInput, Conflict
from core.owners import Owner
from core.prepared import Prepared
from core.read_as import AUTOMATIC, ReadAs
from documents import summaries
from documents.forwarding import forward
from documents.models import BULKY_FIELDS, Document, DocumentQuerySet, SourceKind, TextStatus
from documents.names import clean_name, name_in_storage, numbered_name
from documents.paths import clean_folder, join
from documents.search import index, labels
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
OWN_DOCUMENT = Prepared(lambda owner, project, pk: Document.live().filter(owner=owner, project=project, pk=pk))
WITH_CONTENT = Prepared(lambda project, sha256: Document.live().filter(project=project, sha256=sha256))


class IfTaken(StrEnum):
    """What to do with a file whose path belongs to a document with other content."""

    ADD = auto()
    RENAME = auto()
    SKIP = auto()
    REPLACE = auto()


@dataclass(frozen=True)
class Added:
    document: Document
    is_new: bool
    replaced: Sequence[str] = ()


class PathTaken(Conflict):
    def __init__(self, path: str) -> None:
        super().__init__(_("There already is a document at “%(path)s”.") % {"path": path})


class EmptyFile(BadInput):
    def __init__(self) -> None:
        super().__init__(_("The file is empty."))


def shelf_of(project: Project) -> DocumentQuerySet:
    return Document.objects.on_shelf(project.pk).defer(*BULKY_FIELDS)


def searchable(project: Project, document_id: str | None = None, folder: str = "") -> DocumentQuerySet:
    """The documents that a search covers: the whole shelf, what lies beneath a folder, or one document."""
    shelf = Document.objects.on_shelf(project.pk).beneath(clean_folder(folder))
    if document_id is None:
        return shelf
    return shelf.filter(pk=get_object_or_404(shelf.only("pk"), pk=document_id).pk)


def get_document(user: Owner, project_id: str, document_id: str) -> Document:
    return OWN_DOCUMENT.get_or_404(user.pk, project_id, document_id)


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
    folder: str = "",
    if_taken: IfTaken = IfTaken.ADD,
    source: Provenance = DIRECT_UPLOAD,
    read_as: ReadAs = AUTOMATIC,
) -> Added:
    """Of two documents with the same content, the first stays."""
    # Only spares needless work: the check that counts is the one under the lock.
    project = get_project(user, project_id, active=True)
    name, folder = clean_name(name), clean_folder(folder)
    shelf = Document.live().filter(project_id=project_id)
    with stage(chunks, f"users/{user.pk}/projects/{project.pk}/documents") as staged:
        if not staged.size:
            raise EmptyFile
        find_twin = partial(WITH_CONTENT.first, project_id, staged.sha256)
        twin = find_twin()
        if twin and keep_twin(twin, staged):
            if if_taken == IfTaken.ADD:
                return Added(twin, is_new=False)
            with transaction.atomic():
                project = lock_project(user, project_id, active=True)
                if twin := find_twin():
                    return stand_in(project, twin, folder, name, if_taken)
        if if_taken == IfTaken.REPLACE and shelf.at(folder, name).filter(read_as_source=True).exists():
            read_as = ReadAs(read_as.encoding, as_source=True)
        document = new_document(project, name, staged, source, read_as)
        document.folder, document.summary_due = folder, summaries.are_wanted()
        text = extraction.read_at_once(document, staged)
        entries = None if text is None else index.index_at_once(document, text)

        with storing([(document, staged)]):
            project = lock_project(user, project_id, active=True)
            if twin := find_twin():
                return stand_in(project, twin, folder, name, if_taken)
            if if_taken == IfTaken.SKIP and shelf.at(folder, name).exists():
                raise PathTaken(document.path)
            if if_taken == IfTaken.RENAME:
                document.name = free_name(shelf, folder, name)
            document.save(force_insert=True)
            if entries:
                entries.save()
                if document.name != name:
                    labels.relabel(document)
            head_start.queue_new(document)
            replaced = replace_with(project, document, folder, name) if if_taken == IfTaken.REPLACE else []
    return Added(document, is_new=True, replaced=replaced)


def stand_in(project: Project, twin: Document, folder: str, name: str, if_taken: IfTaken) -> Added:
    """The content is on the shelf already, but an outdated document may still hold the path that it was meant for."""
    holders = Document.objects.on_shelf(project.pk).at(folder, name)
    if if_taken == IfTaken.SKIP and holders.exists() and not holders.filter(pk=twin.pk).exists():
        raise PathTaken(join(folder, name))
    replaced = replace_with(project, twin, folder, name) if if_taken == IfTaken.REPLACE else []
    return Added(twin, is_new=False, replaced=replaced)


def free_name(shelf: DocumentQuerySet, folder: str, name: str) -> str:
    choices = chain([name], map(partial(numbered_name, name), count(1)))
    return next(choice for choice in choices if not shelf.at(folder, choice).exists())


def replace_with(project: Project, successor: Document, folder: str, name: str) -> list[str]:
    """Trash every other document at the path, and return their ids. The caller holds the project's lock."""
    others = Document.objects.on_shelf(project.pk).at(folder, name).exclude(pk=successor.pk)
    if ids := list(others.order_by("pk").select_for_update().values_list("pk", flat=True)):
        move_to_trash(project, Document.objects.filter(pk__in=ids))
        forward(ids, successor, same_content=False)
    return ids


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


def move_to_trash(project: Project, documents: DocumentQuerySet, now: datetime | None = None) -> None:
    """The caller holds the project's lock, and then the documents'."""
    origin = {"project_id": project.pk, "project_name": project.name}
    documents.update(trashed_at=now or timezone.now(), trash_origin=origin)


@transaction.atomic
def trash_document(user: Owner, project_id: str, document_id: str) -> None:
    project = lock_project(user, project_id, active=True)
    document = Document.live().filter(project_id=project.pk, pk=document_id)
    get_object_or_404(document.select_for_update().only("pk"))
    move_to_trash(project, document)
