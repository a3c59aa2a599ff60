"""Looking up a shelf's documents, adding one, and trashing one."""

from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, cast

from django.db import transaction
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from core.errors import BadInput, Conflict
from core.users import AuthUser
from documents.filetypes import AUTOMATIC, ReadAs
from documents.models import BULKY_FIELDS, Document, DocumentQuerySet, SourceKind, TextStatus
from documents.names import clean_name, name_in_storage
from documents.paths import clean_folder
from documents.renaming import prepare_for_name
from documents.search import index, path_terms
from documents.storage import quota, store
from documents.storage.staging import Staged, stage
from documents.storage.storing import damaged_ids, storing
from documents.tables import succession
from documents.taken_paths import KEEPING_BOTH, IfTaken, ShelfPath, make_room, place_twin
from documents.text import eager_extraction, extraction, summaries
from documents.trashing import move_to_trash_by
from projects import activity
from projects.access import Access, get_project, get_row, lock_project
from projects.activity import Kind
from projects.models import Project


@dataclass(frozen=True)
class Provenance:
    kind: str = SourceKind.UPLOAD
    thread_id: str | None = None
    name: str | None = None


DIRECT_UPLOAD = Provenance()


@dataclass(frozen=True)
class Added:
    document: Document
    is_new: bool
    replaced: Sequence[str] = ()
    # The path that a document with this content had, if it came here to replace another.
    moved_from: str = ""

    @property
    def is_duplicate(self) -> bool:
        return not self.is_new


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


def get_document(user: AuthUser, project_id: str, document_id: str, access: Access) -> Document:
    return cast(Document, get_row(Document.live().filter(project_id=project_id, pk=document_id), user, access))


def new_document(
    user: AuthUser, project: Project, name: str, staged: Staged, source: Provenance, read_as: ReadAs
) -> Document:
    """Build an unsaved row, with a storage folder that no other row shares."""
    document = Document(
        owner_id=project.owner_id,
        author=user,
        project=project,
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


def lock_for_new(user: AuthUser, document: Document) -> Project:
    """Lock the project of a document whose bytes are placed, and whose row is about to be saved."""
    project = lock_project(user, document.project_id, Access.EDIT, active=True)
    # The bytes lie in the former owner's folder, which deleting that account is about to erase.
    if project.owner_id != document.owner_id:
        raise Conflict(_("The project was handed over during the upload. Add the file again."))
    return project


def add_document(
    user: AuthUser,
    project_id: str,
    *,
    name: str,
    chunks: Iterable[bytes],
    folder: str = "",
    if_taken: IfTaken = IfTaken.RENAME,
    source: Provenance = DIRECT_UPLOAD,
    read_as: ReadAs = AUTOMATIC,
    table_corrections: Mapping[str, Any] | None = None,
    synced_from: str = "",
    settled: Container[str] = (),
) -> Added:
    """Add a file, unless the shelf has its content already. Documents in `settled` are never moved or replaced."""
    # This check only fails early. The one that counts is repeated under the lock.
    project = get_project(user, project_id, Access.EDIT, active=True)
    place = ShelfPath(name=clean_name(name), folder=clean_folder(folder))
    holders = Document.live().filter(project_id=project_id).at(*place)
    with stage(chunks, f"users/{user.pk}/projects/{project.pk}/documents") as staged:
        if not staged.size:
            raise EmptyFile
        find_twin = Document.live().filter(project_id=project_id, sha256=staged.sha256).first
        twin = find_twin()
        if twin and keep_twin(twin, staged):
            if if_taken in KEEPING_BOTH:
                return Added(twin, is_new=False)
            if if_taken == IfTaken.REPLACE and not synced_from and twin.pk not in settled and holders.exists():
                prepare_for_name(twin, place.name)
            with transaction.atomic():
                project = lock_project(user, project_id, Access.EDIT, active=True)
                if twin := find_twin():
                    return add_twin(user, project, twin.pk, place, if_taken, synced_from, settled)
        if if_taken == IfTaken.REPLACE and holders.filter(read_as_source=True).exists():
            read_as = ReadAs(read_as.encoding, as_source=True)
        document = new_document(user, project, place.name, staged, source, read_as)
        document.folder, document.synced_from, document.summary_due = place.folder, synced_from, summaries.are_enabled()
        document.table_corrections = dict(table_corrections or {})
        text = extraction.read_at_once(document, staged)
        entries = None if text is None else index.index_at_once(document, text)

        with quota.naming_owner(project), storing([(document, staged)]):
            project = lock_for_new(user, document)
            if twin := find_twin():
                return add_twin(user, project, twin.pk, place, if_taken, synced_from, settled)
            document.name, replaced = make_room(
                project, document, place, if_taken, batch=settled, synced_from=synced_from
            )
            if synced_from:
                succession.follow_move(document)
            succession.inherit(document, replaced)
            document.save(force_insert=True)
            if entries:
                entries.save()
                if document.name != place.name:
                    path_terms.relabel(document)
            eager_extraction.queue_new(document)
            activity.record(
                project, user, Kind.REPLACED if replaced else Kind.ADDED, document.path, row_ids=[document.pk]
            )
    return Added(document, is_new=True, replaced=replaced)


def add_twin(
    user: AuthUser,
    project: Project,
    twin_id: str,
    place: ShelfPath,
    if_taken: IfTaken,
    synced_from: str,
    settled: Container[str],
) -> Added:
    """The content is on the shelf already, but an outdated document may still hold the path that it was meant for."""
    twin = Document.objects.select_for_update().get(pk=twin_id)
    old_path = twin.path
    # A sync never moves a twin: a person, or the sync of another file, put it where it is.
    if synced_from or (if_taken == IfTaken.REPLACE and twin.pk in settled):
        replaced = make_room(project, twin, place, if_taken, synced_from=synced_from).replaced
    else:
        replaced = place_twin(project, twin, place, if_taken)
    activity.record(project, user, Kind.REPLACED, place.path, row_ids=replaced, count=len(replaced))
    return Added(twin, is_new=False, replaced=replaced, moved_from="" if twin.path == old_path else old_path)


def keep_twin(twin: Document, staged: Staged) -> bool:
    """Reuse a document for an upload of the same bytes, and repair it with them if its stored file is lost.

    Return False if the document has left the shelf meanwhile.
    """
    if not damaged_ids([twin]):
        return True
    checksum = store().checksum(staged.path)
    with transaction.atomic():
        # Lock the row, so that a purge cannot come between the check and the new file.
        if not Document.live().filter(pk=twin.pk).select_for_update().only("pk").first():
            return False
        store().place(staged.path, twin.key, checksum)
        if twin.text_status == TextStatus.FAILED:
            extraction.start_again(twin)
        else:
            extraction.queue(twin)
    return True


@transaction.atomic
def trash_document(user: AuthUser, project_id: str, document_id: str) -> None:
    project = lock_project(user, project_id, Access.EDIT, active=True)
    document = Document.live().filter(project_id=project.pk, pk=document_id)
    get_object_or_404(document.select_for_update().only("pk"))
    move_to_trash_by(user, project, document)
