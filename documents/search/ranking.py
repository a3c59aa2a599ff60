"""BM25 over one shelf. The database finds candidates; ranking is done here, so both databases give the same order."""

import math
from collections import Counter, defaultdict
from typing import Any

from documents.models import Document, Passage
from documents.search import index, postings, words
from projects.models import Project

MAX_QUERY_CHARS = 2000
MAX_QUERY_TOKENS = 256
# A token in this many passages is simply common: counting further would not change the order.
COMMON = 1000
CANDIDATES = 40
SATURATION, LENGTH_WEIGHT = 0.9, 0.4


def candidates(project: Project, tokens: list[str], wanted: int) -> tuple[list[int], dict[str, float]]:
    """The most promising passages, and the weight of each token that occurs on the shelf."""
    terms = dict(zip(tokens, index.terms_of(project.owner_id, tokens), strict=True))
    holders = {token: postings.holding_all([term], project.pk, COMMON) for token, term in terms.items()}
    holders = {token: ids for token, ids in holders.items() if ids}
    shelf = Passage.objects.filter(document__project_id=project.pk, document__trashed_at=None)
    total = shelf[:COMMON].count() if len({len(ids) for ids in holders.values()}) > 1 else COMMON
    weights = {token: math.log(1 + (total - len(ids) + 0.5) / (len(ids) + 0.5)) for token, ids in holders.items()}

    promise: defaultdict[int, float] = defaultdict(float)
    for token, ids in holders.items():
        for passage_id in ids:
            promise[passage_id] += weights[token]
    best = sorted(promise, key=lambda passage_id: (-promise[passage_id], passage_id))[:wanted]
    if any(len(ids) == COMMON for ids in holders.values()):
        # Lists that were cut short can miss the passages that hold every word.
        best += postings.holding_all([terms[token] for token in holders], project.pk, wanted)
    return best, weights


def rank(passages: list[Passage], weights: dict[str, float]) -> list[Passage]:
    counts = {passage: Counter(words.tokens(passage.text)) for passage in passages}
    mean_length = max(sum(count.total() for count in counts.values()) / max(len(counts), 1), 1)
    scores = {}
    for passage, count in counts.items():
        damping = SATURATION * (1 - LENGTH_WEIGHT + LENGTH_WEIGHT * count.total() / mean_length)
        in_name = set(words.tokens(passage.document.name))
        scores[passage] = sum(
            weight * (hits / (hits + damping))
            for token, weight in weights.items()
            if (hits := count[token] + (token in in_name))
        )
    # A score of nothing means that two tokens shared a hash.
    return sorted(filter(scores.get, passages), key=lambda passage: (-scores[passage], passage.pk))


def search(project: Project, query: str, limit: int) -> dict[str, Any]:
    tokens = list(dict.fromkeys(words.tokens(query[:MAX_QUERY_CHARS])))[:MAX_QUERY_TOKENS]
    best, weights = candidates(project, tokens, max(CANDIDATES, 2 * limit))
    found = Passage.objects.filter(pk__in=best).select_related("document")
    ranked = rank(list(found.only("offset", "page", "text", "document__name")), weights)
    return {
        "results": [
            {"document_id": p.document_id, "name": p.document.name, "page": p.page, "offset": p.offset, "text": p.text}
            for p in ranked[:limit]
        ],
        "pending": Document.live().filter(project_id=project.pk, indexed=False).count(),
    }
