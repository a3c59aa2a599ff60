"""How domain errors and outages become HTTP responses."""

import errno
import logging
import sys
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from django.contrib.auth.models import AnonymousUser
from django.core.exceptions import RequestDataTooBig, TooManyFieldsSent, TooManyFilesSent
from django.db import IntegrityError, InterfaceError, OperationalError
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.translation import gettext as _
from django_htmx.http import trigger_client_event
from rest_framework import exceptions
from rest_framework.response import Response
from rest_framework.views import exception_handler

from core import errors
from core.system import is_disk_full
from deerflow_site.accounts.models import User
from documents.storage import StorageUnavailable
from projects.access import ProjectArchived

logger = logging.getLogger(__name__)


def disk_full_message() -> str:
    return _("The server's disk is full, so nothing was saved. To free space, delete files and empty the trash.")


def explain(error: BaseException) -> tuple[int, str] | None:
    """Return the status and message for an expected error, and None for a bug."""
    if isinstance(error, errors.DomainError):
        return error.status, str(error)
    if isinstance(error, RequestDataTooBig | TooManyFilesSent | TooManyFieldsSent):
        return 413, _("The request is too large.")
    if isinstance(error, OSError) and error.errno == errno.EFBIG:
        logger.error("The file system refused a file as too large: %s", error)
        return 413, _("The server's file system cannot hold a file this large, so nothing was saved.")
    if is_disk_full(error):
        logger.error("The disk is full: %s", error)
        return 507, disk_full_message()
    if isinstance(error, StorageUnavailable):
        logger.error("File storage is unavailable: %s", error)
        return 503, _("File storage is unavailable. Nothing was lost; try again shortly.")
    if isinstance(error, OperationalError | InterfaceError):
        logger.error("The database is unavailable: %s", error)
        return 503, _("The database is unavailable. Nothing was lost; try again shortly.")
    return None


def problems(detail: Any, location: list[str | int], sent: Any) -> Iterator[dict[str, Any]]:
    if isinstance(detail, exceptions.ErrorDetail):
        echo = sent if isinstance(sent, bool | int) or (isinstance(sent, str) and sent.isprintable()) else None
        yield {"type": "missing" if detail.code == "required" else detail.code, "loc": location} | {
            "msg": str(detail),
            "input": echo[:200] if isinstance(echo, str) else echo,
        }
    elif isinstance(detail, Mapping):
        for key, inner in detail.items():
            if key == "non_field_errors":
                yield from problems(inner, location, sent)
            else:
                name = key if isinstance(key, int) else key.encode(errors="replace").decode()
                yield from problems(inner, [*location, name], sent.get(key) if isinstance(sent, Mapping) else None)
    else:
        for index, inner in enumerate(detail):
            yield from problems(inner, location if isinstance(inner, str) else [*location, index], sent)


def api_exception_handler(error: Exception, context: dict[str, Any]) -> Response | None:
    # The pages show the message to a person, and programs compare the code.
    if isinstance(error, errors.ContentMissing) and "HX-Request" not in context["request"].headers:
        return Response({"detail": "content_missing"}, 409)
    if explained := explain(error):
        return Response({"detail": explained[1]}, explained[0])
    if isinstance(error, Http404):
        body = {"detail": getattr(context["view"], "not_found", "Not found")}
        # The pages upload through the API, with the login cookie and no token.
        is_own_page = isinstance(error, ProjectArchived) and context["request"].auth is None
        return Response(body | {"cause": str(error)} if is_own_page else body, 404)
    if isinstance(error, errors.Malformed):
        return Response({"detail": list(problems(error.detail, [error.part], error.sent))}, 422)
    if isinstance(error, exceptions.ParseError | exceptions.UnsupportedMediaType):
        return Response({"detail": list(problems(error.detail, ["body"], None))}, 422)
    response = exception_handler(error, context)
    if response is not None and isinstance(error, exceptions.NotAuthenticated):
        response.data = {"detail": {"code": "not_authenticated", "message": "Authentication required"}}
    return response


def error_response(request: HttpRequest, status: int, message: str) -> HttpResponse:
    if request.path.startswith("/api/") or request.headers.get("HX-Request") or request.path == "/health":
        return JsonResponse({"detail": message}, status=status)
    # Render without the request, since context processors read the database, which may be what failed.
    return HttpResponse(render_to_string("error.html", {"status": status, "message": message}), status=status)


def was_deactivated(user: User | AnonymousUser) -> bool:
    return user.pk is not None and not User.objects.filter(pk=user.pk, is_active=True).exists()


class ErrorMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        # No id or name holds NUL, and PostgreSQL refuses to look for one.
        return not_found(request) if "\0" in request.path else self.get_response(request)

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, errors.ChangedMeanwhile):
            advice = _("Save again to replace that.")
            response = error_response(request, error.status, f"{error} {advice}")
            return trigger_client_event(response, "newer-value-shown")
        if explained := explain(error):
            return error_response(request, *explained)
        # Deleting an account takes rows and folders away from under its requests, which then fail in many ways.
        if isinstance(error, IntegrityError | OSError) and was_deactivated(request.user):
            return error_response(request, 401, _("This account has been deactivated or deleted."))
        return None


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    return error_response(request, *(explain(exception) or (400, _("The request could not be understood."))))


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return error_response(request, 403, _("Your account may not open this page."))


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    return error_response(request, 403, _("This page has expired. Go back, reload it and try again."))


def not_found(request: HttpRequest, exception: Exception | None = None) -> HttpResponse:
    if isinstance(exception, ProjectArchived):
        return error_response(request, 404, str(exception))
    return error_response(request, 404, _("There is nothing here. It may have been moved or deleted."))


def server_error(request: HttpRequest) -> HttpResponse:
    # process_exception sees only errors in views. An outage in middleware, as when the session is read, arrives here.
    error = sys.exception()
    explained = explain(error) if error else None
    return error_response(request, *(explained or (500, _("Something went wrong on the server. It has been logged."))))
