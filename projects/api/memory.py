from typing import Any

from django.http import Http404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.api import Input, OptionalMethodField, ScopedViewSet, StrictBoolean, Text, shape, without_fields
from projects import memory, proposals
from projects.access import may_read
from projects.api.authors import AUTHOR_HELP, author_context, author_name
from projects.facts import MAX_FACTS
from projects.models import Fact, Project


class FactSerializer(serializers.ModelSerializer[Fact]):
    id = serializers.CharField(source="public_id")
    author = OptionalMethodField(help_text=AUTHOR_HELP)
    source_thread_id = serializers.SerializerMethodField()

    class Meta:
        model = Fact
        fields = ["id", "content", "author", "source_thread_id", "created_at"]

    def get_author(self, fact: Fact) -> str | None:
        return author_name(self.context, fact.owner_id, fact.owner)

    def get_source_thread_id(self, fact: Fact) -> str | None:
        """The chat that it came from may be private, so only its author learns of that."""
        return fact.source_thread_id if fact.owner_id == self.context["reader_id"] else None


class ProposalSerializer(serializers.ModelSerializer[Fact]):
    id = serializers.CharField(source="public_id")
    content = serializers.CharField(allow_blank=True, help_text="Empty if it only withdraws a fact.")
    replaces = serializers.CharField(allow_blank=True, help_text="The fact that accepting it takes away.")

    class Meta:
        model = Fact
        fields = ["id", "content", "replaces", "source_thread_id", "created_at"]


class MemorySerializer(serializers.Serializer[Any]):
    enabled = serializers.BooleanField()
    max_facts = serializers.IntegerField(default=MAX_FACTS)
    facts = FactSerializer(many=True)
    proposed = ProposalSerializer(many=True, required=False, help_text="Your own, in a project that has members.")


class ExtractionSwitch(Input):
    enabled = StrictBoolean()


class FactInput(Input):
    content = Text(max_length=memory.MAX_FACT_CHARS)


class Promotion(Input):
    expected_instructions = Text(allow_blank=True, trim_whitespace=False)


class MemoryViewSet(ScopedViewSet):
    not_found = "Fact not found"
    inputs = {"partial_update": ExtractionSwitch, "promote": Promotion, "create": FactInput, "edit": FactInput}
    token_scopes = {
        "retrieve": ["projects:read"],
        **{
            name: ["projects:write"]
            for name in ("partial_update", "create", "edit", "destroy", "promote", "accept", "dismiss")
        },
    }
    read_scope, private_fields = "projects:read", {"facts", "instructions", "proposed"}

    def described(self, pool: memory.Pool) -> dict[str, Any]:
        project = pool if isinstance(pool, Project) else None
        fields = {"enabled": pool.memory_enabled, "facts": memory.with_authors(pool.facts())}
        if project and ((waiting := proposals.waiting(self.user, project)) or project.is_shared):
            fields["proposed"] = waiting
        return MemorySerializer(fields, context=author_context(self.user, project)).data

    @extend_schema(responses=MemorySerializer)
    def retrieve(self, request: Request, project_id: str | None = None) -> Response:
        return Response(self.described(memory.get_pool(self.user, project_id)))

    @extend_schema(responses=MemorySerializer)
    def partial_update(self, request: Request, project_id: str | None = None) -> Response:
        return Response(self.described(memory.set_extraction(self.user, project_id, **self.body())))

    @extend_schema(responses={201: MemorySerializer})
    def create(self, request: Request, project_id: str | None = None) -> Response:
        pool = self.described(memory.add_fact(self.user, project_id, **self.body()))
        return Response(
            pool if self.has_scope(self.read_scope) else without_fields(pool, self.private_fields, sent=None), 201
        )

    @extend_schema(responses=MemorySerializer)
    def edit(self, request: Request, fact_id: str, project_id: str | None = None) -> Response:
        """The new wording gets a new id."""
        return Response(self.described(memory.edit_fact(self.user, project_id, fact_id, **self.body())))

    @extend_schema(responses={200: MemorySerializer})
    def destroy(self, request: Request, fact_id: str, project_id: str | None = None) -> Response:
        return Response(self.described(memory.delete_fact(self.user, project_id, fact_id)))


class ProjectMemoryViewSet(MemoryViewSet):
    def handle_exception(self, exc: Exception) -> Response:
        if isinstance(exc, Http404) and not may_read(self.user, self.kwargs["project_id"]):
            self.not_found = "Project not found"
        return super().handle_exception(exc)

    @extend_schema(responses=shape("Promoted", instructions=serializers.CharField(), memory=MemorySerializer()))
    def promote(self, request: Request, project_id: str, fact_id: str) -> Response:
        project = memory.promote_fact(self.user, project_id, fact_id, **self.body())
        return Response({"instructions": project.instructions, "memory": self.described(project)})

    @extend_schema(responses=MemorySerializer)
    def accept(self, request: Request, project_id: str, fact_id: str) -> Response:
        """Put one of your proposed facts into the project's memory, where all members see it."""
        return Response(self.described(proposals.accept(self.user, project_id, fact_id)))

    @extend_schema(responses=MemorySerializer)
    def dismiss(self, request: Request, project_id: str, fact_id: str) -> Response:
        return Response(self.described(proposals.dismiss(self.user, project_id, fact_id)))
