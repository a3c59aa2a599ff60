"""Listing documents, on a shelf or in the trash: their order, their filters and the folders that they imply."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from django.db.models import Count, Q
from django.db.models.functions import Lower
from django.utils.translation import gettext_lazy as _

from documents import paths
from documents.models import DocumentQuerySet

MAX_FILTER_CHARS = 255

ORDERS = {
    "newest": (_("Newest first"), "-updated_at"),
    "oldest": (_("Oldest first"), "updated_at"),
    "name": (_("By name"), Lower("name")),
    "size": (_("Largest first"), "-size_bytes"),
}
TYPES = {
    "pdf": (_("PDFs"), "pdf"),
    "word": (_("Word processing"), "doc docx docm dotx odt rtf epub"),
    "table": (_("Spreadsheets"), "xls xlsx xlsm xlsb xltx ods csv tsv tab psv"),
    "slides": (_("Presentations"), "ppt pptx pptm pps ppsx potx odp"),
    "image": (_("Pictures"), "png jpg jpeg gif webp bmp tif tiff heic heif avif svg"),
    "mail": (_("E-mail"), "eml msg mbox"),
    "text": (_("Text and web pages"), "txt md markdown rst html htm"),
}


def filtered(documents: DocumentQuerySet, *, name: str = "", type: str = "") -> DocumentQuerySet:
    """Each word of `name` must occur in the document's name or folder."""
    # Not icontains, which on SQLite ignores letter case only in ASCII.
    for word in name.split():
        pattern = "|".join(map(re.escape, paths.spellings(word)))
        folder, last = paths.split(word)
        across = Q(folder__iregex=f"{re.escape(folder)}$", name__iregex=f"^{re.escape(last)}") if folder else Q()
        documents = documents.filter(Q(name__iregex=pattern) | Q(folder__iregex=pattern) | across)
    if type:
        documents = documents.filter(name__iregex=rf"\.({TYPES[type][1].replace(' ', '|')})$")
    return documents


def ordered(documents: DocumentQuerySet, order: str) -> DocumentQuerySet:
    return documents.order_by(ORDERS[order][1], "id") if order else documents  # type: ignore[arg-type]


class Folder(NamedTuple):
    path: str
    documents: int  # This count includes subfolders.

    @property
    def name(self) -> str:
        return paths.split(self.path)[1]


def direct_counts(documents: DocumentQuerySet) -> dict[str, int]:
    """Count the documents that lie directly in each folder. The top level has the key ""."""
    return dict(documents.order_by().values_list("folder").annotate(Count("folder")))


def by_name(totals: Mapping[str, int]) -> list[Folder]:
    return sorted(map(Folder._make, totals.items()), key=lambda folder: (folder.path.casefold().split("/"), folder))


def every_folder(counts: Mapping[str, int]) -> list[Folder]:
    totals: Counter[str] = Counter()
    for folder, count in counts.items():
        totals.update(dict.fromkeys(paths.trail(folder), count))
    return by_name(totals)


def children_of(parent: str, counts: Mapping[str, int]) -> list[Folder]:
    totals: Counter[str] = Counter()
    start = f"{parent}/" if parent else ""
    for folder, count in counts.items():
        if folder and folder.startswith(start):
            totals[start + folder[len(start) :].partition("/")[0]] += count
    return by_name(totals)
