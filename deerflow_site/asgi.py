import asyncio
import os
import threading
from contextlib import suppress

from django.core.asgi import get_asgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "deerflow_site.settings")
django_application = get_asgi_application()  # This sets Django up, which the imports below need.

from conversations.runs import live  # noqa: E402
from deerflow_site.http.asgi_support import Receive, Scope, Send, in_own_thread  # noqa: E402
from deerflow_site.http.body_limit import BodyLimit  # noqa: E402
from deerflow_site.mcp.endpoint import mcp_application  # noqa: E402
from deerflow_site.process import startup, stopping, upkeep  # noqa: E402


async def lifespan(receive: Receive, send: Send) -> None:
    await receive()
    stopping.install_handlers()
    upkeep.start()
    threading.Thread(target=startup.run_startup_steps, daemon=True).start()
    await send({"type": "lifespan.startup.complete"})
    await receive()
    await in_own_thread(live.stop_all)
    await send({"type": "lifespan.shutdown.complete"})


async def route(scope: Scope, receive: Receive, send: Send) -> None:
    if scope["path"].rstrip("/") == "/mcp":
        await mcp_application(scope, receive, send)
    else:
        await django_application(scope, receive, send)  # type: ignore[arg-type]


limited = BodyLimit(route)


async def application(scope: Scope, receive: Receive, send: Send) -> None:
    if scope["type"] == "lifespan":
        await lifespan(receive, send)
    else:
        # At shutdown uvicorn cancels requests that outlast the grace period, and logs that itself.
        with suppress(asyncio.CancelledError):
            await limited(scope, receive, send)
