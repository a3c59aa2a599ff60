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
def started(loop: asyncio.AbstractEventLoop) -> asyncio.Task[App]:
    """The SDK costs a second and tens of megabytes, so only a server that is asked for MCP loads it."""

    async def start() -> App:
        server = await in_own_thread(import_module, "deerflow_site.mcp.server")
        app: App = await server.start()
        return app

    return loop.create_task(start())


def is_trusted(origin: str) -> bool:
    """The Host header proves nothing here: a page that points its own name at this server sends that name in both."""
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
        app = await asyncio.shield(started(asyncio.get_running_loop()))
        await app({**scope, "path": "/mcp", "user": token.owner}, receive, send)
