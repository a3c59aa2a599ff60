"""Home, and the lists of chats."""

from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from conversations.models import Event, Thread
from conversations.pages.forms import ChatQuery
from conversations.pages.sidebar import LAYOUT_COOKIE, recently_used
from core.pages import is_fragment, leave, owner, valid

PAGE_SIZE = 30
PROJECTS_AT_HOME = 6


def chat_rows(threads: QuerySet[Thread], offset: int) -> dict[str, Any]:
    """A page of chats. They are never counted, so a page costs the same among thousands."""
    rows = threads.select_related("project").defer("summary", "metadata", "project__instructions")
    found = list(rows[offset : offset + PAGE_SIZE + 1])
    return {
        "threads": found[:PAGE_SIZE],
        "offset": offset,
        "next_offset": offset + PAGE_SIZE if len(found) > PAGE_SIZE else None,
    }


def home(request: HttpRequest) -> HttpResponse:
    projects = recently_used(owner(request))
    return render(request, "conversations/home.html", {"projects": projects[:PROJECTS_AT_HOME]})


def all_chats(request: HttpRequest) -> HttpResponse:
    query = valid(ChatQuery(request.GET))
    threads = Thread.objects.filter(owner=owner(request), archived=query["archived"])
    if query["q"]:
        said = Event.objects.filter(thread=OuterRef("pk"), event_type__in=[Event.Type.HUMAN, Event.Type.AI])
        in_messages = Q(Exists(said.filter(content__content__icontains=query["q"]))) if query["in_messages"] else Q()
        threads = threads.filter(Q(title__icontains=query["q"]) | in_messages)
    template = "conversations/_rows.html" if is_fragment(request) else "conversations/all_chats.html"
    return render(request, template, {"query": query, **chat_rows(threads, query["offset"])})


@require_POST
def set_sidebar_layout(request: HttpRequest) -> HttpResponse:
    response = leave(request)
    layout = "flat" if request.POST.get("layout") == "flat" else "grouped"
    response.set_cookie(LAYOUT_COOKIE, layout, max_age=365 * 24 * 3600, samesite="Lax")
    return response
