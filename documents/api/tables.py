from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.api import MAX_OFFSET, Input, OmitsEmptyFields, ScopedViewSet, StrictBoolean, Text, limit_field, offset_field
from documents import shelf
from documents.api.serializers import texts_field
from documents.tables import catalog, corrections, querying
from documents.tables.catalog import Catalog, Table
from projects.access import Access, get_project


def rows_field() -> serializers.ListField:
    return serializers.ListField(child=serializers.ListField(child=serializers.JSONField(allow_null=True)))


class Query(Input):
    sql = Text(style={"base_template": "textarea.html"}, initial="SELECT 1", help_text="One SELECT, in DuckDB's SQL.")


class TablesQuery(Input):
    document_id = Text(required=False, help_text="List, and if need be build, only this document's tables.")
    limit = limit_field(1000, 1000)
    offset = offset_field()


class RowCorrection(Input):
    row = serializers.IntegerField(min_value=1, max_value=MAX_OFFSET, help_text="As the sheet numbers it.")
    data = StrictBoolean(allow_null=True)  # type: ignore[assignment]


class ColumnCorrection(Input):
    type = serializers.ChoiceField(corrections.TYPES, required=False)
    order = serializers.ChoiceField(corrections.ORDERS, required=False, help_text="What comes first in a date.")
    mark = serializers.ChoiceField(corrections.MARKS, required=False, help_text="The decimal mark.")


class TableCorrection(Input):
    """What is absent stays as it is, and null returns to the automatic reading."""

    range = Text(required=False, allow_null=True, max_length=40, help_text="Such as A3:F20, with the header.")
    header_rows = serializers.IntegerField(
        required=False, allow_null=True, min_value=0, max_value=corrections.MAX_HEADER_ROWS
    )
    rows = serializers.ListField(child=RowCorrection(), required=False, max_length=corrections.MAX_ROWS)
    columns = serializers.DictField(child=ColumnCorrection(allow_null=True), required=False)


class ReadTables(Input):
    corrections = serializers.DictField(child=TableCorrection(), default=dict, help_text="By the table's name.")
    reset = StrictBoolean(default=False, help_text="Forget all of the document's corrections.")


class LeftOutSerializer(serializers.Serializer[Any]):
    table = serializers.CharField()
    column = serializers.CharField()
    cells = serializers.IntegerField()


class QueryResultSerializer(OmitsEmptyFields):
    columns = texts_field()
    rows = rows_field()
    truncated = serializers.BooleanField()
    left_out = LeftOutSerializer(many=True, required=False)
    notes = texts_field(required=False)


class OfDocument(OmitsEmptyFields):
    document_id = serializers.CharField()
    path = serializers.CharField(required=False)
    name = serializers.CharField()


class TableSerializer(OfDocument):
    document_id = serializers.CharField(allow_null=True, help_text="Null for a review's table.")
    review_id = serializers.CharField(required=False)
    table = serializers.CharField()
    sheet = serializers.CharField(allow_null=True)
    caption = serializers.CharField(required=False)
    pages = serializers.ListField(child=serializers.IntegerField(), required=False, help_text="The first and the last.")
    auxiliary = serializers.BooleanField(help_text="It holds set-aside rows, odd cells or a sheet's raw cells.")
    rows = serializers.IntegerField()
    columns = texts_field()
    types = texts_field()
    sample = rows_field()
    notes = texts_field()
    left_out = serializers.DictField(child=serializers.IntegerField(), required=False)
    range = serializers.CharField(allow_null=True, help_text="Null if the reading cannot be corrected.")
    header_rows = serializers.IntegerField(allow_null=True)
    correction = serializers.DictField(required=False)


class UnreadSerializer(OfDocument):
    cause = serializers.CharField()


class TablesSerializer(OmitsEmptyFields):
    tables = TableSerializer(many=True)
    pending = serializers.IntegerField()
    unread = UnreadSerializer(many=True)
    next_offset = serializers.IntegerField(required=False)


def correction_of(table: Table) -> dict[str, Any]:
    return {key: value for key, value in table.correction.items() if key not in {"header", "before"}}


def listing(known: Catalog, page: slice, *, with_computed: bool = False) -> Response:
    listed = list((known.queryable if with_computed else known.tables).values())
    tables = [
        table.description
        | {
            "auxiliary": table.is_auxiliary,
            "range": table.entry.get("range"),
            "header_rows": table.entry.get("header_rows"),
        }
        | ({"correction": correction_of(table)} if isinstance(table, Table) else {"document_id": None})
        for table in listed[page]
    ]
    has_more = page.stop is not None and page.stop < max(len(listed), len(known.failed))
    reply = {"tables": tables, "pending": len(known.pending) + len(known.on_request), "unread": known.unread[page]}
    return Response(TablesSerializer(reply | ({"next_offset": page.stop} if has_more else {})).data)


class TableViewSet(ScopedViewSet):
    not_found = "Project not found"
    inputs = {"run_query": Query, "read_tables": ReadTables}
    token_scopes = {
        "tables": ["projects:read"],
        "run_query": ["projects:read"],
        "read_tables": ["projects:read", "projects:write"],
    }

    @extend_schema(parameters=[TablesQuery], responses=TablesSerializer)
    def tables(self, request: Request, project_id: str) -> Response:
        project, query = get_project(self.user, project_id, Access.READ), self.query(TablesQuery)
        if "document_id" in query:
            self.not_found = "Project document not found"
        documents = shelf.searchable(project, query.get("document_id"))
        known = catalog.built([documents], lambda known: known.pending + known.on_request)
        page = slice(query["offset"], query["offset"] + query["limit"])
        return listing(known, page, with_computed="document_id" not in query)

    @extend_schema(responses=TablesSerializer)
    def read_tables(self, request: Request, project_id: str, document_id: str) -> Response:
        """Correct how a document's tables are read. Without corrections, a failed build is tried again."""
        self.not_found = "Project document not found"
        document, body = shelf.get_document(self.user, project_id, document_id, Access.EDIT), self.body()
        alone = [document.shelf().filter(pk=document.pk)]
        corrections.read_tables(self.user, document, alone, body["corrections"], reset=body["reset"])
        return listing(catalog.built(alone), slice(None))

    @extend_schema(responses=QueryResultSerializer)
    def run_query(self, request: Request, project_id: str) -> Response:
        documents = shelf.searchable(get_project(self.user, project_id, Access.READ))
        return Response(QueryResultSerializer(querying.query(self.user.pk, [documents], self.body()["sql"])).data)
