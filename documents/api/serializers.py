import dataclasses
from collections.abc import Mapping
from typing import Any

from rest_framework import serializers

from core.api import shape
from documents.models import Document, DocumentQuerySet, SourceKind, TextStatus
from documents.shelf import Added
from documents.storage import store
from documents.storage.storing import damaged_ids
from documents.taken_paths import Clashes
from documents.text.causes import cause_in_words

PRIVATE_FIELDS = {"name", "folder", "summary", "source_name", "source_thread_id", "moved_from", "renamed", "skipped"}
PLAIN_FIELDS = (
    *("id", "name", "folder", "size_bytes", "sha256", "source_thread_id", "source_kind", "source_name"),
    *("created_at", "updated_at", "text_status", "text_encoding"),
)


def common_fields(row: Mapping[str, Any]) -> dict[str, Any]:
    return {field: row[field] for field in PLAIN_FIELDS} | {"text_error": cause_in_words(row["text_cause"])}


def shelf_fields(row: Mapping[str, Any], *, damaged: bool) -> dict[str, Any]:
    choice = {"encoding": row["read_as_encoding"], "as_source": row["read_as_source"]}
    chosen = {"read_as": choice} if any(choice.values()) else {}
    return common_fields(row) | {"summary": row["summary"], "content_missing": damaged} | chosen


def document_json(document: Document) -> dict[str, Any]:
    return shelf_fields(vars(document), damaged=bool(damaged_ids([document])))


def documents_json(documents: DocumentQuerySet) -> list[dict[str, Any]]:
    # Over a thousand rows, model instances or a serializer would take most of the time.
    further = ("text_cause", "summary", "owner_id", "stored_relpath", "read_as_encoding", "read_as_source")
    rows = list(documents.values(*PLAIN_FIELDS, *further))
    sizes = store().sizes([Document.key_of(row["owner_id"], row["stored_relpath"]) for row in rows])
    return [shelf_fields(row, damaged=size != row["size_bytes"]) for row, size in zip(rows, sizes, strict=True)]


def added_json(added: Added) -> dict[str, Any]:
    fields = shelf_fields(vars(added.document), damaged=False) if added.is_new else document_json(added.document)
    extras = not_empty(replaced=added.replaced, moved_from=added.moved_from)
    return {"document": fields, "deduplicated": not added.is_new} | extras


def not_empty(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value}


def optional_texts() -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), required=False)


def clash_fields() -> dict[str, serializers.ListField]:
    return {field.name: optional_texts() for field in dataclasses.fields(Clashes)}


class CommonFields(serializers.Serializer[Any]):
    id = serializers.CharField()
    name = serializers.CharField()
    folder = serializers.CharField(allow_blank=True)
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


class ChoiceSerializer(serializers.Serializer[Any]):
    encoding = serializers.CharField(allow_null=True)
    as_source = serializers.BooleanField()


class DocumentSerializer(CommonFields):
    summary = serializers.CharField(allow_null=True)
    content_missing = serializers.BooleanField()
    read_as = ChoiceSerializer(required=False)


class MovedDocumentSerializer(DocumentSerializer):
    replaced = optional_texts()


class TextSerializer(serializers.Serializer[Any]):
    ref = serializers.CharField()
    document_id = serializers.CharField()
    path = serializers.CharField(required=False)
    name = serializers.CharField()
    total_chars = serializers.IntegerField()
    offset = serializers.IntegerField()
    returned_chars = serializers.IntegerField()
    truncated = serializers.BooleanField()
    line = serializers.IntegerField(required=False)
    pages = serializers.ListField(child=serializers.IntegerField(), required=False)
    text_encoding = serializers.CharField(required=False)
    note = serializers.CharField(required=False)
    content = serializers.CharField()


class HeadingSerializer(serializers.Serializer[Any]):
    title = serializers.CharField()
    level = serializers.IntegerField()
    page = serializers.IntegerField(allow_null=True)
    offset = serializers.IntegerField()
    chars = serializers.IntegerField()


class OutlineSerializer(serializers.Serializer[Any]):
    path = serializers.CharField(required=False)
    name = serializers.CharField()
    total_pages = serializers.IntegerField(allow_null=True)
    total_chars = serializers.IntegerField()
    total = serializers.IntegerField()
    headings = HeadingSerializer(many=True)


ADDED = shape(
    "AddedDocument",
    document=DocumentSerializer(),
    deduplicated=serializers.BooleanField(),
    replaced=optional_texts(),
    moved_from=serializers.CharField(required=False),
)
