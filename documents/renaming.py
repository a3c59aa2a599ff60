"""Saves a document's new path. Its storage key and `updated_at` do not change."""

from core.background import enqueue
from documents.filetypes import AUTOMATIC, extension
from documents.models import Document
from documents.search import index, path_terms
from documents.tables import kinds
from documents.text import extraction

REINDEX_AFTER_SECONDS = 30


def prepare_for_name(document: Document, name: str) -> None:
    """A new extension drops the file's search entries. A large file has too many for one transaction."""
    if extension(name) != extension(document.name):
        index.drop_later_batches(Document.live().filter(pk=document.pk))
        # This delayed task rebuilds the entries if the rename is refused after all.
        enqueue(
            "documents.tasks.index_file",
            document._meta.label,
            document.pk,
            lane=document.owner_id,
            delay=REINDEX_AFTER_SECONDS,
        )


def set_path(document: Document, folder: str, name: str, synced_from: str = "") -> None:
    """The caller holds the lock on its row, and has made room with documents.taken_paths."""
    if (folder, name) == (document.folder, document.name):
        return
    is_new_type = extension(name) != extension(document.name)
    document.folder, document.name, document.synced_from = folder, name, synced_from
    document.save(update_fields=["folder", "name", "synced_from"])
    if is_new_type:
        document.read_as, document.table_state = AUTOMATIC, kinds.state_for(document)
        document.save(update_fields=["read_as_encoding", "read_as_source", "table_state"])
        extraction.withdraw_text(document)
    else:
        path_terms.relabel(document)
