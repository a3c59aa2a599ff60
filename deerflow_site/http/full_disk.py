"""On a full disk, only requests that free space may use the space that trash.reserve holds back."""

import re
from collections.abc import Callable

from django.db import connection
from django.http import HttpRequest, HttpResponse
from django.utils import translation

from deerflow_site.http.errors import disk_full_message, error_response
from deerflow_site.sqlite.log import checkpoint
from trash import reserve

# Stopping counts, because a chat cannot be deleted while it answers. The admin posts its bulk actions to its lists.
FREES_SPACE = re.compile(r".*/(login|logout|stop|cancel|trash|delete|remove|purge|empty)/?|/admin/.*")


def frees_space(request: HttpRequest) -> bool:
    # Someone who has no password must be able to log in and free space too.
    if request.path.startswith("/login/sso"):
        return True
    return request.method == "DELETE" or (request.method == "POST" and bool(FREES_SPACE.fullmatch(request.path)))


class FullDiskMiddleware:
    """This must come before SessionMiddleware, because saving a session needs disk space too."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if frees_space(request):
            return self.respond_using_reserve(request)
        is_upload = request.content_type == "multipart/form-data"
        if is_upload and reserve.missing_bytes() > 0 and reserve.is_disk_tight():
            # The reserve needs the remaining space to refill, and an upload would take it for good.
            with translation.override(translation.get_language_from_request(request)):
                return error_response(request, 507, disk_full_message())
        return self.get_response(request)

    def respond_using_reserve(self, request: HttpRequest) -> HttpResponse:
        if not reserve.is_disk_tight():
            request.body  # noqa: B018 - Django caches the body, so a second attempt can read it too.
            response = self.get_response(request)
            # Some file systems report more free space than they will give.
            if response.status_code != 507:
                return response
        with reserve.released():
            response = self.get_response(request)
            if connection.vendor == "sqlite":
                checkpoint(connection.settings_dict["NAME"])  # This frees space for the reserve to refill.
        return response
