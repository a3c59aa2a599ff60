"""A conversation as Markdown, for people. An import does not read it."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import UTC
from itertools import groupby
from urllib.parse import quote

from django.utils.translation import gettext as _

from conversations import citations
from conversations.citations import Place
from conversations.models import Event, Thread
from transfer.plain_markdown import without_html

# A conversation's folder lies this far below the archive's root.
ROOT = "../.."
OPENING_CHARS = 80


def as_text(name: str) -> str:
    return re.sub(r"[\\`*_\[\]<>&#|~]", r"\\\g<0>", " ".join(name.split()))


def link(name: str, path: str | None) -> str:
    return f"[{as_text(name)}]({ROOT}/{quote(path)})" if path else as_text(name)


def pages_of(places: Iterable[Place]) -> str:
    spans = sorted({(place.first_page, place.last_page) for place in places if place.first_page})
    pages = ", ".join(str(first) if first == last else f"{first}–{last}" for first, last in spans)
    return f"p. {pages}" if pages else ""


def sources(read: list[Place], paths: Mapping[str, str | None]) -> Iterator[str]:
    named = []
    for source in citations.sources_of(read):
        pages = pages_of(source.places)
        named.append(link(source.name, paths.get(source.address)) + (f" ({pages})" if pages else ""))
    if named:
        yield f"{_('Sources')}: {', '.join(named)}"


def exchanges(
    events: Iterable[Event], document_paths: Mapping[str, str], files: Mapping[str, str | None], given: dict[str, Place]
) -> Iterator[str]:
    """`files` maps `uploads/name` or `outputs/name` to the file's path in the archive.

    `given` holds the passages that can be cited. This function adds those that these messages read.
    """
    paths = {**document_paths, **{f"/mnt/user-data/{name}": path for name, path in files.items()}}
    answer_events: list[Event] = []

    def cite(place: Place) -> str:
        cited = citations.sources_of(place.all_cited)
        named = ([link(each.name, paths.get(each.address)), pages_of(each.places)] for each in cited)
        return f"({'; '.join(', '.join(filter(None, parts)) for parts in named)})"

    for event in events:
        message, is_question = event.content, event.event_type == Event.Type.HUMAN
        if is_question:
            yield from sources(citations.places_read(answer_events), paths)
            answer_events = []
        if is_question or not answer_events:
            speaker = _("You") if is_question else _("Assistant")
            yield f"## {speaker} ({event.created_at.astimezone(UTC):%Y-%m-%d %H:%M} UTC)"
        if not is_question:
            answer_events.append(event)
            given |= citations.by_ref(citations.places_read([event]))
        if event.event_type != Event.Type.TOOL and message["content"].strip():
            # An answer that was stopped inside a code block would swallow the rest of the file.
            unclosed = len(re.findall(r"^ {0,3}```", message["content"], re.M)) % 2
            text = without_html(message["content"] + "\n```" * unclosed)
            yield text if is_question else citations.replace_refs(text, given, cite)
        for name in (file["filename"] for file in event.extras.get("files", [])):
            yield f"{_('Attached')}: {link(name, files.get(f'uploads/{name}'))}"
        if event.extras.get("partial"):
            yield f"*{_('This answer was not finished.')}*"
    yield from sources(citations.places_read(answer_events), paths)


def current_line(
    thread: Thread, events: Iterable[Event], document_paths: Mapping[str, str], files: Mapping[str, str | None]
) -> Iterator[str]:
    yield f"# {as_text(thread.title or _('New chat'))}"
    yield from exchanges((event for event in events if event.is_current), document_paths, files, {})
    if files:
        yield f"## {_('Files')}"
        yield "\n".join(f"- {link(name, path)}" for name, path in files.items())


def other_versions(
    thread: Thread, events: Iterable[Event], document_paths: Mapping[str, str], files: Mapping[str, str | None]
) -> Iterator[str]:
    """Yield each branch outside the current line, headed by the start of the message that it follows."""
    given: dict[str, Place] = {}
    openings: dict[int | None, str] = {}
    first = None

    def first_of_branch(event: Event) -> Event:
        nonlocal first
        openings[event.seq] = "" if event.event_type == Event.Type.TOOL else event.content["content"][:OPENING_CHARS]
        first = event if first is None or event.follows is not None else first
        return first

    for start, branch in groupby(events, first_of_branch):
        if start.is_current:
            given |= citations.by_ref(citations.places_read(branch))
            continue
        opening = as_text(openings.get(start.follows, ""))
        yield "# " + (_("Another version, after “%(text)s”") % {"text": opening} if opening else _("Another version"))
        yield from exchanges(branch, document_paths, files, given)


def files_for(thread: Thread) -> dict[str, Callable[..., Iterator[str]]]:
    """Map the name of each file to write to the function that yields its paragraphs."""
    return {"conversation.md": current_line} | ({"other-versions.md": other_versions} if thread.has_versions else {})
