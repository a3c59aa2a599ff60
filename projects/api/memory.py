from django.http import Http404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.api import Input, OwnerViewSet, StrictBoolean, Text, shape
from projects import memory
from projects.access import Access, projects_for
from projects.facts import MAX_FACTS
from projects.models import Fact


class FactSerializer(serializers.ModelSerializer[Fact]):
    id = serializers.CharField(source="public_id")

    class Meta:
        model = Fact
        fields = ["id", "content", "source_thread_id", "created_at"]


class MemorySerializer(serializers.Serializer[memory.Pool]):
    enabled = serializers.BooleanField(source="memory_enabled")
    max_facts = serializers.IntegerField(default=MAX_FACTS)
    facts = FactSerializer(many=True)


class ExtractionSwitch(Input):
    enabled = StrictBoolean()


class Promotion(Input):
    expected_instructions = Text(allow_blank=True, trim_whitespace=False)


class MemoryViewSet(OwnerViewSet):
    not_found = "Fact not found"
    inputs = {"partial_update": ExtractionSwitch, "promote": Promotion}
    token_scopes = {
        "retrieve": ["projects:read"],
        **{name: ["projects:write"] for name in ("partial_update", "destroy", "promote")},
    }
    read_scope, private_fields = "projects:read", {"facts", "instructions"}

    @extend_schema(responses=MemorySerializer)
    def retrieve(self, request: Request, project_id: str | None = None) -> Response:
        return Response(MemorySerializer(memory.get_pool(self.user, project_id)).data)

    @extend_schema(responses=MemorySerializer)
    def partial_update(self, request: Request, project_id: str | None = None) -> Response:
        return Response(MemorySerializer(memory.set_extraction(self.user, project_id, **self.body())).data)

    @extend_schema(responses={200: MemorySerializer})
    def destroy(self, request: Request, fact_id: str, project_id: str | None = None) -> Response:
        return Response(MemorySerializer(memory.delete_fact(self.user, project_id, fact_id)).data)


class ProjectMemoryViewSet(MemoryViewSet):
    def handle_exception(self, exc: Exception) -> Response:
        if (
            isinstance(exc, Http404)
            and not projects_for(self.user, Access.READ).filter(pk=self.kwargs["project_id"]).exists()
        ):
            self.not_found = "Project not found"
        return super().handle_exception(exc)

    @extend_schema(responses=shape("Promoted", instructions=serializers.CharField(), memory=MemorySerializer()))
    def promote(self, request: Request, project_id: str, fact_id: str) -> Response:
        project = memory.promote_fact(self.user, project_id, fact_id, **self.body())
        return Response({"instructions": project.instructions, "memory": MemorySerializer(project).data})
