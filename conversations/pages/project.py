"""The project page's Chats tab, and its preview of what the next run would get."""

from django.conf import settings
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from conversations import threads
from conversations.access import chats_in
from conversations.context.pinning import index_limit, pin, read_basis
from conversations.context.rules import Abilities, rules_for
from conversations.models import Thread
from conversations.pages.forms import ChatQuery
from conversations.pages.lists import chat_rows
from conversations.pages.source_picker import new_chat_in
from core.pages import is_fragment, user_of, valid
from documents.shelf import shelf_of
from projects import facts, proposals
from projects.access import Access, get_project

DOCUMENTS_SHOWN = 6
ACTIVITY_SHOWN = 5
UNLISTED_PER_PAGE = 50


def chats_tab(request: HttpRequest, project_id: str) -> HttpResponse:
    project = get_project(user_of(request), project_id, Access.READ)
    query = valid(ChatQuery(request.GET))
    archived = chats_in(user_of(request), project).filter(archived=True)
    listed = archived if query["archived"] else threads.unarchived_threads(user_of(request), project)
    context = {"project": project, "shows_archived": query["archived"], **chat_rows(listed, query["offset"])}
    if is_fragment(request):
        return render(request, "conversations/_rows.html", context)
    shelf = shelf_of(project)
    context |= {"documents": shelf[:DOCUMENTS_SHOWN], "document_count": shelf.count()}
    context |= {"has_archived": archived.exists(), "new_chat": new_chat_in(project, request)}
    if project.is_shared:
        context["activity"] = project.activity.select_related("author")[:ACTIVITY_SHOWN]
        context["proposals"] = proposals.waiting(user_of(request), project)
    return render(request, "conversations/project.html", context)


def size(text: str | None) -> int:
    return len((text or "").encode())


def context_tab(request: HttpRequest, project_id: str) -> HttpResponse:
    project = get_project(user_of(request), project_id, Access.READ)
    new_chat = Thread(owner=user_of(request), project=project)
    pinned = pin(read_basis(user_of(request), new_chat), new_chat)
    unlisted = shelf_of(project)[pinned.project.shown if pinned.project else 0 :]
    context = {
        "project": project,
        "rules": rules_for(Abilities.of(pinned.model)),
        "pinned": pinned,
        "config": settings.CONFIG.projects,
        "instructions_bytes": size(project.instructions),
        "facts_bytes": size(facts.render(project.facts())) if settings.CONFIG.memory.enabled else 0,
        "facts_limit": facts.MAX_RENDERED_BYTES,
        "index_bytes": size(pinned.project.index if pinned.project else None),
        "index_limit": index_limit(pinned.model),
        "page": Paginator(unlisted, UNLISTED_PER_PAGE).get_page(request.GET.get("page")),
    }
    return render(request, "conversations/context.html", context)
