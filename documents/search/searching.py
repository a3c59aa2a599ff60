"""The best passages for a query, as the API, the tools and the pages get them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from functools import reduce
from itertools import islice
from operator import or_
from typing import Any

from django.db.models import Q, QuerySet

from core.batching import in_batches
from documents.models import BULKY_FIELDS, Passage, StoredFile
from documents.search.collection import Files, collection_of
from documents.search.ranking import PassageKey, Scores, fused, rank
from documents.text.refs import ref_to

MAX_QUERY_CHARS = 2000
MAX_QUERIES = 10
MAX_LIMIT = 50
MAX_OFFSET = 2000
MAX_PER_DOCUMENT = 5
# A search by document is meant to cover a whole shelf, so unless it has a limit it gets this many passages.
LIMIT_BY_DOCUMENT = 200
MAX_NAMED_WITHOUT_MATCH = 100
# SQLite refuses an expression with a thousand alternatives.
KEYS_PER_QUERY = 300
# Each further passage from the same page is scored down by this factor, so that results cover more pages.
SAME_PAGE_PENALTY = 0.8
CANDIDATES_PER_RESULT = 3


def passages_at(keys: Collection[PassageKey]) -> QuerySet[Passage]:
    at_any = (Q(file_id=file_id, number=number) for file_id, number in keys)
    return Passage.objects.filter(reduce(or_, at_any, Q(pk__in=[])))


def passages_by_key(keys: Sequence[PassageKey]) -> dict[PassageKey, Passage]:
    """Return the passages that still exist, in the order of their keys."""
    rows = (passage for batch in in_batches(keys, KEYS_PER_QUERY) for passage in passages_at(batch))
    found = {(passage.file_id, passage.number): passage for passage in rows}
    return {key: found[key] for key in keys if key in found}


def best_first(scores: Scores) -> list[Passage]:
    seen: Counter[tuple[str, int | None]] = Counter()
    adjusted = {}
    for key, passage in passages_by_key(list(scores)).items():
        adjusted[passage] = scores[key] * SAME_PAGE_PENALTY ** seen[passage.file_id, passage.page]
        if passage.page:
            seen[passage.file_id, passage.page] += 1
    return sorted(adjusted, key=lambda passage: -adjusted[passage])


def hit_of(file: StoredFile, passage: Passage) -> dict[str, Any]:
    surroundings = {"section": passage.section, "table_header": passage.table_header}
    return {
        "ref": ref_to(file, passage.offset, len(passage.text)),
        **file.address,
        "name": file.name,
        "page": passage.page,
        "offset": passage.offset,
        **{key: value for key, value in surroundings.items() if value},
        "text": passage.text,
    }


def first_of_each_file(scores: Scores, count: int) -> list[PassageKey]:
    """Keep up to `count` passages of each file, side by side. The files go by their best passage."""
    by_file: defaultdict[str, list[PassageKey]] = defaultdict(list)
    for key in scores:
        by_file[key[0]].append(key)
    return [key for keys in by_file.values() for key in keys[:count]]


def without_match(files: Files, matching: set[str]) -> list[dict[str, Any]]:
    others = (pk for pk in files.filter(indexed=True).values_list("pk", flat=True) if pk not in matching)
    named = files.model.live().defer(*BULKY_FIELDS).filter(pk__in=list(islice(others, MAX_NAMED_WITHOUT_MATCH)))
    return [{**file.address, "name": file.name} for file in sorted(named, key=lambda file: file.path.casefold())]


def search(
    files: Files, queries: Sequence[str], limit: int, *, offset: int = 0, per_document: int | None = None
) -> dict[str, Any]:
    """`queries` are wordings of one question. With `per_document`, every matching file gets that many passages."""
    collection, end = collection_of(files), offset + limit
    candidates, matching = [], set[str]()
    for query in dict.fromkeys(queries):
        ranking = rank(collection, query[:MAX_QUERY_CHARS])
        matching |= ranking.matching_files
        if per_document:
            candidates.append(ranking.best_of_each_file(per_document * CANDIDATES_PER_RESULT))
        else:
            candidates.append(ranking.best(end * CANDIDATES_PER_RESULT))
    scores = fused(candidates)
    if per_document:
        keys = first_of_each_file(scores, per_document)
        best, has_more = list(passages_by_key(keys[offset:end]).values()), end < len(keys)
    else:
        ranked = best_first(dict(islice(scores.items(), end * CANDIDATES_PER_RESULT)))
        best, has_more = ranked[offset:end], end < len(ranked)

    # The files are looked up by id alone, since the planners would otherwise walk the shelf.
    named = files.model.live().defer(*BULKY_FIELDS).in_bulk({passage.file_id for passage in best})
    found: dict[str, Any] = {
        "results": [hit_of(named[passage.file_id], passage) for passage in best if passage.file_id in named],
        "documents_matched": len(matching),
        "documents_searched": collection.file_count,
        "languages": sorted(collection.languages),
    }
    if per_document and not offset:
        found["documents_without_match"] = without_match(files, matching)
    return found | ({"next_offset": end} if has_more and end <= MAX_OFFSET else {}) | collection.unsearched()
