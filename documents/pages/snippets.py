"""A passage cut down to the part that matches a query, with the matches marked."""

from bisect import bisect_left
from collections.abc import Iterator

from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe

from documents.search import finding, words

LEAD_CHARS = 60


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
    return mark_safe("".join([*parts, escape(text[at:stop]), "…" if max(at, stop) < len(text) else ""]))


def with_phrase_marked(line: str, phrase: str) -> SafeString:
    parts, at = [], 0
    for found in finding.pattern_for(phrase).finditer(line):
        parts.append(format_html("{}<mark>{}</mark>", line[at : found.start()], found[0]))
        at = found.end()
    return mark_safe("".join([*parts, escape(line[at:])]))
