"""Reads and searches files for the tools of the shelf and of a conversation alike."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from agent.tokens import cut_to_tokens, estimate
from agent.tools import ToolError
from conversations.tools.results import Caller, page_of, that_fit
from core.errors import ContentMissing, NoText, Unprocessable
from core.escaping import one_line
from documents.models import StoredFile
from documents.search import finding, searching
from documents.search.collection import Files
from documents.storage import StorageUnavailable
from documents.text import pictures, positions, reading
from documents.text.outline import outline_of
from documents.text.refs import ref_to

Result = dict[str, Any]

# Small models put their whole question into the tool for exact text.
WORDS_IN_A_PHRASE = 4


def with_safe_names(entry: Result) -> Result:
    return entry | {key: one_line(entry[key]) for key in ("name", "path") if key in entry}


@contextmanager
def as_tool_errors(no_text_hint: str) -> Iterator[None]:
    try:
        yield
    except ContentMissing:
        raise ToolError("content_missing: the stored file is gone or damaged. Tell the user.") from None
    except NoText as cause:
        raise ToolError(f"{cause} {no_text_hint}") from None
    except Unprocessable as fault:
        raise ToolError(f"{fault} Call again.") from None
    except reading.StillReading as progress:
        raise ToolError(f"{progress} Tell the user; do not guess its contents.") from None
    except StorageUnavailable:
        raise ToolError("File storage is unavailable just now. Tell the user.") from None


def from_text(file: StoredFile, look: Callable[[StoredFile], Result], caller: Caller, no_text_hint: str) -> Result:
    with as_tool_errors(no_text_hint):
        return with_safe_names(reading.from_text(file, look, caller.gave_up))


def view(file: StoredFile, caller: Caller, page: int) -> Result:
    """Render a page for the next request. The result only names it, and does not wait for the file's text."""
    assert caller.draw
    with as_tool_errors("Tell the user."):
        span = positions.span_of_page(file, page) if file.text_pages else range(max(file.text_chars, 1))
        caller.draw(file, page)
    is_single = pictures.is_picture(file.name) and page == 1 and not file.text_pages
    place = {"page": None if is_single else page, "offset": span.start, "length": len(span)}
    # Until the text is there, all pages have the same span, so the page number keeps their refs apart.
    ref = ref_to(file, span.start if file.text_pages else -page, len(span))
    return with_safe_names({"ref": ref, **file.address, "name": file.name, **place})


def read(file: StoredFile, caller: Caller, no_text_hint: str, **place: Any) -> Result:
    def as_much_as_fits(file: StoredFile) -> Result:
        result = reading.slice_of(file, **place)
        fitting = len(cut_to_tokens(result["content"], caller.room()))
        return reading.slice_of(file, **place | {"limit": fitting}) if fitting < result["returned_chars"] else result

    return from_text(file, as_much_as_fits, caller, no_text_hint)


def outline(file: StoredFile, caller: Caller, no_text_hint: str, *, contains: str, offset: int, limit: int) -> Result:
    def as_much_as_fits(file: StoredFile) -> Result:
        result = outline_of(file, contains=contains, offset=offset, limit=limit)
        if not result["total"]:
            result["note"] = "No such heading was recognised. Find the words as text, or read from the start."
        return result | page_of("headings", result["headings"], offset, result["total"], caller)

    return from_text(file, as_much_as_fits, caller, no_text_hint)


def unsearched_note(found: Result) -> Result:
    if not found["pending"]:
        return {}
    reason = "the search index is being rebuilt" if found.get("rebuilding") else "they are still being read"
    return {"note": f"{found['pending']} file(s) were not searched, because {reason}. Tell the user."}


def search(files: Files, caller: Caller, *, query: str, limit: int) -> Result:
    found = searching.search(files, [query], limit)
    hits = that_fit(list(map(with_safe_names, found["results"])), caller.room())
    return found | {"results": hits} | unsearched_note(found)


def find(files: Files, caller: Caller, *, text: str, offset: int, limit: int) -> Result:
    found = finding.find(files, text, offset=offset, limit=limit)
    holders = that_fit(list(map(with_safe_names, found["documents"])), caller.room() // 2)
    matches = that_fit(list(map(with_safe_names, found["matches"])), caller.room() - estimate(holders))
    result = found | {"documents": holders, "matches": matches} | unsearched_note(found)
    if not found["total"] and len(text.split()) > WORDS_IN_A_PHRASE:
        result["hint"] = "This tool matches only the exact text. For a question, use the search tool."
    if left_out := found.get("documents_left_out", 0) + len(found["documents"]) - len(holders):
        result["documents_left_out"] = left_out
    if offset + len(matches) < found["total"]:
        result["next_offset"] = offset + len(matches)
    return result
