"""The dialogs that rename, move and trash documents and folders, and the download of a selection."""

from typing import Any

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.urls import reverse
from django.utils import timezone
from django.utils.http import urlencode
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST

from core.pages import leave, stay, user_of, valid
from documents import listing, paths, shelf, trashing
from documents.move import change_path, move_folder, move_into
from documents.names import keeping_type
from documents.pages.browsing import selection_in
from documents.pages.forms import ListQuery, MoveForm, NameForm, SeenCount
from documents.pages.taken_path_dialogs import answer, asks_if_taken, with_clashes
from documents.selection import named_folder
from documents.taken_paths import Clashes
from documents.zips.packing import packed, zip_response
from projects.access import Access, get_project

MAX_FOLDERS_SUGGESTED = 2000


def folder_in(request: HttpRequest) -> str:
    return str(valid(ListQuery(request.GET or request.POST))["folder"])


def naming_dialog(request: HttpRequest, title: str, name: str, **more: Any) -> HttpResponse:
    return render(request, "documents/_name.html", {"title": title, "name": name, **more})


@asks_if_taken
def rename(request: HttpRequest, project_id: str, document_id: str) -> HttpResponse:
    document = shelf.get_document(user_of(request), project_id, document_id, Access.EDIT)
    if request.method != "POST":
        return naming_dialog(request, _("Rename document"), document.name)
    sent = valid(NameForm(request.POST))
    sent |= {"name": keeping_type(sent["name"], document.name), "if_taken": answer(request)["if_taken"]}
    document, replaced = change_path(user_of(request), project_id, document_id, **sent)
    message = _("Renamed to “%(name)s”.") % {"name": document.name}
    return stay(with_clashes(message, Clashes(replaced)), "shelf-changed")


@asks_if_taken
def rename_folder(request: HttpRequest, project_id: str) -> HttpResponse:
    get_project(user_of(request), project_id, Access.EDIT)
    folder = folder_in(request)
    parent, name = paths.split(folder)
    if request.method != "POST":
        return naming_dialog(request, _("Rename folder"), name)
    name = named_folder(valid(NameForm(request.POST))["name"])
    moved = move_folder(user_of(request), project_id, folder, paths.join(parent, name), **answer(request))
    return stay(with_clashes(_("Renamed to “%(name)s”.") % {"name": name}, moved.clashes), "shelf-changed")


def new_folder(request: HttpRequest, project_id: str) -> HttpResponse:
    get_project(user_of(request), project_id, Access.EDIT)
    if request.method != "POST":
        return naming_dialog(request, _("New folder"), "", hint=_("A folder is kept once it holds a document."))
    name = named_folder(valid(NameForm(request.POST))["name"])
    folder = paths.clean_folder(paths.join(folder_in(request), name))
    return leave(request, f"{reverse('documents', args=[project_id])}?{urlencode({'folder': folder})}")


@asks_if_taken
def move(request: HttpRequest, project_id: str) -> HttpResponse:
    project = get_project(user_of(request), project_id, Access.EDIT)
    selection = selection_in(request, project)
    if request.method != "POST":
        known = listing.every_folder(listing.direct_counts(shelf.searchable(project)))
        targets = [each.path for each in known if set(selection.folders).isdisjoint(paths.trail(each.path))]
        context = {"count": len(selection.rows(project.pk)), "targets": targets[:MAX_FOLDERS_SUGGESTED]}
        return render(request, "documents/_move.html", context)
    target = valid(MoveForm(request.POST))["to"]
    moved = move_into(user_of(request), project_id, selection, target, **answer(request))
    message = ngettext("%(count)d document was moved.", "%(count)d documents were moved.", moved.count)
    return stay(with_clashes(message % {"count": moved.count}, moved.clashes), "shelf-changed")


def trash(request: HttpRequest, project_id: str) -> HttpResponse:
    project = get_project(user_of(request), project_id, Access.EDIT)
    selection = selection_in(request, project)
    if request.method != "POST":
        context = {"count": len(selection.rows(project.pk)), "days": settings.CONFIG.projects.trash_retention_days}
        return render(request, "documents/_trash.html", context)
    seen = valid(SeenCount(request.POST))["count"]
    began = timezone.now()
    trashing.trash_selection(user_of(request), project_id, selection, expected_count=seen)
    # The ids of a large folder do not fit in a URL, so Undo restores what this project trashed between two times.
    trashed = {"all": "on", "origin": project.pk, "oldest": began.isoformat(), "newest": timezone.now().isoformat()}
    return stay(_("Moved to the trash."), "shelf-changed", undo=f"{reverse('restore_selection')}?{urlencode(trashed)}")


@require_POST
def download(request: HttpRequest, project_id: str) -> HttpResponseBase:
    project = get_project(user_of(request), project_id, Access.READ)
    documents, folder = selection_in(request, project).documents(project.pk), folder_in(request)
    if not documents:
        raise Http404
    return zip_response(user_of(request), project, packed(documents, folder), paths.split(folder)[1] or project.name)
