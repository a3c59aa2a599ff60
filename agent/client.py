"""Calls to an OpenAI-compatible endpoint.

They run on one event loop in a background thread, where a call can be cancelled at once even while the
server is silent, and where connections are kept between calls. Callers block as usual.
"""

import asyncio
import re
import threading
from collections.abc import Callable, Coroutine
from concurrent import futures
from dataclasses import replace
from functools import cache
from typing import Any, TypeVar

from django.conf import settings
from django.db import connection as database
from django.utils import translation
from django.utils.translation import gettext as _

from agent.connection import Connection
from agent.errors import ContextTooLong, ModelError, ModelTimeout, Stopped, Unavailable
from agent.reply import Reply

T = TypeVar("T")

RETRY_PAUSES = (0.5, 2.0)
MAX_RETRY_AFTER = 20.0
starting = threading.Lock()


@cache
def event_loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="model-calls", daemon=True).start()
    return loop


def wait_for(call: Coroutine[Any, Any, T], seconds: float, stop: futures.Future[None] | None = None) -> T:
    if not database.in_atomic_block:
        database.close()  # An answer takes long, and there are fewer connections than runs.
    language = translation.get_language()

    async def in_callers_language() -> T:
        with translation.override(language):
            return await call

    with starting:
        result = asyncio.run_coroutine_threadsafe(in_callers_language(), event_loop())
    watched: list[futures.Future[Any]] = [result, stop] if stop else [result]
    futures.wait(watched, max(seconds, 0), futures.FIRST_COMPLETED)
    if not result.cancel():
        return result.result()
    if stop and stop.done():
        raise Stopped
    raise ModelTimeout(_("The model did not finish answering in time."))


async def with_retries(connection: Connection, request: dict[str, Any], on_text: Callable[[Reply], None]) -> Reply:
    from agent import endpoint  # The SDK takes a second to import.

    pauses = iter(RETRY_PAUSES)
    while True:
        reply = Reply()
        try:
            await endpoint.stream_into(reply, connection, request, on_text, settings.CONFIG.model.timeout_seconds)
        except (Unavailable, ContextTooLong) as error:
            # Once the user has seen part of an answer, starting over would put a different one after it.
            if reply.content or reply.reasoning:
                raise ModelError(str(error)) from error
            pause = next(pauses, None)
            if not isinstance(error, Unavailable) or pause is None or (error.retry_after or 0) > MAX_RETRY_AFTER:
                raise
            await asyncio.sleep(pause if error.retry_after is None else error.retry_after)
        else:
            reply.finish()
            return reply


def stream(
    connection: Connection,
    request: dict[str, Any],
    *,
    seconds: float,
    on_text: Callable[[Reply], None] = lambda reply: None,
    stop: futures.Future[None] | None = None,
) -> Reply:
    """`on_text` is called on the event loop as the answer grows, so it must not block."""
    if stop and stop.done():
        raise Stopped
    return wait_for(with_retries(connection, request, on_text), seconds, stop)


def ask(
    connection: Connection,
    rules: str,
    material: str,
    *,
    seconds: float,
    model: str | None = None,
    stop: futures.Future[None] | None = None,
    **options: Any,
) -> Reply:
    messages = [{"role": "system", "content": rules}, {"role": "user", "content": material}]
    chosen = replace(connection, name=model or connection.name)
    return stream(chosen, {"messages": messages, **options}, seconds=seconds, stop=stop)


def list_models(connection: Connection) -> list[str]:
    from agent import endpoint

    return wait_for(endpoint.model_names(connection), 20)


def without_reasoning(answer: str) -> str:
    """Some servers leave a model's thinking at the start of its answer."""
    return re.sub(r"^(\s*<(think|thinking|reasoning)>.*?(</\2>|$))+|^.*?</think>", "", answer, flags=re.S).strip()
