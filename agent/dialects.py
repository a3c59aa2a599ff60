"""Servers refuse a standard request in different ways. Each refusal here has a rewrite that the server accepts."""

import hashlib
import re
from collections.abc import Callable
from typing import Any

Body = dict[str, Any]
Rewrite = Callable[[Body], Body]


def without(field: str) -> Rewrite:
    return lambda body: {key: value for key, value in body.items() if key != field}


def in_each(role: str, change: Rewrite) -> Rewrite:
    return lambda body: body | {"messages": [change(m) if m["role"] == role else m for m in body["messages"]]}


def alternating(body: Body) -> Body:
    """No user message straight after another, or after a tool's result."""
    messages: list[Body] = []
    for message in body["messages"]:
        before = messages[-1]["role"] if messages and message["role"] == "user" else None
        if before == "user":
            message = message | {"content": f"{messages.pop()['content']}\n\n{message['content']}"}
        elif before == "tool":
            messages.append({"role": "assistant", "content": "(The answer was interrupted here.)"})
        messages.append(message)
    return body | {"messages": messages}


def with_short_ids(body: Body) -> Body:
    """Mistral takes only nine letters and digits, which another provider's calls in the history do not have."""

    def short(call_id: str) -> str:
        return call_id if re.fullmatch("[A-Za-z0-9]{9}", call_id) else hashlib.sha256(call_id.encode()).hexdigest()[:9]

    def renamed(message: Body) -> Body:
        if "tool_calls" in message:
            return message | {"tool_calls": [call | {"id": short(call["id"])} for call in message["tool_calls"]]}
        return message | {"tool_call_id": short(message["tool_call_id"])} if message["role"] == "tool" else message

    return body | {"messages": [renamed(message) for message in body["messages"]]}


REWRITES: dict[str, Rewrite] = {
    "stream_options": without("stream_options"),
    "response_format": without("response_format"),
    "must alternate|after role": alternating,
    "tool call id": with_short_ids,
    "reasoning_content.{0,40}(passed back|missing)": in_each("assistant", lambda m: {"reasoning_content": ""} | m),
    "must be non-empty": in_each("assistant", lambda m: m | {"content": m["content"].strip() or None}),
}


class Dialect:
    """What one model's server has refused since this process started."""

    def __init__(self) -> None:
        self.refusals: set[str] = set()

    def rewrite(self, body: Body) -> Body:
        for refusal, rewrite in REWRITES.items():
            body = rewrite(body) if refusal in self.refusals else body
        return body

    def learn(self, error: str) -> None:
        self.refusals |= {refusal for refusal in REWRITES if re.search(refusal, error, re.I)}
