"""A page cancels an unpacking with a second request. Closing the first would lose its last progress lines.

The second request sets a flag in the session, which every web process can read.
"""

from collections.abc import Callable

from django import forms
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_POST

from core.pages import valid

CANCELLED = "cancelled_batch"


class BatchForm(forms.Form):
    batch = forms.SlugField(max_length=64)


@require_POST
def cancel_unpacking(request: HttpRequest) -> HttpResponse:
    request.session[CANCELLED] = valid(BatchForm(request.POST))["batch"]
    return HttpResponse(status=204)


def cancellation_check(request: HttpRequest) -> Callable[[], bool]:
    batch, session = request.GET.get("batch"), request.session
    # The request's own session object would answer from its cache.
    return lambda: bool(batch) and type(session)(session.session_key).get(CANCELLED) == batch
