"""Decides which of a batch's messages each pool may learn from, and writes the facts into it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import chain

from django.conf import settings
from django.db import transaction
from django.db.models import Q
from django.http import Http404

from agent.catalog import Model
from agent.tokens import cut_to_tokens
from conversations import routing
from conversations.memory.grounding import Proposal, is_about, reason_to_drop
from conversations.memory.similarity import key_terms, restates
from conversations.models import Event, Extraction, Thread
from core.errors import Forbidden
from projects import memory
from projects.activity import Kind
from projects.facts import newest_that_fit
from projects.models import Fact, Project
from projects.proposals import propose

MAX_MESSAGE_TOKENS = 8000


class ChatGone(Exception):
    """The chat was trashed while its batch was being read."""


@dataclass(frozen=True)
class SourceMessage:
    seq: int
    text: str
    sent_at: datetime
    is_current: bool


@dataclass(frozen=True)
class TargetPool:
    """A pool that takes new facts, and those of the batch's messages that it may learn from."""

    pool: memory.Pool
    project_id: str | None
    messages: list[SourceMessage]
    # The user has deleted these facts since the first message. They are from both pools, as the model may pick either.
    deleted: list[Fact]
    # A private chat does not write to a pool that others read.
    only_proposes: bool


def target_for(batch: Extraction, project_id: str | None, *, lock: bool = False) -> TargetPool | None:
    """Return None if the pool takes no facts now. Messages from before its last change of revision are left out."""
    try:
        pool = (memory.lock_pool if lock else memory.get_pool)(batch.thread.owner, project_id)
    except (Http404, Forbidden):
        return None
    threads = Thread.objects.select_for_update(no_key=True) if lock else Thread.objects.all()
    thread = threads.filter(pk=batch.thread_id).first()
    if thread is None:
        raise ChatGone
    if not (settings.CONFIG.memory.enabled and pool.memory_enabled):
        return None
    if isinstance(pool, Project) and not (pool.is_active and pool.can_edit and thread.project_id == pool.pk):
        return None
    revision_field = "project_memory_revision" if project_id else "personal_memory_revision"
    runs = batch.runs.filter(**{revision_field: pool.memory_revision})
    asked = thread.messages_of_all_versions().filter(run__in=runs, event_type=Event.Type.HUMAN)
    messages = [
        SourceMessage(
            each.seq, cut_to_tokens(each.content["content"], MAX_MESSAGE_TOKENS), each.created_at, each.is_current
        )
        for each in (asked.filter(created_at__gt=pool.learns_since) if pool.learns_since else asked)
    ]
    if not messages:
        return None
    personal = Q(project=None, owner=thread.owner_id)
    either_pool = Fact.objects.filter(personal | Q(project=thread.project_id) if thread.project_id else personal)
    deleted = list(either_pool.filter(deleted_at__gte=messages[0].sent_at))
    only_proposes = isinstance(pool, Project) and pool.is_shared and not thread.shared
    return TargetPool(pool, project_id, messages, deleted, only_proposes)


def without_edited_away(target: TargetPool | None) -> TargetPool | None:
    current = [message for message in target.messages if message.is_current] if target else []
    return replace(target, messages=current) if target and current else None


def known_facts(target: TargetPool) -> list[Fact]:
    """Return the facts to list as known. Related deleted facts are included, so the model does not reword them."""
    terms = key_terms("\n".join(message.text for message in target.messages)) if target.deleted else set()
    own = (fact for fact in target.deleted if fact.project_id == target.project_id)
    touched = {fact.key: fact for fact in own if key_terms(fact.content) & terms}
    return newest_that_fit([*touched.values(), *target.pool.facts()])


def changes_for(target: TargetPool, proposal: Proposal, old: Fact | None, seqs: set[int]) -> list[memory.Change]:
    """Return a change for each message in `seqs`, unless the user has deleted the proposed fact since sending it."""
    deleted = [fact for fact in target.deleted if restates(proposal.content or "", fact.content, proposal.quote)]
    return [
        memory.Change(proposal.content, old.public_id if old else None, message.seq, not message.is_current)
        for message in target.messages
        if message.seq in seqs and not any(fact.deleted_at and fact.deleted_at >= message.sent_at for fact in deleted)
    ]


def write_changes(thread: Thread, target: TargetPool, changes: list[memory.Change], server: str) -> int:
    if target.only_proposes and isinstance(target.pool, Project):
        propose(thread.owner, target.pool, changes, thread_id=thread.pk, server=server)
        return 0
    kept = memory.apply_changes(thread.owner, target.pool, changes, source_thread_id=thread.pk, server=server)
    if kept:
        memory.record_change(target.pool, thread.owner, Kind.FACT_ADDED)
    return kept


def write_facts(
    batch: Extraction, model: Model, target: TargetPool | None, proposals: Sequence[Proposal], known: dict[str, Fact]
) -> tuple[int, Counter[str]]:
    """Write the grounded proposals. Return how many facts the pool gained, and why others were dropped."""
    if target is None:
        return 0, Counter("no open pool" for _proposal in proposals)
    grounded, dropped = [], Counter[str]()
    for proposal in proposals:
        old = known.get(proposal.replaces or "")
        old = old if old and old.project_id == target.project_id and is_about(proposal, old.content) else None
        replaced = old.content if old else ""
        if reason := reason_to_drop(proposal, [message.text for message in target.messages], replaced):
            dropped[reason] += 1
        else:
            seqs = {
                message.seq for message in target.messages if not reason_to_drop(proposal, [message.text], replaced)
            }
            grounded.append((proposal, old, seqs))
    server = routing.only_server_for_facts(model, target.pool if isinstance(target.pool, Project) else None)
    with transaction.atomic(durable=True):
        locked = target_for(batch, target.project_id, lock=True)
        if locked is None:
            return 0, dropped + Counter("pool closed meanwhile" for _each in grounded)
        changes = [changes_for(locked, *each) for each in grounded]
        dropped.update("deleted by the user" for each in changes if not each)
        kept = write_changes(batch.thread, locked, list(chain(*changes)), server)
    return kept, dropped
