"""Imports an exported project under new ids. The user sees either all of it or nothing."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO, Any, TypeVar

from django.db import DatabaseError, transaction
from django.utils.translation import gettext as _

from agent import catalog
from conversations import files, threads
from conversations.memory.retraction import trace_facts
from conversations.models import Thread, ThreadFile, new_uuid
from conversations.search import index as chat_index
from core.background import enqueue
from core.batching import in_batches, with_pauses
from core.errors import Conflict
from core.ids import new_id
from core.insertion import Insertion
from core.users import AuthUser
from documents import shelf
from documents.filetypes import AUTOMATIC, ReadAs
from documents.models import BULKY_FIELDS, Document, Forwarding, StoredFile, TextStatus
from documents.readers.results import Cause
from documents.storage import quota, store
from documents.storage.staging import Staged, scratch_file, stage
from documents.text import extraction
from projects.facts import newest_that_fit
from projects.models import Fact, InstructionVersion, Project
from projects.services import check_instructions
from reviews.models import Cell, Column, Review, Row
from transfer import limits, manifest, unfinished
from transfer.archive import Archive, invalid
from transfer.history import BUFFER_BYTES, History
from transfer.models import UnfinishedImport
from transfer.reviews import ImportedReview

UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
BATCH = 40

T = TypeVar("T")


def read_as_of(original: manifest.Original) -> ReadAs:
    return ReadAs(**dict(original.read_as)) if original.read_as else AUTOMATIC


class Import:
    """Builds unsaved rows from an archive, and stages their bytes."""

    def __init__(self, user: AuthUser, archive: Archive, described: manifest.Manifest, cleanup: ExitStack) -> None:
        self.user, self.archive, self.cleanup = user, archive, cleanup
        self.staged: list[tuple[StoredFile, Staged]] = []
        self.thread_ids = {conversation.id: new_uuid() for conversation in described.conversations}
        self.models = catalog.all_models()
        plain = described.project.model_dump(exclude={"instructions", "instruction_versions", "model", "word_template"})
        self.project = Project(owner=user, model=catalog.imported_choice(self.models, described.project.model), **plain)
        self.project.instructions = self.instructions(described.project.instructions)
        check_instructions(self.project.instructions)

    def instructions(self, content: manifest.Content) -> str:
        try:
            return manifest.check_storable(b"".join(self.archive.chunks(content)).decode())
        except ValueError as error:
            raise invalid(content.path, error) from None

    def instruction_versions(
        self, entries: Sequence[manifest.InstructionVersion]
    ) -> Iterator[list[InstructionVersion]]:
        """Yield one version at a time, to bound memory. An old version is kept even if it exceeds today's cap."""
        number, text, version = 0, "", partial(InstructionVersion, project=self.project, author=self.user)
        for number, entry in enumerate(entries, 1):
            text = self.instructions(entry)
            yield [version(number=number, instructions=text, created_at=entry.created_at)]
        # Formats 1 and 2 have no versions.
        if text != self.project.instructions:
            yield [version(number=number + 1, instructions=self.project.instructions)]

    def source_thread(self, old_id: str | None) -> str | None:
        """Map a chat's id to its new one. One from outside the archive is kept only if it is a UUID, and so unique."""
        return old_id and self.thread_ids.get(old_id, old_id if UUID.fullmatch(old_id) else None)

    def stage(self, original: manifest.Original) -> Staged:
        if original.missing:
            return Staged(Path(), original.size_bytes, original.sha256)
        return self.cleanup.enter_context(stage(self.archive.chunks(original)))

    def keep(self, file: StoredFile, original: manifest.Original, staged: Staged) -> None:
        file.created_at, file.table_names = original.created_at, original.table_names
        corrections = original.table_corrections.items()
        file.table_corrections = {
            key: each.model_dump(exclude_none=True, exclude_unset=True) for key, each in corrections
        }
        if original.missing:
            # It shows as missing here too, so that the imported project does not look whole either.
            file.text_status, file.text_cause = TextStatus.FAILED, Cause.DAMAGED
        else:
            self.staged.append((file, staged))

    def fact(self, entry: manifest.Fact) -> Fact:
        fact = Fact(owner_id=self.project.owner_id, project=self.project, **dict(entry))
        fact.source_thread_id = self.source_thread(entry.source_thread_id)
        return fact

    def document(self, entry: manifest.Document) -> Document:
        staged = self.stage(entry)
        source = shelf.Provenance(entry.source.kind, self.source_thread(entry.source.thread_id), entry.source.name)
        document = shelf.new_document(self.user, self.project, entry.name, staged, source, read_as_of(entry))
        document.folder, document.summary, document.updated_at = entry.folder, entry.summary, entry.updated_at
        if not entry.missing:
            extraction.read_at_once(document, staged)
        self.keep(document, entry, staged)
        return document

    def thread(self, entry: manifest.Conversation, document_ids: Mapping[str, str]) -> Thread:
        thread = Thread(id=self.thread_ids[entry.id], owner_id=self.project.owner_id, project=self.project)
        thread.title = entry.title
        thread.model = catalog.imported_choice(self.models, entry.model)
        thread.last_model = thread.model or self.project.model
        if entry.sources:
            # A source that was in the trash gets an id that names nothing, so that the chat stays limited.
            ids = [document_ids.get(old_id) or new_id() for old_id in entry.sources.document_ids]
            thread.sources = {"document_ids": ids, "folders": entry.sources.folders}
        thread.created_at = entry.created_at
        thread.updated_at = entry.updated_at
        flags = {key: getattr(entry, field) for key, field in threads.FLAGS.items()}
        threads.merge_metadata(
            thread, entry.metadata | {key: flag for key, flag in flags.items() if flag or key in entry.metadata}
        )
        return thread

    def thread_file(self, thread: Thread, entry: manifest.ConversationFile) -> ThreadFile:
        staged = self.stage(entry)
        if entry.missing:
            file = ThreadFile(owner_id=thread.owner_id, thread=thread, stored_relpath=f"{new_id()}/original/missing")
            file.kind = entry.kind
            file.name = entry.name
            file.sha256 = entry.sha256
            file.size_bytes = entry.size_bytes
        else:
            file = files.new_file(thread, entry.kind, entry.name, staged, read_as_of(entry))
        file.message_seq = entry.message_seq
        self.keep(file, entry, staged)
        return file


class Cancelled(Conflict):
    def __init__(self) -> None:
        super().__init__(_("The import was cancelled, and nothing was imported."))


def until(gave_up: Callable[[], bool], items: Iterable[T]) -> Iterator[T]:
    for item in items:
        if gave_up():
            raise Cancelled
        yield item


def save_unseen(new: Import, rows: Iterable[Sequence[Any]], gave_up: Callable[[], bool]) -> None:
    for file, staged in until(gave_up, new.staged):
        store().place(staged.path, file.key)
        unfinished.heartbeat(new.project.pk)
    for batch in with_pauses(until(gave_up, map(Insertion, rows))):
        with unfinished.step(new.project.pk):
            batch.save()


def save_review(
    new: ImportedReview, batches: Iterable[tuple[list[Row], list[Cell]]], gave_up: Callable[[], bool]
) -> None:
    with unfinished.step(new.review.project_id):
        Review.objects.bulk_create([new.review])
        Column.objects.bulk_create(new.columns)
    for rows, cells in with_pauses(until(gave_up, batches)):
        with unfinished.step(new.review.project_id):
            Row.objects.bulk_create(rows)
            Cell.objects.bulk_create(cells)


def import_project(user: AuthUser, zip_file: IO[bytes], gave_up: Callable[[], bool] = lambda: False) -> Project:
    """The import polls `gave_up`, and is cancelled once that returns True."""
    archive = Archive(zip_file)
    described = archive.manifest()
    limits.check(described)
    size = sum(original.size_bytes for original in described.originals())
    quota.check_room(user.pk, size)
    with ExitStack() as cleanup:
        new = Import(user, archive, described, cleanup)
        documents = {entry.id: new.document(entry) for entry in until(gave_up, described.documents)}
        archive.check_nothing_was_added(described)
        if described.project.word_template:
            new.project.word_template = documents[described.project.word_template].pk
        scratch = cleanup.enter_context(cleanup.enter_context(scratch_file()).open("w+b", BUFFER_BYTES))
        forwardings = {
            earlier.id: Forwarding(old_id=new_id(), successor=documents[entry.id], same_content=earlier.same_content)
            for entry in described.documents
            for earlier in entry.earlier
        }
        reviews = [ImportedReview(new.project, entry, new.models) for entry in described.reviews]
        new_ids = {old_id: row.pk for old_id, row in (documents | forwardings).items()}
        history = History(scratch, new_ids | {each.entry.id: each.review.pk for each in reviews}, new.thread_ids)
        conversations, their_files = [], []
        for entry in until(gave_up, described.conversations):
            conversations.append(thread := new.thread(entry, new_ids))
            history.add(archive, entry, thread)
            their_files += [new.thread_file(thread, file) for file in entry.files]

        project_id, namespaces = new.project.pk, [file.namespace for file, _staged in new.staged]
        unfinished.begin(
            UnfinishedImport(
                project_id=project_id, owner=user, thread_ids=list(new.thread_ids.values()), namespaces=namespaces
            )
        )
        try:
            tables: list[Sequence[Any]] = [list(documents.values()), list(forwardings.values()), their_files]
            versions = new.instruction_versions(described.project.instruction_versions)
            save_unseen(new, chain(*(in_batches(rows, BATCH) for rows in tables), history.batches(), versions), gave_up)
            for review in reviews:
                save_review(review, review.batches(archive, documents), gave_up)
            with unfinished.step(project_id):
                new.project.save(force_insert=True)
                Fact.objects.bulk_create(newest_that_fit([new.fact(entry) for entry in described.facts]))
                Thread.objects.bulk_create(conversations, BATCH)
                enqueue("transfer.tasks.queue_reading", project_id, lane=user.pk)
                chat_index.queue(user.pk, delay=0)
                unfinished.finish(project_id)
                quota.charge(user.pk, size)
                if gave_up():
                    raise Cancelled
        except BaseException:
            with suppress(DatabaseError):  # If this fails, the abandon_if_dead task cleans up.
                unfinished.abandon(project_id)
            raise
    return new.project


def queue_reading(project_id: str) -> None:
    """Queue each file's extraction from this task, which keeps the import's last transaction short."""
    attached = ThreadFile.objects.filter(thread__project_id=project_id).defer(*BULKY_FIELDS)
    waiting = [*Document.objects.on_shelf(project_id).defer(*BULKY_FIELDS), *attached]
    for batch in with_pauses(in_batches(waiting, BATCH)):
        with transaction.atomic():
            for file in batch:
                extraction.queue(file)
    trace_facts()
