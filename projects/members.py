"""Adding and removing a project's members, and handing it over. Each change holds the project's lock."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from django.contrib.auth import get_user_model
from django.contrib.auth.models import Group
from django.db import transaction
from django.db.models import Q
from django.http import Http404
from django.utils.module_loading import import_string
from django.utils.translation import gettext as _

from core.api import is_storable
from core.errors import Conflict, UnknownName
from core.users import AuthUser
from projects import activity, proposals
from projects.access import Access, lock_project, people_with
from projects.activity import Kind
from projects.models import Membership, Project, Role

Member = AuthUser | Group


def user_named(username: str) -> AuthUser:
    """People type names in any letter case, so that counts only where it tells two accounts apart."""
    users = get_user_model()
    username = users.normalize_username(username.strip()) if is_storable(username) else ""
    found = users.objects.filter(username=username) or users.objects.filter(username__iexact=username)
    if len(found) != 1:
        raise UnknownName(_("Nobody here has the username “%(name)s”.") % {"name": username[:150]})
    return found[0]


def group_named(name: str) -> Group:
    name = name if is_storable(name) else ""
    if group := Group.objects.filter(name=name).first():
        return group
    raise UnknownName(_("There is no group named “%(name)s”.") % {"name": name[:150]})


def listed(project: Project) -> list[Membership]:
    return list(project.memberships.select_related("user", "group").prefetch_related("group__user_set"))


def naming(member: Member) -> dict[str, Any]:
    return {"group" if isinstance(member, Group) else "user": member}


def apply_memberships(project: Project) -> None:
    """Take from everyone what their role no longer allows. The caller has locked the project."""
    was_shared, project.is_shared = project.is_shared, project.memberships.exists()
    project.save(update_fields=["is_shared"])
    # These lock chats, which come before facts in the order of locks.
    for path in settings.AFTER_CHANGING_MEMBERS:
        import_string(path)(project)
    proposals.follow_members(project, was_shared=was_shared)


@transaction.atomic
def set_role(user: AuthUser, project_id: str, member: Member, role: Role, *, only_if_new: bool = False) -> Project:
    """Add a user or a group, or change their role."""
    if isinstance(member, Group):
        lock_groups([member])
    project = lock_project(user, project_id, Access.ADMINISTER)
    if member == user:
        raise Conflict(_("You own this project. To take another role, hand it over first."))
    before = project.memberships.filter(**naming(member)).first()
    if before and only_if_new and before.role != role:
        raise Conflict(_("“%(name)s” is a member already. Change their role in the list.") % {"name": member})
    if not (before or isinstance(member, Group) or member.is_active):
        raise Conflict(_("The account “%(name)s” is deactivated.") % {"name": member})
    if before is None or before.role != role:
        project.memberships.update_or_create(defaults={"role": role}, **naming(member))
        apply_memberships(project)
        activity.record(project, user, Kind.ROLE_GIVEN, str(member), detail=role)
    return project


@transaction.atomic
def remove(user: AuthUser, project_id: str, member: Member) -> Project:
    """The owner can remove any member, and a member can leave."""
    is_leaving = member == user
    project = lock_project(user, project_id, Access.READ if is_leaving else Access.ADMINISTER)
    if not isinstance(member, Group) and member.pk == project.owner_id:
        raise Conflict(_("You own this project. To leave it, hand it over first."))
    if not project.memberships.filter(**naming(member)).delete()[0]:
        if names := [] if isinstance(member, Group) else groups_of(member, project):
            message = _("“%(name)s” is a member through the group %(groups)s, which an administrator manages.")
            raise Conflict(message % {"name": member, "groups": ", ".join(names)})
        raise Http404
    activity.record(project, user, Kind.LEFT if is_leaving else Kind.MEMBER_REMOVED, str(member))
    apply_memberships(project)
    return project


def groups_of(user: AuthUser, project: Project) -> list[str]:
    """Return the names of the project's groups that the user is in."""
    return list(user.groups.filter(pk__in=project.memberships.values("group")).values_list("name", flat=True))


@transaction.atomic
def hand_over(user: AuthUser, project_id: str, successor: AuthUser) -> Project:
    """Make a member the owner. The former owner stays as an editor, and no stored file moves."""
    project = lock_project(user, project_id, Access.ADMINISTER)
    if successor == user:
        return project
    if not people_with(project, Access.READ).filter(pk=successor.pk).exists():
        raise Conflict(_("Only a member can become the owner. Add “%(name)s” first.") % {"name": successor})
    # The account that is being deleted may have nobody but a deactivated member to leave its project to.
    if user.is_active and not successor.is_active:
        raise Conflict(_("The account “%(name)s” is deactivated.") % {"name": successor})
    project.memberships.filter(user=successor).delete()
    project.memberships.create(user=user, role=Role.EDITOR)
    project.owner, project.role = successor, Role.EDITOR
    project.save(update_fields=["owner"])
    activity.record(project, user, Kind.HANDED_OVER, str(successor))
    for path in settings.AFTER_HANDING_OVER:
        import_string(path)(project)
    return project


def successor_for(project: Project, *, passing_over: Collection[AuthUser] = ()) -> AuthUser | None:
    """Choose who takes over from an owner who is deleted: the editor of longest standing, or else such a viewer."""
    candidates: list[tuple[AuthUser, Membership]] = []
    for membership in project.memberships.select_related("user", "group"):
        member = membership.member
        people = member.user_set.order_by("date_joined") if isinstance(member, Group) else [member]
        candidates += [
            (person, membership) for person in people if person.pk != project.owner_id and person not in passing_over
        ]
    candidates.sort(key=lambda each: (not each[0].is_active, -Role(each[1].role).access, each[1].user is None))
    return candidates[0][0] if candidates else None


def lock_groups(groups: Iterable[Group]) -> None:
    """This lock comes before a project's, so that no project gains a group while someone is leaving that group."""
    list(Group.objects.filter(pk__in=[group.pk for group in groups]).order_by("pk").select_for_update(no_key=True))


@contextmanager
def changing_access(*, groups: Iterable[Group] = (), user: AuthUser | None = None) -> Iterator[None]:
    """Wrap a change to who is in these groups, or to a user's memberships, so that their projects follow it."""
    groups = list(groups)
    with transaction.atomic():
        lock_groups(groups)
        memberships = Membership.objects.filter(Q(group__in=groups) | Q(user__in=[user] if user else []))
        concerned = Project.objects.filter(pk__in=memberships.values("project"))
        projects = list(concerned.order_by("pk").select_for_update(no_key=True))
        yield
        for project in projects:
            apply_memberships(project)
