"""One exchange with the provider, in whichever wire format and dialect it accepts."""

import asyncio
import json
from collections import defaultdict
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing, suppress
from typing import Any

import httpx2
from django.utils.translation import gettext as _
from pydantic_core import to_json

from agent import network
from agent.catalog import Model
from agent.dialects import Attempt, Dialect, rewritten_for_one_call
from agent.errors import ContextTooLong, ModelError, Unavailable
from agent.failures import as_model_errors
from agent.reply import Reply
from agent.wire import Body, ProviderError, Wire

MAX_ANSWER_CHARS = 1_000_000
# The Responses API's last event repeats the whole answer, with its encrypted reasoning.
MAX_EVENT_BYTES = 32 * 1024 * 1024
SECONDS_TO_END_A_STREAM = 0.1
dialects: defaultdict[str, Dialect] = defaultdict(Dialect)


async def chunks_of(response: httpx2.Response) -> AsyncGenerator[Body, None]:
    # Events are always UTF-8, but some gateways label them as plain text or with another charset.
    response.headers["content-type"] = "text/event-stream"
    response.encoding = "utf-8-sig"  # A byte-order mark would become part of the first field's name.
    events = aiter(httpx2.EventSource(response, MAX_EVENT_BYTES))
    async for event in events:
        if event.data.startswith("[DONE]"):
            break
        if event.data:
            chunk = json.loads(event.data)
            if chunk.get("error"):
                raise ProviderError(chunk)
            yield chunk
    # The connection can be reused only if the response is read to its end.
    with suppress(TimeoutError, *network.CONNECTION_ERRORS):
        async with asyncio.timeout(SECONDS_TO_END_A_STREAM):
            async for _event in events:
                pass


async def read_into(reply: Reply, response: httpx2.Response, wire: Wire, on_text: Callable[[Reply], None]) -> None:
    if response.headers.get("content-type", "").startswith(("application/json", "text/html")):
        wire.add_whole(reply, await network.json_of(response))
        on_text(reply)
        return
    async with aclosing(chunks_of(response)) as chunks:
        async for chunk in chunks:
            wire.add(reply, chunk)
            on_text(reply)
            if reply.size > MAX_ANSWER_CHARS:
                raise ModelError(_("The model's answer passed a million characters and was stopped."))


async def exchange(
    reply: Reply, model: Model, attempt: Attempt, on_text: Callable[[Reply], None], read_timeout: float
) -> None:
    url, body = network.address(model.base_url, attempt.wire.PATH), to_json(attempt.body)
    reply.signed_prefix = attempt.signed_prefix
    async with network.response_to(model, url, network.credentials(model), read_timeout, body) as response:
        try:
            await read_into(reply, response, attempt.wire, on_text)
        except ProviderError as error:
            # Azure meets its rate limit after it has sent 200. Only this header then tells why the stream fails.
            error.retry_after = response.headers.get("retry-after", "").strip()
            if error.retry_after and error.body is None:
                error.status = 429
            raise


def check_ending(reply: Reply) -> None:
    if reply.finish_reason in {None, "error"}:
        raise Unavailable(_("The model's answer was cut off before it ended."))
    if reply.finish_reason == "malformed_call":
        raise Unavailable(_("The model wrote a tool call that its provider could not read."))
    if reply.finish_reason == "content_filter":
        raise ModelError(_("The provider's content filter stopped the answer."))
    if reply.finish_reason == "context_full":
        if not reply.has_begun:
            raise ContextTooLong(_("The conversation is too long for the model."))
        reply.finish_reason = "length"


async def stream_into(
    reply: Reply, model: Model, request: dict[str, Any], on_text: Callable[[Reply], None], read_timeout: float
) -> None:
    dialect = dialects[model.fingerprint]
    with as_model_errors(model):
        while True:
            attempt = dialect.attempt(model, request)
            try:
                await exchange(reply, model, attempt, on_text, read_timeout)
                break
            except ProviderError as error:
                if reply.size:
                    raise
                dialect.record_refusal(attempt, error.status, error.reason)
                request = rewritten_for_one_call(request, error.reason)
                if dialect.attempt(model, request) == attempt:
                    raise
    check_ending(reply)
