"""Restoring and purging a trashed review."""

from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from core.pages import leave, user_of
from trash import purge, reviews


@require_POST
def restore_review(request: HttpRequest, review_id: str) -> HttpResponse:
    review = reviews.restore_review(user_of(request), review_id)
    url = review.get_absolute_url() if "open" in request.GET else None
    return leave(request, url, _("“%(name)s” was restored.") % {"name": review.name})


@require_POST
def purge_review(request: HttpRequest, review_id: str) -> HttpResponse:
    purge.purge_review(user_of(request), review_id)
    return leave(request, message=_("Deleted permanently."))
