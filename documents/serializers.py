from collections.abc import Sequence
from typing import Any

from rest_framework import serializers

from documents.models import Document, SourceKind, TextStatus
from documents.storing import damaged_ids
from documents.text.causes import cause_in_words
from projects.wire import shape


def common_fields(document: Document) -> dict[str, Any]:
    # Written out because a serializer takes several times as long over a thousand rows.
    return {
        "id": document.pk,
        "name": document.name,
        "size_bytes": document.size_bytes,
        "sha256": document.sha256,
        "source_thread_id": document.source_thread_id,
        "source_kind": document.source_kind,
        "source_name": document.source_name,
        "created_at": document.created_at,
        "updated_at": document.updated_at,
        "text_status": document.text_status,
        "text_error": cause_in_words(document.text_cause),
        "text_encoding": document.text_encoding,
    }


def documents_json(documents: Sequence[Document]) -> list[dict[str, Any]]:
    damaged = damaged_ids(documents)
    return [common_fields(d) | {"summary": d.summary, "content_missing": d.pk in damaged} for d in documents]


def added_json(document: Document, created: bool) -> dict[str, Any]:
    damaged = not created and bool(damaged_ids([document]))
    fields = common_fields(document) | {"summary": document.summary, "content_missing": damaged}
    return {"document": fields, "deduplicated": not created}


class CommonFields(serializers.Serializer[Any]):
    id = serializers.CharField()
    name = serializers.CharField()
    size_bytes = serializers.IntegerField()
    sha256 = serializers.CharField()
    source_thread_id = serializers.CharField(allow_null=True)
    source_kind = serializers.ChoiceField(SourceKind.values)
    source_name = serializers.CharField(allow_null=True)
    created_at = serializers.DateTimeField()
    updated_at = serializers.DateTimeField()
    text_status = serializers.ChoiceField(TextStatus.values)
    text_error = serializers.CharField(allow_null=True)
    text_encoding = serializers.CharField(allow_null=True)


class DocumentSerializer(CommonFields):
    summary = serializers.CharField(allow_null=True)
    content_missing = serializers.BooleanField()


class TextSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    total_chars = serializers.IntegerField()
    offset = serializers.IntegerField()
    returned_chars = serializers.IntegerField()
    truncated = serializers.BooleanField()
    pages = serializers.ListField(child=serializers.IntegerField(), required=False)
    text_encoding = serializers.CharField(required=False)
    note = serializers.CharField(required=False)
    content = serializers.CharField()


class HitSerializer(serializers.Serializer[Any]):
    document_id = serializers.CharField()
    name = serializers.CharField()
    page = serializers.IntegerField(allow_null=True)
    offset = serializers.IntegerField()
    text = serializers.CharField()


ADDED = shape("AddedDocument", document=DocumentSerializer(), deduplicated=serializers.BooleanField())
