"""Helpers for the ASGI layers that answer outside Django's request cycle."""

import io
import json
from collections.abc import Awaitable, Callable, MutableMapping, Sequence
from typing import Any, TypeVar

from asgiref.sync import ThreadSensitiveContext, sync_to_async
from django.core.handlers.asgi import ASGIRequest
from django.utils.translation import get_language_from_request

T = TypeVar("T")

Scope = MutableMapping[str, Any]
Receive = Callable[[], Awaitable[MutableMapping[str, Any]]]
Send = Callable[[MutableMapping[str, Any]], Awaitable[None]]
App = Callable[[Scope, Receive, Send], Awaitable[None]]


def header(scope: Scope, name: bytes) -> str:
    return next((value.decode("latin-1") for key, value in scope["headers"] if key == name), "")


def language(scope: Scope) -> str:
    return get_language_from_request(ASGIRequest(scope, io.BytesIO()))


async def send_json(send: Send, status: int, body: object, headers: Sequence[tuple[bytes, bytes]] = ()) -> None:
    content = json.dumps(body).encode()
    standard = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(content))]
    await send({"type": "http.response.start", "status": status, "headers": [*standard, *headers]})
    await send({"type": "http.response.body", "body": content})


async def in_own_thread(work: Callable[..., T], *arguments: Any) -> T:
    """Run `work` as Django runs a view. In asyncio's default pool, a few slow calls would hold up everyone's."""
    async with ThreadSensitiveContext():
        return await sync_to_async(work)(*arguments)
