from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from core.pages import leave, owner, valid
from documents.models import Document, DocumentQuerySet
from projects.models import Project
from projects.services import create_project
from trash.forms import NEW_PROJECT, RestoreForm, RestoreManyForm, TrashSelection
from trash.restore import restore_document, restore_many, without_replaced_versions
from trash.views import filtered, get_trashed, origins_of


def active_projects(request: HttpRequest) -> list[Project]:
    return list(Project.objects.filter(owner=owner(request), status=Project.Status.ACTIVE))


def ticked(request: HttpRequest) -> DocumentQuerySet:
    asked, trash = valid(TrashSelection(request.GET)), Document.objects.trashed().filter(owner=owner(request))
    if asked["all"] and asked["newest"]:
        return filtered(trash.filter(trashed_at__lte=asked["newest"]), asked)
    return trash.filter(pk__in=asked["ids"])


def restore_selection(request: HttpRequest) -> HttpResponse:
    documents = ticked(request)
    current = without_replaced_versions(documents)
    origins = origins_of(documents)
    if request.method != "POST":
        projects, count = active_projects(request), documents.count()
        context = {
            "count": count,
            "replaced": (count - current_count) if (current_count := current.count()) else 0,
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
    if target == NEW_PROJECT:
        name = sent["new_name"] or _("Restored documents")
        target = create_project(owner(request), name=name, request_key=sent["request_key"]).pk
    outcome = restore_many(owner(request), ids, target or None)
    count = outcome.restored + outcome.merged
    message = ngettext("%(count)d document was restored.", "%(count)d documents were restored.", count) % {
        "count": count
    }
    if outcome.content_missing:
        lost = _("These stay in the trash, because their stored files are missing: %(names)s")
        message += " " + lost % {
            "names": ", ".join(outcome.content_missing[:5]) + "…" * (len(outcome.content_missing) > 5)
        }
    return leave(request, reverse("documents", args=[target]) if sent["project"] == NEW_PROJECT else None, message)


def restore(request: HttpRequest, document_id: str) -> HttpResponse:
    if request.method != "POST":
        document, projects = get_trashed(request, document_id), active_projects(request)
        has_origin = any(project.pk == document.project_id for project in projects)
        context = {"document": document, "projects": projects, "has_origin": has_origin}
        context["is_taken"] = Document.objects.on_shelf(document.project_id).at(document.folder, document.name).exists()
        return render(request, "trash/_restore.html", context)
    document, merged = restore_document(owner(request), document_id, valid(RestoreForm(request.POST))["project"])
    message = _("Merged with the identical “%(name)s” on the shelf.") if merged else _("“%(name)s” was restored.")
    return leave(request, message=message % {"name": document.path})
