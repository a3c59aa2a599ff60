"""The best passages for a query, as the API, the tools and the pages get them."""

from collections import Counter
from collections.abc import Collection
from functools import reduce
from operator import or_
from typing import Any

from django.db.models import Q, QuerySet

from documents.models import BULKY_FIELDS, Passage, StoredFile
from documents.search.collection import Files, collection_of
from documents.search.ranking import PassageKey, best_passages
from documents.text.refs import ref_to

MAX_QUERY_CHARS = 2000
# Each further passage from the same page is scored down by this factor, so that results cover more pages.
SAME_PAGE_PENALTY = 0.8
CANDIDATES_PER_RESULT = 3


def passages_at(keys: Collection[PassageKey]) -> QuerySet[Passage]:
    at_any = (Q(file_id=file_id, number=number) for file_id, number in keys)
    return Passage.objects.filter(reduce(or_, at_any, Q(pk__in=[])))


def best_first(scores: dict[PassageKey, float]) -> list[Passage]:
    passages = {(passage.file_id, passage.number): passage for passage in passages_at(scores)}
    seen: Counter[tuple[str, int | None]] = Counter()
    adjusted = {}
    for key in filter(passages.__contains__, scores):
        passage = passages[key]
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


def search(files: Files, query: str, limit: int) -> dict[str, Any]:
    collection = collection_of(files)
    best = best_first(best_passages(collection, query[:MAX_QUERY_CHARS], limit * CANDIDATES_PER_RESULT))[:limit]
    # The files are looked up by id alone, since the planners would otherwise walk the shelf.
    named = files.model.live().defer(*BULKY_FIELDS).in_bulk({passage.file_id for passage in best})
    hits = [hit_of(named[passage.file_id], passage) for passage in best if passage.file_id in named]
    return {"results": hits, **collection.unsearched()}
