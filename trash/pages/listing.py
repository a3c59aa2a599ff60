"""The Trash page, and the Trash tab of a project."""

import math
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.core.paginator import Paginator
from django.db.models import Count, OuterRef, QuerySet, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST

from conversations.models import Thread
from conversations.pages.forms import Paging
from core.pages import leave, user_of, valid
from documents import listing
from documents.comparing.versions import newer_versions
from documents.forwarding import forwardings_from
from documents.models import Document, DocumentQuerySet
from projects.access import Access, get_project, shared_project_ids
from projects.models import Project
from reviews.models import Review
from trash import purge, threads
from trash.pages.forms import SeenTrash, TrashQuery
from trash.sweep import swept_trash

PAGE_SIZE = 50
# The page lists documents below chats, so it shows only a few chats at first.
CHATS_AT_FIRST = 5


def days_left(entry: Document | Thread | Review | Project, retention_days: int) -> int:
    age = timezone.now() - (entry.trashed_at or timezone.now())
    return max(math.ceil(retention_days - age / timedelta(days=1)), 0)


def filtered(trash: DocumentQuerySet, asked: dict[str, Any]) -> DocumentQuerySet:
    trash = trash.filter(project_id=asked["origin"]) if asked["origin"] else trash
    return listing.filtered(trash, name=asked["name"], type=asked["type"])


def origins_of(trash: DocumentQuerySet) -> list[tuple[str, str, int]]:
    """Return each source project's id, its last recorded name and its number of trashed documents."""
    latest = trash.filter(project_id=OuterRef("project_id")).values("trash_origin__project_name")[:1]
    counts = trash.order_by().values("project_id").annotate(count=Count("project_id"))
    origins = counts.annotate(title=Subquery(latest)).values_list("project_id", "title", "count")
    return sorted(origins, key=lambda origin: str(origin[1]).casefold())


def all_origins(documents: DocumentQuerySet, *others: QuerySet[Any]) -> list[tuple[str, str, int]]:
    origins = {pk: (name, count) for pk, name, count in origins_of(documents)}
    for rows in others:
        in_projects = rows.exclude(project=None).order_by().values_list("project_id", "project__name")
        for pk, name, count in in_projects.annotate(Count("pk")):
            origins[pk] = name, count + origins.get(pk, (name, 0))[1]
    return sorted(((pk, *origin) for pk, origin in origins.items()), key=lambda origin: str(origin[1]).casefold())


def chat_rows(chats: QuerySet[Thread], asked: dict[str, Any], offset: int) -> dict[str, Any]:
    """Chats have no file type, so a filter by type hides them."""
    found = threads.filtered(chats.none() if asked["type"] else chats, name=asked["name"], project_id=asked["origin"])
    end = offset + (PAGE_SIZE if offset else CHATS_AT_FIRST)
    rows, days = list(found[offset : end + 1]), settings.CONFIG.projects.trash_retention_days
    return {
        "chats": [(chat, days_left(chat, days)) for chat in rows[: end - offset]],
        "next_offset": end if offset + len(rows) > end else None,
    }


def named_rows(rows: QuerySet[Any], origin_field: str, asked: dict[str, Any]) -> list[tuple[Any, int]]:
    """Filter projects or reviews. They have no file type, so a filter by type hides them."""
    words, days = asked["name"].casefold().split(), settings.CONFIG.projects.trash_retention_days
    found = [] if asked["type"] else rows.filter(**{origin_field: asked["origin"]} if asked["origin"] else {})
    return [(row, days_left(row, days)) for row in found if all(word in row.name.casefold() for word in words)]


def trash_page(request: HttpRequest, project_id: str | None = None) -> HttpResponse:
    user = user_of(request)
    project = get_project(user, project_id, Access.READ) if project_id else None
    asked = valid(TrashQuery(request.GET)) | ({"origin": project.pk} if project else {})
    days = settings.CONFIG.projects.trash_retention_days
    documents, chats, reviews, projects = swept_trash(user)
    if offset := valid(Paging(request.GET))["offset"]:
        return render(request, "trash/_chats.html", {"project": project, **chat_rows(chats, asked, offset)})

    projects = projects.none() if project else projects
    # Empty trash sends this time back, so that it cannot purge anything that the page did not show.
    times = [rows.values_list("trashed_at", flat=True).first() for rows in (documents, chats, reviews, projects)]
    newest = max(filter(None, times), default=timezone.now())
    documents, chats = documents.filter(trashed_at__lte=newest), chats.filter(trashed_at__lte=newest)
    reviews, projects = reviews.filter(trashed_at__lte=newest), projects.filter(trashed_at__lte=newest)
    page = Paginator(filtered(documents, asked), PAGE_SIZE).get_page(request.GET.get("page"))
    editable = shared_project_ids(user, Access.EDIT)
    context = {
        "project": project,
        "asked": asked,
        "is_filtered": bool(asked["name"] or asked["type"] or (asked["origin"] and not project)),
        "origins": [] if project else all_origins(documents, chats, reviews),
        "total": 0
        if project
        else sum(rows.filter(owner=user).count() for rows in (documents, chats, reviews, projects)),
        "is_a_member": not project and bool(shared_project_ids(user, Access.READ)),
        "editable": editable,
        "restorable": {each for each in page if each.owner_id == user.pk or each.project_id in editable},
        "types": listing.TYPES,
        "page": page,
        "newest": newest,
        "days": days,
        "sweep_is_paused": settings.CONFIG.certain_retention_days is None,
        "entries": [(document, days_left(document, days)) for document in page],
        "replaced": forwardings_from(user, [document.pk for document in page]),
        "comparable": newer_versions(page),
        **(chat_rows(chats, asked, 0) if page.number == 1 else {}),
        "deleted_projects": named_rows(projects, "pk", asked) if page.number == 1 else [],
        "reviews": named_rows(reviews, "project_id", asked) if page.number == 1 else [],
    }
    return render(request, "trash/tab.html" if project else "trash/page.html", context)


@require_POST
def empty_trash(request: HttpRequest) -> HttpResponse:
    count = len(purge.empty_trash(user_of(request), trashed_by=valid(SeenTrash(request.POST))["newest"]))
    message = ngettext("%(count)d item was deleted permanently.", "%(count)d items were deleted permanently.", count)
    return leave(request, message=message % {"count": count} if count else _("Deleted permanently."))
