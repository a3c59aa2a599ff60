"""Cache breakpoints, for the models that reuse a request's beginning only up to a marked place."""

import hashlib
import json
import re
from dataclasses import dataclass, field
from typing import Any

from agent.catalog import Model
from agent.history import STARTS_TURN, Message, parts_of
from agent.wire import Body

FIRST_GPT_WITH_BREAKPOINTS = (5, 6)


@dataclass(frozen=True)
class Breakpoints:
    # These fields mark a text part as the end of a prefix to cache.
    marker: dict[str, Any]
    # Whether the provider marks a request's end by itself, and the fields that stop it from doing so.
    is_end_marked: bool = False
    without_marked_end: dict[str, Any] = field(default_factory=dict)
    # Whether the provider finds a prefix reliably only under the `prompt_cache_key` that it was stored with.
    needs_key: bool = False


ANTHROPIC = Breakpoints({"cache_control": {"type": "ephemeral"}})
OPENAI = Breakpoints(
    {"prompt_cache_breakpoint": {"mode": "explicit"}},
    is_end_marked=True,
    without_marked_end={"prompt_cache_options": {"mode": "explicit"}},
    needs_key=True,
)


def breakpoints_for(model: Model) -> Breakpoints | None:
    """The model's name decides, because gateways such as OpenRouter pass the marks on to its provider."""
    if model.is_claude or (model.is_on_openrouter and model.name.startswith("qwen/")):
        return ANTHROPIC
    if version := re.search(r"\bgpt-(\d)(?:\.(\d+))?", model.name, re.I):
        return OPENAI if (int(version[1]), int(version[2] or 0)) >= FIRST_GPT_WITH_BREAKPOINTS else None
    # An Azure deployment can have any name, so only its refusal tells that the model is an older one.
    return OPENAI if model.host.endswith(".openai.azure.com") else None


def reusable_ends(messages: list[Message]) -> set[int]:
    """Return the positions of the rules, and of the history's end now and a turn ago.

    What follows a turn's start changes with the next turn. This turn therefore reads the prefix that the last one
    wrote, and writes the prefix that the next one will read.
    """
    starts = [at for at, message in enumerate(messages) if message.get(STARTS_TURN)]
    # OpenAI takes no mark on the model's own messages.
    markable = [at for at, message in enumerate(messages) if message["role"] != "assistant"]
    ends = {max((at for at in markable if at < start), default=0) for start in starts[-2:]}
    return ends | {0} if starts else set()


def cache_key(messages: list[Message]) -> str:
    """OpenAI serves about 15 requests a minute for a key, so each chat gets its own: the hash of how it begins."""
    return hashlib.sha256(json.dumps([message["content"] for message in messages[:2]]).encode()).hexdigest()[:32]


def marked(message: Message, marker: dict[str, Any]) -> Message:
    parts = parts_of(message["content"])
    last_text = max((at for at, part in enumerate(parts) if part["type"] == "text"), default=None)
    return message | {"content": [part | marker if at == last_text else part for at, part in enumerate(parts)]}


def with_breakpoints(request: Body, breakpoints: Breakpoints) -> Body:
    """Writing to the cache costs extra, so only what a later request can read is marked."""
    messages = request["messages"]
    if not (ends := reusable_ends(messages)):
        return request | breakpoints.without_marked_end
    if breakpoints.needs_key:
        request = request | {"prompt_cache_key": cache_key(messages)}
    if "tools" not in request:
        request = request | breakpoints.without_marked_end
    elif not breakpoints.is_end_marked:
        ends.add(len(messages) - 1)
    # Unmarked messages are sent as parts too, so that a message keeps its form when the mark moves on.
    sent = [
        message if message["role"] == "assistant" else marked(message, breakpoints.marker if at in ends else {})
        for at, message in enumerate(messages)
    ]
    return request | {"messages": sent}
