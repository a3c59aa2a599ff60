"""Searches the files that the agent wrote, across chats."""

import time
from collections.abc import Callable

from django.db.models import QuerySet

from conversations.models import Event, Thread, ThreadFile, of_another_version
from conversations.writing.revising import REVISE, writing_calls
from core.escaping import one_line
from documents.models import BULKY_FIELDS, Passage, SourceKind
from documents.search.collection import collection_of
from documents.search.ranking import rank
from documents.search.readiness import index_now
from documents.search.searching import best_first

MAX_INDEXING_SECONDS = 3.0
CANDIDATES = 50


def written_in(thread: Thread) -> QuerySet[ThreadFile]:
    """Return the outputs of the current line, newest first."""
    return thread.files_in_line().filter(kind=SourceKind.OUTPUT).order_by("-created_at")


def newest_versions(threads: QuerySet[Thread]) -> QuerySet[ThreadFile]:
    """Return the threads' outputs, without those that have since been revised or have left the current line."""
    outputs = ThreadFile.objects.filter(thread__in=threads.values("pk"), kind=SourceKind.OUTPUT)
    outputs = outputs.exclude(of_another_version())
    revisions = outputs.filter(name__contains="_v")
    results = Event.objects.filter(thread__in=revisions.values("thread"), is_current=True, content__name=REVISE)
    revised = {
        (event.thread_id, result.get("earlier_version"))
        for event in results.only("thread", "content")
        for _tool, _asked, result in writing_calls([event])
    }
    candidates = outputs.filter(thread__in={thread_id for thread_id, _path in revised}).only("thread", "kind", "name")
    return outputs.exclude(pk__in=[f.pk for f in candidates if (f.thread_id, one_line(f.virtual_path)) in revised])


def best_in_files(
    threads: QuerySet[Thread], query: str, give_up: Callable[[], bool]
) -> tuple[list[tuple[ThreadFile, Passage]], int]:
    """Return each matching file's best passage, the best first, and how many files could not be searched yet."""
    outputs = newest_versions(threads)
    deadline = time.monotonic() + MAX_INDEXING_SECONDS
    index_now(outputs, lambda: give_up() or time.monotonic() > deadline)
    collection = collection_of(outputs)
    passages: dict[str, Passage] = {}
    for passage in best_first(rank(collection, query).best(CANDIDATES)):
        passages.setdefault(passage.file_id, passage)

    files = outputs.defer(*BULKY_FIELDS).in_bulk(passages)
    return [(files[file_id], passages[file_id]) for file_id in passages if file_id in files], collection.pending
