"""The composer's picker for the documents and folders that a chat is limited to."""

from dataclasses import dataclass
from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST
from django_htmx.http import replace_url

from conversations import chosen_sources, threads
from conversations.models import Thread
from conversations.pages.forms import SourcesForm
from core.errors import BadInput
from core.pages import leave, user_of, valid
from documents import listing, paths
from documents.models import Document, Forwarding
from documents.pages.browsing import selection_in
from documents.pages.forms import ListQuery, SelectionQuery
from documents.selection import Selection
from projects.access import Access, get_project
from projects.models import Project

FOLDERS_OFFERED, DOCUMENTS_OFFERED = 8, 30


@dataclass(frozen=True)
class Chip:
    field: str
    value: str
    path: str
    is_gone: bool


def chips_of(thread: Thread) -> list[Chip]:
    """A replaced document is shown as the one that took its place."""
    if not (thread.sources and thread.project_id):
        return []
    chosen, shelf = chosen_sources.chosen_in(thread), Document.objects.on_shelf(thread.project_id)
    successors = dict(Forwarding.objects.filter(pk__in=chosen.ids, successor__in=shelf).values_list("pk", "successor"))
    own = Document.objects.filter(project_id=thread.project_id).only("folder", "name", "trashed_at")
    known = own.in_bulk([*chosen.ids, *successors.values()])
    live = {pk for pk, document in known.items() if not document.trashed_at}
    shown = (each for pk in chosen.ids for each in [each for each in (pk, successors.get(pk)) if each in live] or [pk])
    return [
        *(Chip("folders", folder, folder, not shelf.beneath(folder).exists()) for folder in chosen.folders),
        *(Chip("ids", pk, known[pk].path if pk in known else "", pk not in live) for pk in dict.fromkeys(shown) if pk),
    ]


def new_chat_in(project: Project, request: HttpRequest) -> Thread:
    """A chat that has not begun keeps its sources in the address of the project's page."""
    return Thread(project=project, sources=chosen_sources.as_stored(valid(SourcesForm(request.GET))["sources"]))


def page_with(project: Project, chosen: Selection) -> str:
    query = urlencode({"ids": chosen.ids, "folders": chosen.folders}, doseq=True)
    return f"{reverse('project', args=[project.pk])}?{query}".removesuffix("?")


def options(request: HttpRequest, project_id: str) -> HttpResponse:
    shelf = Document.objects.on_shelf(get_project(user_of(request), project_id, Access.READ).pk)
    typed = valid(ListQuery(request.GET))["name"]
    words = paths.composed(typed).casefold().split()
    every_folder = listing.every_folder(listing.direct_counts(shelf))
    folders = [each for each in every_folder if all(word in f"{each.path.casefold()}/" for word in words)]
    documents = list(listing.filtered(shelf, name=typed).only("folder", "name")[: DOCUMENTS_OFFERED + 1])
    context = {
        "folders": sorted(folders, key=lambda folder: folder.path.count("/"))[:FOLDERS_OFFERED],
        "documents": documents[:DOCUMENTS_OFFERED],
        "has_more": len(folders) > FOLDERS_OFFERED or len(documents) > DOCUMENTS_OFFERED,
    }
    return render(request, "conversations/_source_options.html", context)


def for_a_new_chat(request: HttpRequest, project_id: str) -> HttpResponse:
    project = get_project(user_of(request), project_id, Access.READ)
    chat = new_chat_in(project, request)
    response = render(request, "conversations/_chosen_sources.html", {"chat": chat})
    return replace_url(response, page_with(project, chosen_sources.chosen_in(chat)))


@require_POST
def choose(request: HttpRequest, thread_id: str) -> HttpResponse:
    thread = threads.choose_sources(user_of(request), thread_id, valid(SourcesForm(request.POST))["sources"])
    return render(request, "conversations/_chosen_sources.html", {"chat": thread})


def ask_about(request: HttpRequest, project_id: str) -> HttpResponse:
    project = get_project(user_of(request), project_id, Access.READ, active=True)
    asked = valid(SelectionQuery(request.GET))
    if asked["all"] and not (asked["name"] or asked["type"]):
        # The folder stands for all that it holds, which may be more than a chat can name.
        return leave(request, page_with(project, Selection([], [asked["folder"]] if asked["folder"] else [])))
    chosen = selection_in(request, project)
    if chosen_sources.as_stored(chosen) is None:
        raise BadInput(_("Select the documents or folders to ask about."))
    return leave(request, page_with(project, chosen))
