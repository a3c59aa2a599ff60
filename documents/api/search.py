from typing import Any

from django.conf import settings
from django.http import Http404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.api import FileName, Input, ScopedViewSet, Text, limit_field, offset_field, validated
from documents import shelf
from documents.api.documents import DocumentViewSet
from documents.models import DocumentQuerySet
from documents.search import finding, searching
from projects.access import Access, get_project

DEFAULT_LIMIT = 10


class ScopedQuery(Input):
    document_id = Text(default=None, max_length=64)
    folder = FileName(default="")


class SearchQuery(ScopedQuery):
    q = serializers.ListField(
        child=Text(max_length=searching.MAX_QUERY_CHARS),
        max_length=searching.MAX_QUERIES,
        help_text="The question. Repeat it with other wordings to get one ranking for them all.",
    )
    per_document = serializers.IntegerField(
        min_value=1,
        max_value=searching.MAX_PER_DOCUMENT,
        default=None,
        help_text="Give this many passages of every document that matches, and name the others.",
    )
    limit = serializers.IntegerField(
        min_value=1,
        max_value=searching.MAX_LIMIT,
        default=None,
        help_text=f"{DEFAULT_LIMIT} unless given, or {searching.LIMIT_BY_DOCUMENT} with per_document.",
    )
    offset = serializers.IntegerField(min_value=0, max_value=searching.MAX_OFFSET, default=0)


class FindQuery(ScopedQuery):
    text = Text(max_length=finding.MAX_TEXT_CHARS, trim_whitespace=False)
    limit = limit_field(finding.DEFAULT_LIMIT, finding.MAX_LIMIT)
    offset = offset_field()


class InDocument(serializers.Serializer[Any]):
    document_id = serializers.CharField()
    path = serializers.CharField(required=False)
    name = serializers.CharField()


class AtPlace(InDocument):
    ref = serializers.CharField()
    page = serializers.IntegerField(allow_null=True)
    offset = serializers.IntegerField()
    text = serializers.CharField(allow_blank=True)


class HitSerializer(AtPlace):
    section = serializers.CharField(required=False)
    table_header = serializers.CharField(required=False)


class MatchSerializer(AtPlace):
    line = serializers.IntegerField()
    length = serializers.IntegerField()


class MatchCountSerializer(InDocument):
    count = serializers.IntegerField()


class Unsearched(serializers.Serializer[Any]):
    pending = serializers.IntegerField()
    rebuilding = serializers.IntegerField(required=False)
    scanning = serializers.IntegerField(required=False)


class HitsSerializer(Unsearched):
    results = HitSerializer(many=True)
    next_offset = serializers.IntegerField(required=False)
    documents_matched = serializers.IntegerField()
    documents_searched = serializers.IntegerField()
    documents_without_match = InDocument(many=True, required=False)
    languages = serializers.ListField(child=serializers.CharField())


class MatchesSerializer(Unsearched):
    total = serializers.IntegerField()
    documents = MatchCountSerializer(many=True)
    documents_left_out = serializers.IntegerField(required=False)
    matches = MatchSerializer(many=True)


class SearchViewSet(ScopedViewSet):
    not_found = "Project not found"
    token_scopes = {"search": ["projects:read"], "find": ["projects:read"]}

    def documents(self, project_id: str, document_id: str | None, folder: str) -> DocumentQuerySet:
        if not settings.CONFIG.projects.search_enabled:
            self.not_found = "Search is turned off (projects.search_enabled)"
            raise Http404
        project = get_project(self.user, project_id, Access.READ)
        self.not_found = DocumentViewSet.not_found
        return shelf.searchable(project, document_id, folder)

    @extend_schema(parameters=[SearchQuery], responses=HitsSerializer)
    def search(self, request: Request, project_id: str) -> Response:
        repeated = {"q": wordings} if (wordings := request.query_params.getlist("q")) else {}
        query = validated(SearchQuery, request.query_params.dict() | repeated, "query")
        documents = self.documents(project_id, query["document_id"], query["folder"])
        limit = query["limit"] or (searching.LIMIT_BY_DOCUMENT if query["per_document"] else DEFAULT_LIMIT)
        found = searching.search(
            documents, query["q"], limit, offset=query["offset"], per_document=query["per_document"]
        )
        return Response(HitsSerializer(found).data)

    @extend_schema(parameters=[FindQuery], responses=MatchesSerializer)
    def find(self, request: Request, project_id: str) -> Response:
        query = self.query(FindQuery)
        documents = self.documents(project_id, query.pop("document_id"), query.pop("folder"))
        return Response(MatchesSerializer(finding.find(documents, **query)).data)
