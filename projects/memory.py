"""The facts remembered for a project (`project_id`) or for a person (`project_id=None`)."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Q, prefetch_related_objects
from django.http import Http404
from django.utils import timezone
from django.utils.translation import gettext as _

from core.errors import Conflict, Forbidden, Unprocessable
from core.users import AuthUser
from projects import activity, services
from projects.access import Access, get_project, lock_project
from projects.activity import Kind
from projects.facts import MAX_FACTS, MAX_RENDERED_BYTES, as_bullet, newest_that_fit, render, replay
from projects.models import Fact, FactLog, PersonalMemory, Project

MAX_FACT_CHARS = 300
# Every run reads a pool's whole log, so only this many replaced, repeated or retracted facts are kept.
MAX_PAST_FACTS = 200

Pool = Project | PersonalMemory


@dataclass(frozen=True)
class Change:
    """Add `content`, retire the fact with the public id `replaces`, or both."""

    content: str | None = None
    replaces: str | None = None
    source_seq: int = 0
    is_retracted: bool = False


@dataclass(frozen=True)
class Usage:
    """How full a pool is. It has two limits, and the length of its facts decides which one is met first."""

    facts: int
    bytes: int
    bytes_bind: bool
    max_facts: int = MAX_FACTS
    max_bytes: int = MAX_RENDERED_BYTES


def get_pool(user: AuthUser, project_id: str | None) -> Pool:
    if project_id:
        return get_project(user, project_id, Access.READ)
    try:
        return PersonalMemory.objects.get(pk=user.pk)
    except PersonalMemory.DoesNotExist:
        return PersonalMemory(owner=user)


def facts_in_force(user: AuthUser, project_id: str | None) -> tuple[list[Fact], list[Fact]]:
    """Return the user's personal facts and the project's, from one query."""
    personal = Q(owner=user, project=None)
    log = list(Fact.objects.filter(personal | Q(project=project_id) if project_id else personal))
    return (
        newest_that_fit(replay(fact for fact in log if not fact.project_id)),
        newest_that_fit(replay(fact for fact in log if fact.project_id)),
    )


def lock_pool(user: AuthUser, project_id: str | None, access: Access = Access.EDIT) -> Pool:
    if project_id:
        return lock_project(user, project_id, access)
    return PersonalMemory.objects.select_for_update().get_or_create(owner=user)[0]


def record_change(pool: Pool, user: AuthUser, kind: Kind) -> None:
    """The entry leaves out the fact's text, which must be gone once the fact is erased."""
    if isinstance(pool, Project):
        activity.record(pool, user, kind)


def with_authors(facts: list[Fact]) -> list[Fact]:
    prefetch_related_objects(facts, "owner")
    return facts


def usage_of(facts: Sequence[Fact]) -> Usage:
    """`bytes_bind` is true if, at the average length of these facts, the byte limit is reached before the count."""
    size = len(render(facts).encode())
    lines = sum(len(f"\n{as_bullet(fact)}".encode()) for fact in facts)
    size_when_full = size - lines + lines * MAX_FACTS / max(len(facts), 1)
    return Usage(len(facts), size, bytes_bind=size_when_full > MAX_RENDERED_BYTES)


def fact_or_404(facts: Sequence[Fact], fact_id: str) -> Fact:
    fact = next((fact for fact in facts if fact.public_id == fact_id), None)
    if fact is None:
        raise Http404
    return fact


def rows_stating(log: FactLog, keys: Collection[str]) -> FactLog:
    return log.filter(pk__in=[row.pk for row in log.all() if row.key in keys])


def is_shared(pool: Pool) -> bool:
    """In a shared pool, a fact that another displaces can be restored, since it may be someone else's."""
    return isinstance(pool, Project) and pool.is_shared


def mark_deleted(log: FactLog, facts: Sequence[Fact]) -> None:
    rows_stating(log, {fact.key for fact in facts}).update(deleted_at=timezone.now())


def soft_delete(pool: Pool, fact_id: str) -> Fact:
    """Keep the fact's rows, so that it can be restored and is not extracted again from an earlier message."""
    fact = fact_or_404(pool.facts(), fact_id)
    mark_deleted(pool.fact_log(), [fact])
    pool.facts_dropped = 0
    pool.save(update_fields=["facts_dropped"])
    return fact


def deleted_facts(pool: Pool) -> list[Fact]:
    """Return the facts that were deleted or promoted and not stated again, the latest first."""
    log = list(pool.fact_log())
    in_force = {fact.key for fact in replay(log)}
    deleted = {row.key: row for row in log if row.deleted_at and row.key not in in_force}
    return sorted(deleted.values(), key=lambda fact: fact.deleted_at or fact.created_at, reverse=True)


@transaction.atomic
def set_extraction(user: AuthUser, project_id: str | None, *, enabled: bool) -> Pool:
    pool = lock_pool(user, project_id)
    if pool.memory_enabled != enabled:
        pool.memory_enabled = enabled
        pool.memory_revision += 1
        pool.save(update_fields=["memory_revision", "memory_enabled"])
        record_change(pool, user, Kind.SETTINGS)
    return pool


def one_fact(sent: str) -> str:
    if not 0 < len(content := " ".join(sent.split())) <= MAX_FACT_CHARS:
        raise Unprocessable(_("A fact has 1 to %(limit)d characters.") % {"limit": MAX_FACT_CHARS})
    return content


def write_by_hand(user: AuthUser, pool: Pool, content: str, server: str = "") -> None:
    """Refuse a fact that does not fit, since making room would drop others that the user has not chosen."""
    facts, new = pool.facts(), rows_for(user, pool, [Change(content)], source_thread_id=None, server=server)
    if any(fact.key == content.casefold() for fact in facts):
        return
    if len(newest_that_fit(facts + new)) <= len(facts):
        raise Conflict(_("Memory is full. Delete a fact or shorten this one."))
    apply_changes(user, pool, [Change(content)], source_thread_id=None, server=server)


@transaction.atomic
def add_fact(user: AuthUser, project_id: str | None, content: str) -> Pool:
    pool = lock_pool(user, project_id)
    write_by_hand(user, pool, one_fact(content))
    record_change(pool, user, Kind.FACT_ADDED)
    return pool


@transaction.atomic
def edit_fact(user: AuthUser, project_id: str | None, fact_id: str, content: str) -> Pool:
    """The new wording is a new fact of the user's. The old one can be restored, like any that was removed."""
    pool = lock_pool(user, project_id)
    old, content = fact_or_404(pool.facts(), fact_id), one_fact(content)
    if content != old.content:
        soft_delete(pool, fact_id)
        write_by_hand(user, pool, content, old.server)
        record_change(pool, user, Kind.FACT_EDITED)
    return pool


@transaction.atomic
def delete_fact(user: AuthUser, project_id: str | None, fact_id: str) -> Pool:
    pool = lock_pool(user, project_id)
    soft_delete(pool, fact_id)
    record_change(pool, user, Kind.FACT_REMOVED)
    return pool


@transaction.atomic
def promote_fact(user: AuthUser, project_id: str, fact_id: str, *, expected_instructions: str) -> Project:
    project = lock_project(user, project_id, Access.EDIT)
    fact = soft_delete(project, fact_id)
    instructions = "\n".join(filter(None, [project.instructions.rstrip(), f"- {fact.content}"]))
    return services.update_project(
        user, project_id, instructions=instructions, expected_instructions=expected_instructions
    )


@transaction.atomic
def restore_fact(user: AuthUser, project_id: str | None, fact_id: str) -> Pool:
    pool = lock_pool(user, project_id)
    fact = fact_or_404(list(pool.fact_log().exclude(deleted_at=None)), fact_id)
    rows_stating(pool.fact_log(), {fact.key}).update(deleted_at=None)
    if all(other.key != fact.key for other in pool.facts()):
        # The fact was replaced, retracted or evicted meanwhile, so restoring it counts as stating it now.
        evict(pool.fact_log(), [fact])
        change = Change(fact.content)
        apply_changes(fact.owner, pool, [change], source_thread_id=fact.source_thread_id, server=fact.server)
    trim(pool)
    record_change(pool, user, Kind.FACT_ADDED)
    return pool


@transaction.atomic
def erase_deleted_facts(user: AuthUser, project_id: str | None, *, deleted_by: datetime) -> Pool:
    """An erased fact no longer blocks its own re-extraction, so `learns_since` shuts out all earlier messages."""
    pool = lock_pool(user, project_id, Access.ADMINISTER)
    log = pool.fact_log()
    latest = log.filter(deleted_at__lte=deleted_by).order_by("deleted_at").values_list("deleted_at", flat=True).last()
    if latest:
        in_force, earlier = [fact.pk for fact in replay(log)], log.filter(created_at__lte=latest)
        earlier.exclude(pk__in=in_force).exclude(deleted_at__gt=deleted_by).delete()
        earlier.update(replaces="")
        pool.learns_since = latest
        pool.save(update_fields=["learns_since"])
    return pool


def erase_expired_facts(user: AuthUser, deleted_by: datetime) -> None:
    own_pools = Q(owner=user, project=None) | Q(project__in=Project.objects.filter(owner=user))
    expired = Fact.objects.filter(own_pools, deleted_at__lte=deleted_by)
    for project_id in set(expired.values_list("project_id", flat=True)):
        with suppress(Http404, Forbidden):
            erase_deleted_facts(user, project_id, deleted_by=deleted_by)


def evict(log: FactLog, facts: Sequence[Fact]) -> None:
    """Blank the facts' text but keep `replaces`, so that the facts which they replaced do not return."""
    rows_stating(log.filter(is_retracted=False, deleted_at=None), {fact.key for fact in facts}).update(content="")
    log.filter(content="", replaces="").delete()


def trim(pool: Pool) -> None:
    """Bring a pool that the caller has locked within its limits."""
    in_force = replay(pool.fact_log())
    kept = newest_that_fit(in_force)
    if oldest := in_force[: len(in_force) - len(kept)]:
        (mark_deleted if is_shared(pool) else evict)(pool.fact_log(), oldest)
        pool.facts_dropped += len(oldest)
        pool.save(update_fields=["facts_dropped"])
    past = pool.fact_log().filter(deleted_at=None).exclude(pk__in=[fact.pk for fact in kept])
    pool.fact_log().filter(pk__in=list(past.reverse().values_list("pk", flat=True)[MAX_PAST_FACTS:])).delete()


def rows_for(
    author: AuthUser | None, pool: Pool, changes: Sequence[Change], *, source_thread_id: str | None, server: str
) -> list[Fact]:
    """Return an unsaved row for each change that says something."""
    by_id, now = {row.public_id: row for row in pool.fact_log()}, timezone.now()
    project = pool if isinstance(pool, Project) else None
    new: list[Fact] = []
    for order, change in enumerate(changes):
        row = Fact(owner=author, project=project, created_at=now + timedelta(microseconds=order))
        row.content = " ".join((change.content or "").split())
        row.source_thread_id, row.source_seq = source_thread_id, change.source_seq
        row.is_retracted, row.server = change.is_retracted, server
        if (old := by_id.get(change.replaces or "")) and old.key != row.key:
            row.replaces = old.content
        if (row.content or row.replaces) and len(row.content) <= MAX_FACT_CHARS:
            new.append(row)
    return new


def replaced_for_good(log: list[Fact], new: list[Fact]) -> list[Fact]:
    """Leave out what its own author has corrected in a message, since editing that message brings it back."""
    after = {fact.key for fact in replay(log + new)}
    undoable = {(row.owner_id, row.replaces.casefold()) for row in new if row.source_seq}
    return [fact for fact in replay(log) if fact.key not in after and (fact.owner_id, fact.key) not in undoable]


def apply_changes(
    author: AuthUser | None, pool: Pool, changes: Sequence[Change], *, source_thread_id: str | None, server: str = ""
) -> int:
    """Write extracted changes into a pool that the caller has locked, and count the facts added."""
    log, new = list(pool.fact_log()), rows_for(author, pool, changes, source_thread_id=source_thread_id, server=server)
    # A correction that does not fit the limits must not remove the fact that it corrects. Keeping that fact
    # can push out another correction, so repeat until nothing changes.
    while True:
        kept = newest_that_fit(replay(log + new))
        keys = {fact.key for fact in kept}
        lost = [row for row in new if row.content and row.replaces and not row.is_retracted and row.key not in keys]
        if not lost:
            break
        lost[0].replaces = ""
    Fact.objects.bulk_create(new)
    if is_shared(pool):
        mark_deleted(pool.fact_log(), replaced_for_good(log, new))
    trim(pool)
    return sum(row in kept for row in new)
