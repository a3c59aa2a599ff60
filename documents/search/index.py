"""Putting files into the search index, and taking them out."""

import logging
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from core.background import REINDEXING, enqueue
from core.batching import with_pauses
from core.insertion import Insertion
from documents.models import BULKY_FIELDS, Passage, PostingBlock, StoredFile, TextSource, TextStatus, stored_file_model
from documents.search import postings, words
from documents.search.passages import PassageContext, split
from documents.search.term_weights import PostingsBuilder
from documents.text.slices import page_at, read_slice

logger = logging.getLogger(__name__)

# Each transaction indexes this much, so that a huge text does not hold SQLite's write lock for long.
BATCH_CHARS = 1_000_000
LANGUAGE_SAMPLE_CHARS = 16_000
BACKLOG_TASK_SECONDS = 5


@dataclass(frozen=True)
class Batch:
    rows: Insertion
    # The file's fields that change with this batch. Only the last batch changes any.
    changes: dict[str, Any]

    def save(self) -> None:
        self.rows.save()


def batch_of(file: StoredFile, text: str, language: str, previous: Passage | None = None) -> Batch:
    """Build the unsaved rows for `text`, the part of the file's text that follows the passage `previous`."""
    start = previous.end if previous else 0
    first_number = previous.number + 1 if previous else 0
    is_last = start + len(text) >= file.text_chars
    context = PassageContext(file, text, previous)
    # A file without text gets one empty passage, and is found by its name.
    spans = list(split(text, [page - start for page in file.text_pages], context.headings)) or [(0, 0)]
    if not is_last:
        spans.pop()  # The end of the slice cut the last passage short, so leave it to the next batch.
    builder = PostingsBuilder(file.path, language, is_converted=file.text_source == TextSource.CONVERTED)
    passages = []
    for place, (begin, end) in enumerate(spans):
        headings_inside = context.advance_to(begin, end)
        passage = Passage(
            file_id=file.pk,
            number=first_number + place,
            offset=start + begin,
            page=page_at(file, start + begin),
            section=context.section,
            table_header=context.table_header_at(begin),
            text=text[begin:end],
        )
        builder.add_passage(
            place,
            passage.text,
            section=passage.section,
            table_header=passage.table_header,
            headings_inside=headings_inside,
        )
        passages.append(passage)
    if previous is None:
        builder.add_name_and_opening(text)
    finished = {
        "indexed": True,
        "index_scope": file.home_id,
        "index_language": language,
        "passage_count": first_number + len(passages),
    }
    blocks = postings.blocks_of(file.pk, file.home_id, first_number, builder.postings)
    return Batch(Insertion(passages, blocks), finished if is_last else {})


def index_at_once(file: StoredFile, text: str) -> Batch:
    """Mark a new, unsaved row with a short text as indexed. The caller saves the batch with the row."""
    batch = batch_of(file, text, words.language_of(text[:LANGUAGE_SAMPLE_CHARS]))
    for field, value in batch.changes.items():
        setattr(file, field, value)
    return batch


def first_batch(file: StoredFile, text: Path) -> Batch:
    """Index the start of a new text before it replaces the old one, so that the file never drops out of search."""
    with text.open(encoding="utf-8", newline="") as lines:
        opening = lines.read(BATCH_CHARS)
    return batch_of(file, opening, words.language_of(opening[:LANGUAGE_SAMPLE_CHARS]))


def awaiting_index(model: type[StoredFile]) -> QuerySet[StoredFile]:
    return model.live().filter(indexed=False).exclude(text_status=TextStatus.PENDING)


def index_next_batch(model: type[StoredFile], file_id: str) -> bool:
    """Index one more stretch of the file, and say whether any remains."""
    waiting = awaiting_index(model).filter(pk=file_id)
    file = waiting.first()
    if file is None:
        return False
    same_text = waiting.filter(text_status=file.text_status, text_name=file.text_name)
    last_first = Passage.objects.filter(file_id=file_id).order_by("-number")
    previous = last_first.first()
    try:
        language = words.language_of(read_slice(file, 0, LANGUAGE_SAMPLE_CHARS))
        text = read_slice(file, previous.end if previous else 0, BATCH_CHARS)
    except FileNotFoundError:
        logger.warning("The text of %s is lost. It is not searched until it is read or uploaded again", file_id)
        same_text.update(index_scope="")  # This stops search from reporting the file as being rebuilt.
        return False
    batch = batch_of(file, text, language, previous)
    with transaction.atomic():
        unchanged = same_text.select_for_update().defer(*BULKY_FIELDS).first()
        if not unchanged or unchanged.path != file.path or last_first.first() != previous:
            return True  # Someone else indexed this stretch, withdrew the text or moved the file meanwhile.
        batch.save()
        if batch.changes:
            waiting.update(**batch.changes)
    return not batch.changes


def index_file(model_label: str, file_id: str) -> None:
    """Index one batch, and queue the next."""
    model = stored_file_model(model_label)
    if index_next_batch(model, file_id) and (file := model.rows().filter(pk=file_id).only("owner_id").first()):
        enqueue("documents.tasks.index_file", model_label, file_id, lane=file.owner_id)


def index_backlog(model_label: str, from_id: str = "") -> None:
    """Index all waiting files, as after an upgrade. The task requeues itself often, so that other tasks can run."""
    model, deadline = stored_file_model(model_label), time.monotonic() + BACKLOG_TASK_SECONDS
    waiting = awaiting_index(model).order_by("pk").values_list("pk", flat=True)
    file_id = waiting.filter(pk__gte=from_id).first()
    while file_id and time.monotonic() < deadline:
        if not index_next_batch(model, file_id):
            file_id = waiting.filter(pk__gt=file_id).first()
    if file_id:
        enqueue("documents.tasks.index_backlog", model_label, file_id, lane=REINDEXING)


def forget(file: StoredFile) -> None:
    """Take the file out of the index. The caller holds the lock on its row."""
    type(file).rows().filter(pk=file.pk).update(indexed=False)
    Passage.objects.filter(file_id=file.pk).delete()
    PostingBlock.objects.filter(file_id=file.pk).delete()


def drop_later_batches(row: QuerySet[StoredFile]) -> None:
    """Before a large file is deleted, take all but its first batch out of the index, one transaction for each.

    Batches are removed from the end. If the file is not deleted after all, indexing resumes after the last one left.
    """
    later_batches = PostingBlock.objects.filter(file_id__in=row.values("pk"), first_passage__gt=0)
    last_first = later_batches.order_by("-first_passage").values_list("file_id", "first_passage").distinct()
    for file_id, first_passage in with_pauses(list(last_first)):
        with transaction.atomic():
            if row.update(indexed=False):
                Passage.objects.filter(file_id=file_id, number__gte=first_passage).delete()
                PostingBlock.objects.filter(file_id=file_id, first_passage__gte=first_passage).delete()


def reindex(model: type[StoredFile], file_id: str) -> None:
    row = model.rows().filter(pk=file_id)
    drop_later_batches(row)
    with transaction.atomic():
        if file := row.select_for_update().only("pk").first():
            forget(file)
    while index_next_batch(model, file_id):
        pass
