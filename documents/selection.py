"""Several documents and folders, chosen to be handled together."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from core.turns import in_batches
from documents import paths
from documents.folders import direct_counts
from documents.models import BULKY_FIELDS, Document

IDS_A_QUERY = 500


class Row(NamedTuple):
    pk: str
    folder: str
    name: str


@dataclass(frozen=True)
class Selection:
    ids: Collection[str] = ()
    folders: Collection[str] = ()

    def rows(self, project_id: str) -> list[Row]:
        """Those that are on the shelf now, by id."""
        shelf, chosen = Document.objects.on_shelf(project_id).order_by(), set(self.folders)
        folders = [each for each in direct_counts(shelf) if chosen & {"", *paths.trail(each)}] if chosen else []
        queries = [
            *(shelf.filter(pk__in=batch) for batch in in_batches(list(self.ids), IDS_A_QUERY)),
            *(shelf.filter(folder__in=batch) for batch in in_batches(folders, IDS_A_QUERY)),
        ]
        return sorted({Row(*row) for query in queries for row in query.values_list(*Row._fields)})

    def documents(self, project_id: str) -> list[Document]:
        """In the order of their paths."""
        found = Document.live().defer(*BULKY_FIELDS).in_bulk([row.pk for row in self.rows(project_id)])
        return sorted(found.values(), key=lambda document: (document.path, document.created_at))
