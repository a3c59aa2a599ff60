"""The files that one search covers, and what the index knows about them as a whole."""

from dataclasses import dataclass, field
from typing import Any

from django.db.models import Count, QuerySet, Sum

from documents.models import StoredFile

Files = QuerySet[StoredFile]


@dataclass
class Collection:
    """Only these files count towards a word's IDF, so another user's files cannot change a result."""

    indexed: QuerySet[Any]  # Rows with a passage_count, whose ids are the file_id of their blocks.
    file_count: int = 0
    passage_count: int = 0
    scopes: set[str] = field(default_factory=set)
    languages: set[str] = field(default_factory=set)
    pending: int = 0
    rebuilding: int = 0
    scanning: int = 0

    def unsearched(self) -> dict[str, int]:
        """Return the result fields that count the files which are not indexed yet, or not whole."""
        reasons = {"rebuilding": self.rebuilding, "scanning": self.scanning}
        return {"pending": self.pending} | {reason: count for reason, count in reasons.items() if count}


def collection_of(files: Files) -> Collection:
    collection = Collection(files.filter(indexed=True).order_by())
    groups = files.order_by().values_list("index_scope", "index_language", "indexed", "scan_total")
    for scope, language, is_indexed, scans, count, passages in groups.annotate(Count("indexed"), Sum("passage_count")):
        if is_indexed:
            collection.file_count += count
            collection.scanning += count if scans else 0
            collection.passage_count += passages
            collection.scopes.add(scope)
            collection.languages.add(language)
        else:
            collection.pending += count
            collection.rebuilding += count if scope else 0
    return collection
