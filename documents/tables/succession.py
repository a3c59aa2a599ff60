"""What a document's tables take over from the document that it replaces."""

from collections.abc import Collection

from documents.models import Document, TableState
from documents.tables import building


def inherit(document: Document, replaced_ids: Collection[str]) -> None:
    """The names go with the path. Corrections are copied, and the engine ignores those for another header.

    The caller holds the project's lock. A document that is not yet saved is changed in memory only.
    """
    if not replaced_ids:
        return
    own_corrections = document.table_corrections
    for names, corrections in Document.objects.filter(pk__in=replaced_ids).values_list(
        "table_names", "table_corrections"
    ):
        kept = {key: name for key, name in document.table_names.items() if name not in names.values()}
        document.table_names = kept | names
        document.table_corrections = corrections | own_corrections
    if not document._state.adding:
        save_and_rebuild(document)


def follow_move(document: Document) -> None:
    """A file that moves between two synced directories is trashed by the one sync and added by the other."""
    gone = Document.objects.trashed().filter(project_id=document.project_id, sha256=document.sha256)
    corrections = gone.order_by("-trashed_at").values_list("table_corrections", flat=True).first()
    document.table_corrections = document.table_corrections | (corrections or {})


def merge_corrections(twin: Document, restored: Document) -> None:
    """Where both have a correction for one table, that of the document on the shelf stays."""
    if restored.table_corrections.keys() - twin.table_corrections.keys():
        twin.table_corrections = restored.table_corrections | twin.table_corrections
        save_and_rebuild(twin)


def save_and_rebuild(document: Document) -> None:
    row = Document.objects.filter(pk=document.pk)
    row.update(table_names=document.table_names, table_corrections=document.table_corrections)
    # A rebuild also names any table that has just lost its name to another sheet.
    if row.filter(table_state=TableState.BUILT).update(table_state=TableState.DUE):
        building.queue(document)
