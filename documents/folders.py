"""The folders of a shelf, worked out from its documents."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from django.db.models import Count

from documents import paths
from documents.models import DocumentQuerySet


class Folder(NamedTuple):
    path: str
    documents: int  # In it and beneath it.

    @property
    def name(self) -> str:
        return paths.split(self.path)[1]


def direct_counts(documents: DocumentQuerySet) -> dict[str, int]:
    """How many documents lie directly in each folder, and at the top."""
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
