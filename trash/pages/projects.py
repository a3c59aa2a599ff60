"""Deleting, restoring and purging a project."""

from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from core.pages import leave, user_of
from trash import projects, purge


@require_POST
def delete_project(request: HttpRequest, project_id: str) -> HttpResponse:
    projects.delete_project(user_of(request), project_id)
    undo = reverse("restore_project", args=[project_id])
    return leave(request, reverse("home"), _("The project and its documents are in the trash."), undo=undo)


@require_POST
def restore_project(request: HttpRequest, project_id: str) -> HttpResponse:
    project, documents = projects.restore_project(user_of(request), project_id)
    message = _("“%(name)s” was restored.") % {"name": project.name}
    if documents.content_missing:
        message += " " + _("Documents whose stored files are missing stay in its trash.")
    return leave(request, reverse("project", args=[project_id]), message)


@require_POST
def purge_project(request: HttpRequest, project_id: str) -> HttpResponse:
    purge.purge_project(user_of(request), project_id)
    return leave(request, message=_("Deleted permanently."))
