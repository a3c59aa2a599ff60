"""The wire formats. Each converts chat messages into its own request, and its response into a Reply."""

import re
from typing import Any, Protocol

from agent.history import without
from agent.reply import Reply

Body = dict[str, Any]

# An error inside a stream has no HTTP status. These words in its code, or else in its type, stand for one.
STATUSES = {
    "rate_limit|too_many_requests": 429,
    "authentication": 401,
    "billing": 402,
    "permission": 403,
    "overloaded": 529,
    "invalid_|_policy|content_filter|tool_use_failed": 400,
}


class Wire(Protocol):
    PATH: str

    def body(self, request: Body) -> Body: ...

    def add(self, reply: Reply, chunk: Body) -> None: ...

    def add_whole(self, reply: Reply, answer: Body) -> None:
        """Read a whole response, from a server that does not stream."""


class ProviderError(Exception):
    """The provider sent an error, as an HTTP status or inside a stream."""

    def __init__(self, body: object, status: int | None = None, retry_after: str = "") -> None:
        self.body = (body.get("error") or body) if isinstance(body, dict) else body
        fields = self.body if isinstance(self.body, dict) else {}
        self.code = str(fields.get("code"))
        self.status = status or status_for(self.code) or status_for(str(fields.get("type"))) or 500
        self.retry_after = retry_after.strip()
        # Groq quotes the call that it refuses, whose words say nothing about the request.
        self.reason = str(without(fields, "failed_generation") or self.body)


def status_for(code: str) -> int | None:
    if re.fullmatch(r"[45]\d\d", code):
        return int(code)
    return next((status for words, status in STATUSES.items() if re.search(words, code)), None)


def count_in(usage: object, *path: str) -> int:
    """Return 0 for anything but a valid count, so that a malformed `usage` does not fail a good answer."""
    value = usage
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return int(value) if isinstance(value, int | float) and 0 <= value < 2**40 else 0


def text_of(value: object, kind: str = "text") -> str:
    """Return the text of a string, or of a list of parts such as Mistral's text and thinking."""
    if isinstance(value, list):
        return "".join(text_of(part.get(kind)) for part in value if isinstance(part, dict))
    return value if isinstance(value, str) and kind == "text" else ""
