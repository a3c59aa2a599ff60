"""What the agent really read, taken from its tool results and never from what it claims."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from conversations.models import Event


@dataclass(frozen=True)
class Place:
    """A stretch of a document's text, and the pages it lies on if the document has any."""

    offset: int
    length: int
    first_page: int | None
    last_page: int | None


@dataclass
class Source:
    document_id: str
    name: str
    places: list[Place] = field(default_factory=list)


def places_read(events: Sequence[Event]) -> Iterator[tuple[str, str, Place]]:
    arguments: dict[str, dict[str, object]] = {}
    for event in events:
        message, hits = event.content, event.extras.get("search_results", [])
        arguments |= {call["id"]: call["args"] for call in message.get("tool_calls", [])}
        if event.event_type == Event.Type.TOOL and message["status"] == "success":
            if message["name"] == "search_project_documents":
                hits = json.loads(message["content"])["results"]
            elif message["name"] == "read_project_document":
                read = json.loads(message["content"])
                if read["returned_chars"]:
                    place = Place(read["offset"], read["returned_chars"], *read.get("pages", (None, None)))
                    yield str(arguments[message["tool_call_id"]]["document_id"]), read["name"], place
        for hit in hits:
            if hit["text"]:
                yield hit["document_id"], hit["name"], Place(hit["offset"], len(hit["text"]), hit["page"], hit["page"])


def sources_of(events: Sequence[Event]) -> list[Source]:
    """The shelf documents behind one turn's messages, in the order in which they were first read."""
    sources: dict[str, Source] = {}
    for document_id, name, place in places_read(events):
        source = sources.setdefault(document_id, Source(document_id, name))
        if place not in source.places:
            source.places.append(place)
    return list(sources.values())
