"""Scores every passage that holds a word of the query. Scoring in Python gives one order on both databases.

A passage's score is its BM25, plus a score for its file: for the query's words in its name, its opening and its text.
"""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from operator import itemgetter

from django.db.models import OuterRef, Subquery

from documents.search import postings, words
from documents.search.collection import Collection
from documents.search.postings import FULL_STRENGTH, NAME, OPENING

MAX_QUERY_TERMS = 512

# These weights are relative to 1 for a query word in the passage.
EXACT_SPELLING = 0.2
PAIR_OF_WORDS = 0.3
FILE_FIELD_WEIGHTS = {NAME: 1.0, OPENING: 0.2}
FILE_TEXT = 0.4
# BM25's k1 and b for a file's text as a whole.
FILE_SATURATION = 1.2
FILE_LENGTH_WEIGHT = 0.5
# A file that matches only by its name is returned as its first passage, with this score.
MATCHES_BY_NAME_ALONE = 1e-9
# A passage scores in full for the wording that it matches best, and by this share for each other one.
FURTHER_WORDING = 0.25

# A file's id, and the number of a passage in it.
PassageKey = tuple[str, int]
Scores = dict[PassageKey, float]


@dataclass(eq=False)
class QueryTerm:
    """One term of the query, and where it was found."""

    weight: float
    # Each item holds the key of a batch's first passage, passage numbers relative to that, and their strengths.
    in_passages: list[tuple[PassageKey, tuple[int, ...], bytes]] = field(default_factory=list)
    # This maps NAME or OPENING to each file's strength there.
    in_files: defaultdict[int, dict[str, int]] = field(default_factory=lambda: defaultdict(dict))

    def add(self, batch: PassageKey, numbers: tuple[int, ...], strengths: bytes) -> None:
        end = len(numbers)
        while end and numbers[end - 1] in FILE_FIELD_WEIGHTS:
            end -= 1
            self.in_files[numbers[end]][batch[0]] = strengths[end]
        if end:
            self.in_passages.append((batch, numbers[:end], strengths[:end]))


def idf(matching: int, total: int) -> float:
    return math.log(1 + (max(total - matching, 0) + 0.5) / (matching + 0.5))


def query_terms_by_hash(query: str, languages: set[str]) -> dict[int, QueryTerm]:
    """The query is stemmed in each language that the files are in. A word's different stems count as one term."""
    wanted: dict[int, QueryTerm] = {}
    in_each_language = zip(*(words.query_terms(query, language) for language in sorted(languages)), strict=False)
    for stems in list(dict.fromkeys(in_each_language))[:MAX_QUERY_TERMS]:
        term = QueryTerm(
            EXACT_SPELLING
            if words.SPELLING_SEPARATOR in stems[0]
            else PAIR_OF_WORDS
            if words.PAIR_SEPARATOR in stems[0]
            else 1
        )
        for stem in stems:
            wanted.setdefault(postings.hash_of(stem), term)
    return wanted


def look_up(collection: Collection, wanted: dict[int, QueryTerm]) -> dict[str, int]:
    """Fill in where each term occurs. Return the passage count of each file that was found."""
    hashes = sorted(wanted)
    # A correlated subquery keeps both databases' planners from scanning the whole shelf.
    file_size = Subquery(collection.indexed.filter(pk=OuterRef("file_id")).values("passage_count"))
    blocks = postings.blocks_that_may_hold(collection.scopes, hashes).annotate(size=file_size).filter(size__gt=0)
    sizes = {}
    for file_id, size, first_passage, block in blocks.values_list("file_id", "size", "first_passage", "postings"):
        sizes[file_id] = size
        for term_hash, numbers, strengths in postings.unpack(bytes(block), hashes):
            wanted[term_hash].add((file_id, first_passage), numbers, strengths)
    return sizes


def file_scores(term: QueryTerm, collection: Collection, sizes: dict[str, int]) -> Iterator[tuple[str, float]]:
    for place, strengths in term.in_files.items():
        weight = FILE_FIELD_WEIGHTS[place] * idf(len(strengths), collection.file_count) / FULL_STRENGTH
        yield from ((file_id, weight * strength) for file_id, strength in strengths.items())

    amounts: defaultdict[str, float] = defaultdict(float)
    for (file_id, _first), _numbers, in_passages in term.in_passages:
        amounts[file_id] += sum(in_passages) / FULL_STRENGTH
    weight = FILE_TEXT * idf(len(amounts), collection.file_count)
    average_size = collection.passage_count / collection.file_count
    for file_id, amount in amounts.items():
        damping = FILE_SATURATION * (1 - FILE_LENGTH_WEIGHT + FILE_LENGTH_WEIGHT * sizes[file_id] / average_size)
        yield file_id, weight * amount / (amount + damping)


def add_passage_scores(term: QueryTerm, collection: Collection, batch_scores: Mapping[PassageKey, list[float]]) -> None:
    matching = sum(len(numbers) for _batch, numbers, _strengths in term.in_passages)
    weight = term.weight * idf(matching, collection.passage_count) / FULL_STRENGTH
    for batch, numbers, strengths in term.in_passages:
        scores = batch_scores[batch]
        scores += [0.0] * (numbers[-1] + 1 - len(scores))
        for number, strength in zip(numbers, strengths, strict=True):
            scores[number] += weight * strength


@dataclass(frozen=True)
class Ranking:
    """The scores for one query. A passage's whole score is its own plus its file's."""

    file_totals: Mapping[str, float]
    # This maps the key of a batch's first passage to the own score of each passage from there on.
    batch_scores: Mapping[PassageKey, list[float]]

    @property
    def matching_files(self) -> set[str]:
        return {file_id for file_id, _first in self.batch_scores}

    def best_in(self, batches: Iterable[PassageKey], count: int) -> Scores:
        negated = [
            (-self.file_totals[file_id] - score, number, file_id)
            for file_id, first in batches
            for number, score in enumerate(self.batch_scores[file_id, first], first)
            if score
        ]
        return {(file_id, number): -score for score, number, file_id in heapq.nsmallest(count, negated)}

    def best(self, count: int) -> Scores:
        def top_score(batch: PassageKey) -> tuple[float, PassageKey]:
            return self.file_totals[batch[0]] + max(self.batch_scores[batch]), batch

        # The best `count` passages must lie in the `count` batches with the highest top scores.
        return self.best_in(heapq.nlargest(count, self.batch_scores, top_score), count)

    def best_of_each_file(self, count: int) -> Scores:
        by_file = groupby(sorted(self.batch_scores), itemgetter(0))
        return {key: score for _file, batches in by_file for key, score in self.best_in(batches, count).items()}


def rank(collection: Collection, query: str) -> Ranking:
    wanted = query_terms_by_hash(query, collection.languages)
    if not wanted:
        return Ranking({}, {})
    sizes = look_up(collection, wanted)
    file_totals: defaultdict[str, float] = defaultdict(float)
    batch_scores: defaultdict[PassageKey, list[float]] = defaultdict(list)
    for term in dict.fromkeys(wanted.values()):
        add_passage_scores(term, collection, batch_scores)
        for file_id, score in file_scores(term, collection, sizes):
            file_totals[file_id] += term.weight * score
    for file_id in file_totals.keys() - {file_id for file_id, _first in batch_scores}:
        batch_scores[file_id, 0] = [MATCHES_BY_NAME_ALONE]
    return Ranking(file_totals, batch_scores)


def fused(rankings: Sequence[Scores]) -> Scores:
    """Merge the scores for several wordings of a question, best first. One wording alone keeps its order.

    Each wording's scores are scaled to its best, or a long wording would drown out a short one.
    """
    shares: defaultdict[PassageKey, list[float]] = defaultdict(list)
    for scores in filter(None, rankings):
        top = max(scores.values())
        for key, score in scores.items():
            shares[key].append(score / top)
    totals = {key: max(each) + FURTHER_WORDING * (sum(each) - max(each)) for key, each in shares.items()}
    return dict(sorted(totals.items(), key=lambda item: -item[1]))
