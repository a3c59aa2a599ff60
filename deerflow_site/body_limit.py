"""Refuses an oversized request before Django, which spools every body whole, has stored it."""

import re
from collections.abc import MutableMapping
from typing import Any

from django.conf import settings
from django.template.defaultfilters import filesizeformat
from django.utils import translation
from django.utils.translation import gettext as _

from deerflow_site.asgi_support import App, Receive, Scope, Send, header, language, send_json
from deerflow_site.errors import explain

MULTIPART_OVERHEAD = 64 * 1024
UPLOAD_ROUTES = {
    "max_file_size": re.compile(r"/api/projects/[^/]+/documents"),
    "max_total_size": re.compile(r"/api/threads/[^/]+/uploads"),
    "max_import_size": re.compile(r"/(api|workspace)/projects/import"),
}


class BodyTooLarge(Exception):
    pass


def limits(scope: Scope) -> tuple[int, int]:
    """The limit to name, and the body size at which to refuse."""
    if header(scope, b"content-type").lower().startswith("multipart/"):
        for key, route in UPLOAD_ROUTES.items():
            if route.fullmatch(scope["path"]):
                uploads = settings.CONFIG.uploads
                return getattr(uploads, key), getattr(uploads, key) + MULTIPART_OVERHEAD + 1024 * uploads.max_files
    return settings.DATA_UPLOAD_MAX_MEMORY_SIZE, settings.DATA_UPLOAD_MAX_MEMORY_SIZE


class BodyLimit:
    def __init__(self, app: App) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        limit, cap = limits(scope)
        received = 0

        async def counting_receive() -> MutableMapping[str, Any]:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > cap:
                raise BodyTooLarge
            return message

        try:
            if int(header(scope, b"content-length") or 0) > cap:
                raise BodyTooLarge
            await self.app(scope, counting_receive, send)
        except BodyTooLarge:
            with translation.override(language(scope)):
                message = _("Too large: the limit is %(limit)s.") % {"limit": filesizeformat(limit)}
            await send_json(send, 413, {"detail": message})
        except OSError as error:
            # Spooling the body can fill the disk before any view runs.
            with translation.override(language(scope)):
                explained = explain(error)
            if not explained:
                raise
            await send_json(send, explained[0], {"detail": explained[1]})
