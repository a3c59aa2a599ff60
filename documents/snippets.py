"""A passage cut down to the part that matches a query, with the matches marked."""

from bisect import bisect_left

from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe

from documents.search import words

LEAD_CHARS = 60


def matches(text: str, query: str) -> list[tuple[int, int]]:
    wanted = set(words.tokens(query))
    spans = sorted({(start, end) for token, start, end in words.tokens_with_spans(text) if token in wanted})
    # Up to three letters, or one Chinese character: marked only if there is nothing better.
    telling = [(start, end) for start, end in spans if len(text[start:end].encode()) > 3 or text[start].isdigit()]
    merged: list[tuple[int, int]] = []
    for start, end in telling or spans:
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


def snippet(text: str, query: str, width: int) -> SafeString:
    text = " ".join(text.split())
    spans = matches(text, query)
    starts = [start for start, _end in spans]
    densest = max(starts, key=lambda at: bisect_left(starts, at + width - LEAD_CHARS) - starts.index(at), default=0)
    at = max(min(densest - LEAD_CHARS, len(text) - width), 0)
    if at:
        at = text.find(" ", at, densest) + 1 or at
    stop, parts = at + width, ["…" if at else ""]
    for start, end in spans:
        if at <= start < stop:
            parts.append(format_html("{}<mark>{}</mark>", text[at:start], text[start:end]))
            at = end
    return mark_safe("".join([*parts, escape(text[at:stop]), "…" if max(at, stop) < len(text) else ""]))
