"""Previewing and purging a trashed document."""

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from core.pages import leave, user_of
from documents.forwarding import forwardings_from
from documents.pages.preview import preview_response
from documents.storage.serving import original_response
from documents.trashing import get_trashed_document
from projects.access import Access
from trash import purge


def preview(request: HttpRequest, document_id: str) -> HttpResponseBase:
    document, url = (
        get_trashed_document(user_of(request), document_id, Access.READ),
        reverse("trashed_content", args=[document_id]),
    )
    forwarding, newer_url = forwardings_from(user_of(request), [document_id]).get(document_id), None
    if forwarding and not forwarding.successor.trashed_at:
        newer_url = reverse("document", args=[forwarding.successor.project_id, forwarding.successor_id])
    return preview_response(
        request, document, original_url=url, download_url=f"{url}?download=true", in_trash=True, newer_url=newer_url
    )


def content(request: HttpRequest, document_id: str) -> HttpResponseBase:
    document = get_trashed_document(user_of(request), document_id, Access.READ)
    return original_response(request, document, download="download" in request.GET, any_inline=False)


@require_POST
def purge_document(request: HttpRequest, document_id: str) -> HttpResponse:
    purge.purge_document(user_of(request), document_id)
    return leave(request, message=_("Deleted permanently."))
