"""The documents and folders that a user limits a chat to. `Thread.visible_documents` applies the limit."""

import hashlib
import json

from django.http import Http404
from django.utils.translation import gettext as _

from conversations.models import Thread
from core.errors import Unprocessable
from documents.models import Document, Forwarding
from documents.selection import Selection, named_folder

MAX_DOCUMENTS = 500
MAX_FOLDERS = 100


def chosen_in(thread: Thread) -> Selection:
    return Selection(thread.sources["document_ids"], thread.sources["folders"]) if thread.sources else Selection()


def as_stored(chosen: Selection) -> dict[str, list[str]] | None:
    ids, folders = list(dict.fromkeys(chosen.ids)), list(dict.fromkeys(map(named_folder, chosen.folders)))
    if len(ids) > MAX_DOCUMENTS or len(folders) > MAX_FOLDERS:
        message = _("A chat can be limited to %(documents)d documents and %(folders)d folders. Choose fewer.")
        raise Unprocessable(message % {"documents": MAX_DOCUMENTS, "folders": MAX_FOLDERS})
    return {"document_ids": ids, "folders": folders} if ids or folders else None


def limit_to(thread: Thread, chosen: Selection) -> None:
    """Set the thread's sources, without saving. An empty selection means the whole shelf.

    A source that the thread already has may have left the shelf. A new one must be there.
    """
    before, sources = chosen_in(thread), as_stored(chosen)
    if sources:
        shelf = Document.objects.on_shelf(thread.project_id or "")
        unknown = set(sources["document_ids"]) - set(before.ids)
        unknown -= set(shelf.filter(pk__in=unknown).values_list("pk", flat=True))
        unknown -= set(Forwarding.objects.filter(pk__in=unknown, successor__in=shelf).values_list("pk", flat=True))
        if unknown or not all(shelf.beneath(each).exists() for each in {*sources["folders"]} - {*before.folders}):
            raise Http404
    thread.sources = sources


def fingerprint_of(thread: Thread) -> str:
    """A page sends this back, which tells whether it shows the sources that the chat has."""
    return hashlib.sha256(json.dumps(thread.sources, sort_keys=True).encode()).hexdigest()[:16]
