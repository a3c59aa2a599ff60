"""What every app's pages share."""

from typing import Any, cast

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.utils.text import normalize_newlines
from django_htmx.http import HttpResponseClientRedirect, HttpResponseClientRefresh, trigger_client_event

from core.errors import BadInput
from core.users import AuthUser

with_plain_newlines = normalize_newlines


class LongText(forms.CharField):
    """A textarea's value as the browser counts it: untrimmed, with LF line breaks."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(required=False, strip=False, **kwargs)

    def to_python(self, value: Any) -> str:
        return normalize_newlines(super().to_python(value) or "")


class RequestKey(forms.CharField):
    """A random key in a form, which identifies a repeat when the browser never got the first reply."""

    def __init__(self) -> None:
        super().__init__(required=False, max_length=64, empty_value=None)


def user_of(request: HttpRequest) -> AuthUser:
    return cast(AuthUser, request.user)


def is_fragment(request: HttpRequest) -> bool:
    return "HX-Request" in request.headers


def valid(form: forms.BaseForm) -> dict[str, Any]:
    """Return the form's cleaned data, or raise BadInput with its first error."""
    for name, errors in form.errors.items():
        label = form.fields[name].label
        raise BadInput(f"{label}: {errors[0]}" if label else errors[0])
    return form.cleaned_data


def leave(request: HttpRequest, url: str | None = None, message: str = "", *, undo: str = "") -> HttpResponse:
    """Send the browser to `url`, or reload its page, and show `message` there, with a button that posts to `undo`."""
    if message:
        messages.success(request, message, extra_tags=undo)
    return HttpResponseClientRedirect(url) if url else HttpResponseClientRefresh()


def stay(message: str, *events: str, response: HttpResponse | None = None, undo: str = "") -> HttpResponse:
    """Close any dialog, show `message` with a button that posts to `undo`, and tell the page's parts what changed."""
    response = response or HttpResponse(status=204)
    for event in events:
        trigger_client_event(response, event)
    return trigger_client_event(response, "done", {"message": message} | ({"undo": undo} if undo else {}))
