import re
from contextlib import ExitStack, suppress

from django.http import Http404
from django.utils.translation import gettext as _

from conversations import files, threads
from conversations.models import MAX_TITLE_CHARS, Event, Thread, ThreadFile, new_uuid
from conversations.versions import MESSAGE_ID, get_current_message
from core.errors import Conflict, ContentMissing
from core.ids import id_for
from core.owners import Owner
from documents.staging import Staged, stage
from documents.storing import storing, verified_chunks
from documents.text import extraction
from projects.services import lock_project


def next_title(parent: Thread) -> str:
    base = re.sub(r" \(\d{1,3}\)$", "", parent.title)[: MAX_TITLE_CHARS - 8] or _("New chat")
    taken = {
        parent.title,
        *Thread.objects.filter(owner=parent.owner_id, title__startswith=base).values_list("title", flat=True),
    }
    return next(title for number in range(2, len(taken) + 3) if (title := f"{base} ({number})") not in taken)


def branch_thread(
    user: Owner, thread_id: str, *, message_id: str, title: str | None = None, request_key: str | None = None
) -> Thread:
    """The branch gets the current line alone. A second call with the same `request_key` returns the first one's."""
    parent = threads.get_thread(user, thread_id)
    branch_id = str(id_for(user.pk, request_key, message_id)) if request_key else new_uuid()
    threads.check_idle(parent)
    answers = parent.messages().filter(event_type=Event.Type.AI)
    point = answers.alias(key=MESSAGE_ID).filter(key=message_id).last()
    if point is None or point.content["tool_calls"]:
        raise Conflict(_("A branch can only start from one of the agent's finished answers."))

    branch = Thread(id=branch_id, owner=user, model=parent.model, last_seq=point.seq)
    branch.uploads_sent_until = parent.uploads_sent_until
    with ExitStack() as staging:
        copies: list[tuple[ThreadFile, Staged]] = []
        for file in parent.files_in_line().filter(created_at__lte=point.created_at).exclude(message_seq__gt=point.seq):
            try:
                staged = staging.enter_context(stage(verified_chunks(file), limit=file.size_bytes))
            except ContentMissing:
                continue  # The parent has lost it too.
            copy = files.new_file(branch, file.kind, file.name, staged, file.read_as)
            copy.message_seq, copy.created_at = file.message_seq, file.created_at
            copies.append((copy, staged))

        with storing(copies):
            if parent.project_id:
                with suppress(Http404):
                    branch.project = lock_project(user, parent.project_id, active=True)
            current = threads.lock_thread(user, thread_id)
            if made_before := Thread.objects.filter(owner=user, pk=branch_id).first():
                return made_before
            if current.created_at != parent.created_at:
                raise Http404  # Deleted meanwhile, and its id taken again.
            get_current_message(current, message_id)
            if current.project_id != branch.project_id:
                branch.project = None
            if current.summary_through < point.seq:
                branch.summary, branch.summary_through = current.summary, current.summary_through
            branch.title = title or next_title(current)
            branch.save(force_insert=True)
            history = list(current.messages().filter(seq__lte=point.seq))
            for event in history:
                event.pk = None
                event.thread = branch
                event.run = event.follows = event.left_at = None
            Event.objects.bulk_create(history, batch_size=500)
            for copy, _staged in copies:
                copy.save(force_insert=True)
                extraction.queue(copy)
    return branch
