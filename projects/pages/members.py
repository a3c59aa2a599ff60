"""The members on the Settings tab, and the list of activity."""

from django import forms
from django.contrib.auth.models import Group
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from core.pages import leave, user_of, valid
from projects import members, memory
from projects.access import Access, get_project, may_read, people_with
from projects.models import MEMBER_ROLES, Project, Role

ACTIVITY_PER_PAGE = 50


class RoleForm(forms.Form):
    role = forms.ChoiceField(label=gettext_lazy("Role"), choices=MEMBER_ROLES)


class NewMemberForm(RoleForm):
    name = forms.CharField(label=gettext_lazy("Name"), max_length=150)


class SuccessorForm(forms.Form):
    username = forms.CharField(label=gettext_lazy("New owner"), max_length=150)


def member_at(project: Project, membership_id: int) -> members.Member:
    return get_object_or_404(project.memberships, pk=membership_id).member


def add(request: HttpRequest, project_id: str, is_group: bool) -> HttpResponse:
    project = get_project(user_of(request), project_id, Access.ADMINISTER)
    if request.method != "POST":
        groups = Group.objects.exclude(pk__in=project.memberships.exclude(group=None).values("group"))
        context = {
            "project": project,
            "is_group": is_group,
            "groups": groups.order_by("name"),
            "facts": project.facts(),
            "deleted_facts": memory.deleted_facts(project),
        }
        return render(request, "projects/_add_member.html", context)
    sent = valid(NewMemberForm(request.POST))
    member = members.group_named(sent["name"]) if is_group else members.user_named(sent["name"])
    members.set_role(user_of(request), project_id, member, Role(sent["role"]), only_if_new=True)
    return leave(request, message=_("“%(name)s” can now open this project.") % {"name": member})


@require_POST
def set_role(request: HttpRequest, project_id: str, membership_id: int) -> HttpResponse:
    member = member_at(get_project(user_of(request), project_id, Access.ADMINISTER), membership_id)
    members.set_role(user_of(request), project_id, member, Role(valid(RoleForm(request.POST))["role"]))
    return leave(request, message=_("Saved."))


@require_POST
def remove(request: HttpRequest, project_id: str, membership_id: int) -> HttpResponse:
    member = member_at(get_project(user_of(request), project_id, Access.ADMINISTER), membership_id)
    project = members.remove(user_of(request), project_id, member)
    if not isinstance(member, Group) and (groups := members.groups_of(member, project)):
        message = _("“%(name)s” is still a member, through the group %(groups)s.")
        return leave(request, message=message % {"name": member, "groups": ", ".join(groups)})
    return leave(request, message=_("“%(name)s” was removed.") % {"name": member})


@require_POST
def leave_project(request: HttpRequest, project_id: str) -> HttpResponse:
    project = members.remove(user_of(request), project_id, user_of(request))
    if may_read(user_of(request), project_id):
        message = _("“%(name)s” is still a member, through the group %(groups)s.")
        groups = ", ".join(members.groups_of(user_of(request), project))
        return leave(request, message=message % {"name": user_of(request), "groups": groups})
    return leave(request, reverse("home"), _("You have left “%(name)s”. Your chats are kept.") % {"name": project.name})


def hand_over(request: HttpRequest, project_id: str) -> HttpResponse:
    project = get_project(user_of(request), project_id, Access.ADMINISTER)
    if request.method != "POST":
        people = people_with(project, Access.READ).filter(is_active=True).exclude(pk=project.owner_id)
        return render(request, "projects/_hand_over.html", {"people": people.order_by("username")})
    successor = members.user_named(valid(SuccessorForm(request.POST))["username"])
    members.hand_over(user_of(request), project_id, successor)
    return leave(request, message=_("“%(name)s” now owns this project, and you are an editor.") % {"name": successor})


def activity(request: HttpRequest, project_id: str) -> HttpResponse:
    project = get_project(user_of(request), project_id, Access.READ)
    page = Paginator(project.activity.select_related("author"), ACTIVITY_PER_PAGE).get_page(request.GET.get("page"))
    return render(request, "projects/activity.html", {"project": project, "page": page})
