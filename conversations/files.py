"""A conversation's uploads and outputs."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from functools import partial
from itertools import chain, count, zip_longest

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from conversations.models import Thread, ThreadFile
from conversations.threads import get_thread, lock_thread, read_thread
from core.api import is_storable
from core.errors import TooLarge
from core.users import AuthUser
from documents.filetypes import AUTOMATIC, ReadAs
from documents.models import BULKY_FIELDS, Document, SourceKind, StoredFile
from documents.names import clean_name, name_in_storage, numbered_name
from documents.search import index
from documents.search.collection import Files
from documents.search.readiness import index_now
from documents.storage.erasing import erase
from documents.storage.staging import Staged, check_size, stage
from documents.storage.storing import storing
from documents.text import eager_extraction, extraction


def files_of(thread: Thread) -> list[ThreadFile]:
    return in_order(thread.readable_files())


def in_order(files: QuerySet[ThreadFile]) -> list[ThreadFile]:
    """Sort uploads before outputs, and each by name."""
    return sorted(files.defer(*BULKY_FIELDS), key=lambda file: (file.kind != SourceKind.UPLOAD, file.name))


def waiting_in_composer(thread: Thread) -> QuerySet[ThreadFile]:
    return thread.files.filter(kind=SourceKind.UPLOAD, message_seq=None).order_by("created_at")


def searchable(thread: Thread, give_up: Callable[[], bool], file_id: str | None = None) -> QuerySet[ThreadFile]:
    """Return the files to search, all or one, after indexing those that are not yet indexed."""
    files = thread.files_for_the_agent().filter(pk=file_id) if file_id else thread.files_for_the_agent()
    index_now(files, give_up)
    return files


def queryable(thread: Thread, own: QuerySet[ThreadFile]) -> list[Files]:
    """Return the files whose tables a query in this chat can name: the shelf, and the chat's files in `own`."""
    return [Document.objects.on_shelf(thread.project_id), own] if thread.project_id else [own]


def file_named(thread: Thread, kind: str, name: str) -> ThreadFile:
    if not is_storable(name):
        raise Http404
    return get_object_or_404(thread.readable_files(), kind=kind, name=name)


def read_file(user: AuthUser, thread_id: str, kind: str, name: str) -> ThreadFile:
    return file_named(read_thread(user, thread_id), kind, name)


def get_file(user: AuthUser, thread_id: str, kind: str, name: str) -> ThreadFile:
    return file_named(get_thread(user, thread_id), kind, name)


def new_file(thread: Thread, kind: str, name: str, staged: Staged, read_as: ReadAs) -> ThreadFile:
    """Return an unsaved row with a storage folder of its own."""
    file = ThreadFile(
        owner_id=thread.owner_id, thread=thread, kind=kind, name=name, sha256=staged.sha256, size_bytes=staged.size
    )
    file.stored_relpath = f"{file.pk[:2]}/{file.pk}/original/{name_in_storage(name)}"
    file.read_as = read_as
    extraction.read_at_once(file, staged)
    return file


def add_files(
    user: AuthUser,
    thread_id: str,
    incoming: Sequence[tuple[str, Iterable[bytes]]],
    *,
    kind: str = SourceKind.UPLOAD,
    copied_from: Sequence[StoredFile] = (),
    unless_waiting: bool = False,
    is_from_composer: bool = False,
) -> list[ThreadFile]:
    """Store uploads, attached documents or outputs: all of them, or none.

    `unless_waiting` leaves out those that already wait in the composer, as after a repeated request.
    """
    thread, limits = get_thread(user, thread_id), settings.CONFIG.uploads
    if len(incoming) > limits.max_files:
        raise TooLarge(_("Too many files: the limit is %(limit)d at a time.") % {"limit": limits.max_files})
    with ExitStack() as staging:
        staged_files: list[tuple[ThreadFile, Staged]] = []
        for (sent_name, chunks), source in zip_longest(incoming, copied_from):
            name, staged = clean_name(sent_name), staging.enter_context(stage(chunks))
            file = new_file(thread, kind, name, staged, source.read_as if source else AUTOMATIC)
            file.table_corrections = source.table_corrections if source else {}
            file.is_from_composer = is_from_composer
            staged_files.append((file, staged))
            check_size(sum(staged.size for _file, staged in staged_files), limits.max_total_size)

        with storing(staged_files):
            thread = lock_thread(user, thread_id)
            taken = set(thread.files.filter(kind=kind).values_list("name", flat=True))
            in_composer = waiting_in_composer(thread).defer(*BULKY_FIELDS) if unless_waiting else []
            waiting = {(file.name, file.sha256, file.read_as) for file in in_composer}
            added = []
            for file, _staged in staged_files:
                choices = chain([file.name], map(partial(numbered_name, file.name), count(1)))
                file.name = next(
                    name for name in choices if name not in taken or (name, file.sha256, file.read_as) in waiting
                )
                if file.name in taken:
                    continue
                added.append(file)
                file.message_seq = thread.last_seq if kind == SourceKind.OUTPUT else None
                taken.add(file.name)
                file.save(force_insert=True)
                eager_extraction.queue_new(file)
    return added


def delete_upload(user: AuthUser, thread_id: str, name: str) -> None:
    file_id = get_file(user, thread_id, SourceKind.UPLOAD, name).pk
    row = ThreadFile.objects.filter(pk=file_id)
    index.drop_later_batches(row)
    with transaction.atomic():
        lock_thread(user, thread_id)
        erase(get_object_or_404(row))
