"""The files that the agent wrote, searched across chats."""

import time
from collections.abc import Callable

from django.db.models import QuerySet

from conversations.models import Thread, ThreadFile
from documents.models import BULKY_FIELDS, Passage, SourceKind
from documents.search.collection import collection_of
from documents.search.ranking import best_passages
from documents.search.readiness import index_now
from documents.search.searching import best_first

PATIENCE_SECONDS = 3.0
CANDIDATES = 50


def written_in(thread: Thread) -> QuerySet[ThreadFile]:
    """Newest first, and without those of a version that the chat has left."""
    return thread.files_in_line().filter(kind=SourceKind.OUTPUT).order_by("-created_at")


def best_in_files(
    threads: QuerySet[Thread], query: str, give_up: Callable[[], bool]
) -> tuple[list[tuple[ThreadFile, Passage]], int]:
    """The best passage of each file that matches, the best first, and how many files could not be searched yet."""
    outputs = ThreadFile.objects.filter(thread__in=threads.values("pk"), kind=SourceKind.OUTPUT)
    deadline = time.monotonic() + PATIENCE_SECONDS
    index_now(outputs, lambda: give_up() or time.monotonic() > deadline)
    collection = collection_of(outputs)
    passages: dict[str, Passage] = {}
    for passage in best_first(best_passages(collection, query, CANDIDATES)):
        passages.setdefault(passage.file_id, passage)

    files = outputs.defer(*BULKY_FIELDS).in_bulk(passages)
    return [(files[file_id], passages[file_id]) for file_id in passages if file_id in files], collection.pending
