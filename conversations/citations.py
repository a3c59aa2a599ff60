"""The places that the agent read. They come from the tool results, so an answer can cite nothing else."""

import dataclasses
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from conversations.models import Event
from conversations.search.links import target_of
from documents.search.passage_refs import spans_in
from documents.search.passages import HEADER_ROW
from documents.text import refs

# These tools return places in files. A listing tool returns several.
LISTING_TOOLS = {
    "search_project_documents",
    "search_conversation_files",
    "find_in_project_documents",
    "find_in_conversation_files",
}
READING_TOOLS = {"read_project_document", "read_conversation_file"}
QUERYING_TOOLS = {"query_tables", "draw_chart", "save_query"}
VIEWING_TOOLS = {"view_page", "view_conversation_file"}
MATCH_FIELDS = ("ref", "page", "line", "offset", "length", "text")

TIME_OF_A_TURN = re.compile(r"^\[(\d+(?::\d\d){1,2})\] ", re.M)

REF = re.compile(rf"\b{refs.PATTERN}\b")
# The rules ask for [k3f9a]. Models also write [k3f9a, m2x7c], [ref: k3f9a], (ref k3f9a), [^k3f9a] and 【k3f9a】.
ONE_REF = rf"\^?(?:(?i:refs?|source)[:=]? ?)?{refs.PATTERN}"
CITATION = re.compile(rf"[\[【(]{ONE_REF}(?:[,;，、] ?{ONE_REF})*[\]】)]")


@dataclass(frozen=True)
class Place:
    """A range of a file's text that the model was given."""

    address: str  # A document's id, a file's path here, a review's link, or a chat's link and any file's name.
    name: str
    offset: int
    length: int
    first_page: int | None = None
    last_page: int | None = None
    line: int | None = None
    ref: str | None = None
    # The text and the time of reading find the place again after the file has been converted anew.
    text: str = field(default="", compare=False)
    read_at: datetime | None = field(default=None, compare=False)
    # These are set if the place is the result of a query over a sheet, and not a range of text.
    sql: str | None = None
    sheet: str | None = None
    # These are set if the place is a message in another chat.
    seq: int | None = None
    date: str | None = None
    # The model got this beside the text: a passage's headings and table header, or a query's result.
    context: str = field(default="", compare=False)
    # A passage of "Search first" is stored without its text, which the search index has.
    is_text_in_index: bool = field(default=False, compare=False)
    # These are the passages of a read.
    parts: tuple["Place", ...] = field(default=(), compare=False)
    # These are all the sheets that a query read, this one included. They share its ref.
    queried: tuple["Place", ...] = field(default=(), compare=False)
    # A newer document has the same name.
    is_earlier_version: bool = field(default=False, compare=False)
    # If set, this says where the place is, instead of its page or line.
    label: str | None = field(default=None, compare=False)

    @property
    def all_cited(self) -> tuple["Place", ...]:
        """Return every place that a citation of this one stands for."""
        return tuple(dataclasses.replace(each, queried=self.queried) for each in self.queried) or (self,)

    @property
    def time(self) -> str:
        """Return when a passage of subtitles is said."""
        found = self.name.lower().endswith((".vtt", ".srt")) and TIME_OF_A_TURN.search(self.text)
        return found[1] if found else ""

    def from_turn_at(self, offset: int) -> "Place":
        """Return the place as it is named for a sentence at this offset: in subtitles, by that sentence's time."""
        turns = list(TIME_OF_A_TURN.finditer(self.text, 0, offset - self.offset + len("[00:00] "))) if self.time else []
        return dataclasses.replace(self, text=self.text[turns[-1].start() :]) if turns else self


@dataclass
class Source:
    address: str
    name: str
    places: list[Place] = field(default_factory=list)


def address_of(result: Mapping[str, Any]) -> str:
    return str(result.get("document_id") or result["path"])


def shown_name(result: Mapping[str, Any]) -> str:
    """Show a document in a folder by its path. Show a chat's file by its name, since its path adds only its kind."""
    return str((result.get("document_id") and result.get("path")) or result["name"])


def place_of_hit(hit: Mapping[str, Any]) -> Place:
    """A hit may lack its text: viewed pages and the passages of "Search first" are stored without it."""
    text = hit.get("text", "")
    extent = hit["offset"], hit.get("length", len(text))
    position = hit["page"], hit["page"], hit.get("line")
    context = "\n".join(map(str, only(hit, "section", "table_header").values()))
    return Place(address_of(hit), shown_name(hit), *extent, *position, hit.get("ref"), text, context=context)


def only(entry: Mapping[str, Any], *keys: str) -> dict[str, Any]:
    return {key: entry[key] for key in keys if key in entry}


def hits_in(tool: str, result: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    if tool.startswith("search"):
        return list(result["results"])
    # Results stored by earlier releases have one list of matches, each of which names its file.
    if "matches" in result:
        return list(result["matches"])
    defaults = {"page": None, "length": result["length"]}
    return [
        defaults | only(file, "document_id", "path", "name") | only(match, *MATCH_FIELDS)
        for file in result["documents"]
        for match in file.get("matches", [])
    ]


def passages_of(whole: Place, read: Mapping[str, Any]) -> Iterator[Place]:
    header = ""
    for ref, page, start, stop in spans_in(read):
        text = whole.text[start:stop]
        line = whole.line and whole.line + whole.text.count("\n", 0, start)
        position = whole.offset + start, len(text), page, page, line
        yield Place(whole.address, whole.name, *position, ref, text, context=header if text.startswith("|") else "")
        header = [header, *HEADER_ROW.findall(text)][-1]


def place_of_read(read: Mapping[str, Any], arguments: Mapping[str, Any]) -> Place:
    # Results stored by the first release name their document only in the call.
    address = read.get("document_id") or read.get("path") or str(arguments.get("document_id"))
    first, last = read.get("pages", (None, None))
    extent = read["offset"], read["returned_chars"]
    whole = Place(
        address, shown_name(read), *extent, first, last, read.get("line"), read.get("ref"), read.get("content", "")
    )
    return dataclasses.replace(whole, parts=tuple(passages_of(whole, read)))


def places_of_query(result: Mapping[str, Any]) -> Iterator[Place]:
    context = json.dumps(only(result, "sql", "columns", "rows", "row_count", "notes", "left_out"), ensure_ascii=False)
    places = []
    for table in result["tables"]:
        query = {"ref": result["ref"], "sql": result["sql"], "sheet": table["sheet"], "context": context}
        first, last = table.get("pages", (None, None))
        places.append(Place(address_of(table), shown_name(table), 0, 1, first, last, **query))
    queried = tuple(dict.fromkeys(places))
    return (dataclasses.replace(place, queried=queried) for place in queried)


def places_of_review(result: Mapping[str, Any]) -> Iterator[Place]:
    for row in result["rows"]:
        for cell in row["cells"].values():
            if isinstance(cell, dict) and cell.get("ref"):
                yield place_of_hit(only(row, "document_id", "name") | only(cell, "ref", "page", "offset", "length"))


def places_of_comparison(result: Mapping[str, Any]) -> Iterator[Place]:
    have_one_name = shown_name(result["old"]) == shown_name(result["new"])
    for change in result["changes"]:
        for side in ("old", "new"):
            excerpt = only(change[side], "ref", "page", "offset") | {"text": re.sub("[⟦⟧]", "", change[side]["text"])}
            place = place_of_hit({"page": None, **only(result[side], "document_id", "path", "name"), **excerpt})
            yield dataclasses.replace(place, is_earlier_version=have_one_name and side == "old")


def places_in_chats(chats: Iterable[Mapping[str, Any]]) -> Iterator[Place]:
    for chat in chats:
        for passage in chat["passages"]:
            ref, offset, text = passage["ref"], passage["offset"], passage["text"]
            if name := passage.get("file"):
                yield Place(f"{chat['link']}/{name}", name, offset, len(text), ref=ref, text=text)
            else:
                _thread_id, seq = target_of(passage.get("link", ""))
                yield Place(chat["link"], chat["title"], offset, len(text), ref=ref, seq=seq, date=passage["date"])


def as_stored(hit: Mapping[str, Any]) -> dict[str, Any]:
    """Return a hit as an answer without a model stores it. The export format has no `path`, so `name` holds it."""
    file = {"document_id": hit.get("document_id", "0" * 32), "name": hit.get("path", hit["name"])}
    return file | {key: hit[key] for key in ("page", "offset", "text")}


def place_of_stored_hit(hit: Mapping[str, Any]) -> Place:
    if not hit["name"].startswith("/"):
        return place_of_hit(hit)
    return place_of_hit({**hit, "document_id": None, "path": hit["name"], "name": hit["name"].rpartition("/")[2]})


def places_in(events: Iterable[Event]) -> Iterator[Place]:
    arguments: dict[str, dict[str, Any]] = {}
    for event in events:
        arguments |= {call["id"]: call["args"] for call in event.content.get("tool_calls", [])}
        yield from (dataclasses.replace(place, read_at=event.created_at) for place in places_given_by(event, arguments))


def places_given_by(event: Event, arguments: Mapping[str, Mapping[str, Any]]) -> Iterator[Place]:
    message = event.content
    yield from map(place_of_stored_hit, event.extras.get("search_results", []))
    for passage in event.extras.get("passages", []):
        yield dataclasses.replace(place_of_hit(passage), is_text_in_index=True)
    if event.event_type == Event.Type.TOOL and message["status"] == "success":
        if message["name"] in LISTING_TOOLS:
            yield from map(place_of_hit, hits_in(message["name"], json.loads(message["content"])))
        elif message["name"] in VIEWING_TOOLS:
            yield place_of_hit(json.loads(message["content"]))
        elif message["name"] in QUERYING_TOOLS:
            yield from places_of_query(json.loads(message["content"]))
        elif message["name"] == "compare_documents":
            yield from places_of_comparison(json.loads(message["content"]))
        elif message["name"] == "review_documents":
            yield from places_of_review(json.loads(message["content"]))
        elif message["name"] == "search_project_chats":
            yield from places_in_chats(json.loads(message["content"])["chats"])
        elif message["name"] == "read_project_chat":
            yield from places_in_chats([json.loads(message["content"])])
        elif message["name"] in READING_TOOLS:
            yield place_of_read(json.loads(message["content"]), arguments.get(message["tool_call_id"], {}))


def places_read(events: Iterable[Event]) -> list[Place]:
    return [place for place in places_in(events) if place.length]


def by_ref(places: Iterable[Place]) -> dict[str, Place]:
    citable = (
        each
        for place in places
        for each in (place, *(dataclasses.replace(part, read_at=place.read_at) for part in place.parts))
    )
    return {place.ref: place for place in citable if place.ref}


def sources_of(places: Iterable[Place]) -> list[Source]:
    """Group the places by file, in the order in which the files first appear."""
    sources: dict[str, Source] = {}
    for place in dict.fromkeys(places):
        sources.setdefault(place.address, Source(place.address, place.name)).places.append(place)
    return list(sources.values())


def refs_in(text: str) -> list[str]:
    return [ref for citation in CITATION.findall(text) for ref in REF.findall(citation)]


def replace_refs(text: str, given: Mapping[str, Place], write: Callable[[Place], str]) -> str:
    """Put `write`'s text in place of each cited ref. A ref that no tool gave stays as it is."""

    def replace(citation: re.Match[str]) -> str:
        cited = REF.findall(citation[0])
        if given.keys().isdisjoint(cited):
            return citation[0]
        return " ".join(write(given[ref]) if ref in given else f"[{ref}]" for ref in cited)

    return CITATION.sub(replace, text)


def remove_refs(text: str, given: Mapping[str, Place]) -> str:
    """Remove each citation of a given ref, with the space before it."""
    spaced = re.compile(f" ?{CITATION.pattern}")
    return spaced.sub(lambda found: found[0] if given.keys().isdisjoint(REF.findall(found[0])) else "", text)
