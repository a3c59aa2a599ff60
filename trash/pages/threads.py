"""Restoring and purging a trashed chat."""

from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from core.pages import leave, user_of
from trash import purge, threads


@require_POST
def restore_chat(request: HttpRequest, thread_id: str) -> HttpResponse:
    thread = threads.restore_thread(user_of(request), thread_id)
    url = reverse("chat", args=[thread_id]) if "open" in request.GET else None
    return leave(request, url, _("“%(name)s” was restored.") % {"name": thread.title or _("New chat")})


@require_POST
def purge_chat(request: HttpRequest, thread_id: str) -> HttpResponse:
    purge.purge_thread(user_of(request), thread_id)
    return leave(request, message=_("Deleted permanently."))
