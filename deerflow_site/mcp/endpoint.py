"""/mcp lies outside Django's middleware, so it checks origins and tokens itself."""

import asyncio
import re
from functools import cache
from importlib import import_module

from asgiref.sync import ThreadSensitiveContext
from django.conf import settings

from conversations.runs.following import from_database
from deerflow_site.accounts.tokens import presented_secret, use_token
from deerflow_site.http.asgi_support import App, Receive, Scope, Send, header, in_own_thread, send_json

SCOPE = "projects:read"
LOOPBACK_ORIGIN = re.compile(r"https?://(localhost|127\.0\.0\.1|\[::1\])(:\d+)?")


@cache
def mcp_app_task(loop: asyncio.AbstractEventLoop) -> asyncio.Task[App]:
    """Importing the SDK costs a second and tens of megabytes, so load it on the first MCP request."""

    async def start() -> App:
        server = await in_own_thread(import_module, "deerflow_site.mcp.server")
        app: App = await server.start()
        return app

    return loop.create_task(start())


def is_trusted(origin: str) -> bool:
    """Do not compare with the Host header: under DNS rebinding, a page sends its own name in both headers."""
    return origin in settings.CSRF_TRUSTED_ORIGINS or bool(LOOPBACK_ORIGIN.fullmatch(origin))


async def mcp_application(scope: Scope, receive: Receive, send: Send) -> None:
    if (origin := header(scope, b"origin")) and not is_trusted(origin):
        await send_json(
            send, 403, {"detail": "This origin may not use MCP. Only DEERFLOW_PUBLIC_URL and loopback may."}
        )
        return
    secret = presented_secret(header(scope, b"authorization") or None, header(scope, b"x-api-key"))
    async with ThreadSensitiveContext():
        token = await from_database(lambda: use_token(secret or ""))
    if token is None:
        await send_json(send, 401, {"detail": "Invalid token"}, [(b"www-authenticate", b"Bearer")])
    elif SCOPE not in token.scopes:
        await send_json(send, 403, {"detail": f"Permission denied: {SCOPE}"})
    else:
        app = await asyncio.shield(mcp_app_task(asyncio.get_running_loop()))
        await app({**scope, "path": "/mcp", "user": token.owner}, receive, send)
