"""Servers refuse a standard request in different ways. Each refusal here has a rewrite that the server accepts."""

import hashlib
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from agent import history
from agent.caching import breakpoints_for, with_breakpoints
from agent.catalog import Model
from agent.output_limit import allowed_by_the_balance, allowed_by_the_model, output_limit
from agent.thinking import with_valid_thinking
from agent.wire import Body, Wire, chat, messages, responses

Rewrite = Callable[[Body], Body]


def without(field: str) -> Rewrite:
    return lambda body: history.without(body, field)


def in_each(role: str, change: Rewrite) -> Rewrite:
    return lambda body: body | {"messages": [change(m) if m["role"] == role else m for m in body["messages"]]}


def joined(*contents: Any) -> Any:
    if all(isinstance(content, str) for content in contents):
        return "\n\n".join(contents)
    return [part for content in contents for part in history.parts_of(content)]


def alternating(body: Body) -> Body:
    """Rewrite the messages so that no user message directly follows another one, or a tool's result."""
    sent: list[Body] = []
    for message in body["messages"]:
        before = sent[-1]["role"] if sent and message["role"] == "user" else None
        if before == "user":
            message = message | {"content": joined(sent.pop()["content"], message["content"])}
        elif before == "tool":
            sent.append({"role": "assistant", "content": "(No answer yet.)"})
        sent.append(message)
    return body | {"messages": sent}


def with_short_ids(body: Body) -> Body:
    """Give each tool call a unique id of nine letters and digits, the one form that every provider accepts."""
    sent: list[Body] = []
    ids: dict[str, str] = {}
    for position, message in enumerate(body["messages"]):
        if calls := message.get("tool_calls"):
            ids = {call["id"]: hashlib.sha256(f"{position} {call['id']}".encode()).hexdigest()[:9] for call in calls}
            message = message | {"tool_calls": [call | {"id": ids[call["id"]]} for call in calls]}
        elif message["role"] == "tool":
            message = message | {"tool_call_id": ids[message["tool_call_id"]]}
        sent.append(message)
    return body | {"messages": sent}


def with_placeholder_signature(message: Body) -> Body:
    """Add the placeholder signature that Gemini accepts for tool calls that another model made."""
    placeholder = {"extra_content": {"google": {"thought_signature": "skip_thought_signature_validator"}}}
    calls = message.get("tool_calls")
    return message | {"tool_calls": [placeholder | calls[0], *calls[1:]]} if calls else message


def without_encrypted_reasoning(body: Body) -> Body:
    return body | {"input": [without("id")(item) for item in body["input"] if item.get("type") != "reasoning"]}


def with_thinking_budget(body: Body) -> Body:
    """Before version 4.6, Claude thinks only if it is given a number of tokens to do it in."""
    return body | {"thinking": {"type": "enabled", "budget_tokens": 4096}} if "thinking" in body else body


def with_null_for_no_content(message: Body) -> Body:
    return message | {"content": message["content"].strip() or None} if isinstance(message["content"], str) else message


REWRITES_FOR_CHAT: dict[str, Rewrite] = {
    "stream_options": without("stream_options"),
    "response_format|json mode": without("response_format"),
    "temperature": without("temperature"),
    "tool_choice": without("tool_choice"),
    # OpenRouter leaves out the providers whose longest reply is shorter than the bound.
    "no endpoints found(?! that support)": without("max_tokens"),
    "must alternate|after role": alternating,
    r"tool call id|tool_use\W{1,2}id|tool_calls\[\d+\]\.id": with_short_ids,
    "reasoning_content.{0,40}(passed back|missing)": in_each("assistant", lambda m: {"reasoning_content": ""} | m),
    "must be non-empty": in_each("assistant", with_null_for_no_content),
    r"\breasoning\b.{0,40}(unsupported|not permitted)|(unknown|unrecognized).{0,30}\breasoning\b": in_each(
        "assistant", without("reasoning")
    ),
    "missing a thought_signature": in_each("assistant", with_placeholder_signature),
    r"reasoning_effort to \W{0,2}none": lambda body: body | {"reasoning_effort": "none"},
}
REWRITES_FOR_RESPONSES: dict[str, Rewrite] = {
    "encrypted content is not supported": without("include"),
    r"text\.format": without("text"),
    "tool_choice": without("tool_choice"),
    "invalid_encrypted_content|items are not persisted": without_encrypted_reasoning,
}
REWRITES_FOR_MESSAGES: dict[str, Rewrite] = {
    r"adaptive thinking is not supported|(tag|variant) \W{0,2}adaptive": with_thinking_budget,
    "not support thinking|budget_tokens": without("thinking"),
}
REWRITES: dict[Wire, dict[str, Rewrite]] = {
    chat: REWRITES_FOR_CHAT,
    responses: REWRITES_FOR_RESPONSES,
    messages: REWRITES_FOR_MESSAGES,
}


@dataclass(frozen=True)
class Attempt:
    wire: Wire
    body: Body
    signed_prefix: str


class Dialect:
    """The rewrites that one model's server needs, learned from its refusals since this process started."""

    def __init__(self) -> None:
        self.refusals: set[str] = set()
        self.asks_for_responses = False
        self.lacks_responses = False
        self.lacks_breakpoints = False
        self.max_tokens: int | None = None

    def wire(self, model: Model) -> Wire:
        if model.speaks_messages:
            return messages
        return responses if (model.speaks_responses or self.asks_for_responses) and not self.lacks_responses else chat

    def attempt(self, model: Model, request: Body) -> Attempt:
        wire, signed_prefix = self.wire(model), ""
        if limits := list(filter(None, [request.get("max_tokens"), output_limit(model, request), self.max_tokens])):
            request = request | {"max_tokens": min(limits)}
        if model.is_claude:
            request, signed_prefix = with_valid_thinking(request)
        if (breakpoints := breakpoints_for(model)) and not self.lacks_breakpoints:
            request = with_breakpoints(request, breakpoints)
        body = wire.body({"model": model.name, **request})
        for refusal, rewrite in REWRITES[wire].items():
            body = rewrite(body) if refusal in self.refusals else body
        return Attempt(wire, body, signed_prefix)

    def record_refusal(self, refused: Attempt, status: int, error: str) -> None:
        self.refusals |= {each for each in REWRITES[refused.wire] if re.search(each, error, re.I)}
        self.lacks_breakpoints |= bool(re.search("cache_control|prompt_cache_", error))
        self.max_tokens = allowed_by_the_model(error) or self.max_tokens
        if refused.wire is chat:
            self.asks_for_responses |= bool(re.search("v1/responses|responses api", error, re.I))
        elif status in {404, 405, 501} and not re.search(
            "(model|deployment)_?not_?found|items are not persisted", error, re.I
        ):
            self.lacks_responses |= refused.wire is responses


def rewritten_for_one_call(request: Body, error: str) -> Body:
    """These refusals depend on the account's balance or on one chat, so they say nothing about later calls."""
    if affordable := allowed_by_the_balance(error):
        return request | {"max_tokens": affordable}
    if re.search(r"Invalid \W{0,2}(signature|data)\W{0,2} in \W{0,2}(redacted_)?thinking", error):
        return request | {"messages": list(map(history.without_thinking, request["messages"]))}
    return request
