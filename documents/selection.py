"""Several documents and folders, chosen to be handled together."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from django.utils.translation import gettext as _

from core.batching import in_batches
from core.errors import BadInput
from documents import paths
from documents.listing import direct_counts
from documents.models import BULKY_FIELDS, Document

IDS_PER_QUERY = 500
DOCUMENTS_PER_BATCH = 200


class PathRow(NamedTuple):
    pk: str
    folder: str
    name: str


@dataclass(frozen=True)
class Selection:
    ids: Collection[str] = ()
    folders: Collection[str] = ()

    def rows(self, project_id: str) -> list[PathRow]:
        """Return the selected rows that are still on the shelf, in path order, which keeps a batch's writes close."""
        shelf, chosen = Document.objects.on_shelf(project_id).order_by(), set(self.folders)
        folders = [each for each in direct_counts(shelf) if chosen & {"", *paths.trail(each)}] if chosen else []
        queries = [
            *(shelf.filter(pk__in=batch) for batch in in_batches(list(self.ids), IDS_PER_QUERY)),
            *(shelf.filter(folder__in=batch) for batch in in_batches(folders, IDS_PER_QUERY)),
        ]
        rows = {PathRow(*row) for query in queries for row in query.values_list(*PathRow._fields)}
        return sorted(rows, key=lambda row: (row.folder, row.name, row.pk))

    def documents(self, project_id: str) -> list[Document]:
        """Return the selected documents in path order."""
        found = Document.live().defer(*BULKY_FIELDS).in_bulk([row.pk for row in self.rows(project_id)])
        return sorted(found.values(), key=lambda document: (document.path, document.created_at))


def named_folder(sent: str) -> str:
    if folder := paths.clean_folder(sent):
        return folder
    raise BadInput(_("Name a folder."))


def lock_unmoved(project_id: str, rows: Sequence[PathRow]) -> list[PathRow]:
    """Lock the rows, and return those that were not moved or trashed meanwhile. The caller has locked the project."""
    # Filter by id alone, or SQLite may walk an index of the whole shelf.
    locked = Document.objects.filter(pk__in=[row.pk for row in rows]).order_by("pk").select_for_update()
    now = set(locked.values_list(*PathRow._fields, "project_id", "trashed_at"))
    return [row for row in rows if (*row, project_id, None) in now]
