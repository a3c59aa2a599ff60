from typing import Any

from django.db.models import OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce, Greatest
from django.http import HttpRequest

from conversations.access import own_or_shared
from conversations.models import Thread
from core.pages import user_of
from core.users import AuthUser
from documents.models import Document
from projects.access import Access, projects_for
from projects.models import Project

LAYOUT_COOKIE = "sidebar"
CHATS_PER_PROJECT = 3
RECENT_CHATS = 20


def recently_used(user: AuthUser) -> QuerySet[Project]:
    """Return the active projects, ordered by the last change to the project, its chats or its shelf."""
    chats = Thread.objects.filter(own_or_shared(user), project=OuterRef("pk"))
    shelf = Document.objects.filter(project=OuterRef("pk"), trashed_at=None)
    # The index sorts by `pinned` first, and SQLite uses that for IN but not for a bare boolean.
    sources = (chats.filter(pinned__in=[True]), chats.filter(pinned__in=[False]), shelf)
    times = [
        Coalesce(Subquery(rows.order_by("-updated_at").values("updated_at")[:1]), "updated_at") for rows in sources
    ]
    return projects_for(user, Access.READ, active=True).order_by(Greatest("updated_at", *times).desc())


def with_first_chats(projects: QuerySet[Project], chats: QuerySet[Thread], count: int) -> dict[Project, list[Thread]]:
    # Each subquery reads a few index entries per project. A window function would rank every chat.
    newest = chats.filter(project=OuterRef("pk")).values("pk")
    places = {f"chat_{at}": Subquery(newest[at : at + 1]) for at in range(count)}
    ids = {project: [getattr(project, place) for place in places] for project in projects.annotate(**places)}
    shown = chats.order_by().in_bulk([pk for pks in ids.values() for pk in pks if pk])
    return {project: [shown[pk] for pk in pks if pk in shown] for project, pks in ids.items()}


def sidebar_of(request: HttpRequest) -> dict[str, Any]:
    flat = request.COOKIES.get(LAYOUT_COOKIE) == "flat"
    unarchived = Thread.objects.filter(archived=False).only("title", "pinned", "project_id", "shared")
    chats = unarchived.filter(own_or_shared(user_of(request)))
    projects = projects_for(user_of(request), Access.READ).defer("instructions")
    groups = with_first_chats(projects, chats, 0 if flat else CHATS_PER_PROJECT)
    # Pinned chats come first, and must not use up the places of the recent ones.
    if crowded := [
        project.pk for project, first in groups.items() if len(first) == CHATS_PER_PROJECT and first[0].pinned
    ]:
        unpinned = with_first_chats(projects.filter(pk__in=crowded), chats.filter(pinned=False), CHATS_PER_PROJECT)
        for project, others in unpinned.items():
            groups[project] = [chat for chat in groups[project] if chat.pinned] + others
    recent = unarchived.filter(owner=user_of(request))
    return {
        "flat": flat,
        "active": [group for group in groups.items() if group[0].is_active],
        "archived": [group for group in groups.items() if not group[0].is_active],
        "recent": (recent if flat else recent.filter(project=None))[:RECENT_CHATS],
    }
