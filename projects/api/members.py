from typing import Any

from django.http import Http404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.api import Input, Paging, ScopedViewSet, page_shape
from projects import activity, members
from projects.access import Access, get_project, may_read
from projects.models import MEMBER_ROLES, Activity, Project, Role


class MemberSerializer(serializers.Serializer[Any]):
    username = serializers.CharField()
    role = serializers.ChoiceField(Role.values)


class MemberGroupSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    role = serializers.ChoiceField(MEMBER_ROLES)
    usernames = serializers.ListField(child=serializers.CharField())


class MembersSerializer(serializers.Serializer[Any]):
    members = MemberSerializer(many=True, help_text="The owner comes first.")
    groups = MemberGroupSerializer(many=True)


class ActivitySerializer(serializers.ModelSerializer[Activity]):
    author = serializers.CharField(source="author.username", default="", allow_blank=True)
    kind = serializers.ChoiceField(activity.Kind.values)

    class Meta:
        model = Activity
        fields = ["author", "kind", "subject", "detail", "count", "created_at"]


class UserRole(Input):
    role = serializers.ChoiceField(Role.values, help_text="owner hands the project over, and makes you an editor.")


class GroupRole(Input):
    role = serializers.ChoiceField(MEMBER_ROLES)


def members_of(project: Project) -> Response:
    people, groups = [{"username": project.owner.get_username(), "role": Role.OWNER}], []
    for each in members.listed(project):
        if each.group:
            usernames = sorted(user.get_username() for user in each.group.user_set.all())
            groups.append({"name": each.group.name, "role": each.role, "usernames": usernames})
        else:
            people.append({"username": str(each), "role": each.role})
    return Response(MembersSerializer({"members": people, "groups": groups}).data)


class MemberViewSet(ScopedViewSet):
    not_found = "Project not found"
    inputs = {"set_user": UserRole, "set_group": GroupRole}
    token_scopes = {
        **{name: ["projects:read"] for name in ("list", "activity")},
        # A token that cannot read a project must not be able to give it to someone who can.
        **{name: ["projects:read", "projects:write"] for name in ("set_user", "set_group")},
        **{name: ["projects:write"] for name in ("remove_user", "remove_group")},
    }

    def handle_exception(self, exc: Exception) -> Response:
        if isinstance(exc, Http404) and may_read(self.user, self.kwargs["project_id"]):
            self.not_found = "Member not found"
        return super().handle_exception(exc)

    @extend_schema(responses=MembersSerializer)
    def list(self, request: Request, project_id: str) -> Response:
        return members_of(get_project(self.user, project_id, Access.READ))

    @extend_schema(responses=MembersSerializer)
    def set_user(self, request: Request, project_id: str, username: str) -> Response:
        get_project(self.user, project_id, Access.ADMINISTER)
        role, member = Role(self.body()["role"]), members.user_named(username)
        if role != Role.OWNER:
            return members_of(members.set_role(self.user, project_id, member, role))
        self.require_scope("projects:delete")
        return members_of(members.hand_over(self.user, project_id, member))

    @extend_schema(responses={204: None})
    def remove_user(self, request: Request, project_id: str, username: str) -> Response:
        """The owner removes a member, or a member leaves."""
        is_leaving = username == self.user.get_username()
        get_project(self.user, project_id, Access.READ if is_leaving else Access.ADMINISTER)
        members.remove(self.user, project_id, members.user_named(username))
        return Response(status=204)

    @extend_schema(responses=MembersSerializer)
    def set_group(self, request: Request, project_id: str, name: str) -> Response:
        get_project(self.user, project_id, Access.ADMINISTER)
        role = Role(self.body()["role"])
        return members_of(members.set_role(self.user, project_id, members.group_named(name), role))

    @extend_schema(responses={204: None})
    def remove_group(self, request: Request, project_id: str, name: str) -> Response:
        get_project(self.user, project_id, Access.ADMINISTER)
        members.remove(self.user, project_id, members.group_named(name))
        return Response(status=204)

    @extend_schema(parameters=[Paging], responses=page_shape("Activities", activity=ActivitySerializer(many=True)))
    def activity(self, request: Request, project_id: str) -> Response:
        """What changed while the project had members, the latest first."""
        entries, paging = get_project(self.user, project_id, Access.READ).activity.all(), self.query(Paging)
        page = entries.select_related("author")[paging["offset"] : paging["offset"] + paging["limit"]]
        return Response({"activity": ActivitySerializer(page, many=True).data, "total": entries.count(), **paging})
