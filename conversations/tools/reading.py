"""Reads files for the tools of the shelf and of a conversation alike."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from agent.tokens import cut_to_tokens
from agent.tools import ToolError
from conversations.tools.results import Caller, from_offset, page_of, shortened
from core.errors import ContentMissing, NoText, Unprocessable
from core.escaping import one_line
from documents.models import StoredFile
from documents.readers.remarks import WORTH_A_LOOK
from documents.search.passage_refs import with_passages
from documents.storage import StorageUnavailable
from documents.text import pictures, positions, reading
from documents.text.outline import outline_of
from documents.text.refs import ref_to

Result = dict[str, Any]


def with_safe_names(entry: Result) -> Result:
    return entry | {key: one_line(entry[key]) for key in ("name", "path") if key in entry}


def without_advice(cause: str) -> str:
    """The message of a file without text names the cause, and then a step that only a user can take."""
    return f"{cause.partition('. ')[0].removesuffix('.')}."


@contextmanager
def as_tool_errors() -> Iterator[None]:
    try:
        yield
    except ContentMissing:
        raise ToolError("content_missing: the stored file is gone or damaged. Tell the user.") from None
    except NoText as cause:
        raise ToolError(f"{without_advice(str(cause))} You cannot read its text. Tell the user why.") from None
    except Unprocessable as fault:
        raise ToolError(f"{fault} Call again.") from None
    except reading.StillReading as progress:
        raise ToolError(f"{progress} Tell the user; do not guess its contents.") from None
    except StorageUnavailable:
        raise ToolError("File storage is unavailable just now. Tell the user.") from None


def from_text(file: StoredFile, look: Callable[[StoredFile], Result], caller: Caller) -> Result:
    with as_tool_errors():
        return with_safe_names(reading.from_text(file, look, caller.gave_up))


def view(file: StoredFile, caller: Caller, page: int) -> Result:
    """Render a page for the next request. The result only names it, and does not wait for the file's text."""
    assert caller.draw
    with as_tool_errors():
        span = positions.span_of_page(file, page) if file.text_pages else range(max(file.text_chars, 1))
        caller.draw(file, page)
    is_single = pictures.is_picture(file.name) and page == 1 and not file.text_pages
    place = {"page": None if is_single else page, "offset": span.start, "length": len(span)}
    # Until the text is there, all pages have the same span, so the page number keeps their refs apart.
    ref = ref_to(file, span.start if file.text_pages else -page, len(span))
    return with_safe_names({"ref": ref, **file.address, "name": file.name, **place})


def read(file: StoredFile, caller: Caller, **place: Any) -> Result:
    def as_much_as_fits(file: StoredFile) -> Result:
        result = reading.slice_of(file, **place)
        asked = result["returned_chars"]
        if place.get("page") and not place.get("limit"):
            asked = len(positions.span_of_page(file, place["page"]))
        fitting = len(cut_to_tokens(result["content"], caller.room()))
        if fitting < result["returned_chars"]:
            result = reading.slice_of(file, **place | {"limit": fitting})
        if file.guessed_encoding:
            result["note"] = f"Its encoding was guessed as {file.guessed_encoding}. If letters look wrong, say so."
        if caller.draw and pictures.can_be_drawn(file.name) and WORTH_A_LOOK.search(result["content"]):
            result["look"] = "Where a remark says that the text is uncertain or not scanned yet, call view_page."
        cut = shortened(fitting, asked, "characters", from_offset(result["offset"] + fitting))
        return cut | with_passages(file, result)

    return from_text(file, as_much_as_fits, caller)


def outline(file: StoredFile, caller: Caller, *, contains: str, offset: int, limit: int) -> Result:
    def as_much_as_fits(file: StoredFile) -> Result:
        result = outline_of(file, contains=contains, offset=offset, limit=limit)
        if not result["total"]:
            result["note"] = "No such heading was recognised. Find the words as text, or read from the start."
        return result | page_of("headings", result["headings"], offset, result["total"], caller)

    return from_text(file, as_much_as_fits, caller)
