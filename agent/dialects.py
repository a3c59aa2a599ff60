"""Servers refuse a standard request in different ways. Each refusal here has a rewrite that the server accepts."""

import hashlib
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from agent.addresses import is_responses_url
from agent.catalog import Model
from agent.history import text_part
from agent.wire import Body, Wire, chat, responses

Rewrite = Callable[[Body], Body]


def without(field: str) -> Rewrite:
    return lambda body: {key: value for key, value in body.items() if key != field}


def in_each(role: str, change: Rewrite) -> Rewrite:
    return lambda body: body | {"messages": [change(m) if m["role"] == role else m for m in body["messages"]]}


def joined(*contents: Any) -> Any:
    if all(isinstance(content, str) for content in contents):
        return "\n\n".join(contents)
    return [part for content in contents for part in ([text_part(content)] if isinstance(content, str) else content)]


def alternating(body: Body) -> Body:
    """Rewrite the messages so that no user message directly follows another one, or a tool's result."""
    messages: list[Body] = []
    for message in body["messages"]:
        before = messages[-1]["role"] if messages and message["role"] == "user" else None
        if before == "user":
            message = message | {"content": joined(messages.pop()["content"], message["content"])}
        elif before == "tool":
            messages.append({"role": "assistant", "content": "(No answer yet.)"})
        messages.append(message)
    return body | {"messages": messages}


def with_short_ids(body: Body) -> Body:
    """Give each tool call a unique id of nine letters and digits, the one form that every provider accepts."""
    messages: list[Body] = []
    ids: dict[str, str] = {}
    for position, message in enumerate(body["messages"]):
        if calls := message.get("tool_calls"):
            ids = {call["id"]: hashlib.sha256(f"{position} {call['id']}".encode()).hexdigest()[:9] for call in calls}
            message = message | {"tool_calls": [call | {"id": ids[call["id"]]} for call in calls]}
        elif message["role"] == "tool":
            message = message | {"tool_call_id": ids[message["tool_call_id"]]}
        messages.append(message)
    return body | {"messages": messages}


def with_placeholder_signature(message: Body) -> Body:
    """Add the placeholder signature that Gemini accepts for tool calls that another model made."""
    placeholder = {"extra_content": {"google": {"thought_signature": "skip_thought_signature_validator"}}}
    calls = message.get("tool_calls")
    return message | {"tool_calls": [placeholder | calls[0], *calls[1:]]} if calls else message


def without_encrypted_reasoning(body: Body) -> Body:
    return body | {"input": [without("id")(item) for item in body["input"] if item.get("type") != "reasoning"]}


REWRITES: dict[str, Rewrite] = {
    "stream_options": without("stream_options"),
    "response_format|json mode": without("response_format"),
    "temperature": without("temperature"),
    "must alternate|after role": alternating,
    r"tool call id|tool_use\W{1,2}id|tool_calls\[\d+\]\.id": with_short_ids,
    "reasoning_content.{0,40}(passed back|missing)": in_each("assistant", lambda m: {"reasoning_content": ""} | m),
    "must be non-empty": in_each("assistant", lambda m: m | {"content": m["content"].strip() or None}),
    "missing a thought_signature": in_each("assistant", with_placeholder_signature),
    r"reasoning_effort to \W{0,2}none": lambda body: body | {"reasoning_effort": "none"},
}
REWRITES_FOR_RESPONSES: dict[str, Rewrite] = {
    "encrypted content is not supported": without("include"),
    r"text\.format": without("text"),
    "invalid_encrypted_content|items are not persisted": without_encrypted_reasoning,
}


@dataclass(frozen=True)
class Attempt:
    wire: Wire
    body: Body


class Dialect:
    """The rewrites that one model's server needs, learned from its refusals since this process started."""

    def __init__(self) -> None:
        self.refusals: set[str] = set()
        self.asks_for_responses = False
        self.lacks_responses = False

    def speaks_responses(self, model: Model) -> bool:
        is_chosen = model.responses_api or model.host == "api.openai.com" or is_responses_url(model.base_url)
        return (is_chosen or self.asks_for_responses) and not self.lacks_responses

    def attempt(self, model: Model, request: Body) -> Attempt:
        wire: Wire = responses if self.speaks_responses(model) else chat
        body = wire.body({"model": model.name, **request})
        for refusal, rewrite in (REWRITES if wire is chat else REWRITES_FOR_RESPONSES).items():
            body = rewrite(body) if refusal in self.refusals else body
        return Attempt(wire, body)

    def record_refusal(self, refused: Attempt, status: int, error: str) -> None:
        self.refusals |= {each for each in REWRITES | REWRITES_FOR_RESPONSES if re.search(each, error, re.I)}
        if refused.wire is chat:
            self.asks_for_responses |= bool(re.search("v1/responses|responses api", error, re.I))
        elif status in {404, 405, 501} and not re.search(
            "(model|deployment)_?not_?found|items are not persisted", error, re.I
        ):
            self.lacks_responses = True
