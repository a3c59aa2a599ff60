"""In a shared project, a fact from a private chat waits for its author to accept it."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import QuerySet

from core.users import AuthUser
from projects import activity, memory
from projects.access import Access, lock_project, people_with
from projects.activity import Kind
from projects.models import Fact, Project

# Past this many of one user in one project, the oldest are dropped.
MAX_PROPOSALS = 50


def all_of(user: AuthUser, project: Project) -> QuerySet[Fact]:
    return Fact.proposed.filter(project=project, owner=user)


def waiting(user: AuthUser, project: Project) -> list[Fact]:
    """Return each proposal once, unless the pool already says it or its message was edited away."""
    rows = list(all_of(user, project).filter(is_retracted=False))
    in_force = {fact.key for fact in project.facts()} if rows else set()
    news = (row for row in rows if (row.key not in in_force if row.content else row.replaces.casefold() in in_force))
    return list({(row.key, row.replaces): row for row in news}.values())


def propose(user: AuthUser, project: Project, changes: Sequence[memory.Change], *, thread_id: str, server: str) -> None:
    """The caller holds the project's lock."""
    rows = memory.rows_for(user, project, changes, source_thread_id=thread_id, server=server)
    for row in rows:
        row.is_proposed = True
    Fact.objects.bulk_create(rows)
    own = all_of(user, project)
    own.filter(pk__in=list(own.reverse().values_list("pk", flat=True)[MAX_PROPOSALS:])).delete()


def take(user: AuthUser, project: Project, fact_id: str) -> Fact:
    """Delete a proposal, which has a row for each message that stated it, and return it."""
    chosen = memory.fact_or_404(waiting(user, project), fact_id)
    rows = [row.pk for row in all_of(user, project) if (row.key, row.replaces) == (chosen.key, chosen.replaces)]
    Fact.proposed.filter(pk__in=rows).delete()
    return chosen


@transaction.atomic
def accept(user: AuthUser, project_id: str, fact_id: str) -> Project:
    """From here on the fact rests on this choice, so editing its message in private no longer takes it away."""
    project = lock_project(user, project_id, Access.EDIT)
    row = take(user, project, fact_id)
    old_id = next((fact.public_id for fact in project.facts() if fact.key == row.replaces.casefold()), None)
    change = memory.Change(row.content, old_id)
    memory.apply_changes(user, project, [change], source_thread_id=row.source_thread_id, server=row.server)
    activity.record(project, user, Kind.FACT_ADDED if row.content else Kind.FACT_REMOVED)
    return project


@transaction.atomic
def dismiss(user: AuthUser, project_id: str, fact_id: str) -> Project:
    project = lock_project(user, project_id, Access.EDIT)
    take(user, project, fact_id)
    return project


def keep_only_what_was_shown(project: Project) -> None:
    """Sharing accepts the facts that its dialog lists. No other may come into force when a message is edited."""
    shown, log = [fact.pk for fact in project.facts()], project.fact_log()
    log.filter(is_retracted=True, deleted_at=None).update(is_proposed=True)
    log.filter(deleted_at=None).exclude(pk__in=shown).delete()
    log.update(source_seq=0, is_retracted=False, replaces="")


def follow_members(project: Project, *, was_shared: bool) -> None:
    """Keep chats from changing the pool in ways that their authors' roles no longer allow."""
    if project.is_shared and not was_shared:
        keep_only_what_was_shown(project)
    of_others = Fact.with_proposed.filter(project=project).exclude(owner__in=people_with(project, Access.EDIT))
    of_others.filter(is_proposed=True).delete()
    of_others.filter(is_retracted=True, deleted_at=None).delete()
    of_others.update(source_seq=0)
