"""The "Search first" option, which sends the best passages along with the question."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, zip_longest
from typing import Any

from django.conf import settings
from django.utils import translation

from agent.models import SMALL_CONTEXT_TOKENS
from agent.tokens import estimate
from agent.tools import ToolError
from conversations.citations import shown_name
from conversations.context.pictures import pictures_in
from conversations.context.rules import Abilities
from conversations.models import Event, Thread
from conversations.tools import reading
from conversations.tools.results import Caller
from conversations.tools.searching import unsearched_note
from core.escaping import neutralize, one_line
from documents.models import SourceKind
from documents.search.collection import Files
from documents.search.readiness import index_now
from documents.search.searching import search
from projects.models import Project

Hit = dict[str, Any]

MAX_PASSAGES = 5
# A small model mixes up what it is given, and answers from the wrong passage.
MAX_PASSAGES_IN_A_SMALL_CONTEXT = 3
OPENING_CHARS = 2400
MIN_OPENING_TOKENS = 40
FOLLOW_UP_CHARS = 60
NOTHING = "No passage matches this message."


@dataclass(frozen=True)
class Passages:
    """The block is never stored. Its places are stored with the answer, which may cite them."""

    block: str
    places: list[Hit]


def collections_of(own: Files, thread: Thread, project: Project | None, give_up: Callable[[], bool]) -> list[Files]:
    """Return what to search: `own`, which are the chat's files, and the documents that the chat may see."""
    if not settings.CONFIG.projects.search_enabled:
        return []
    index_now(own, give_up)
    return [*([own] if own.exists() else []), *([thread.visible_documents()] if project else [])]


def queries_for(asked: Sequence[Event], earlier: Sequence[Event]) -> list[str]:
    """A short message, such as "and in May?", is also searched together with the one before it."""
    question = " ".join(event.content["content"] for event in asked)
    before = [event.content["content"] for event in earlier if event.event_type == Event.Type.HUMAN][-1:]
    return [question, *(f"{question} {each}" for each in before if len(question.encode()) < FOLLOW_UP_CHARS)]


def file_beginnings(own: Files, asked: Sequence[Event], caller: Caller, notes: list[str]) -> Iterator[Hit]:
    """Yield the start of each attached file, since "Summarize this" matches no passage. They share half the room."""
    paths = {file["path"] for event in asked for file in event.extras.get("files", [])}
    attached = [file for file in own.order_by("created_at") if file.address["path"] in paths]
    share = replace(caller, room=lambda: max(caller.room() // (2 * len(attached)), MIN_OPENING_TOKENS))
    for file in attached:
        try:
            with translation.override("en"):
                read = reading.read(file, share, limit=OPENING_CHARS)
        except ToolError as error:
            notes.append(f"{one_line(file.name)}: {error}")
        else:
            yield read | {"page": read.get("pages", [None])[0], "text": read["content"]}


def as_text(hit: Hit, *, with_id: bool) -> str:
    known_as = f" (document_id {hit['document_id']})" if with_id and "document_id" in hit else ""
    page = f", page {hit['page']}" if hit["page"] else ""
    cut = "(The file goes on.)" if hit.get("truncated") else ""
    body = "\n".join(filter(None, [hit.get("section"), hit.get("table_header"), hit["text"].strip(), cut]))
    return f"[{hit['ref']}] {one_line(shown_name(hit))}{page}{known_as}\n{neutralize(body)}"


def as_place(hit: Hit) -> Hit:
    kept = {key: hit[key] for key in ("ref", "document_id", "path", "name", "page", "offset") if key in hit}
    return kept | {"length": len(hit["text"])}


def passages_for(
    thread: Thread,
    project: Project | None,
    asked: Sequence[Event],
    earlier: Sequence[Event],
    caller: Caller,
    abilities: Abilities,
    context_tokens: int,
) -> Passages | None:
    """Return None if there is nothing to search."""
    notes: list[str] = []
    # A picture that the model is shown need not wait for OCR.
    shown = [picture.name for event in asked for picture in pictures_in(event)] if abilities.vision else []
    own = thread.files_for_the_agent().exclude(kind=SourceKind.UPLOAD, name__in=shown)
    most = MAX_PASSAGES_IN_A_SMALL_CONTEXT if context_tokens < SMALL_CONTEXT_TOKENS else MAX_PASSAGES
    collections = collections_of(own, thread, project, caller.gave_up)
    found = [search(each, [query], most) for query in queries_for(asked, earlier) for each in collections]
    chosen = list(file_beginnings(own, asked, caller, notes))
    if not (found or chosen or notes):
        return None
    notes += [note for each in found[: len(collections)] for note in unsearched_note(each).values()]

    def text_of(hit: Hit) -> str:
        return as_text(hit, with_id=abilities.tools)

    # Scores from different searches cannot be compared, so their results are interleaved.
    interleaved = chain.from_iterable(zip_longest(*(each["results"] for each in found)))
    opened = {hit["ref"] for hit in chosen}
    for hit in list({hit["ref"]: hit for hit in interleaved if hit and hit["ref"] not in opened}.values())[:most]:
        if not chosen or estimate("".join(map(text_of, [*chosen, hit]))) <= caller.room():
            chosen.append(hit)
    body = "\n\n".join([*(map(text_of, chosen) if chosen else [NOTHING]), *notes])
    return Passages(f"<passages>\n{body}\n</passages>", list(map(as_place, chosen)))
