from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from core.api import ScopedViewSet, shape
from projects.api.projects import ProjectSerializer, ProjectViewSet
from projects.models import Project
from trash.projects import restore_project
from trash.purge import purge_project
from trash.sweep import swept_trash


class TrashProjectSerializer(serializers.ModelSerializer[Project]):
    trashed_at = serializers.DateTimeField()

    class Meta:
        model = Project
        fields = ["id", "name", "created_at", "trashed_at"]


class TrashProjectViewSet(ScopedViewSet):
    not_found = "Trash project not found"
    lookup_url_kwarg = "project_id"
    token_scopes = {"list": ["projects:read"], "restore": ["projects:write"], "purge": ["projects:delete"]}
    read_scope, private_fields = ProjectViewSet.read_scope, ProjectViewSet.private_fields

    @extend_schema(responses=shape("TrashProjects", projects=TrashProjectSerializer(many=True)))
    def list(self, request: Request) -> Response:
        return Response({"projects": TrashProjectSerializer(swept_trash(self.user).projects, many=True).data})

    @extend_schema(
        responses=shape("RestoredProject", outcome=serializers.ChoiceField(["restored"]), project=ProjectSerializer())
    )
    @action(detail=True, methods=["post"])
    def restore(self, request: Request, project_id: str) -> Response:
        project, _documents = restore_project(self.user, project_id)
        return Response({"outcome": "restored", "project": ProjectSerializer(project).data})

    @extend_schema(responses={204: None})
    @action(detail=True, methods=["post"])
    def purge(self, request: Request, project_id: str) -> Response:
        purge_project(self.user, project_id)
        return Response(status=204)
