"""A fact is in force only while the message that stated it is in its chat's current line.

Callers hold the thread's lock, as extraction does when it writes. They must not then lock a pool: pools are locked
before threads, so that could deadlock.
"""

from django.db import transaction
from django.db.models import Q

from conversations.memory.similarity import key_terms, restates
from conversations.models import Event, Thread
from core.batching import with_pauses
from projects import memory
from projects.facts import replay
from projects.models import Fact, FactLog

MESSAGES_SEARCHED = 20
CHARS_SEARCHED = 20_000


def taught_by(thread: Thread) -> FactLog:
    return Fact.with_proposed.filter(owner_id=thread.owner_id, source_thread_id=thread.pk)


def likely_source(thread: Thread, fact: Fact) -> int:
    """Guess the message of a fact that names only its chat: the seq of the one that shares the most words, or 0.

    A current message wins a tie, even a later one, since an edit often repeats the fact.
    """
    asked, terms = thread.messages_of_all_versions().filter(event_type=Event.Type.HUMAN), key_terms(fact.content)
    earlier = asked.filter(created_at__lte=fact.created_at).reverse()[:MESSAGES_SEARCHED]
    later = asked.filter(created_at__gt=fact.created_at, is_current=True)[:MESSAGES_SEARCHED]
    scores = [
        (len(terms & key_terms(message.content["content"][:CHARS_SEARCHED])), message.is_current, -message.seq)
        for message in (*earlier, *later)
    ]
    shared, _is_current, minus_seq = max(scores, default=(0, False, 0))
    return -minus_seq if shared else 0


def was_deleted_since(fact: Fact, log: list[Fact]) -> bool:
    later = (row for row in log if row.deleted_at and row.deleted_at >= fact.created_at)
    return any(restates(fact.content, deleted.content) for deleted in later)


def keep_deleted_out(log: FactLog, in_force_before: set[str]) -> None:
    """Drop the facts that have just come back into force if they reword one that the user has deleted."""
    while True:
        rows = list(log.all())
        returned = [fact for fact in replay(rows) if fact.key not in in_force_before and was_deleted_since(fact, rows)]
        if not returned:
            return
        memory.evict(log, returned)


def follow_line(thread: Thread) -> None:
    """Retract what the messages outside the current line taught, and bring back what those inside it did."""
    facts = list(taught_by(thread))
    for fact in facts:
        if fact.source_seq is None:
            fact.source_seq = likely_source(thread, fact)
            Fact.objects.filter(pk=fact.pk).update(source_seq=fact.source_seq)
    sources = thread.events.filter(seq__in=[fact.source_seq for fact in facts if fact.source_seq])
    left = set(sources.filter(is_current=False).values_list("seq", flat=True))
    for project_id in {fact.project_id for fact in facts if fact.is_retracted != (fact.source_seq in left)}:
        log = Fact.objects.filter(Q(project=project_id) if project_id else Q(project=None, owner=thread.owner_id))
        in_force = {fact.key for fact in replay(log.all())}
        own = taught_by(thread).filter(project=project_id)
        own.filter(source_seq__in=left).update(is_retracted=True)
        own.exclude(source_seq__in=left).update(is_retracted=False)
        keep_deleted_out(log, in_force)


def trace_facts() -> None:
    """Retract the facts that older releases stored without their message, if that message was edited away."""
    untraced = Fact.objects.filter(source_seq=None).values("source_thread_id")
    edited = Thread.with_deleted.filter(pk__in=untraced, has_versions=True)
    for thread_id in with_pauses(list(edited.values_list("pk", flat=True))):
        with transaction.atomic():
            if thread := Thread.with_deleted.select_for_update(no_key=True).filter(pk=thread_id).first():
                follow_line(thread)


def unlink_facts(thread: Thread) -> None:
    """Delete an erased chat's retracted and proposed facts, and detach the rest from any new chat with its id."""
    taught_by(thread).filter(Q(is_retracted=True, deleted_at=None) | Q(is_proposed=True)).delete()
    taught_by(thread).update(source_seq=0)
