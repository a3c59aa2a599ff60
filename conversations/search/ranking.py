"""Ranks the chats that match a query, and their passages, with the same scores as documents get."""

import heapq
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

import regex
from django.db.models import Count, QuerySet, Sum

from conversations.models import IndexedChat, Thread
from documents.search import languages, postings, ranking, words
from documents.search.collection import Collection
from documents.search.ranking import PassageKey, QueryTerm


@dataclass
class ChatMatch:
    """One chat that holds words of the query."""

    thread_id: str
    chat_id: str = ""  # This is the id of its IndexedChat.
    is_in_title: bool = False
    chat_score: float = 0
    # This maps the number of each batch's first passage to the scores of the batch's passages.
    passage_scores: dict[int, list[float]] = field(default_factory=dict)

    @property
    def score(self) -> float:
        return self.chat_score + max(map(max, self.passage_scores.values()), default=0)

    def best_passages(self, count: int) -> list[int]:
        """Return the numbers of the best passages. On a tie, the later comes first."""
        scored = (
            (score, number)
            for first, scores in self.passage_scores.items()
            for number, score in enumerate(scores, first)
            if score
        )
        return [number for _score, number in heapq.nlargest(count, scored)]


def collection_of(threads: QuerySet[Thread]) -> Collection:
    indexed = IndexedChat.objects.filter(thread__in=threads.values("pk"))
    collection = Collection(indexed)
    groups = indexed.values_list("thread__owner_id", "language").annotate(Count("pk"), Sum("passage_count"))
    for owner_id, language, count, passages in groups:
        collection.scopes.add(owner_id)
        collection.file_count += count
        collection.passage_count += passages
        collection.languages.add(language)
    return collection


def terms_per_word(run: regex.Match[str], language: str) -> Iterator[set[str]]:
    """For each word in this run of characters, yield the terms of which a chat must hold one."""
    if run["number"]:
        yield {words.number_terms(run).asked[0]}
    elif run["spaced"]:
        parts = words.split_at_joiners(run[0])
        whole = languages.stem(words.fold("".join(parts)), language)
        yield from ({asked[0], whole} for part in parts if (asked := words.identifier_terms(part, language).asked))
    else:
        # This script has no spaces between words, so each character must be found beside one of its neighbours.
        groups = list(words.character_groups(run[0]))
        longest = max((end - start for _group, start, end in groups), default=0)
        for at in range(len(run[0])):
            yield {group for group, start, end in groups if start <= at < end and end - start == longest}


def chats_per_word(query: str, in_languages: set[str], wanted: dict[int, QueryTerm]) -> Iterator[set[str]]:
    """For each significant word of the query, yield the ids of the chats that hold it."""
    for run in words.RUN.finditer(languages.CHINESE_QUESTION_WORDS.sub(" ", query)):
        for ways in zip(*(terms_per_word(run, language) for language in in_languages), strict=True):
            hashes = {postings.hash_of(term) for terms in ways for term in terms}
            if terms := {wanted[term_hash] for term_hash in hashes & wanted.keys()}:
                in_messages = {chat_id for term in terms for (chat_id, _first), *_postings in term.in_passages}
                yield in_messages.union(*(term.in_files[postings.NAME] for term in terms))


def best_chats(threads: QuerySet[Thread], query: str, *, every_word: bool) -> list[ChatMatch]:
    """Return the matches among `threads`, the best first. On a tie, the latest comes first."""
    collection = collection_of(threads)
    wanted = ranking.query_terms_by_hash(query, collection.languages)
    if not wanted:
        return []
    sizes = ranking.look_up(collection, wanted)
    required = chats_per_word(query, collection.languages, wanted) if every_word else ()
    found = set(sizes).intersection(*required)
    latest_first = threads.order_by("-updated_at", "pk").values_list("pk", "indexed")
    matches = {chat_id: ChatMatch(thread_id, chat_id) for thread_id, chat_id in latest_first if chat_id in found}

    passage_scores: defaultdict[PassageKey, list[float]] = defaultdict(list)
    for term in dict.fromkeys(wanted.values()):
        ranking.add_passage_scores(term, collection, passage_scores)
        for chat_id, score in ranking.file_scores(term, collection, sizes):
            if match := matches.get(chat_id):
                match.chat_score += term.weight * score
                match.is_in_title |= chat_id in term.in_files.get(postings.NAME, ())
    for (chat_id, first), scores in passage_scores.items():
        if match := matches.get(chat_id):
            match.passage_scores[first] = scores
    return sorted((match for match in matches.values() if match.score), key=lambda match: -match.score)
