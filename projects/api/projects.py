from typing import Any

from django.conf import settings
from django.http import QueryDict
from django.utils.text import normalize_newlines
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from core.api import (
    FreeObject,
    Input,
    OptionalMethodField,
    Paging,
    ScopedViewSet,
    StrictBoolean,
    Text,
    page_shape,
    shape,
)
from projects import services
from projects.access import Access, get_project, projects_for, with_roles
from projects.api.authors import AUTHOR_HELP, author_context, author_name
from projects.models import InstructionVersion, Project

MODEL_HELP = "The id or name of the model that its chats start with. Empty for the default."
EXPECTED_HELP = "The instructions as you last read them. If they have changed since, the reply is 409."
CHAT_SEARCH_HELP = "Whether the agent can search and read the project's other chats."


class ProjectSerializer(serializers.ModelSerializer[Project]):
    presentation = FreeObject()
    role = OptionalMethodField(help_text="Yours: viewer, editor or owner. Absent if the project has no members.")
    owner = OptionalMethodField(help_text="A username. Absent if the project has no members.")

    class Meta:
        model = Project
        fields = [
            "id",
            "name",
            "instructions",
            "presentation",
            "model",
            "chat_search_enabled",
            "status",
            "role",
            "owner",
            "created_at",
            "updated_at",
        ]

    def get_role(self, project: Project) -> str | None:
        return project.role.value if project.is_shared else None

    def get_owner(self, project: Project) -> str | None:
        return project.owner.get_username() if project.is_shared else None

    def to_representation(self, instance: Project) -> dict[str, Any]:
        """Leave out `model` and `chat_search_enabled` while they have their defaults."""
        fields, defaults = super().to_representation(instance), {"model": "", "chat_search_enabled": True}
        return {name: value for name, value in fields.items() if name not in defaults or value != defaults[name]}


class InstructionVersionSerializer(serializers.ModelSerializer[InstructionVersion]):
    author = OptionalMethodField(help_text=AUTHOR_HELP)

    class Meta:
        model = InstructionVersion
        fields = ["number", "instructions", "author", "created_at"]

    def get_author(self, version: InstructionVersion) -> str | None:
        return author_name(self.context, version.author_id, version.author)


class Instructions(Text):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(allow_blank=True, trim_whitespace=False, style={"base_template": "textarea.html"}, **kwargs)

    def to_internal_value(self, data: Any) -> str:
        text = super().to_internal_value(data)
        return normalize_newlines(text) if isinstance(self.root.initial_data, QueryDict) else text


class ProjectInput(Input):
    name = Text(max_length=128)
    instructions = Instructions(default="")
    presentation = FreeObject(default=dict)
    model = Text(max_length=200, default="", allow_blank=True, help_text=MODEL_HELP)
    chat_search_enabled = StrictBoolean(default=True, help_text=CHAT_SEARCH_HELP)


class ProjectChanges(Input):
    name = Text(max_length=128, required=False, allow_null=True)
    instructions = Instructions(required=False, allow_null=True)
    expected_instructions = Instructions(required=False, allow_null=True, help_text=EXPECTED_HELP)
    presentation = FreeObject(required=False, allow_null=True)
    model = Text(max_length=200, required=False, allow_null=True, allow_blank=True, help_text=MODEL_HELP)
    chat_search_enabled = StrictBoolean(required=False, allow_null=True, help_text=CHAT_SEARCH_HELP)


class StatusFilter(Input):
    status = serializers.ChoiceField(Project.Status.values, required=False)


class ProjectViewSet(ScopedViewSet):
    not_found = "Project not found"
    lookup_url_kwarg = "project_id"
    inputs = {"create": ProjectInput, "partial_update": ProjectChanges}
    token_scopes = {
        **{name: ["projects:read"] for name in ("list", "retrieve", "config", "instruction_versions")},
        **{name: ["projects:write"] for name in ("create", "partial_update", "archive", "restore")},
    }
    read_scope, private_fields = "projects:read", {"name", "instructions", "presentation"}

    @extend_schema(parameters=[StatusFilter], responses=shape("Projects", projects=ProjectSerializer(many=True)))
    def list(self, request: Request) -> Response:
        found = projects_for(self.user, Access.READ).filter(**self.query(StatusFilter))
        projects = with_roles(self.user, found.select_related("owner"))
        return Response({"projects": ProjectSerializer(projects, many=True).data})

    @extend_schema(responses={201: ProjectSerializer})
    def create(self, request: Request) -> Response:
        return Response(ProjectSerializer(services.create_project(self.user, **self.body())).data, 201)

    @extend_schema(
        responses=shape(
            "ProjectLimits",
            instructions_max_bytes=serializers.IntegerField(),
            trash_retention_days=serializers.IntegerField(),
        )
    )
    @action(detail=False)
    def config(self, request: Request) -> Response:
        return Response(settings.CONFIG.projects.model_dump(include={"instructions_max_bytes", "trash_retention_days"}))

    @extend_schema(responses=ProjectSerializer)
    def retrieve(self, request: Request, project_id: str) -> Response:
        return Response(ProjectSerializer(get_project(self.user, project_id, Access.READ)).data)

    @extend_schema(responses=ProjectSerializer)
    def partial_update(self, request: Request, project_id: str) -> Response:
        body = self.body()
        if body.get("expected_instructions") is not None:
            self.require_scope("projects:read")  # The reply tells whether a guess at the instructions was right.
        return Response(ProjectSerializer(services.update_project(self.user, project_id, **body)).data)

    @extend_schema(responses=ProjectSerializer)
    @action(detail=True, methods=["post"])
    def archive(self, request: Request, project_id: str) -> Response:
        return Response(ProjectSerializer(services.set_archived(self.user, project_id, archived=True)).data)

    @extend_schema(responses=ProjectSerializer)
    @action(detail=True, methods=["post"])
    def restore(self, request: Request, project_id: str) -> Response:
        return Response(ProjectSerializer(services.set_archived(self.user, project_id, archived=False)).data)

    @extend_schema(
        parameters=[Paging],
        responses=page_shape("InstructionVersions", versions=InstructionVersionSerializer(many=True)),
    )
    @action(detail=True, url_path="instructions/versions")
    def instruction_versions(self, request: Request, project_id: str) -> Response:
        """Newest first, starting with the text in use. To restore one, send its text as the project's instructions."""
        project, paging = get_project(self.user, project_id, Access.READ), self.query(Paging)
        versions = project.instruction_versions.select_related("author")
        rows = versions[paging["offset"] : paging["offset"] + paging["limit"]]
        page = InstructionVersionSerializer(rows, many=True, context=author_context(self.user, project))
        return Response({"versions": page.data, "total": versions.count(), **paging})
