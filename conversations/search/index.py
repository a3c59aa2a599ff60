"""Adds chats to the documents' search index, and removes them.

A chat is indexed as a text file would be: its title is the name, and its messages are cut into passages. Its keys are
hashed with its owner's id, and a search checks each block against the live threads, so moving needs no index work.
"""

import time
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass

from django.db import transaction
from django.db.models import F, Q, QuerySet

from conversations.models import FIRST_PASSAGE, TITLE_PASSAGE, ChatPassage, IndexedChat, Thread
from conversations.search.message_text import texts_after
from core.background import REINDEXING, enqueue
from core.batching import with_pauses
from core.insertion import Insertion
from documents.models import PostingBlock
from documents.search import postings, words
from documents.search.index import BACKLOG_TASK_SECONDS, LANGUAGE_SAMPLE_CHARS
from documents.search.passages import split
from documents.search.term_weights import PostingsBuilder

# A batch is one transaction. It ends with the message that takes it past either limit.
BATCH_CHARS = 40_000
BATCH_MESSAGES = 400
# Only an import can bring a longer message.
MAX_INDEXED_CHARS = 1_000_000
# A search indexes missing chats itself, so the task can wait and not compete with the user's next message.
DELAY_SECONDS = 60

NEVER_INDEXED = Q(indexed=None) & ~Q(last_seq=0, title="")
CHANGED = Q(indexed__isnull=False) & ~Q(last_seq=F("indexed__through_seq"), title=F("indexed__title"))


def behind(threads: QuerySet[Thread]) -> QuerySet[Thread]:
    return threads.filter(NEVER_INDEXED | CHANGED)


@dataclass(frozen=True)
class ChatBatch:
    """The chat's row as it will be, and the unsaved rows that replace its title and its open batch."""

    chat: IndexedChat
    rows: Insertion


def open_batch_of(thread: Thread, chat: IndexedChat) -> tuple[dict[int, str], bool]:
    """Return the texts of the chat's last, unfinished batch by seq, and whether they fill it."""
    texts, chars = {}, 0
    for message, text in texts_after(thread.events.filter(seq__lte=thread.last_seq), chat.open_batch_after_seq):
        texts[message.seq] = text[:MAX_INDEXED_CHARS]
        chars += len(text)
        if chars >= BATCH_CHARS or len(texts) >= BATCH_MESSAGES:
            return texts, True
    return texts, False


def title_blocks(thread: Thread, chat: IndexedChat) -> list[PostingBlock]:
    weigher = PostingsBuilder(thread.title, chat.language)
    weigher.add_name_and_opening("")
    return postings.blocks_of(chat.pk, thread.owner_id, TITLE_PASSAGE, weigher.postings)


def next_batch(thread: Thread, before: IndexedChat) -> ChatBatch:
    chat, first = copy(before), before.open_batch_first_passage
    texts, is_full = open_batch_of(thread, chat)
    if first == FIRST_PASSAGE:
        chat.language = words.language_of(" ".join([thread.title, *texts.values()])[:LANGUAGE_SAMPLE_CHARS])
    weigher = PostingsBuilder(thread.title, chat.language)
    passages: list[ChatPassage] = []
    for seq, text in texts.items():
        for start, end in split(text, []):
            weigher.add_passage(len(passages), text[start:end])
            passages.append(ChatPassage(chat_id=chat.pk, number=first + len(passages), seq=seq, start=start, end=end))

    chat.title, chat.through_seq, chat.passage_count = thread.title, thread.last_seq, first + len(passages)
    if is_full:
        chat.through_seq = chat.open_batch_after_seq = max(texts)
        chat.open_batch_first_passage = chat.passage_count
    blocks = postings.blocks_of(chat.pk, thread.owner_id, first, weigher.postings)
    return ChatBatch(chat, Insertion(passages, title_blocks(thread, chat) + blocks))


def drop_from(chat: IndexedChat, first_passage: int) -> None:
    PostingBlock.objects.filter(file_id=chat.pk, first_passage__gte=first_passage).delete()
    ChatPassage.objects.filter(chat_id=chat.pk, number__gte=first_passage).delete()


def lock(thread: Thread) -> bool:
    """Lock the thread. Return False if it has been purged, even if a new thread has its id."""
    row = Thread.with_deleted.filter(pk=thread.pk, created_at=thread.created_at, is_deleted=False)
    return bool(row.select_for_update(no_key=True).values_list("pk"))


def index_next_batch(thread_id: str) -> bool:
    """Index one more batch of the thread, and return whether any may remain."""
    thread = behind(Thread.objects.filter(pk=thread_id)).select_related("indexed").defer("summary", "metadata").first()
    if thread is None:
        return False
    stored: IndexedChat | None = getattr(thread, "indexed", None)
    before = stored or IndexedChat(thread_id=thread.pk)
    batch = next_batch(thread, before)
    progress = IndexedChat.objects.filter(thread=thread).values_list("pk", "through_seq", "title")
    with transaction.atomic():
        if not lock(thread) or progress.first() != (stored and (stored.pk, stored.through_seq, stored.title)):
            return True  # Someone else indexed or deleted it meanwhile.
        if stored:
            PostingBlock.objects.filter(file_id=stored.pk, first_passage=TITLE_PASSAGE).delete()
            drop_from(stored, stored.open_batch_first_passage)
        batch.chat.save(force_insert=not stored)
        batch.rows.save()
    return batch.chat.through_seq < thread.last_seq


def catch_up(threads: QuerySet[Thread], seconds: float) -> bool:
    """Index the threads that are behind, the latest first, and return whether the time was enough."""
    deadline = time.monotonic() + seconds
    waiting = list(behind(threads).order_by("-updated_at").values_list("pk", flat=True))

    def batches() -> Iterator[str]:
        while waiting and time.monotonic() < deadline:
            yield waiting[0]

    for thread_id in with_pauses(batches()):
        if not index_next_batch(thread_id):
            del waiting[0]
    return not waiting


def queue(owner_id: str, delay: float = DELAY_SECONDS) -> None:
    enqueue("conversations.tasks.index_chats", owner_id, lane=REINDEXING, delay=delay)


def index_chats(owner_id: str) -> None:
    """Index for a short time and then queue the rest, so that other tasks can run in between."""
    if not catch_up(Thread.objects.filter(owner_id=owner_id), BACKLOG_TASK_SECONDS):
        queue(owner_id, delay=0)


def queue_backlog(threads: QuerySet[Thread] | None = None) -> None:
    """Queue every chat that is behind. After an upgrade, that includes those that were never indexed."""
    waiting = behind(Thread.objects.all() if threads is None else threads)
    for owner_id in list(waiting.order_by().values_list("owner_id", flat=True).distinct()):
        queue(owner_id, delay=0)


def drop_later_batches(thread: Thread) -> None:
    """Before a long chat is deleted, take all but its first batch out of the index, one transaction for each.

    The last batch goes first, so if the chat is restored after all, indexing carries on where they now stop.
    """
    row = IndexedChat.objects.filter(thread=thread)
    later_batches = PostingBlock.objects.filter(file_id__in=row.values("pk"), first_passage__gt=FIRST_PASSAGE)
    last_first = later_batches.order_by("-first_passage").values_list("first_passage", flat=True).distinct()
    for first in with_pauses(list(last_first)):
        with transaction.atomic():
            if lock(thread) and (chat := row.filter(passage_count__gt=first).first()):
                drop_from(chat, first)
                chat.through_seq = chat.open_batch_after_seq = chat.passages.get(number=first - 1).seq
                chat.passage_count = chat.open_batch_first_passage = first
                chat.save()


def forget(thread: Thread) -> None:
    """Take the chat out of the index. The caller holds the thread's lock."""
    row = IndexedChat.objects.filter(thread=thread)
    PostingBlock.objects.filter(file_id__in=row.values("pk")).delete()
    row.delete()


def reindex(thread: Thread) -> None:
    drop_later_batches(thread)
    with transaction.atomic():
        if lock(thread):
            forget(thread)
    while index_next_batch(thread.pk):
        pass
