"""Refuses a request that is oversized, or large and anonymous, before Django has spooled its body."""

import io
import re
import threading
from collections.abc import MutableMapping
from importlib import import_module
from typing import Any

from asgiref.sync import ThreadSensitiveContext
from django.conf import settings
from django.contrib import auth
from django.core.handlers.asgi import ASGIRequest
from django.db import Error as DatabaseError
from django.template.defaultfilters import filesizeformat
from django.utils import translation
from django.utils.translation import gettext as _

from conversations.runs.following import from_database
from deerflow_site.accounts.tokens import presented_secret, use_token
from deerflow_site.http.asgi_support import App, Receive, Scope, Send, header, language, send_json
from deerflow_site.http.errors import explain

MULTIPART_OVERHEAD = 64 * 1024
# This caps a JSON body, and any request without a login.
DEFAULT_MAX_BYTES = 4 * 1024 * 1024
UPLOAD_ROUTES = {
    "max_file_size": re.compile(r"/api/projects/[^/]+/documents"),
    "max_total_size": re.compile(r"/api/threads/[^/]+/uploads"),
    "max_import_size": re.compile(r"/api/projects/(import|[^/]+/documents/unpack)"),
}


class BodyTooLarge(Exception):
    pass


class Anonymous(Exception):
    """Its argument is the `detail` that the API itself would have answered."""


def limits(scope: Scope) -> tuple[int, int]:
    """Return the limit that the error message names, and the body size at which the request is refused."""
    if header(scope, b"content-type").lower().startswith("multipart/"):
        for key, route in UPLOAD_ROUTES.items():
            if route.fullmatch(scope["path"]):
                uploads = settings.CONFIG.uploads
                return getattr(uploads, key), getattr(uploads, key) + MULTIPART_OVERHEAD + 1024 * uploads.max_files
    limit = settings.DATA_UPLOAD_MAX_MEMORY_SIZE if scope["path"].startswith("/workspace/") else DEFAULT_MAX_BYTES
    return limit, limit


def check_sender(scope: Scope) -> None:
    request = ASGIRequest(scope, io.BytesIO())
    secret = presented_secret(request.META.get("HTTP_AUTHORIZATION"), request.META.get("HTTP_X_API_KEY"))
    if secret is not None:
        if use_token(secret) is None:
            raise Anonymous("Invalid token")
        return
    session_key = request.COOKIES.get(settings.SESSION_COOKIE_NAME)
    request.session = import_module(settings.SESSION_ENGINE).SessionStore(session_key)
    if not auth.get_user(request).is_authenticated:
        raise Anonymous({"code": "not_authenticated", "message": "Authentication required"})


class BodyLimit:
    def __init__(self, app: App) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        limit, cap = limits(scope)
        # Django cannot stop a view's thread when its client hangs up. A view with long work can watch this.
        scope["client_left"] = threading.Event()
        received = 0
        sender_is_known = False
        response_started = False

        async def check_size(size: int) -> None:
            nonlocal sender_is_known
            if size > cap:
                raise BodyTooLarge
            if size > DEFAULT_MAX_BYTES and not sender_is_known:
                async with ThreadSensitiveContext():
                    await from_database(lambda: check_sender(scope))
                sender_is_known = True

        async def counting_receive() -> MutableMapping[str, Any]:
            nonlocal received
            message = await receive()
            if message["type"] == "http.disconnect":
                scope["client_left"].set()
            received += len(message.get("body", b""))
            await check_size(received)
            if received and not message.get("more_body") and not header(scope, b"content-length"):
                # DRF treats a body without Content-Length as empty. Django has not read the headers yet, so add it.
                scope["headers"] = [*scope["headers"], (b"content-length", b"%d" % received)]
            return message

        async def tracking_send(message: MutableMapping[str, Any]) -> None:
            nonlocal response_started
            response_started = True
            await send(message)

        try:
            await check_size(int(header(scope, b"content-length") or 0))
            await self.app(scope, counting_receive, tracking_send)
        except BodyTooLarge:
            with translation.override(language(scope)):
                message = _("Too large: the limit is %(limit)s.") % {"limit": filesizeformat(limit)}
            await send_json(send, 413, {"detail": message})
        except Anonymous as refusal:
            await send_json(send, 401, {"detail": refusal.args[0]}, [(b"www-authenticate", b"Bearer")])
        except (OSError, DatabaseError) as error:
            # The disk or the database can fail before any view runs. Once a response has started, re-raise to abort it.
            with translation.override(language(scope)):
                explained = explain(error)
            if response_started or not explained:
                raise
            await send_json(send, explained[0], {"detail": explained[1]})
