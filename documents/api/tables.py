from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.api import Input, OwnerViewSet, Text, limit_field, offset_field
from documents.shelf import searchable
from documents.tables import catalog, querying
from projects.access import Access, get_project


def rows_field() -> serializers.ListField:
    return serializers.ListField(child=serializers.ListField(child=serializers.JSONField(allow_null=True)))


class Query(Input):
    sql = Text(style={"base_template": "textarea.html"}, initial="SELECT 1", help_text="One SELECT, in DuckDB's SQL.")


class TablesQuery(Input):
    limit = limit_field(1000, 1000)
    offset = offset_field()


class QueryResultSerializer(serializers.Serializer[Any]):
    columns = serializers.ListField(child=serializers.CharField())
    rows = rows_field()
    truncated = serializers.BooleanField()


class OfDocument(serializers.Serializer[Any]):
    document_id = serializers.CharField()
    name = serializers.CharField()


class TableSerializer(OfDocument):
    table = serializers.CharField()
    sheet = serializers.CharField(allow_null=True)
    rows = serializers.IntegerField()
    columns = serializers.ListField(child=serializers.CharField())
    types = serializers.ListField(child=serializers.CharField())
    sample = rows_field()
    notes = serializers.ListField(child=serializers.CharField())


class UnreadSerializer(OfDocument):
    cause = serializers.CharField()


class TablesSerializer(serializers.Serializer[Any]):
    tables = TableSerializer(many=True)
    pending = serializers.IntegerField()
    unread = UnreadSerializer(many=True)
    next_offset = serializers.IntegerField(required=False)


class TableViewSet(OwnerViewSet):
    not_found = "Project not found"
    inputs = {"run_query": Query}
    token_scopes = {"tables": ["projects:read"], "run_query": ["projects:read"]}

    @extend_schema(parameters=[TablesQuery], responses=TablesSerializer)
    def tables(self, request: Request, project_id: str) -> Response:
        project, query = get_project(self.user, project_id, Access.READ), self.query(TablesQuery)
        known, page = catalog.built([searchable(project)]), slice(query["offset"], query["offset"] + query["limit"])
        tables = [table.description for table in list(known.tables.values())[page]]
        more = {"next_offset": page.stop} if page.stop < max(len(known.tables), len(known.unread)) else {}
        return Response({"tables": tables, "pending": len(known.pending), "unread": known.unread[page], **more})

    @extend_schema(responses=QueryResultSerializer)
    def run_query(self, request: Request, project_id: str) -> Response:
        shelf = searchable(get_project(self.user, project_id, Access.READ))
        result = querying.query(self.user.pk, [shelf], self.body()["sql"])
        return Response({"columns": result.columns, "rows": result.rows, "truncated": result.truncated})
