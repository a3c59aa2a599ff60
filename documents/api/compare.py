from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.api import Paging, ScopedViewSet, Text
from core.errors import UnknownName
from documents import shelf
from documents.api.documents import STILL_READING
from documents.comparing import redline
from documents.comparing.stored import Compared, Side
from documents.comparing.versions import get_version, versions_before
from documents.text.reading import StillReading
from projects.access import Access


class ComparisonQuery(Paging):
    def get_fields(self) -> dict[str, Any]:
        """Python does not allow these names for attributes."""
        return super().get_fields() | {
            "with": Text(
                default="", allow_blank=True, help_text="The old document. By default, the one last replaced."
            ),
            "as": serializers.ChoiceField(["json", "docx"], default="json"),
        }


class ComparedDocumentSerializer(serializers.Serializer[Any]):
    document_id = serializers.CharField()
    path = serializers.CharField()
    headers_and_footers = serializers.ListField(child=serializers.CharField(), help_text="Those that the other lacks.")


class ExcerptSerializer(serializers.Serializer[Any]):
    ref = serializers.CharField()
    page = serializers.IntegerField(allow_null=True)
    offset = serializers.IntegerField()
    text = serializers.CharField()
    follows = serializers.CharField(required=False, help_text="The words before a passage that moved.")
    changed = serializers.ListField(
        child=serializers.ListField(child=serializers.IntegerField()),
        help_text="The start and end, within text, of each part that was removed or added.",
    )


class ChangeSerializer(serializers.Serializer[Any]):
    section = serializers.CharField()
    moved = serializers.BooleanField()
    old = ExcerptSerializer()
    new = ExcerptSerializer()


class ComparisonSerializer(serializers.Serializer[Any]):
    old = ComparedDocumentSerializer()
    new = ComparedDocumentSerializer()
    caveats = serializers.ListField(child=serializers.CharField())
    changes = ChangeSerializer(many=True)
    total = serializers.IntegerField()
    limit = serializers.IntegerField()
    offset = serializers.IntegerField()


def named(side: Side) -> dict[str, Any]:
    return {"document_id": side.file.pk, "path": side.file.path, "headers_and_footers": side.margins}


class ComparisonViewSet(ScopedViewSet):
    not_found = "Project document not found"
    token_scopes = {"compare": ["projects:read"]}

    @extend_schema(
        parameters=[ComparisonQuery],
        responses={
            (200, "application/json"): ComparisonSerializer,
            (200, redline.CONTENT_TYPE): OpenApiTypes.BINARY,
            202: STILL_READING,
        },
    )
    def compare(self, request: Request, project_id: str, document_id: str) -> HttpResponseBase:
        query = self.query(ComparisonQuery)
        new = shelf.get_document(self.user, project_id, document_id, Access.READ)
        old = get_version(self.user, project_id, query["with"]) if query["with"] else versions_before(new).first()
        if old is None:
            raise UnknownName("The trash has no earlier version of this document. Name another in `with`.")
        try:
            compared = Compared(old, new)
        except StillReading as progress:
            return Response({"detail": str(progress)}, 202, headers={"Retry-After": "2"})
        if query["as"] == "docx":
            return redline.redline_response(compared)
        changes, offset, limit = compared.comparison.changes, query["offset"], query["limit"]
        reply = {
            "old": named(compared.old),
            "new": named(compared.new),
            "caveats": compared.caveats(),
            "changes": list(map(compared.described, changes[offset : offset + limit])),
        }
        return Response(ComparisonSerializer(reply | {"total": len(changes), "limit": limit, "offset": offset}).data)
