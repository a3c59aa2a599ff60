"""The best passages for a query, as the API, the tools and the pages get them."""

from collections import Counter
from collections.abc import Collection
from functools import cache, reduce
from operator import or_
from typing import Any

from django.db.models import Q, QuerySet

from core.prepared import Prepared
from documents.models import BULKY_FIELDS, Passage, StoredFile
from documents.search.collection import Files, collection_of
from documents.search.ranking import Place, best_passages
from documents.text.refs import ref_to

MAX_QUERY_CHARS = 2000
# A page that is already among the results tells the reader less, so its further passages give way to close rivals.
SAME_PAGE_AGAIN = 0.8
RIVALS_FOR_EACH_RESULT = 3


def at_any(*ids_and_numbers: Any) -> QuerySet[Passage]:
    places = zip(ids_and_numbers[::2], ids_and_numbers[1::2], strict=True)
    return Passage.objects.filter(reduce(or_, (Q(file_id=file_id, number=number) for file_id, number in places)))


PASSAGES_AT = Prepared(at_any)


@cache
def files_by_id(model: type[StoredFile]) -> Prepared[StoredFile]:
    """By id alone, since the planners would otherwise walk the shelf. A file purged just now drops out."""
    return Prepared(lambda *ids: model.live().defer(*BULKY_FIELDS).filter(pk__in=ids))


def passages_at(places: Collection[Place]) -> list[Passage]:
    ids_and_numbers = (part for file_id, number in places for part in (file_id, number))
    return PASSAGES_AT.all(*ids_and_numbers) if places else []


def best_first(scores: dict[Place, float]) -> list[Passage]:
    passages = {(passage.file_id, passage.number): passage for passage in passages_at(scores)}
    seen: Counter[tuple[str, int | None]] = Counter()
    adjusted = {}
    for place in filter(passages.__contains__, scores):
        passage = passages[place]
        adjusted[passage] = scores[place] * SAME_PAGE_AGAIN ** seen[passage.file_id, passage.page]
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
    best = best_first(best_passages(collection, query[:MAX_QUERY_CHARS], limit * RIVALS_FOR_EACH_RESULT))[:limit]
    found = files_by_id(files.model).all(*{passage.file_id for passage in best}) if best else []
    named = {file.pk: file for file in found}
    hits = [hit_of(named[passage.file_id], passage) for passage in best if passage.file_id in named]
    return {"results": hits, **collection.unsearched()}
