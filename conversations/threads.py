from collections.abc import Mapping
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.translation import gettext as _

from agent import catalog
from conversations import chosen_sources
from conversations.access import admit_author, admit_reader, chats_in
from conversations.memory import queueing
from conversations.models import Thread, new_uuid
from conversations.runs.ending import fail_if_abandoned
from conversations.thread_ids import free_id
from core.api import MAX_OBJECT_CHARS
from core.errors import Conflict, Unprocessable
from core.users import AuthUser
from documents.selection import Selection
from projects.access import Access, lock_project
from projects.models import Project

PROJECT_KEY = "deerflow_project_id"
SERVER_KEYS = {PROJECT_KEY, "owner_id", "user_id"}
FLAGS = {"deerflow_pinned": "pinned", "deerflow_archived": "archived"}


def read_thread(user: AuthUser, thread_id: str) -> Thread:
    """Return one of the user's own chats, or one that is shared with them. Only reading may follow."""
    return fail_if_abandoned(admit_reader(user, get_object_or_404(Thread, pk=thread_id)))


def get_thread(user: AuthUser, thread_id: str) -> Thread:
    return fail_if_abandoned(admit_author(user, get_object_or_404(Thread, pk=thread_id)))


def lock_thread(user: AuthUser, thread_id: str) -> Thread:
    thread = get_object_or_404(Thread.objects.select_for_update(no_key=True), pk=thread_id)
    return fail_if_abandoned(admit_author(user, thread))


def check_idle(thread: Thread) -> None:
    if thread.status == Thread.Status.BUSY:
        raise Conflict(_("This conversation is still answering. Stop it or wait until it ends."))


def unarchived_threads(user: AuthUser, project: Project) -> QuerySet[Thread]:
    return chats_in(user, project).filter(archived=False).defer("summary")


def merge_metadata(thread: Thread, metadata: Mapping[str, Any]) -> None:
    thread.metadata = thread.metadata | {key: value for key, value in metadata.items() if key not in SERVER_KEYS}
    if len(str(thread.metadata)) > MAX_OBJECT_CHARS:
        raise Unprocessable(f"A thread's metadata can hold {MAX_OBJECT_CHARS} characters.")
    for key, field in FLAGS.items():
        if not isinstance(flag := thread.metadata.get(key, False), bool):
            raise Unprocessable(f"{key} must be true or false.")
        setattr(thread, field, flag)


@transaction.atomic
def create_thread(
    user: AuthUser,
    *,
    thread_id: str | None = None,
    project_id: str | None = None,
    metadata: Mapping[str, Any] | None = None,
    sources: Selection | None = None,
) -> Thread:
    thread = Thread.with_deleted.filter(pk=thread_id).first() if thread_id else None
    if thread is None or (thread.owner_id == user.pk and thread.trashed_at and not thread.is_deleted):
        draft = Thread(project=lock_project(user, project_id, Access.READ, active=True) if project_id else None)
        if thread:
            free_id(user, thread.pk)
        merge_metadata(draft, metadata or {})
        chosen_sources.limit_to(draft, sources or Selection())
        fields = {name: getattr(draft, name) for name in ("project", "sources", "metadata", *FLAGS.values())}
        thread, _created = Thread.objects.get_or_create(pk=thread_id or new_uuid(), defaults={"owner": user, **fields})
    if thread.owner_id != user.pk and (thread.trashed_at or thread.is_deleted):
        raise Http404
    return unless_being_deleted(admit_author(user, thread))


def unless_being_deleted(thread: Thread) -> Thread:
    """Return the thread, or raise if it is in the trash or being erased."""
    if thread.is_deleted:
        raise Conflict(_("A conversation with this id is still being deleted. Try again shortly."))
    if thread.trashed_at:
        raise Http404
    return thread


@transaction.atomic
def update_thread(
    user: AuthUser, thread_id: str, *, metadata: Mapping[str, Any] = {}, shared: bool | None = None
) -> Thread:
    thread = lock_thread(user, thread_id)
    if shared and not thread.project_id:
        raise Conflict(_("A chat is shared with the members of its project. Move it into one first."))
    thread.shared = thread.shared if shared is None else shared
    merge_metadata(thread, metadata)
    if metadata.keys() - FLAGS.keys() - SERVER_KEYS:
        thread.updated_at = timezone.now()
    thread.save(update_fields=["metadata", "shared", "updated_at", *FLAGS.values()])
    return thread


@transaction.atomic
def rename_thread(user: AuthUser, thread_id: str, title: str) -> Thread:
    thread = lock_thread(user, thread_id)
    thread.title, thread.updated_at = " ".join(title.split()), timezone.now()
    thread.save(update_fields=["title", "updated_at"])
    return thread


@transaction.atomic
def choose_model(user: AuthUser, thread_id: str, model: str) -> None:
    """`model`, by id or name, answers the chat's later runs."""
    thread = lock_thread(user, thread_id)
    thread.model = catalog.id_of(model)
    thread.save(update_fields=["model"])
    queueing.queue(thread.pk)  # Memory extraction may have been waiting for this choice.


@transaction.atomic
def choose_sources(user: AuthUser, thread_id: str, sources: Selection) -> Thread:
    """The choice holds from the next run on. An empty one gives the chat the whole shelf again."""
    thread = lock_thread(user, thread_id)
    chosen_sources.limit_to(thread, sources)
    thread.save(update_fields=["sources"])
    return thread


@transaction.atomic
def move_thread(user: AuthUser, thread_id: str, project_id: str | None) -> Thread:
    project = lock_project(user, project_id, Access.READ, active=True) if project_id else None
    thread = lock_thread(user, thread_id)
    if thread.project_id != (project and project.pk):
        # It was shared with the people of the old project, and not with those of the new one.
        thread.project, thread.shared = project, False
        thread.save(update_fields=["project", "shared"])
        # What was said before the move must reach neither project's memory, even if the thread moves back.
        thread.runs.update(project_memory_revision=None)
    return thread
