"""The wire formats. Each turns a request, given as chat messages, into its own, and its answer into a Reply."""

from typing import Any, Protocol

from agent.reply import Reply

Body = dict[str, Any]


class Wire(Protocol):
    PATH: str

    def body(self, request: Body) -> Body: ...

    def add(self, reply: Reply, chunk: Body) -> None: ...

    def add_whole(self, reply: Reply, answer: Body) -> None:
        """For a server that does not stream."""


class Failed(Exception):
    """An error that came where an answer was due."""

    def __init__(self, body: object) -> None:
        self.body = body


def count_in(usage: object, key: str) -> int:
    """Zero for anything but a count, since a malformed `usage` says nothing against the answer."""
    value = usage.get(key) if isinstance(usage, dict) else None
    return int(value) if isinstance(value, int | float) and 0 <= value < 2**40 else 0


def text_of(value: object, kind: str = "text") -> str:
    """Of a string, or of a list of parts, such as Mistral's text and thinking."""
    if isinstance(value, list):
        return "".join(text_of(part.get(kind)) for part in value if isinstance(part, dict))
    return value if isinstance(value, str) and kind == "text" else ""
