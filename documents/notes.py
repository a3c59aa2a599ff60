"""Writing a note, and editing a text document. Saving makes a new document, and the old one goes to the trash."""

import codecs
from contextlib import suppress
from dataclasses import dataclass

from django.template.defaultfilters import filesizeformat
from django.utils.text import normalize_newlines
from django.utils.translation import gettext as _

from core.errors import BadInput, Conflict, TooLarge
from core.users import AuthUser
from documents import shelf
from documents.filetypes import WRITTEN_AS_TEXT, ReadAs, extension, named_kind
from documents.forwarding import forward, forwardings_from
from documents.models import Document, StoredFile, TextSource, TextStatus
from documents.names import is_extension
from documents.search import index, path_terms
from documents.storage import quota
from documents.storage.staging import stage
from documents.storage.storing import storing, verified_chunks
from documents.tables import succession
from documents.taken_paths import IfTaken
from documents.text import eager_extraction, extraction, summaries
from documents.text.slices import read_slice
from documents.trashing import move_to_trash
from projects import activity
from projects.access import Access, get_project

MAX_BYTES = 1024 * 1024


class Outdated(Conflict):
    """The document that was being edited has left the shelf. `newer` is the one that took its place, if any."""

    def __init__(self, newer: Document | None) -> None:
        super().__init__(_("Not saved: the document was replaced or moved to the trash meanwhile."))
        self.newer = newer


@dataclass(frozen=True)
class EditableText:
    """A file's text with LF line ends, and how to write it back so that the programs which read it notice nothing."""

    text: str
    has_crlf: bool = False
    has_bom: bool = False

    def encoded(self, text: str) -> bytes:
        text = normalize_newlines(text)
        data = (text.replace("\n", "\r\n") if self.has_crlf else text).encode("utf-8-sig" if self.has_bom else "utf-8")
        if len(data) > MAX_BYTES:
            raise TooLarge(_("A text can be edited here up to %(limit)s.") % {"limit": filesizeformat(MAX_BYTES)})
        return data


def is_editable(file: StoredFile) -> bool:
    is_text = file.text_source != TextSource.CONVERTED or named_kind(file.name) in WRITTEN_AS_TEXT
    return is_text and file.text_status == TextStatus.READY and file.size_bytes <= MAX_BYTES


def editable_text(file: StoredFile) -> EditableText:
    if not is_editable(file):
        message = _("Only a text file of up to %(limit)s can be edited.")
        raise BadInput(message % {"limit": filesizeformat(MAX_BYTES)})
    data = b"".join(verified_chunks(file))
    has_crlf = data.count(b"\r") * 2 > data.count(b"\n")
    if (file.read_as_encoding or file.text_encoding or "utf-8") == "utf-8" and b"\0" not in data:
        with suppress(UnicodeDecodeError):
            return EditableText(
                normalize_newlines(data.decode("utf-8-sig")), has_crlf, data.startswith(codecs.BOM_UTF8)
            )
    if file.text_source == TextSource.CONVERTED:
        raise BadInput(_("This file is not in UTF-8. To edit it, first choose “Read as…” and its source."))
    # Without the mark, Excel and a page's own declaration would take the new bytes for the old encoding.
    return EditableText(read_slice(file, 0, file.text_chars), has_crlf, has_bom=True)


def note_name(sent: str) -> str:
    """`Mr.Smith` and `Plan v1.2` have no extension, and a note is no PDF whatever it is called."""
    name = sent.strip()
    is_text_type = is_extension(extension(name)) and named_kind(name) in {None, *WRITTEN_AS_TEXT}
    return name if is_text_type or not name else f"{name}.md"


def same_as(twin: Document) -> Conflict:
    return Conflict(_("Not saved: “%(path)s” on the shelf has exactly this text.") % {"path": twin.path})


def create_note(
    user: AuthUser,
    project_id: str,
    *,
    name: str,
    text: str,
    folder: str = "",
    if_taken: IfTaken = IfTaken.REFUSE,
    source: shelf.Provenance = shelf.DIRECT_UPLOAD,
) -> shelf.Added:
    if not text.strip():
        raise BadInput(_("The note is empty."))
    chunks = [EditableText("").encoded(text)]
    return shelf.add_document(
        user, project_id, name=note_name(name), chunks=chunks, folder=folder, if_taken=if_taken, source=source
    )


def save_as_copy(user: AuthUser, project_id: str, document_id: str, text: str) -> shelf.Added:
    """Keep an edit that came too late beside the other version. The document may even have been purged."""
    get_project(user, project_id, Access.EDIT, active=True)
    seen = Document.objects.filter(project=project_id, pk=document_id).first()
    seen = seen or current_version(user, project_id, document_id)
    name, folder = (seen.name, seen.folder) if seen else (_("Note"), "")
    return create_note(user, project_id, name=name, text=text, folder=folder, if_taken=IfTaken.RENAME)


def current_version(user: AuthUser, project_id: str, document_id: str) -> Document | None:
    """Return the document if it is on the shelf, or else the one that has replaced it there."""
    forwarding = forwardings_from(user, [document_id]).get(document_id)
    return (
        Document.objects.on_shelf(project_id).filter(pk=forwarding.successor_id if forwarding else document_id).first()
    )


def save_text(user: AuthUser, project_id: str, document_id: str, text: str) -> Document:
    """Replace exactly this document, wherever it has been moved. Raise Outdated if someone else was first."""
    project = get_project(user, project_id, Access.EDIT, active=True)
    if (seen := Document.objects.filter(project=project, pk=document_id).first()) is None:
        raise Outdated(current_version(user, project_id, document_id))
    before, shelved = editable_text(seen), Document.objects.on_shelf(project_id)
    if normalize_newlines(text) == before.text and not seen.trashed_at:
        return seen
    if not text.strip():
        raise BadInput(_("The note is empty."))
    with stage([before.encoded(text)], f"users/{user.pk}/projects/{project.pk}/documents") as staged:
        read_as = ReadAs(as_source=seen.read_as_source)
        document = shelf.new_document(user, project, seen.name, staged, shelf.DIRECT_UPLOAD, read_as)
        document.folder, document.synced_from, document.summary_due = seen.folder, "", summaries.are_enabled()
        read = extraction.read_at_once(document, staged)
        entries = None if read is None else index.index_at_once(document, read)

        with quota.naming_owner(project), storing([(document, staged)]):
            project = shelf.lock_for_new(user, document)
            old = shelved.filter(pk=document_id).select_for_update().first()
            if old is None:
                newer = current_version(user, project_id, document_id)
                # Sending the same text again, as after a lost reply, is no conflict.
                if newer and newer.sha256 == staged.sha256:
                    return newer
                raise Outdated(newer)
            if extension(old.name) != extension(seen.name):
                raise Conflict(_("The document was renamed just now. Save again."))
            if twin := shelved.filter(sha256=staged.sha256).first():
                raise same_as(twin)
            move_to_trash(project, Document.objects.filter(pk=old.pk))
            document.folder, document.name = old.folder, old.name
            forward([old.pk], document, same_content=False)
            succession.inherit(document, [old.pk])
            document.save(force_insert=True)
            if entries:
                entries.save()
                if document.path != seen.path:
                    path_terms.relabel(document)
            eager_extraction.queue_new(document)
            activity.record(project, user, activity.Kind.EDITED, document.path, row_ids=[document.pk])
    return document
