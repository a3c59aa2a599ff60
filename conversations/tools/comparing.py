"""Gives the model only what changed between two documents."""

from dataclasses import replace
from typing import Any

from django.http import Http404

from agent.tokens import estimate
from agent.tools import ToolError
from conversations.tools.arguments import Arguments, Offset
from conversations.tools.lookup import resolve_version
from conversations.tools.reading import as_tool_errors, with_safe_names
from conversations.tools.results import Caller, page_of
from core.errors import NoText
from core.escaping import one_line
from documents.comparing.stored import Compared, Side, TooLong
from documents.comparing.versions import versions_before
from documents.models import Document, DocumentQuerySet
from projects.models import Project

Result = dict[str, Any]

MAX_CHANGES = 100
MAX_TOKENS = 10_000
MAX_VERSIONS_NAMED = 5
MAX_MARGINS = 10
# A text may have these brackets itself. Their replacements have the same length, so offsets hold.
WITHOUT_BRACKETS = str.maketrans("⟦⟧", "[]")
LEGEND = "⟦ ⟧ enclose what was removed from old, or added to new."
MOVES = "A moved passage is given in both places, with only its edits enclosed."
ONLY_MARGINS = "The headers or footers differ. The other words are the same."
NO_CHANGES = "The words are the same. Layout, formatting and pictures were not compared."


class TwoDocuments(Arguments):
    old: str = ""
    new: str
    offset: Offset = 0


def bracketed(excerpt: Result) -> Result:
    text, pieces, done = excerpt["text"].translate(WITHOUT_BRACKETS), [], 0
    for start, stop in excerpt["changed"]:
        pieces.append(f"{text[done:start]}⟦{text[start:stop]}⟧")
        done = stop
    place = {key: excerpt[key] for key in ("page", "follows") if excerpt.get(key)}
    return {"ref": excerpt["ref"], **place, "offset": excerpt["offset"], "text": "".join([*pieces, text[done:]])}


def for_the_model(change: Result) -> Result:
    labels = {key: change[key] for key in ("section", "moved") if change[key]}
    return labels | {side: bracketed(change[side]) for side in ("old", "new")}


def when_replaced(document: Document) -> Result:
    return {"replaced_at": f"{document.trashed_at:%Y-%m-%d %H:%M}"} if document.trashed_at else {}


def named(document: Document, side: Side) -> Result:
    more = [f"(and {len(side.margins) - MAX_MARGINS} more)"] if side.margins[MAX_MARGINS:] else []
    margins = {"headers_and_footers_only_here": side.margins[:MAX_MARGINS] + more} if side.margins else {}
    return with_safe_names({**document.address, "name": document.name}) | when_replaced(document) | margins


def legend(compared: Compared) -> str:
    if changes := compared.comparison.changes:
        return f"{LEGEND} {MOVES}" if any(change.is_move for change in changes) else LEGEND
    return ONLY_MARGINS if compared.old.margins or compared.new.margins else NO_CHANGES


def two_versions(project: Project, shelf: DocumentQuerySet, old: str, new: str) -> tuple[Document, Document]:
    later = resolve_version(project, shelf, new)
    # Both versions had the same path, so a model may well give that twice.
    if old.strip() and (earlier := resolve_version(project, shelf, old)) != later:
        return earlier, later
    if replaced := versions_before(later).first():
        return replaced, later
    raise ToolError(f"No earlier version of {one_line(later.path)} is kept. Give another document as old, if any fits.")


def compare(project: Project, shelf: DocumentQuerySet, caller: Caller, *, old: str, new: str, offset: int) -> Result:
    earlier, later = two_versions(project, shelf, old, new)
    with as_tool_errors():
        try:
            compared = Compared(earlier, later, caller.gave_up)
        except TooLong as refusal:
            raise ToolError(f"{one_line(str(refusal))} Search both for the parts that matter.") from None
        except NoText as cause:
            raise ToolError(f"{one_line(str(cause))} You cannot compare it. Tell the user why.") from None
        except Http404:  # One left the shelf while its text was awaited.
            raise ToolError("One of the documents has just been replaced or removed. Call again.") from None
    changes = compared.comparison.changes
    result: Result = {"old": named(earlier, compared.old), "new": named(later, compared.new)}
    others = versions_before(later).exclude(pk=earlier.pk).only("trashed_at")[:MAX_VERSIONS_NAMED]
    if others and not offset:
        result["other_versions"] = [{"document_id": each.pk} | when_replaced(each) for each in others]
    result["note"] = " ".join([legend(compared), *map(one_line, compared.caveats())])
    room = min(caller.room(), MAX_TOKENS) - estimate(result)
    entries = [for_the_model(compared.described(change)) for change in changes[offset : offset + MAX_CHANGES]]
    return result | page_of("changes", entries, offset, len(changes), replace(caller, room=lambda: room))
