"""Keeps text that users and files supply from passing for the blocks that only the server writes."""

import re

RESERVED_TAGS = (
    "project",
    "documents",
    "memory",
    "current_uploads",
    "passages",
    "document_text",
    "earlier_conversation",
    "system",
    "system-reminder",
)
# Local servers read markers such as <|im_start|> in any message as the start of a new one.
ROLE_MARKER = r"[|｜][\w▁]{1,40}[|｜]>"
OPENING = rf"<(?=[\s/\u200b-\u200f\u2060\ufeff]*+(?:{'|'.join(RESERVED_TAGS)})(?![\w-])|{ROLE_MARKER})"
TAG = re.compile(rf"{OPENING}([^<>]*)(>?)", re.I)


def neutralize(text: str) -> str:
    return TAG.sub(lambda tag: f"&lt;{tag[1]}{'&gt;' if tag[2] else ''}", text)


def neutralize_json(text: str) -> str:
    """Escape reserved tags as \\u003c, which keeps the JSON's value, so a file's text reaches the model exactly."""
    return re.sub(OPENING, r"\\u003c", text, flags=re.I)


def one_line(text: str) -> str:
    return neutralize(" ".join(text.splitlines()))
