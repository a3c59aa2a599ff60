"""The one gate through which a user reaches a project, or a row that belongs to one.

Someone without a role gets 404, as for a missing row. A member whose role is too low gets 403.

A project's documents and reviews have the project's owner as theirs. They are never joined to their project, because a
trashed document can outlive it. From the moment that a project is deleted, its rows are the owner's alone.
"""

from typing import Any, TypeVar

from django.contrib.auth import get_user_model
from django.db.models import Q, QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from core.errors import Forbidden
from core.users import AuthUser
from projects.models import Access as Access
from projects.models import Membership, Project, Role

Rows = TypeVar("Rows", bound=QuerySet[Any])


class ProjectArchived(Http404):
    """The API answers as for a missing project. The user has passed the gate, so a page may name the cause."""


def memberships_of(user: AuthUser) -> QuerySet[Membership]:
    groups = get_user_model().groups.through.objects.filter(user=user.pk).values("group")
    return Membership.objects.filter(Q(user=user.pk) | Q(group__in=groups), project__trashed_at=None).order_by()


def highest_roles(memberships: QuerySet[Membership]) -> dict[str, Role]:
    """Map project ids to roles. Someone who is a member in several ways has the highest of those roles."""
    roles = [(project_id, Role(role)) for project_id, role in memberships.values_list("project_id", "role")]
    return dict(sorted(roles, key=lambda pair: pair[1].access))


def roles_as_member(user: AuthUser) -> dict[str, Role]:
    return highest_roles(memberships_of(user))


def role_in(user: AuthUser, project_id: str, owner_id: str) -> Role | None:
    if owner_id == user.pk:
        return Role.OWNER
    return highest_roles(memberships_of(user).filter(project=project_id)).get(project_id)


def require(role: Role | None, access: Access) -> Role:
    if role is None:
        raise Http404
    if role.access >= access:
        return role
    if access == Access.ADMINISTER:
        raise Forbidden(_("Only the project's owner can do this."))
    raise Forbidden(_("You are a viewer of this project. Only its editors and its owner can do this."))


def people_with(project: Project, access: Access) -> QuerySet[AuthUser]:
    """Return everyone who has this access to the project, its owner included."""
    enough = project.memberships.filter(role__in=[role for role in Role if role.access >= access]).order_by()
    users = get_user_model()
    in_groups = users.groups.through.objects.filter(group__in=enough.values("group")).values("user")
    direct = enough.exclude(user=None).values("user")
    return users.objects.filter(Q(pk=project.owner_id) | Q(pk__in=direct) | Q(pk__in=in_groups))


def shared_project_ids(user: AuthUser, access: Access) -> list[str]:
    if access == Access.ADMINISTER:
        return []
    return [project_id for project_id, role in roles_as_member(user).items() if role.access >= access]


def accessible(rows: Rows, user: AuthUser, access: Access) -> Rows:
    """Filter documents or reviews. For a user who is nobody's member, the query can use the index by owner."""
    return rows.filter(Q(owner=user) | Q(project_id__in=shared_project_ids(user, access)))


def get_row(rows: QuerySet[Any], user: AuthUser, access: Access) -> Any:
    """Return the one document or review that `rows` selects, with the user's role in its project."""
    row = get_object_or_404(rows)
    row.role = require(role_in(user, row.project_id, row.owner_id), access)
    return row


def projects_for(user: AuthUser, access: Access, *, active: bool = False) -> QuerySet[Project]:
    enough = memberships_of(user).filter(role__in=[role for role in Role if role.access >= access])
    projects = Project.objects.filter(Q(owner=user) | Q(pk__in=enough.values("project")))
    return projects.filter(status=Project.Status.ACTIVE) if active else projects


def with_roles(user: AuthUser, projects: QuerySet[Project]) -> list[Project]:
    """Note the user's role on each project that `projects_for` found. One that they have just lost is left out."""
    roles = roles_as_member(user) | {project.pk: Role.OWNER for project in projects if project.owner_id == user.pk}
    for project in projects:
        project.role = roles.get(project.pk, Role.VIEWER)
    return [project for project in projects if project.pk in roles]


def get_project(user: AuthUser, project_id: str, access: Access, *, active: bool = False) -> Project:
    """`active` refuses an archived project, which takes no new chats and no changes to its shelf."""
    return admit(user, get_object_or_404(Project, pk=project_id), access, active=active)


def lock_project(user: AuthUser, project_id: str, access: Access, *, active: bool = False) -> Project:
    """Take the lock that comes before any lock on the project's documents or threads.

    Memberships change only under this lock. The role is read once it is held, so it holds until the commit.
    """
    # no_key leaves foreign-key checks free, or saving a thread could deadlock with a holder of this lock.
    project = get_object_or_404(Project.objects.select_for_update(no_key=True), pk=project_id)
    return admit(user, project, access, active=active)


def admit(user: AuthUser, project: Project, access: Access, *, active: bool) -> Project:
    project.role = require(role_in(user, project.pk, project.owner_id), access)
    if active and not project.is_active:
        raise ProjectArchived(
            _("“%(name)s” is archived. Unarchive it to add to it or change its shelf.") % {"name": project.name}
        )
    return project


def may_read(user: AuthUser, project_id: str) -> bool:
    return projects_for(user, Access.READ).filter(pk=project_id).exists()


def trashed_projects(user: AuthUser) -> QuerySet[Project]:
    return Project.trashed.filter(owner=user)
