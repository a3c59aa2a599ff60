"""Who may reach a chat. Its author may do everything, and its project's members may read it once it is shared."""

from django.db.models import Q, QuerySet
from django.http import Http404
from django.utils.translation import gettext as _

from conversations.models import Thread
from core.errors import Forbidden
from core.users import AuthUser
from projects.access import Access, may_read, projects_for
from projects.models import Project


def own_or_shared(user: AuthUser) -> Q:
    """This filter is only for chats of projects that the user is known to be in."""
    return Q(owner=user) | Q(shared=True)


def chats_in(user: AuthUser, project: Project) -> QuerySet[Thread]:
    """The project has come through the gate."""
    return Thread.objects.filter(own_or_shared(user), project=project)


def readable_chats(user: AuthUser) -> QuerySet[Thread]:
    """For a user in no shared project, the query can use the index by owner."""
    shared_projects = projects_for(user, Access.READ).filter(is_shared=True).values_list("pk", flat=True)
    return Thread.objects.filter(Q(owner=user) | Q(shared=True, project__in=list(shared_projects)))


def admit_reader(user: AuthUser, thread: Thread) -> Thread:
    if thread.owner_id != user.pk:
        if not (thread.shared and thread.project_id and may_read(user, thread.project_id)):
            raise Http404
        thread.guest = user
    return thread


def admit_author(user: AuthUser, thread: Thread) -> Thread:
    if admit_reader(user, thread).guest:
        raise Forbidden(_("Only its author can change this chat. Branch it to carry on in a chat of your own."))
    return thread
