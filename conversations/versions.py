"""A thread's messages as a tree, of which one line, from a first message to a last, is current.

The journal only grows. An edited message or a new answer is appended like any other, and names the message that it
`follows`. So does the message that it replaces. Messages that follow the same one are versions of each other.

From one such message up to the next, the journal is a segment without forks, which is current or not as a whole.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Q, QuerySet, TextField
from django.db.models.fields.json import KT
from django.db.models.functions import Cast
from django.http import Http404
from django.utils import timezone
from django.utils.translation import gettext as _

from conversations import threads
from conversations.memory.queueing import queue_extraction
from conversations.memory.retraction import follow_line
from conversations.models import Event, Thread, of_another_version
from core.batching import in_batches
from core.errors import Conflict
from core.users import AuthUser
from documents.models import SourceKind

MESSAGE_ID = Cast(KT("content__id"), TextField())
# SQLite refuses a condition with a thousand parts.
SEGMENTS_PER_QUERY = 200
LINE_FIELDS = ("line_end", "has_versions", "revision", "line_revision", "summary", "summary_through")
TREE_FIELDS = ("follows", "is_current", "left_at", "created_at")


@dataclass(frozen=True)
class Fork:
    """The versions that follow one message, oldest first, each by the id of its first message."""

    after: int
    ids: list[str]
    # The current version's position counts from 1. It is one past the last if the current line ends at the fork.
    place: int

    @property
    def count(self) -> int:
        return max(len(self.ids), self.place)

    @property
    def previous(self) -> str | None:
        return self.ids[self.place - 2] if self.place > 1 else None

    @property
    def next(self) -> str | None:
        return self.ids[self.place] if self.place < len(self.ids) else None


def get_message(thread: Thread, message_id: str) -> Event:
    found = thread.messages_of_all_versions().alias(key=MESSAGE_ID).filter(key=message_id).last()
    if found is None:
        raise Http404
    return found


def replaced() -> Conflict:
    return Conflict(_("That message has been replaced by another version."))


def get_current_message(thread: Thread, message_id: str) -> Event:
    message = get_message(thread, message_id)
    if not message.is_current:
        raise replaced()
    return message


def last_seq_of(messages: QuerySet[Event]) -> int:
    return messages.values_list("seq", flat=True).last() or 0


def questions(thread: Thread) -> QuerySet[Event]:
    return thread.messages().filter(event_type=Event.Type.HUMAN)


def segment_starts(thread: Thread) -> QuerySet[Event]:
    """Return each segment's first message. With an ordering, the database would scan the journal, not the index."""
    return thread.messages_of_all_versions().filter(follows__isnull=False).order_by()


def forks_after(thread: Thread, seqs: Collection[int]) -> dict[int | None, Fork]:
    """Return the forks that follow these messages of the current line, by seq."""
    ids, places = defaultdict(list), {}
    rows = segment_starts(thread).filter(follows__in=seqs).values_list("seq", "follows", MESSAGE_ID, "is_current")
    for _seq, follows, message_id, is_current in sorted(rows):
        ids[follows].append(message_id)
        if is_current:
            places[follows] = len(ids[follows])
    forks = (Fork(seq, found, places.get(seq, len(found) + 1)) for seq, found in ids.items())
    return {fork.after: fork for fork in forks if fork.count > 1}


def forks_in_line(thread: Thread) -> list[list[Event]]:
    """For each fork on the current line, return the first message of each version, oldest first."""
    passed = Q(follows__in=segment_starts(thread).filter(is_current=True).values("follows"))
    if thread.line_end is not None:
        passed |= Q(follows=thread.line_end)
    forks = defaultdict(list)
    for message in sorted(segment_starts(thread).filter(passed), key=lambda message: (message.follows, message.seq)):
        forks[message.follows].append(message)
    return [fork for fork in forks.values() if not all(message.is_current for message in fork)]


def end_line_at(thread: Thread, seq: int) -> None:
    """Whatever follows the message `seq` becomes another version, and the facts that it taught are retracted.

    The caller holds the thread's lock. Once the new line is complete, it calls choose_summary and saves LINE_FIELDS.
    """
    if thread.summary:
        through = last_seq_of(thread.messages().filter(seq__lte=thread.summary_through))
        thread.saved_summaries.update_or_create(through=through, defaults={"text": thread.summary})
    rest = thread.messages().filter(seq__gt=seq)
    thread.events.filter(pk__in=rest.values("pk")[:1]).update(follows=seq)
    rest.filter(follows__isnull=False).update(left_at=timezone.now())
    if rest.update(is_current=False):
        thread.has_versions = True
        follow_line(thread)
    thread.line_end = seq
    thread.line_revision = thread.revision + 1  # The caller increments thread.revision.


def summarizable(thread: Thread) -> QuerySet[Event]:
    """Return the messages at which a summary may end. The last question always reaches the model verbatim."""
    return thread.messages().filter(seq__lt=last_seq_of(questions(thread)))


def choose_summary(thread: Thread) -> None:
    fitting = thread.saved_summaries.filter(through__in=summarizable(thread).values("seq"))
    latest = fitting.order_by("through").values_list("text", "through").last()
    thread.summary, thread.summary_through = latest or ("", 0)


class Segments:
    """A thread's tree of segments, each identified by its first seq."""

    def __init__(self, thread: Thread) -> None:
        self.firsts = {message.seq: message for message in segment_starts(thread).only("thread", "seq", *TREE_FIELDS)}
        self.bounds = [0, *sorted(self.firsts), thread.last_seq + 1]

    def holding(self, seq: int) -> int:
        return self.bounds[bisect_right(self.bounds, seq) - 1]

    def span(self, first: Event) -> Q:
        return Q(seq__gte=first.seq, seq__lt=self.bounds[bisect_right(self.bounds, first.seq)])

    def path_to(self, seq: int) -> list[Event]:
        """Return the segments that lead from the current line to a message outside it."""
        path = []
        while (first := self.firsts.get(self.holding(seq))) and not first.is_current:
            path.append(first)
            seq = first.follows or 0
        return path[::-1]

    def path_after(self, first: Event) -> list[Event]:
        """Return the segments after this one, taking at each fork the version that was current most recently."""
        by_age = sorted(self.firsts.values(), key=lambda each: (each.left_at or each.created_at, each.seq))
        next_after = {self.holding(each.follows or 0): each for each in by_age}
        path = []
        while first.seq in next_after:
            first = next_after[first.seq]
            path.append(first)
        return path


def fork_towards(thread: Thread, seq: int) -> int:
    """Return the seq at which the path to a message of another version leaves the current line, or 0."""
    path = Segments(thread).path_to(seq)
    return (path[0].follows or 0) if path else seq


def reclaim_uploads(thread: Thread, entered: Iterable[tuple[int, list[dict[str, str]]]]) -> None:
    """An upload that several versions share goes to the first message that has it in the current line."""
    first_seq: dict[str, int] = {}
    for seq, files in entered:
        for attached in files:
            first_seq.setdefault(attached["filename"], seq)
    elsewhere = thread.files.filter(of_another_version(), kind=SourceKind.UPLOAD).only("thread", "name")
    reclaimed = [file for file in elsewhere if file.name in first_seq]
    for file in reclaimed:
        file.message_seq = first_seq[file.name]
    thread.files.bulk_update(reclaimed, ["message_seq"], batch_size=200)


@transaction.atomic
def choose_version(user: AuthUser, thread_id: str, message_id: str) -> Thread:
    """Make this message's version current. At each later fork, take the version that was current most recently."""
    thread = threads.lock_thread(user, thread_id)
    message = get_message(thread, message_id)
    if message.is_current:
        return thread
    threads.check_idle(thread)
    segments = Segments(thread)
    path = segments.path_to(message.seq)
    path += segments.path_after(path[-1])
    fork = path[0].follows or 0
    end_line_at(thread, fork)
    for batch in in_batches(path, SEGMENTS_PER_QUERY):
        spans = Q(*map(segments.span, batch), _connector=Q.OR)
        thread.messages_of_all_versions().filter(spans, seq__gte=batch[0].seq).update(is_current=True)
    with_files = questions(thread).filter(seq__gt=fork, content__additional_kwargs__has_key="files")
    reclaim_uploads(thread, with_files.values_list("seq", "content__additional_kwargs__files"))
    choose_summary(thread)
    thread.line_end = last_seq_of(thread.messages())
    thread.revision += 1
    thread.save(update_fields=LINE_FIELDS)
    follow_line(thread)
    # Memory extraction skips messages outside the current line, so those that return may still be unread.
    if last_run := thread.runs.first():
        queue_extraction(last_run)
    return thread
