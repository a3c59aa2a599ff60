"""Searching chats, for the user's own list and for the agent."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import or_

from django.db import OperationalError
from django.db.models import Q, QuerySet

from conversations.models import ChatPassage, Event, Thread
from conversations.search import index
from conversations.search.links import link_to
from conversations.search.message_text import text_of, without_refs
from conversations.search.ranking import ChatMatch

logger = logging.getLogger(__name__)

MAX_INDEXING_SECONDS = 1.0
# More passages are fetched than shown, because some may be in a version that is no longer current.
CANDIDATES_PER_CHAT = 20


@dataclass(frozen=True)
class Excerpt:
    message: Event
    start: int
    end: int

    @cached_property
    def text(self) -> str:
        return without_refs(text_of(self.message)[self.start : self.end], self.message)

    @property
    def link(self) -> str:
        return link_to(self.message.thread_id, self.message.seq)

    @property
    def is_from_user(self) -> bool:
        return self.message.event_type == Event.Type.HUMAN


def make_current(threads: QuerySet[Thread]) -> int:
    """Index the messages that the task has not reached yet. Return how many chats are still behind."""
    try:
        if index.catch_up(threads, MAX_INDEXING_SECONDS):
            return 0
        index.queue_backlog(threads)
    except OperationalError:
        # Search must work on a full disk, because it is how the user finds what to delete.
        logger.warning("Could not index chats before a search", exc_info=True)
    return index.behind(threads).count()


def candidates(matches: Sequence[ChatMatch]) -> dict[str, list[ChatPassage]]:
    """Return each thread's best passages, the best first."""
    numbers = {match.chat_id: match.best_passages(CANDIDATES_PER_CHAT) for match in matches}
    wanted = reduce(or_, (Q(chat_id=chat_id, number__in=best) for chat_id, best in numbers.items()), Q(pk__in=[]))
    rows = {(row.chat_id, row.number): row for row in ChatPassage.objects.filter(wanted)}
    return {
        match.thread_id: [rows[key] for number in numbers[match.chat_id] if (key := (match.chat_id, number)) in rows]
        for match in matches
    }


def excerpts_of(threads: Iterable[Thread], matches: Sequence[ChatMatch], count: int) -> dict[str, list[Excerpt]]:
    """For each thread, return the best passage of each of its `count` best messages in the current line."""
    passages = candidates(matches)
    lines = (
        thread.messages().filter(seq__in={passage.seq for passage in passages[thread.pk]})
        for thread in threads
        if passages.get(thread.pk)
    )
    on_a_line = reduce(or_, lines, Event.objects.none()).order_by().values_list("thread_id", "seq", "pk")
    event_ids = {(thread_id, seq): pk for thread_id, seq, pk in on_a_line}

    chosen: dict[int, ChatPassage] = {}
    for thread_id, best_first in passages.items():
        room = len(chosen) + count
        for passage in best_first:
            if len(chosen) < room and (event_id := event_ids.get((thread_id, passage.seq))):
                chosen.setdefault(event_id, passage)
    messages = Event.objects.defer("metadata").in_bulk(chosen)
    excerpts = defaultdict(list)
    for event_id, passage in chosen.items():
        if message := messages.get(event_id):
            excerpts[message.thread_id].append(Excerpt(message, passage.start, passage.end))
    return dict(excerpts)


def with_excerpts(threads: QuerySet[Thread], matches: Sequence[ChatMatch], count: int) -> dict[Thread, list[Excerpt]]:
    """Add each chat's excerpts. Drop a chat that has just left `threads`, or that matches only in other versions."""
    rows = threads.select_related("project", "owner").defer("summary", "metadata", "project__instructions")
    by_id = rows.order_by().in_bulk([match.thread_id for match in matches])
    excerpts = excerpts_of(by_id.values(), matches, count)
    return {
        by_id[match.thread_id]: excerpts.get(match.thread_id, [])
        for match in matches
        if match.thread_id in by_id and (match.is_in_title or match.thread_id in excerpts)
    }
