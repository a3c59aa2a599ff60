"""The dialogs that restore one document, or a selection."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from core.pages import leave, user_of, valid
from documents.models import DocumentQuerySet
from documents.pages.taken_path_dialogs import answer, asks_if_taken, first_few, with_clashes
from documents.taken_paths import Clashes, IfTaken
from documents.trashing import get_trashed_document, trashed_documents
from projects.access import Access, get_project, projects_for
from projects.models import Project
from projects.services import create_project
from trash.pages.forms import NEW_PROJECT, RestoreForm, RestoreManyForm, TrashSelection
from trash.pages.listing import filtered, origins_of
from trash.restore import (
    Restoration,
    newer_version,
    restore_document,
    restore_many,
    swap_back,
    without_replaced_versions,
)


def active_projects(request: HttpRequest) -> list[Project]:
    return list(projects_for(user_of(request), Access.EDIT, active=True))


def selected_documents(request: HttpRequest) -> DocumentQuerySet:
    asked, trash = valid(TrashSelection(request.GET)), trashed_documents(user_of(request), Access.READ)
    if asked["all"] and asked["newest"]:
        trash = trash.filter(trashed_at__gte=asked["oldest"]) if asked["oldest"] else trash
        return filtered(trash.filter(trashed_at__lte=asked["newest"]), asked)
    return trash.filter(pk__in=asked["ids"])


@asks_if_taken
def restore_selection(request: HttpRequest) -> HttpResponse:
    documents = selected_documents(request)
    current = without_replaced_versions(documents)
    origins = origins_of(documents)
    of_others = set(documents.exclude(owner=user_of(request)).order_by().values_list("project_id", flat=True))
    for project_id in of_others:
        get_project(user_of(request), project_id, Access.EDIT)
    if request.method != "POST":
        projects, count = active_projects(request), documents.count()
        current_count = current.count()
        context = {
            "count": count,
            "replaced": count - current_count if current_count else 0,
            "can_go_elsewhere": not of_others,
            "projects": projects,
            "has_origins": {origin[0] for origin in origins} <= {project.pk for project in projects},
            "new_name": origins[0][1] if len(origins) == 1 else _("Restored documents"),
        }
        return render(request, "trash/_restore_many.html", context)
    sent = valid(RestoreManyForm(request.POST))
    chosen = documents if sent["with_replaced"] or not current.exists() else current
    ids, target = list(chosen.values_list("pk", flat=True)), sent["project"]
    if not ids:
        raise Http404
    if_taken = answer(request)["if_taken"]
    if target == NEW_PROJECT:
        for project_id in of_others:
            get_project(user_of(request), project_id, Access.ADMINISTER)
        if_taken = IfTaken.RENAME  # A new project has no document to replace, so do not ask.
        name = sent["new_name"] or _("Restored documents")
        target = create_project(user_of(request), name=name, request_key=sent["request_key"]).pk
    outcome = restore_many(user_of(request), ids, target or None, if_taken=if_taken)
    count = outcome.restored + outcome.merged
    message = ngettext("%(count)d document was restored.", "%(count)d documents were restored.", count)
    message = with_clashes(message % {"count": count}, outcome.clashes)
    if outcome.content_missing:
        lost = _("These stay in the trash, because their stored files are missing: %(names)s")
        message += " " + lost % {"names": first_few(outcome.content_missing)}
    return leave(request, reverse("documents", args=[target]) if sent["project"] == NEW_PROJECT else None, message)


def restoration_message(done: Restoration) -> str:
    if done.is_merged:
        message = _("Merged with the identical “%(name)s” on the shelf.")
    elif done.is_renamed:
        message = _("Restored as “%(name)s”, because its name was taken.")
    else:
        message = _("“%(name)s” was restored.")
    return with_clashes(message % {"name": done.document.path}, Clashes(done.replaced))


@asks_if_taken
def restore(request: HttpRequest, document_id: str) -> HttpResponse:
    if request.method != "POST":
        document = get_trashed_document(user_of(request), document_id, Access.EDIT)
        projects = [
            each for each in active_projects(request) if document.can_administer or each.pk == document.project_id
        ]
        active, newer = {project.pk for project in projects}, newer_version(user_of(request), document)
        context = {"document": document, "projects": projects, "has_origin": document.project_id in active}
        context["newer"] = newer if newer and newer.project_id in active else None
        return render(request, "trash/_restore.html", context)
    if "swap" in request.POST:
        done = swap_back(user_of(request), document_id)
    else:
        project_id = valid(RestoreForm(request.POST))["project"]
        done = restore_document(user_of(request), document_id, project_id, if_taken=answer(request)["if_taken"])
    return leave(request, message=restoration_message(done))
