"""Home, and the lists of chats."""

from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from conversations.access import readable_chats
from conversations.models import Thread
from conversations.pages.forms import ChatQuery
from conversations.pages.sidebar import LAYOUT_COOKIE, recently_used
from conversations.search.listing import page_of_matches
from core.pages import is_fragment, leave, user_of, valid

PAGE_SIZE = 30
PROJECTS_AT_HOME = 6


def chat_rows(threads: QuerySet[Thread], offset: int) -> dict[str, Any]:
    """Return a page of chats. They are never counted, so a page costs the same among thousands."""
    rows = threads.select_related("project", "owner").defer("summary", "metadata", "project__instructions")
    found = list(rows[offset : offset + PAGE_SIZE + 1])
    return {
        "threads": found[:PAGE_SIZE],
        "offset": offset,
        "next_offset": offset + PAGE_SIZE if len(found) > PAGE_SIZE else None,
    }


def matching_rows(threads: QuerySet[Thread], query: str, offset: int) -> dict[str, Any]:
    page = page_of_matches(threads, query, offset=offset, limit=PAGE_SIZE)
    return {
        "threads": list(page.found),
        "excerpts": page.found,
        "unsearched": page.unsearched,
        "offset": offset,
        "next_offset": offset + PAGE_SIZE if page.has_more else None,
    }


def home(request: HttpRequest) -> HttpResponse:
    projects = recently_used(user_of(request))
    return render(request, "conversations/home.html", {"projects": projects[:PROJECTS_AT_HOME]})


def all_chats(request: HttpRequest) -> HttpResponse:
    query = valid(ChatQuery(request.GET))
    threads = Thread.objects.filter(owner=user_of(request))
    in_this_tab = threads.filter(archived=query["archived"])
    if query["q"]:
        searched = in_this_tab if query["archived"] else readable_chats(user_of(request))
        rows = matching_rows(searched, query["q"], query["offset"])
    else:
        rows = chat_rows(in_this_tab, query["offset"])
        rows["all_are_archived"] = not rows["threads"] and threads.exists()
    template = "conversations/_rows.html" if is_fragment(request) else "conversations/all_chats.html"
    return render(request, template, {"query": query, **rows})


@require_POST
def set_sidebar_layout(request: HttpRequest) -> HttpResponse:
    response = leave(request)
    layout = "flat" if request.POST.get("layout") == "flat" else "grouped"
    response.set_cookie(LAYOUT_COOKIE, layout, max_age=365 * 24 * 3600, samesite="Lax")
    return response
