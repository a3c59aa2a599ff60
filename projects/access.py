"""The one gate through which a user reaches a project, or a row that belongs to one."""

from enum import Enum, auto
from typing import Any, TypeVar

from django.db.models import Q, QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from core.owners import Owner
from projects.models import Project

Rows = TypeVar("Rows", bound=QuerySet[Any])


class Access(Enum):
    """What an action does to a project. Each level includes those before it."""

    READ = auto()  # Read, search, query, download and export; chat in it.
    EDIT = auto()  # Change its name, instructions, memory and shelf; restore its documents.
    ADMINISTER = auto()  # Choose its model; archive, delete and restore it; purge.


class ProjectArchived(Http404):
    """The API answers as for a missing project. The user has passed the gate, so a page may name the cause."""


def allowed(user: Owner, access: Access) -> Q:
    """A project's owner may do everything, and nobody else anything."""
    return Q(owner=user)


def accessible(rows: Rows, user: Owner, access: Access) -> Rows:
    """Filter projects or documents. Documents are not joined to their project, which a trashed one can outlive."""
    return rows.filter(allowed(user, access))


def projects_for(user: Owner, access: Access, *, active: bool = False) -> QuerySet[Project]:
    projects = accessible(Project.objects.all(), user, access)
    return projects.filter(status=Project.Status.ACTIVE) if active else projects


def get_project(user: Owner, project_id: str, access: Access, *, active: bool = False) -> Project:
    """`active` refuses an archived project, which takes no new chats and no changes to its shelf."""
    return project_or_404(projects_for(user, access), project_id, active=active)


def lock_project(user: Owner, project_id: str, access: Access, *, active: bool = False) -> Project:
    """Take the lock that comes before any lock on the project's documents or threads."""
    # no_key leaves foreign-key checks free, or saving a thread could deadlock with a holder of this lock.
    return project_or_404(projects_for(user, access).select_for_update(no_key=True), project_id, active=active)


def project_or_404(projects: QuerySet[Project], project_id: str, *, active: bool) -> Project:
    project = get_object_or_404(projects, pk=project_id)
    if active and not project.is_active:
        raise ProjectArchived(
            _("“%(name)s” is archived. Unarchive it to add to it or change its shelf.") % {"name": project.name}
        )
    return project
