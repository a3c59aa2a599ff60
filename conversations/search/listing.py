"""The user's own search: chats that hold every word, in their title or their messages."""

from dataclasses import dataclass

from django.db.models import QuerySet

from conversations.models import Thread
from conversations.search import ranking, searching
from conversations.search.ranking import ChatMatch
from conversations.search.searching import Excerpt

EXCERPTS_PER_CHAT = 2


@dataclass(frozen=True)
class ResultPage:
    found: dict[Thread, list[Excerpt]]
    has_more: bool
    unsearched: int


def page_of_matches(threads: QuerySet[Thread], query: str, *, offset: int, limit: int) -> ResultPage:
    unsearched = searching.make_current(threads)
    matches = {match.thread_id: match for match in ranking.best_chats(threads, query, every_word=True)}
    # The index knows only words, but a title is also found by its first letter, or by a sign such as % or ★.
    for thread_id in threads.filter(title__icontains=query).values_list("pk", flat=True):
        matches.setdefault(thread_id, ChatMatch(thread_id)).is_in_title = True
    shown = list(matches.values())[offset : offset + limit]
    return ResultPage(
        searching.with_excerpts(threads, shown, EXCERPTS_PER_CHAT), len(matches) > offset + limit, unsearched
    )
