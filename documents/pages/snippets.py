"""A passage cut down to the part that matches a query, with the matches marked."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence

from django.utils.html import escape, format_html, format_html_join
from django.utils.safestring import SafeString, mark_safe
from django.utils.text import Truncator

from documents.filetypes import has_markdown_text
from documents.readers.remarks import without_remarks
from documents.search import finding, words
from documents.text.as_seen import as_words

LEAD_CHARS = 60
EXCERPT_CHARS = 600
# A piece of a passage, and whether it is a sentence that holds a claim's figures or quoted words.
Piece = tuple[str, bool]


def readable(text: str, name: str) -> str:
    return as_words(without_remarks(text)) if has_markdown_text(name) else text


def with_strikes(markup: str) -> SafeString:
    """`markup` is already escaped."""
    return mark_safe(re.sub(r"~~(?=\S)(.+?)~~", r"<s>\1</s>", markup))


def spans_of_terms(text: str, wanted: set[str], language: str) -> Iterator[tuple[int, int]]:
    for run in words.RUN.finditer(text):
        if run["number"] or run["spaced"]:
            terms = words.run_terms(run, language)
            if not wanted.isdisjoint([*terms.indexed, *terms.parts]):
                yield run.span()
        else:
            for group, start, end in words.character_groups(run[0]):
                if group in wanted:
                    yield run.start() + start, run.start() + end


def matches(text: str, query: str) -> list[tuple[int, int]]:
    language = words.language_of(text)
    spans = sorted(spans_of_terms(text, set(words.query_terms(query, language)), language))
    # A single Chinese character is marked only if there is nothing better.
    specific = [(start, end) for start, end in spans if end - start > 1 or text[start].isascii()]
    merged: list[tuple[int, int]] = []
    for start, end in specific or spans:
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
    return with_strikes("".join([*parts, escape(text[at:stop]), "…" if max(at, stop) < len(text) else ""]))


def with_phrase_marked(line: str, phrase: str) -> SafeString:
    line, parts, at = " ".join(line.split()), [], 0
    for found in finding.pattern_for(phrase).finditer(line):
        parts.append(format_html("{}<mark>{}</mark>", line[at : found.start()], found[0]))
        at = found.end()
    return with_strikes("".join([*parts, escape(line[at:])]))


def marked(pieces: Sequence[Piece]) -> str:
    inside = ((format_html('<b class="key">{}</b>', text) if is_key else text,) for text, is_key in pieces)
    return format_html("<mark>{}</mark>", format_html_join("", "{}", inside)) if pieces else ""


def excerpt(pieces: Sequence[Piece], name: str) -> str:
    """Return the start of a passage, or its key sentences if it has any."""
    shown = [text for text, is_key in pieces if is_key] or [text for text, _is_key in pieces]
    sentences = " … ".join(" ".join(readable(text, name).split()) for text in shown)
    return with_strikes(escape(Truncator(sentences).chars(EXCERPT_CHARS)))
