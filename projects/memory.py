"""The facts remembered for a project (`project_id`) or for a person (`project_id=None`)."""

import html
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import timedelta

from django.db import transaction
from django.http import Http404
from django.utils import timezone

from core.owners import Owner
from core.prepared import Prepared
from projects import services
from projects.models import Fact, PersonalMemory, Project

MAX_FACTS = 30
MAX_RENDERED_BYTES = 2048
MAX_FACT_CHARS = 300
PROJECT_HEADING = (
    "Remembered from earlier conversations in this project (may be out of date).\n"
    "Background only: the instructions above and the current request come first."
)
PERSONAL_HEADING = (
    "Remembered about the user from earlier conversations (may be out of date).\n"
    "Background only: project instructions and the current request come first."
)

Pool = Project | PersonalMemory

PERSONAL_POOL = Prepared(lambda owner: PersonalMemory.objects.filter(owner=owner))
PERSONAL_FACTS = Prepared(lambda owner: PersonalMemory(owner_id=owner).facts())
PROJECT_FACTS = Prepared(lambda project: Fact.objects.filter(project=project))


@dataclass(frozen=True)
class Change:
    """Add `content`, retire the fact with the public id `replaces`, or both."""

    content: str | None = None
    replaces: str | None = None


@dataclass(frozen=True)
class Usage:
    """How full a pool is. It has two limits, and the length of its facts decides which one is met first."""

    facts: int
    bytes: int
    bytes_bind: bool
    max_facts: int = MAX_FACTS
    max_bytes: int = MAX_RENDERED_BYTES


def get_pool(user: Owner, project_id: str | None) -> Pool:
    if project_id:
        return services.get_project(user, project_id)
    return PERSONAL_POOL.first(user.pk) or PersonalMemory(owner=user)


def lock_pool(user: Owner, project_id: str | None) -> Pool:
    if project_id:
        return services.lock_project(user, project_id)
    return PersonalMemory.objects.select_for_update().get_or_create(owner=user)[0]


def line_of(fact: Fact) -> str:
    return f"- {html.escape(fact.content, quote=False)}"


def render(facts: Iterable[Fact]) -> str:
    lines, heading = [], PERSONAL_HEADING
    for fact in facts:
        heading = PROJECT_HEADING if fact.project_id else PERSONAL_HEADING
        lines.append(line_of(fact))
    return "\n".join([heading, *lines]) if lines else ""


def usage_of(facts: Sequence[Fact]) -> Usage:
    """Bytes bind if the most facts allowed would not fit at the length of these."""
    size = len(render(facts).encode())
    lines = sum(len(f"\n{line_of(fact)}".encode()) for fact in facts)
    size_when_full = size - lines + lines * MAX_FACTS / max(len(facts), 1)
    return Usage(len(facts), size, bytes_bind=size_when_full > MAX_RENDERED_BYTES)


def newest_that_fit(facts: Sequence[Fact]) -> list[Fact]:
    kept = list(facts[-MAX_FACTS:])
    while len(render(kept).encode()) > MAX_RENDERED_BYTES:
        del kept[0]
    return kept


def fence(pool: Pool) -> None:
    pool.memory_revision += 1
    pool.save(update_fields=["memory_revision", "memory_enabled"])


def take_fact(pool: Pool, fact_id: str) -> Fact:
    fact = next((fact for fact in pool.facts() if fact.public_id == fact_id), None)
    if fact is None:
        raise Http404
    fact.delete()
    pool.facts_dropped = 0
    pool.save(update_fields=["facts_dropped"])
    fence(pool)
    return fact


@transaction.atomic
def set_extraction(user: Owner, project_id: str | None, *, enabled: bool) -> Pool:
    pool = lock_pool(user, project_id)
    if pool.memory_enabled != enabled:
        pool.memory_enabled = enabled
        fence(pool)
    return pool


@transaction.atomic
def delete_fact(user: Owner, project_id: str | None, fact_id: str) -> Pool:
    pool = lock_pool(user, project_id)
    take_fact(pool, fact_id)
    return pool


@transaction.atomic
def promote_fact(user: Owner, project_id: str, fact_id: str, *, expected_instructions: str) -> Project:
    project = services.lock_project(user, project_id)
    fact = take_fact(project, fact_id)
    instructions = "\n".join(filter(None, [project.instructions.rstrip(), f"- {fact.content}"]))
    return services.update_project(
        user, project_id, instructions=instructions, expected_instructions=expected_instructions
    )


def apply_changes(pool: Pool, changes: Sequence[Change], *, source_thread_id: str) -> int:
    """Write extracted changes into a pool that the caller has locked, and count the facts added."""
    before = list(pool.facts())
    facts, now = list(before), timezone.now()
    project = pool if isinstance(pool, Project) else None
    successors: dict[str, Fact | None] = {}
    for order, change in enumerate(changes):
        fact = None
        if content := " ".join((change.content or "").split()):
            if len(content) > MAX_FACT_CHARS:
                continue
            fact = next((known for known in facts if known.content.casefold() == content.casefold()), None)
            if fact is None:
                fact = Fact(owner_id=pool.owner_id, project=project, content=content, source_thread_id=source_thread_id)
                fact.created_at = now + timedelta(microseconds=order)
                facts.append(fact)
        if change.replaces and (fact is None or fact.public_id != change.replaces):
            successors[change.replaces] = fact

    # An outdated fact goes only if its successor stays, and putting one back can push out another successor.
    while True:
        current = [fact for fact in facts if fact.public_id not in successors]
        kept = newest_that_fit(current)
        lost = [old for old, new in successors.items() if new is not None and new not in kept]
        if not lost:
            break
        del successors[lost[0]]
    if dropped := len(current) - len(kept):
        pool.facts_dropped += dropped
        pool.save(update_fields=["facts_dropped"])
    pool.facts().exclude(pk__in=[fact.pk for fact in kept]).delete()
    return len(Fact.objects.bulk_create(fact for fact in kept if fact not in before))
