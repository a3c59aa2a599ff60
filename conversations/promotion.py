"""Copies files between a conversation and a shelf. Each side then owns its own bytes."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Exists, F, OuterRef, Q, QuerySet, Window
from django.db.models.functions import RowNumber
from django.http import Http404

from conversations import files
from conversations.models import UNSENT, Thread, ThreadFile, of_another_version
from conversations.threads import unarchived_threads
from conversations.writing import revising
from core.escaping import one_line
from core.users import AuthUser
from documents import notes, shelf
from documents.models import BULKY_FIELDS, Document, SourceKind
from documents.names import keeping_type
from documents.storage.storing import damaged_ids, verified_chunks
from documents.taken_paths import IfTaken
from projects.access import Access, projects_for
from projects.models import Project


def save_to_project(
    user: AuthUser,
    project_id: str,
    *,
    thread_id: str,
    kind: str,
    name: str,
    shelf_name: str | None,
    if_taken: IfTaken,
    folder: str = "",
) -> shelf.Added:
    file = files.read_file(user, thread_id, kind, name)
    if damaged_ids([file]):
        raise Http404
    source = shelf.Provenance(kind, thread_id, name)
    name = keeping_type(shelf_name, name) if shelf_name else name
    return shelf.add_document(
        user,
        project_id,
        name=name,
        folder=folder,
        chunks=verified_chunks(file),
        if_taken=if_taken,
        source=source,
        read_as=file.read_as,
        table_corrections=file.table_corrections,
    )


@dataclass(frozen=True)
class Original:
    document: Document
    # The copy lacks whatever was changed on the shelf after it was made.
    has_changed: bool


def original_on_shelf(user: AuthUser, file: ThreadFile) -> Original | None:
    """Return the document of which the agent's file is a revised copy, or the one that has taken its place."""
    if file.kind != SourceKind.OUTPUT or not (project_id := file.thread.project_id):
        return None
    history = revising.histories(file.thread.messages().iterator()).get(one_line(file.virtual_path))
    if not (history and history.copy_of and (now := notes.current_version(user, project_id, history.copy_of))):
        return None
    own_versions = file.thread.files.filter(kind=SourceKind.OUTPUT, sha256=now.sha256)
    return Original(now, has_changed=now.pk != history.copy_of and not own_versions.exists())


def can_save_from(thread: Thread) -> bool:
    """A viewer is not offered the button in that project's chats, where it would seem to mean that project."""
    return not thread.project_id or projects_for(thread.reader, Access.EDIT).filter(pk=thread.project_id).exists()


def marking_saved(chat_files: QuerySet[ThreadFile], user: AuthUser, project_id: str | None) -> QuerySet[ThreadFile]:
    """Annotate `is_saved`: whether the project's shelf holds the file's content or, without a project, any does."""
    projects = projects_for(user, Access.READ).filter(Q(pk=project_id) if project_id else Q())
    twins = Document.objects.filter(project__in=projects, trashed_at=None, sha256=OuterRef("sha256"))
    return chat_files.annotate(is_saved=Exists(twins))


def attach_to_thread(user: AuthUser, project_id: str, document_id: str, thread_id: str) -> ThreadFile:
    return attach_documents(user, [shelf.get_document(user, project_id, document_id, Access.READ)], thread_id)[0]


def attach_documents(
    user: AuthUser, documents: Sequence[Document], thread_id: str, *, is_from_composer: bool = False
) -> list[ThreadFile]:
    incoming = [(document.name, verified_chunks(document)) for document in documents]
    # A page may send its request twice.
    return files.add_files(
        user,
        thread_id,
        incoming,
        copied_from=documents,
        unless_waiting=is_from_composer,
        is_from_composer=is_from_composer,
    )


@dataclass(frozen=True)
class FileGroup:
    thread: Thread
    files: list[ThreadFile]
    truncated: bool


def files_by_thread(
    user: AuthUser, project: Project, *, offset: int = 0, thread_limit: int = 20, file_limit: int = 50
) -> tuple[list[FileGroup], int | None]:
    """Return a page of the project's threads with their files, and the next page's offset."""
    threads = list(unarchived_threads(user, project)[offset : offset + thread_limit + 1])
    found: dict[str, list[ThreadFile]] = {thread.pk: [] for thread in threads[:thread_limit]}
    position = Window(RowNumber(), partition_by=F("thread_id"), order_by=["-kind", "name"])
    theirs = (
        ThreadFile.objects.filter(thread_id__in=found).exclude(of_another_version()).filter(Q(owner=user) | ~UNSENT)
    )
    first_of_each = marking_saved(theirs, user, project.pk).annotate(position=position)
    for file in first_of_each.filter(position__lte=file_limit + 1).defer(*BULKY_FIELDS):
        found[file.thread_id].append(file)
    groups = []
    for thread in threads[:thread_limit]:
        listed = sorted(found[thread.pk], key=lambda file: (file.kind != SourceKind.UPLOAD, file.name))
        groups.append(FileGroup(thread, listed[:file_limit], len(listed) > file_limit))
    return groups, offset + thread_limit if len(threads) > thread_limit else None
