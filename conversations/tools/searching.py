"""Searches files for the tools of the shelf and of a conversation alike."""

from typing import Any

from agent.tokens import estimate
from agent.tools import ToolError
from conversations.citations import address_of, only
from conversations.tools.reading import with_safe_names
from conversations.tools.results import Caller, from_offset, shortened, that_fit
from documents.search import finding, searching
from documents.search.collection import Files

Result = dict[str, Any]

DEFAULT_PASSAGES = 5
# Small models put their whole question into the tool for exact text.
WORDS_IN_A_PHRASE = 4
NOTHING_FOUND = "No word matched. Try other words, in the documents' languages, before you say that it is not there."


def unsearched_note(found: Result) -> Result:
    reason = "the search index is being rebuilt" if found.get("rebuilding") else "they are still being read"
    notes = [f"{found['pending']} file(s) were not searched, because {reason}."] if found["pending"] else []
    if scanning := found.get("scanning"):
        notes.append(f"In {scanning} file(s), pictures that are still being scanned were not searched.")
    return {"note": " ".join([*notes, "Tell the user."])} if notes else {}


def search(
    files: Files, caller: Caller, *, query: str, queries: list[str], per_document: int, offset: int, limit: int | None
) -> Result:
    if not (wordings := [each for each in (query, *queries) if each.strip()]):
        raise ToolError("Give query or queries. Call again.")
    limit = limit or (searching.LIMIT_BY_DOCUMENT if per_document else DEFAULT_PASSAGES)
    found = searching.search(files, wordings, limit, offset=offset, per_document=per_document)
    room, remarks = caller.room(), unsearched_note(found)
    if "documents_without_match" in found:
        named = that_fit(list(map(with_safe_names, found["documents_without_match"])), room // 4)
        found["documents_without_match"], room = named, room - estimate(named)
        if left_out := found["documents_searched"] - found["documents_matched"] - len(named):
            remarks["hint"] = f"{left_out} more files have no match. For their names, search one folder at a time."
    if found["documents_searched"] and not found["documents_matched"]:
        remarks["hint"] = NOTHING_FOUND
    hits = that_fit(list(map(with_safe_names, found["results"])), room)
    if cut := shortened(len(hits), len(found["results"]), "passages", from_offset(offset + len(hits))):
        remarks |= cut | {"next_offset": offset + len(hits)}
    return found | {"results": hits} | remarks


def holder_of(entry: Result) -> Result:
    """The path of a document in a folder ends in its name."""
    naming = ("document_id", "path") if {"document_id", "path"} <= entry.keys() else ("document_id", "path", "name")
    return with_safe_names(only(entry, *naming, "count"))


def by_document(matches: list[Result], text: str) -> list[Result]:
    """Name each file once, above its matches. A match leaves out the fields that tell nothing."""
    documents: dict[str, Result] = {}
    for match in matches:
        kept = ["ref", "page" if match["page"] else "line", "offset", *["length"] * (match["length"] != len(text))]
        entry = documents.setdefault(address_of(match), holder_of(match) | {"matches": []})
        entry["matches"].append(only(match, *kept, "text"))
    return list(documents.values())


def leading_that_fit(matches: list[Result], text: str, room: int) -> list[Result]:
    count = len(matches)
    while count > 1 and (size := estimate(by_document(matches[:count], text))) > room:
        count = max(count * room // size, 1)
    return matches[:count]


def find(files: Files, caller: Caller, *, text: str, offset: int, limit: int) -> Result:
    found = finding.find_in_turns(files, text, offset=offset, limit=limit)
    wanted, room = found.pop("matches"), caller.room()
    holders = [] if offset else that_fit(list(map(holder_of, found["documents"])), room // 2)
    matches = leading_that_fit(wanted, text, room - estimate(holders))
    listed, end = by_document(matches, text), offset + len(matches)
    shown = set(map(address_of, listed))
    listed += [holder for holder in holders if address_of(holder) not in shown]

    result = found | {"length": len(text), "documents": listed} | unsearched_note(found)
    if not found["total"] and len(text.split()) > WORDS_IN_A_PHRASE:
        result["hint"] = "This tool matches only the exact text. For a question, use the search tool."
    if not offset and len(listed) < found["documents_matched"]:
        result["documents_left_out"] = found["documents_matched"] - len(listed)
    if end < found["total"]:
        result["next_offset"] = end
    return result | shortened(len(matches), len(wanted), "matches", from_offset(end))
