"""The dialog that copies documents from a shelf into a chat."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from conversations import promotion, threads
from conversations.deleting import discard_if_empty
from conversations.models import Thread
from conversations.pages.forms import AttachForm, ChatQuery
from core.ids import id_for
from core.pages import leave, user_of, valid
from core.users import AuthUser
from documents.models import Document
from documents.pages.browsing import selection_in
from documents.shelf import get_document
from projects.access import Access, get_project
from projects.models import Project

CHATS_TO_CHOOSE_FROM = 8


def attach_document(request: HttpRequest, project_id: str, document_id: str) -> HttpResponse:
    project = get_project(user_of(request), project_id, Access.READ)
    return attach(request, project, [get_document(user_of(request), project_id, document_id, Access.READ)])


def attach_selection(request: HttpRequest, project_id: str) -> HttpResponse:
    project = get_project(user_of(request), project_id, Access.READ)
    return attach(request, project, selection_in(request, project).documents(project.pk))


def dialog(request: HttpRequest, project: Project, documents: Sequence[Document]) -> HttpResponse:
    """The chosen chat stays in the list, even if the next search does not find it."""
    chats = Thread.objects.filter(owner=user_of(request), archived=False).select_related("project")
    found = list(chats.filter(title__icontains=valid(ChatQuery(request.GET))["q"])[:CHATS_TO_CHOOSE_FROM])
    chosen_id = valid(AttachForm(request.GET))["thread"]
    chosen = chats.filter(pk=chosen_id).first() if chosen_id else None
    threads = [chosen, *found] if chosen and chosen not in found else found
    context = {"project": project, "documents": documents, "threads": threads, "chosen": chosen}
    return render(request, "conversations/_attach.html", context | {"limit": settings.CONFIG.uploads.max_files})


@contextmanager
def new_chat(user: AuthUser, project: Project, request_key: str | None) -> Iterator[str]:
    """Create a chat and yield its id. If attaching fails, the empty chat is erased again."""
    thread_id = str(id_for(user.pk, request_key)) if request_key else None
    thread = threads.create_thread(user, thread_id=thread_id, project_id=project.pk if project.is_active else None)
    try:
        yield thread.pk
    except Exception:
        discard_if_empty(user, thread.pk)
        raise


def attach(request: HttpRequest, project: Project, documents: Sequence[Document]) -> HttpResponse:
    if request.method != "POST":
        return dialog(request, project, documents)
    if not documents:
        raise Http404
    user, sent = user_of(request), valid(AttachForm(request.POST))
    with nullcontext(sent["thread"]) if sent["thread"] else new_chat(user, project, sent["request_key"]) as thread_id:
        promotion.attach_documents(user, documents, thread_id, is_from_composer=True)
    return leave(request, reverse("chat", args=[thread_id]))
