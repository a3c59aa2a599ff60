import re
from collections.abc import Sequence
from contextlib import ExitStack, suppress

from django.db import transaction
from django.db.models import Exists
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from conversations import files, threads
from conversations.access import admit_reader
from conversations.deleting import batches_of
from conversations.models import MAX_TITLE_CHARS, Event, Thread, ThreadFile, new_uuid
from conversations.versions import MESSAGE_ID, replaced
from core.background import enqueue
from core.batching import in_batches, with_pauses
from core.errors import Conflict, ContentMissing
from core.ids import id_for
from core.insertion import Insertion
from core.users import AuthUser
from documents.storage import quota
from documents.storage.staging import Staged, stage
from documents.storage.storing import storing, verified_chunks
from documents.text import extraction
from projects.access import Access, lock_project

MESSAGES_AT_ONCE = 100
SECONDS_TO_COPY = 600


def next_title(user: AuthUser, parent: Thread) -> str:
    base = re.sub(r" \(\d{1,3}\)$", "", parent.title)[: MAX_TITLE_CHARS - 8] or _("New chat")
    taken = {
        parent.title,
        *Thread.objects.filter(owner=user, title__startswith=base).values_list("title", flat=True),
    }
    return next(title for number in range(2, len(taken) + 3) if (title := f"{base} ({number})") not in taken)


def copies_of(message_ids: Sequence[int], branch: Thread) -> Insertion:
    messages = list(Event.objects.filter(pk__in=message_ids))
    for message in messages:
        message.thread, message.is_current = branch, True
        message.run = message.follows = message.left_at = None
    # A repeated request may be making the same copies.
    return Insertion(messages, ignore_conflicts=True)


def delete_strays(parent_id: str, branch_id: str) -> None:
    """Delete the messages that were copied ahead for a branch which was never saved."""
    strays = Event.objects.filter(~Exists(Thread.with_deleted.filter(pk=branch_id)), thread_id=branch_id)
    for batch in with_pauses(batches_of(strays)):
        with transaction.atomic():
            # The parent's lock waits for a branch that is being saved.
            Thread.objects.select_for_update().filter(pk=parent_id).first()
            batch.delete()


def copy_ahead(parent: Thread, message_ids: Sequence[int], branch: Thread) -> Insertion:
    """Copy the messages in batches, and return the last batch unsaved. Nobody sees them until the branch is saved."""
    *earlier, last = in_batches(message_ids, MESSAGES_AT_ONCE)
    if earlier:
        enqueue("conversations.tasks.delete_strays", parent.pk, branch.pk, lane=branch.owner_id, delay=SECONDS_TO_COPY)
    for batch in with_pauses(earlier):
        copies_of(batch, branch).save()
    return copies_of(last, branch)


def branch_thread(
    user: AuthUser, thread_id: str, *, message_id: str, title: str | None = None, request_key: str | None = None
) -> Thread:
    """Copy the current line up to an answer into a new thread. A repeated `request_key` returns the same branch."""
    parent = threads.read_thread(user, thread_id)
    branch_id = str(id_for(user.pk, request_key, message_id)) if request_key else new_uuid()
    made_before = Thread.with_deleted.filter(owner=user, pk=branch_id)
    if branch := made_before.first():
        return threads.unless_being_deleted(branch)
    threads.check_idle(parent)
    answers = parent.messages().filter(event_type=Event.Type.AI)
    point = answers.alias(key=MESSAGE_ID).filter(key=message_id).last()
    if point is None or point.content["tool_calls"]:
        raise Conflict(_("A branch can only start from one of the agent's finished answers."))

    message_ids = list(parent.messages().filter(seq__lte=point.seq).values_list("pk", flat=True))
    if message_ids[-1:] != [point.pk]:
        raise replaced()

    branch = Thread(id=branch_id, owner=user, model=parent.model, last_model=parent.last_model, last_seq=point.seq)
    branch.uploads_sent_until = parent.uploads_sent_until
    its_files = parent.files_in_line().filter(created_at__lte=point.created_at).exclude(message_seq__gt=point.seq)
    quota.check_room(user.pk, sum(file.size_bytes for file in its_files))
    with ExitStack() as staging:
        copies: list[tuple[ThreadFile, Staged]] = []
        for file in its_files:
            try:
                staged = staging.enter_context(stage(verified_chunks(file), limit=file.size_bytes))
            except ContentMissing:
                continue  # The parent's stored file is missing, so the branch goes without it.
            copy = files.new_file(branch, file.kind, file.name, staged, file.read_as)
            copy.message_seq, copy.created_at = file.message_seq, file.created_at
            copy.is_from_composer = file.is_from_composer
            copy.table_names, copy.table_corrections = file.table_names, file.table_corrections
            copies.append((copy, staged))

        last_messages = copy_ahead(parent, message_ids, branch)
        with storing(copies):
            if parent.project_id:
                with suppress(Http404):
                    branch.project = lock_project(user, parent.project_id, Access.READ, active=True)
            current = admit_reader(user, get_object_or_404(Thread.objects.select_for_update(no_key=True), pk=thread_id))
            if twin := made_before.first():
                return threads.unless_being_deleted(twin)
            if current.created_at != parent.created_at:
                raise Http404  # The parent was deleted meanwhile, and a new thread has its id.
            if not current.messages().filter(pk=point.pk).exists():
                raise replaced()
            if current.project_id != branch.project_id:
                branch.project = None
            if current.summary_through < point.seq:
                branch.summary, branch.summary_through = current.summary, current.summary_through
            branch.sources = current.sources
            branch.title = title or next_title(user, current)
            branch.save(force_insert=True)
            last_messages.save()
            if branch.events.count() != len(message_ids):
                raise Conflict(_("Copying the chat took too long, and no branch was made. Try again."))
            for copy, _staged in copies:
                copy.save(force_insert=True)
                extraction.queue(copy)
    return branch
