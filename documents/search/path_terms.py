"""Updates the search terms of a document's path after a rename or a move, without reading its text again."""

import time

from django.db import transaction

from core.background import enqueue
from core.batching import with_pauses
from documents.models import BULKY_FIELDS, Document, Passage, PostingBlock
from documents.search import postings, words
from documents.search.index import LANGUAGE_SAMPLE_CHARS
from documents.search.term_weights import strengths_in_path

TASK_SECONDS = 2


def language_of(document: Document) -> str:
    """A large file has no recorded language until its last batch is indexed."""
    if document.indexed:
        return document.index_language
    opening = Passage.objects.filter(file_id=document.pk, offset__lt=LANGUAGE_SAMPLE_CHARS).order_by("number")
    return words.language_of("".join(opening.values_list("text", flat=True))[:LANGUAGE_SAMPLE_CHARS])


def relabel(document: Document) -> None:
    """Replace the postings of the old path with those of the new one. The caller has locked the document's row."""
    blocks = PostingBlock.objects.filter(file_id=document.pk, first_passage=0)
    packed_by_id = {pk: bytes(packed) for pk, packed in blocks.values_list("pk", "postings")}
    if not Passage.objects.filter(file_id=document.pk).exists():
        return  # Indexing has yet to begin, and will use the new path.
    for pk, packed in packed_by_id.items():
        rest = postings.without_name(packed)
        if rest is None:
            blocks.filter(pk=pk).delete()
        elif rest != packed:
            blocks.filter(pk=pk).update(postings=rest)
    strengths = strengths_in_path(document.path, language_of(document))
    by_term = {term: ([postings.NAME], bytearray([strength])) for term, strength in strengths.items()}
    PostingBlock.objects.bulk_create(postings.blocks_of(document.pk, document.home_id, 0, by_term))


def relabel_moved(owner_id: str, seconds: float = TASK_SECONDS) -> None:
    """Relabel the user's moved documents for up to `seconds`, and queue a task for the rest."""
    waiting = Document.objects.filter(owner_id=owner_id, label_due=True)
    deadline = time.monotonic() + seconds
    for document_id in with_pauses(iter(waiting.values_list("pk", flat=True).first, None)):
        if time.monotonic() > deadline:
            return enqueue("documents.tasks.relabel", owner_id, lane=owner_id)
        with transaction.atomic():
            row = waiting.filter(pk=document_id)
            if document := row.select_for_update().defer(*BULKY_FIELDS).first():
                relabel(document)
                row.update(label_due=False)
    return None
