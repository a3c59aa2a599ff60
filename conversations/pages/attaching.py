"""The dialog that copies documents from a shelf into a chat."""

from collections.abc import Sequence

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from conversations import promotion
from conversations.models import Thread
from conversations.pages.files import new_chat
from conversations.pages.forms import AttachForm, ChatQuery
from core.pages import leave, owner, valid
from documents.browsing import selection_in
from documents.models import Document
from documents.shelf import get_document
from projects.models import Project
from projects.services import get_project

CHATS_TO_CHOOSE_FROM = 8


def attach_document(request: HttpRequest, project_id: str, document_id: str) -> HttpResponse:
    project = get_project(owner(request), project_id)
    return attach(request, project, [get_document(owner(request), project_id, document_id)])


def attach_selection(request: HttpRequest, project_id: str) -> HttpResponse:
    project = get_project(owner(request), project_id)
    return attach(request, project, selection_in(request, project).documents(project.pk))


def dialog(request: HttpRequest, project: Project, documents: Sequence[Document]) -> HttpResponse:
    """The chat that is chosen stays in the list, whatever is searched for next."""
    chats = Thread.objects.filter(owner=owner(request), archived=False).select_related("project")
    found = list(chats.filter(title__icontains=valid(ChatQuery(request.GET))["q"])[:CHATS_TO_CHOOSE_FROM])
    chosen_id = valid(AttachForm(request.GET))["thread"]
    chosen = chats.filter(pk=chosen_id).first() if chosen_id else None
    threads = [chosen, *found] if chosen and chosen not in found else found
    context = {"project": project, "documents": documents, "threads": threads, "chosen": chosen}
    return render(request, "conversations/_attach.html", context | {"limit": settings.CONFIG.uploads.max_files})


def attach(request: HttpRequest, project: Project, documents: Sequence[Document]) -> HttpResponse:
    if request.method != "POST":
        return dialog(request, project, documents)
    if not documents:
        raise Http404
    user = owner(request)
    if thread_id := valid(AttachForm(request.POST))["thread"]:
        promotion.attach_documents(user, documents, thread_id)
    else:
        with new_chat(user, project.pk if project.is_active else None) as thread:
            promotion.attach_documents(user, documents, thread_id := thread.pk)
    return leave(request, reverse("chat", args=[thread_id]))
