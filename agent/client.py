"""Calls to a model's server.

They run on one event loop in a background thread, where a call can be cancelled at once even while the
server is silent, and where connections are kept between calls. Callers block as usual.
"""

import asyncio
import threading
import time
from collections.abc import Callable, Coroutine, Iterator
from concurrent import futures
from dataclasses import dataclass
from functools import cache
from itertools import chain, repeat
from typing import Any, TypeVar

from django.conf import settings
from django.db import connections
from django.utils import translation
from django.utils.translation import gettext as _

from agent.catalog import Model
from agent.errors import ContextTooLong, ModelError, ModelTimeout, RateLimited, Stopped, Unavailable
from agent.reply import Reply

T = TypeVar("T")

RETRY_PAUSES = (0.5, 2.0)
# These pauses apply when a rate limit gives no retry time. Most limits are counted by the minute.
LONGER_PAUSES = (4.0, 8.0, 15.0, 30.0)
SHORTEST_WAIT = 1.0
BRIEF_WAIT = 5.0
event_loop_lock = threading.Lock()


@cache
def event_loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    # Host names are resolved on this pool. With the default few threads, slow lookups would hold up other servers.
    loop.set_default_executor(futures.ThreadPoolExecutor(settings.CONFIG.runs.max_concurrent, "name-lookup"))
    threading.Thread(target=loop.run_forever, name="model-calls", daemon=True).start()
    return loop


def wait_for(call: Coroutine[Any, Any, T], seconds: float, stop: futures.Future[None] | None = None) -> T:
    """Run `call` on the shared event loop, and block until it returns, times out or is stopped."""
    for database in connections.all(initialized_only=True):
        if not database.in_atomic_block:
            database.close()  # A model call is slow, and the pool has fewer connections than there are runs.
    language = translation.get_language()

    async def in_callers_language() -> T:
        with translation.override(language):
            return await call

    with event_loop_lock:
        result = asyncio.run_coroutine_threadsafe(in_callers_language(), event_loop())
    watched: list[futures.Future[Any]] = [result, stop] if stop else [result]
    futures.wait(watched, max(seconds, 0), futures.FIRST_COMPLETED)
    if not result.cancel():
        return result.result()
    if stop and stop.done():
        raise Stopped
    raise ModelTimeout(_("The model did not finish answering in time."))


@dataclass(frozen=True)
class ModelCall:
    model: Model
    request: dict[str, Any]
    deadline: float
    longest_wait: float
    on_text: Callable[[Reply], None]
    on_wait: Callable[[float], None]

    def pause_for(self, limit: RateLimited, default_pauses: Iterator[float]) -> float:
        pause = next(default_pauses) if limit.retry_after is None else max(limit.retry_after, SHORTEST_WAIT)
        if pause <= min(self.longest_wait, self.deadline - time.monotonic()):
            return pause
        if limit.retry_after is None:
            raise limit
        asked = _("It asks to wait %(seconds)d seconds, which is longer than the time left.") % {"seconds": pause}
        raise RateLimited(f"{limit} {asked}", limit.retry_after)

    async def with_retries(self) -> Reply:
        from agent import endpoint  # Imported late, so that startup does not load the HTTP library.

        pauses, default_pauses = iter(RETRY_PAUSES), chain(RETRY_PAUSES, LONGER_PAUSES, repeat(LONGER_PAUSES[-1]))
        read_timeout = settings.CONFIG.model.timeout_seconds
        while True:
            reply = Reply()
            try:
                await endpoint.stream_into(reply, self.model, self.request, self.on_text, read_timeout)
            except (Unavailable, ContextTooLong) as error:
                # Once the user has seen part of an answer, starting over would put a different one after it.
                if reply.has_begun:
                    raise ModelError(str(error)) from error
                if isinstance(error, RateLimited):
                    self.on_wait(wait := self.pause_for(error, default_pauses))
                    await asyncio.sleep(wait)
                    self.on_wait(0)
                elif isinstance(error, Unavailable) and (pause := next(pauses, None)) is not None:
                    await asyncio.sleep(pause)
                else:
                    raise
            else:
                reply.finish()
                return reply


def stream(
    model: Model,
    request: dict[str, Any],
    *,
    seconds: float,
    stop: futures.Future[None] | None = None,
    on_text: Callable[[Reply], None] = lambda reply: None,
    on_wait: Callable[[float], None] | None = None,
) -> Reply:
    """The callbacks are called on the event loop, so they must not block.

    With `on_wait`, a rate limit is waited out for as long as `seconds` allow. It is called with the length of each
    wait, and with 0 afterwards. Without it, a wait of more than a few seconds raises RateLimited.
    """
    if stop and stop.done():
        raise Stopped
    longest_wait = seconds if on_wait else BRIEF_WAIT
    call = ModelCall(
        model, request, time.monotonic() + seconds, longest_wait, on_text, on_wait or (lambda seconds: None)
    )
    return wait_for(call.with_retries(), seconds, stop)


def question(rules: str, material: str) -> dict[str, Any]:
    return {"messages": [{"role": "system", "content": rules}, {"role": "user", "content": material}]}


def list_models(model: Model) -> list[str]:
    from agent import discovery

    return wait_for(discovery.model_names(model), 30)


def context_size(model: Model) -> int | None:
    from agent import discovery

    return wait_for(discovery.context_size(model), 90)
