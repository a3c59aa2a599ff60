"""Finds the document or folder that a model names, or raises an error that suggests the nearest ones."""

import difflib

from agent.tools import ToolError
from core.api import is_storable
from core.errors import BadInput
from core.escaping import one_line
from documents import listing, paths
from documents.comparing.versions import earlier_versions
from documents.forwarding import forwardings_from
from documents.models import Document, DocumentQuerySet
from projects.models import Project

CONSIDERED_FOR_HINTS = 1000
MAX_HINTS = 3
MAX_ASKED_CHARS = paths.MAX_FOLDER_BYTES + 256


def resolve_folder(shelf: DocumentQuerySet, asked: str) -> str:
    """An unknown folder is an error, since an empty result would pass for "the documents do not say"."""
    try:
        folder = paths.clean_folder(asked.strip().lstrip("/"))
    except BadInput as error:
        raise ToolError(f"{error} Call again.") from None
    if not folder or shelf.beneath(folder).exists():
        return folder
    known = [each.path for each in listing.every_folder(listing.direct_counts(shelf))]
    ending_so = [path for path in known if path.casefold().endswith(f"/{folder.casefold()}")]
    nearest = ending_so or difflib.get_close_matches(folder, known[:CONSIDERED_FOR_HINTS], MAX_HINTS, cutoff=0)
    hint = f"The nearest are: {'; '.join(map(one_line, nearest[:MAX_HINTS]))}." if known else "There are none."
    raise ToolError(f"There is no such folder. {hint} Without `folder`, all documents are covered.")


def resolve_document(project: Project, shelf: DocumentQuerySet, asked: str) -> Document:
    asked = asked[:MAX_ASKED_CHARS] if is_storable(asked) else ""
    if document := shelf.filter(pk=asked).first():
        return document
    folder, name = paths.split(asked.strip().removeprefix("./").lstrip("/"))
    holders = list(shelf.at(paths.composed(folder), name)[: MAX_HINTS + 1])
    if len(holders) == 1:
        return holders[0]
    if holders:
        choices = "; ".join(f"{each.pk} (modified {each.updated_at:%Y-%m-%d %H:%M})" for each in holders)
        raise ToolError(f"Several documents have that path. Call again with one id as document_id: {choices}.")
    raise ToolError(how_to_recover(project, shelf, asked))


def resolve_version(project: Project, shelf: DocumentQuerySet, asked: str) -> Document:
    """Also find a version in the trash, if the document that replaced it is on `shelf`."""
    replaced = earlier_versions(project.pk, shelf).filter(pk=asked[:MAX_ASKED_CHARS] if is_storable(asked) else "")
    return replaced.first() or resolve_document(project, shelf, asked)


def how_to_recover(project: Project, shelf: DocumentQuerySet, asked: str) -> str:
    """Models pass part of a path, miscopy an id, or use one from earlier in the conversation."""
    forwarding = forwardings_from(project.owner, [asked]).get(asked)
    if forwarding and shelf.filter(pk=forwarding.successor_id).exists():
        change = "now has another id" if forwarding.same_content else "was replaced by a newer version"
        successor = f"{forwarding.successor_id} ({one_line(forwarding.successor.path)})"
        return f"That document {change}. Call again with this document_id: {successor}."

    whole_shelf = Document.objects.on_shelf(project.pk)
    if (whole_shelf.filter(pk=asked) | whole_shelf.at(*paths.split(asked))).exists():
        return "The user has limited this chat to other sources, so you cannot use that document. Say so if it matters."

    named, asked = shelf.values_list("pk", "folder", "name"), asked[:255].casefold()
    rows = {*named[:CONSIDERED_FOR_HINTS], *named.filter(name__icontains=paths.split(asked)[1])[:CONSIDERED_FOR_HINTS]}

    def likeness(row: tuple[str, str, str]) -> tuple[float, str]:
        texts = {row[0], row[2], paths.join(*row[1:])}
        return max(difflib.SequenceMatcher(None, asked, text.casefold()).ratio() for text in texts), row[0]

    best = sorted(rows, key=likeness, reverse=True)[:MAX_HINTS]
    nearest = "; ".join(f"{pk} ({one_line(paths.join(folder, name))})" for pk, folder, name in best)
    advice = f"If you meant one of these, call again with its id as document_id: {nearest}." if rows else ""
    return f"That id is unknown, or its document is no longer on the shelf. {advice or 'There are no documents.'}"
