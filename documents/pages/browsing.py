"""What the Documents tab lists, and what was ticked in that list."""

from collections.abc import Mapping
from typing import Any

from django.http import HttpRequest

from core.pages import valid
from documents import listing
from documents.listing import Folder
from documents.models import Document
from documents.pages.forms import SelectionQuery
from documents.selection import Selection
from documents.shelf import shelf_of
from projects.models import Project


class FolderContents:
    """A paginator's list of a folder's subfolders and then its documents. A filter searches subfolders too."""

    def __init__(self, project: Project, asked: Mapping[str, Any]) -> None:
        shelf, folder = shelf_of(project), asked["folder"]
        if asked["name"] or asked["type"]:
            self.folders: list[Folder] = []
            documents = listing.filtered(shelf.beneath(folder), name=asked["name"], type=asked["type"])
            self.document_count = documents.count()
        else:
            counts = listing.direct_counts(shelf.beneath(folder))
            self.folders, self.document_count = listing.children_of(folder, counts), counts.get(folder, 0)
            documents = shelf.filter(folder=folder)
        self.documents = listing.ordered(documents, asked["sort"])

    def __len__(self) -> int:
        return len(self.folders) + self.document_count

    def __getitem__(self, part: slice) -> list[Folder | Document]:
        start, stop = (max(end - len(self.folders), 0) for end in (part.start, part.stop))
        return [*self.folders[part], *self.documents[start:stop]]


def selection_in(request: HttpRequest, project: Project) -> Selection:
    """A dialog keeps the selection in its URL. Only the download form sends it in the POST body."""
    asked = valid(SelectionQuery(request.GET or request.POST))
    if not asked["all"]:
        return Selection(asked["ids"], asked["folders"])
    contents = FolderContents(project, asked)
    return Selection(list(contents.documents.values_list("pk", flat=True)), [each.path for each in contents.folders])
