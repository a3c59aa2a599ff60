"""One exchange with the provider, in whichever wire format and dialect it accepts."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

import openai
from django.utils.translation import gettext as _
from pydantic_core import to_json

from agent import network
from agent.catalog import Model
from agent.dialects import Attempt, Dialect
from agent.errors import ContextTooLong, ModelError, Unavailable
from agent.failures import explained, status_of
from agent.reply import Reply
from agent.wire import Failed

MAX_ANSWER_CHARS = 1_000_000
dialects: defaultdict[str, Dialect] = defaultdict(Dialect)


async def exchange(
    reply: Reply, model: Model, attempt: Attempt, on_text: Callable[[Reply], None], silence: float
) -> None:
    # Plain dictionaries, because the SDK's own types reject or drop what providers add.
    chunks = await network.sdk(model.base_url, model.api_key).post(
        attempt.wire.PATH,
        content=to_json(attempt.body),
        cast_to=object,
        options={"timeout": network.timeout(silence)},
        stream=True,
        stream_cls=openai.AsyncStream[Any],
    )
    async with chunks:
        try:
            if chunks.response.headers.get("content-type", "").startswith(("application/json", "text/html")):
                await chunks.response.aread()
                attempt.wire.add_whole(reply, chunks.response.json())
                on_text(reply)
                return
            async for chunk in chunks:
                attempt.wire.add(reply, chunk)
                on_text(reply)
                if reply.size > MAX_ANSWER_CHARS:
                    raise ModelError(_("The model's answer passed a million characters and was stopped."))
        except Failed as failure:
            raise openai.APIError("", chunks.response.request, body=failure.body) from None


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
    reply: Reply, model: Model, request: dict[str, Any], on_text: Callable[[Reply], None], silence: float
) -> None:
    dialect = dialects[model.fingerprint]
    with explained(model):
        while True:
            attempt = dialect.attempt(model, request)
            try:
                await exchange(reply, model, attempt, on_text, silence)
                break
            except openai.APIError as error:
                if isinstance(error, openai.APIConnectionError) or reply.size:
                    raise
                dialect.learn(attempt, status_of(error), str(error.body))
                if dialect.attempt(model, request) == attempt:
                    raise
    check_ending(reply)
