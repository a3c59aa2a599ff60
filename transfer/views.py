from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django_htmx.http import trigger_client_event

from conversations.access import chats_in
from conversations.models import UNSENT, ThreadFile
from core.pages import user_of
from documents.models import BULKY_FIELDS, StoredFile
from documents.shelf import shelf_of
from documents.storage.storing import damaged_ids
from projects.access import Access, get_project


def before_export(request: HttpRequest, project_id: str) -> HttpResponse:
    """A download cannot show a warning, so list the damaged files before it starts."""
    project = get_project(user_of(request), project_id, Access.READ)
    chats = chats_in(user_of(request), project)
    attached = (
        ThreadFile.objects.filter(Q(owner=user_of(request)) | ~UNSENT, thread__in=chats)
        .select_related("thread")
        .defer(*BULKY_FIELDS)
    )
    files: list[StoredFile] = [*shelf_of(project), *attached]
    damaged, url = damaged_ids(files), reverse("api-project-export", args=[project_id])
    if not damaged:
        return trigger_client_event(HttpResponse(status=204), "download", {"url": url})
    missing = [file for file in files if file.pk in damaged]
    return render(request, "transfer/_incomplete.html", {"missing": missing, "url": url})
