import re
from collections.abc import Sequence
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import prefetch_related_objects
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from core.pages import is_fragment, stay, user_of, valid
from documents import listing, notes, paths, shelf
from documents.forwarding import forwardings_from
from documents.listing import Folder
from documents.models import Document, TextStatus
from documents.pages.browsing import FolderContents
from documents.pages.forms import ShelfQuery, WatchedRows
from documents.pages.preview import preview_response, read_as_response
from documents.sandbox import client
from documents.search import finding, searching
from documents.storage.storing import damaged_ids
from documents.text import eager_extraction, extraction, summaries
from projects.access import Access, accessible, get_project
from projects.models import Project

PAGE_SIZE = 50
MAX_HITS = 20
MAX_MATCHES = 100
# These are the quotation marks of English, German, French and Chinese keyboards.
QUOTED_PHRASE = re.compile(rf'["“”„«「](.{{1,{finding.MAX_TEXT_CHARS}}}?)["“”»」]')


def will_change(document: Document, queued_summaries: set[str]) -> bool:
    if document.text_status != TextStatus.READY:
        return document.text_status == TextStatus.PENDING
    is_being_summarized = bool(document.summarizing_until and document.summarizing_until > timezone.now())
    return document.is_scanning or is_being_summarized or document.pk in queued_summaries


def rows(documents: Sequence[Document]) -> dict[str, Any]:
    damaged = damaged_ids(documents)
    prefetch_related_objects(documents, "author")
    # A summary that is due but has no model to write it would keep the page polling for ever.
    due = [document.pk for document in documents if document.summary_due]
    queued = set(summaries.waiting().filter(pk__in=due).values_list("pk", flat=True))
    watched = [document.pk for document in documents if will_change(document, queued) and document.pk not in damaged]
    return {"documents": documents, "damaged": damaged, "watched": watched}


def quoted_phrase(query: str) -> str | None:
    quoted = QUOTED_PHRASE.match(query)
    return quoted[1] if quoted and quoted.end() == len(query) and quoted[1].strip() else None


def exact_matches(project: Project, folder: str, phrase: str, only: str | None) -> dict[str, Any]:
    limit = finding.MAX_LIMIT if only else MAX_MATCHES
    found = finding.find(shelf.searchable(project, only, folder), phrase, limit=limit)
    holders = [
        (document, [match for match in found["matches"] if match["document_id"] == document["document_id"]])
        for document in found["documents"]
    ]
    is_cut = found["total"] > limit if only else "documents_left_out" in found
    listed = {"holders": holders, "holder_count": len(holders) + found.get("documents_left_out", 0), "is_cut": is_cut}
    return {"phrase": phrase, "only": only, "found": found, **listed}


def best_passages(project: Project, folder: str, query: str) -> dict[str, Any]:
    found = searching.search(shelf.searchable(project, folder=folder), [query], MAX_HITS)
    documents = shelf.shelf_of(project).filter(pk__in={hit["document_id"] for hit in found["results"]})
    return {"found": found, "damaged": damaged_ids(list(documents.order_by()))}


def listed(project: Project, asked: dict[str, Any], page_number: str | None) -> dict[str, Any]:
    page = Paginator[Any](FolderContents(project, asked), PAGE_SIZE).get_page(page_number)
    offers_summaries = project.can_change_shelf and not asked["folder"] and summaries.are_enabled()
    return {
        "page": page,
        "folders": [entry for entry in page if isinstance(entry, Folder)],
        **rows([entry for entry in page if isinstance(entry, Document)]),
        "unsummarized": summaries.missing(project).count() if offers_summaries else 0,
    }


def documents_tab(request: HttpRequest, project_id: str) -> HttpResponse:
    project, config = get_project(user_of(request), project_id, Access.READ), settings.CONFIG.projects
    asked = valid(ShelfQuery(request.GET))
    query, folder = asked["q"] if config.search_enabled else "", asked["folder"]
    context = {
        "project": project,
        "query": query,
        "asked": asked,
        "trail": [(path, paths.split(path)[1]) for path in paths.trail(folder)],
        "types": listing.TYPES,
        "orders": listing.ORDERS,
        "left_out": paths.LEFT_OUT.pattern,
        "config": config,
        "uploads": settings.CONFIG.uploads,
    }
    if phrase := quoted_phrase(query):
        context |= exact_matches(project, folder, phrase, asked["only"])
    elif query:
        context |= best_passages(project, folder, query)
    else:
        context |= listed(project, asked, request.GET.get("page"))
    return render(request, "documents/_shelf.html" if is_fragment(request) else "documents/tab.html", context)


def reading_progress(request: HttpRequest, project_id: str) -> HttpResponse:
    """The page polls this once for all its rows that are still being read or summarized."""
    project = get_project(user_of(request), project_id, Access.READ)
    ids = valid(WatchedRows(request.GET))["ids"].split(",")
    documents = list(shelf.shelf_of(project).filter(pk__in=ids).order_by())
    return render(request, "documents/_progress.html", {"project": project, **rows(documents)})


@require_POST
def expect_upload(request: HttpRequest) -> HttpResponse:
    if eager_extraction.is_worth_warming():
        client.warm_up()
    return HttpResponse(status=204)


def menu(request: HttpRequest, project_id: str, document_id: str) -> HttpResponse:
    document = shelf.get_document(user_of(request), project_id, document_id, Access.READ)
    context = {
        "project": get_project(user_of(request), project_id, Access.READ),
        "document": document,
        "is_damaged": bool(damaged_ids([document])),
        "retention_days": settings.CONFIG.projects.trash_retention_days,
    }
    return render(request, "documents/_menu_items.html", context)


def preview(request: HttpRequest, project_id: str, document_id: str) -> HttpResponseBase:
    try:
        document = shelf.get_document(user_of(request), project_id, document_id, Access.READ)
    except Http404:
        if address := forwarded_address(request, document_id):
            return redirect(address)
        raise
    return document_preview(request, document)


def forwarded_address(request: HttpRequest, document_id: str) -> str | None:
    """Links in notes and reports outlive a replacement. They lead to the text that was cited, while it is kept."""
    forwarding = forwardings_from(user_of(request), [document_id]).get(document_id)
    if forwarding is None or forwarding.successor.trashed_at:
        return None
    place = request.GET.urlencode()
    successor = reverse("document", args=[forwarding.successor.project_id, forwarding.successor_id])
    if forwarding.same_content:
        return f"{successor}?{place}"
    if accessible(Document.objects.trashed().filter(pk=document_id), user_of(request), Access.READ).exists():
        return f"{reverse('trashed_document', args=[document_id])}?{place}"
    messages.warning(request, _("The version that was cited is no longer kept. This one has replaced it."))
    return successor


def document_preview(request: HttpRequest, document: Document, **options: Any) -> HttpResponseBase:
    project_id, document_id = document.project_id, document.pk
    url = reverse("api-document-content", args=[project_id, document_id])
    if document.can_edit:
        options |= {
            "read_again_url": reverse("read_again", args=[project_id, document_id]),
            "read_as_url": reverse("read_as", args=[project_id, document_id]),
            "tables_url": reverse("read_tables", args=[project_id, document_id]),
        }
        if notes.is_editable(document) and not document.trashed_at:
            options["edit_url"] = reverse("edit_document", args=[project_id, document_id])
    return preview_response(
        request, document, original_url=f"{url}?original=true", download_url=f"{url}?download=true", **options
    )


@require_POST
def read_again(request: HttpRequest, project_id: str, document_id: str) -> HttpResponse:
    extraction.read_again(shelf.get_document(user_of(request), project_id, document_id, Access.EDIT))
    return stay("", "shelf-changed")


@require_POST
def read_as(request: HttpRequest, project_id: str, document_id: str) -> HttpResponse:
    return read_as_response(request, shelf.get_document(user_of(request), project_id, document_id, Access.EDIT))


@require_POST
def write_summaries(request: HttpRequest, project_id: str) -> HttpResponse:
    summaries.write_missing(user_of(request), project_id)
    return stay(_("The summaries will appear as they are written."), "shelf-changed")


@require_POST
def move_to_trash(request: HttpRequest, project_id: str, document_id: str) -> HttpResponse:
    shelf.trash_document(user_of(request), project_id, document_id)
    return stay(_("Moved to the trash."), "shelf-changed", undo=reverse("restore_document", args=[document_id]))
