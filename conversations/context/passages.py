"""The best passages for a question, for a model that is not left to search by itself."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import Any

from django.conf import settings

from agent.tokens import estimate
from agent.tools import ToolError
from conversations import files
from conversations.context.escaping import neutralize, one_line
from conversations.models import Event, Thread
from conversations.tools import looking
from conversations.tools.results import Caller
from documents.models import SourceKind
from documents.search.collection import Files
from documents.search.searching import search
from documents.shelf import searchable
from projects.models import Project

Hit = dict[str, Any]

MAX_PASSAGES = 5
OPENING_CHARS = 2400
FOLLOW_UP_CHARS = 60
# Small models follow what they read last, and have forgotten the rules by then.
CLOSING = "If a passage answers the message, answer from it, and end the sentence with that passage's ref: {refs}."
NOTHING = "No passage matches this message."


@dataclass(frozen=True)
class Passages:
    """The block, which is never stored, and the places in it, which are stored with the answer that may cite them."""

    block: str
    places: list[Hit]


def collections_of(thread: Thread, project: Project | None, give_up: Callable[[], bool]) -> list[Files]:
    if not settings.CONFIG.projects.search_enabled:
        return []
    own: list[Files] = [files.searchable(thread, give_up)] if thread.files.exists() else []
    return [*own, searchable(project)] if project else own


def queries_for(asked: Sequence[Event], earlier: Sequence[Event]) -> list[str]:
    """A short message, such as "and in May?", may lean on the one before it."""
    question = " ".join(event.content["content"] for event in asked)
    before = [event.content["content"] for event in earlier if event.event_type == Event.Type.HUMAN][-1:]
    return [question, *(f"{question} {each}" for each in before if len(question.encode()) < FOLLOW_UP_CHARS)]


def openings(thread: Thread, asked: Sequence[Event], caller: Caller, notes: list[str]) -> Iterator[Hit]:
    """How each attached file starts, since "Summarize this" matches nothing in it."""
    names = [file["filename"] for event in asked for file in event.extras.get("files", [])]
    for file in thread.files.filter(kind=SourceKind.UPLOAD, name__in=names).order_by("created_at"):
        try:
            read = looking.read(file, caller, "", limit=OPENING_CHARS)
        except ToolError as error:
            notes.append(f"{one_line(file.name)}: {error}")
        else:
            yield read | {"page": read.get("pages", [None])[0], "text": read["content"]}


def as_text(hit: Hit, *, with_id: bool) -> str:
    known_as = f" (document_id {hit['document_id']})" if with_id and "document_id" in hit else ""
    page = f", page {hit['page']}" if hit["page"] else ""
    cut = "(The file goes on.)" if hit.get("truncated") else ""
    body = "\n".join(filter(None, [hit.get("section"), hit.get("table_header"), hit["text"].strip(), cut]))
    return f"[{hit['ref']}] {one_line(hit['name'])}{page}{known_as}\n{neutralize(body)}"


def as_place(hit: Hit) -> Hit:
    kept = {key: hit[key] for key in ("ref", "document_id", "path", "name", "page", "offset") if key in hit}
    return kept | {"length": len(hit["text"])}


def passages_for(
    thread: Thread,
    project: Project | None,
    asked: Sequence[Event],
    earlier: Sequence[Event],
    caller: Caller,
    *,
    has_tools: bool,
) -> Passages | None:
    """None if there is nothing to search."""
    notes: list[str] = []
    collections = collections_of(thread, project, caller.gave_up)
    found = [search(each, query, MAX_PASSAGES) for query in queries_for(asked, earlier) for each in collections]
    starts = list(openings(thread, asked, caller, notes))
    if not (found or starts or notes):
        return None
    notes += [note for each in found[: len(collections)] for note in looking.unsearched_note(each).values()]
    # Scores from different searches do not compare, so their results take turns.
    in_turn = chain.from_iterable(zip_longest(*(each["results"] for each in found), starts))
    hits = list({hit["ref"]: hit for hit in in_turn if hit}.values())[: MAX_PASSAGES + len(starts)]
    room = caller.room()
    fitting: list[Hit] = []
    texts = []
    for hit in hits:
        text = as_text(hit, with_id=has_tools)
        if estimate(text) <= room or not fitting:
            fitting.append(hit)
            texts.append(text)
            room -= estimate(text)
    closing = CLOSING.format(refs=" or ".join(f"[{hit['ref']}]" for hit in fitting)) if fitting else NOTHING
    body = "\n\n".join([*texts, *notes, closing])
    return Passages(f"<passages>\n{body}\n</passages>", list(map(as_place, fitting)))
