from datetime import UTC
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.fields import SkipField

from core.api import OmitsEmptyFields, OptionalMethodField
from documents.filetypes import AUTOMATIC, ReadAs
from documents.models import Document, SourceKind, TextStatus
from documents.outcomes import Result, outcome_of
from documents.shelf import Added
from documents.storage.storing import damaged_ids
from documents.text.causes import cause_in_words
from projects.api.authors import AUTHOR_HELP, author_name

PRIVATE_FIELDS = {
    "name",
    "folder",
    "summary",
    "source_name",
    "source_thread_id",
    "moved_from",
    "reason",
    "renamed",
    "skipped",
}
# DocumentSerializer reads only these columns, so a list can give it plain rows, which load much faster than models.
SERIALIZED_COLUMNS = (
    *("name", "folder", "size_bytes", "sha256", "source_thread_id", "source_kind", "source_name", "summary"),
    *("created_at", "updated_at", "text_status", "text_cause", "text_encoding", "read_as_encoding", "read_as_source"),
    *("id", "author_id", "author__username", *Document.KEY_FIELDS),
)


def texts_field(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), **options)


class CommonFields(serializers.Serializer[Any]):
    """What a document shows both on a shelf and in the trash. It needs `author_context`."""

    id = serializers.CharField()
    name = serializers.CharField()
    folder = serializers.CharField(allow_blank=True)
    size_bytes = serializers.IntegerField()
    sha256 = serializers.CharField()
    author = OptionalMethodField(help_text=AUTHOR_HELP)
    source_thread_id = serializers.SerializerMethodField()
    source_kind = serializers.ChoiceField(SourceKind.values)
    source_name = serializers.SerializerMethodField()
    # Without a zone of its own, each value looks up the request's, which is slow under ASGI.
    created_at = serializers.DateTimeField(default_timezone=UTC)
    updated_at = serializers.DateTimeField(default_timezone=UTC)
    text_status = serializers.ChoiceField(TextStatus.values)
    text_error = serializers.SerializerMethodField()
    text_encoding = serializers.CharField(allow_null=True)

    def get_author(self, document: Any) -> str | None:
        author = document.author if isinstance(document, Document) else document.author__username
        return author_name(self.context, document.author_id, author)

    def get_source_thread_id(self, document: Document) -> str | None:
        """The chat that it came from may be private, so only its author learns of that."""
        return document.source_thread_id if document.author_id == self.context["reader_id"] else None

    def get_source_name(self, document: Document) -> str | None:
        return document.source_name if document.author_id == self.context["reader_id"] else None

    def get_text_error(self, document: Document) -> str | None:
        return cause_in_words(document.text_cause)


class ChoiceSerializer(serializers.Serializer[Any]):
    encoding = serializers.CharField(allow_null=True)
    as_source = serializers.BooleanField()

    def get_attribute(self, instance: Document) -> ReadAs:
        if (choice := ReadAs(instance.read_as_encoding, instance.read_as_source)) == AUTOMATIC:
            raise SkipField
        return choice


class DocumentSerializer(CommonFields):
    """For a list, put `damaged_ids` into the context, so that storage is asked only once."""

    summary = serializers.CharField(allow_null=True)
    content_missing = serializers.SerializerMethodField()
    read_as = ChoiceSerializer(required=False)

    def get_content_missing(self, document: Document) -> bool:
        damaged = self.context.get("damaged_ids")
        return document.id in (damaged_ids([document]) if damaged is None else damaged)


class MovedDocumentSerializer(DocumentSerializer):
    """The ids of what the document replaced come in the context."""

    replaced = texts_field(required=False)

    def to_representation(self, instance: Document) -> dict[str, Any]:
        replaced = self.context["replaced"]
        return super().to_representation(instance) | ({"replaced": replaced} if replaced else {})


class AddedDocumentSerializer(OmitsEmptyFields):
    document = DocumentSerializer()
    deduplicated = serializers.BooleanField(source="is_duplicate")
    replaced = texts_field(required=False)
    moved_from = serializers.CharField(required=False)


class OutcomeSerializer(serializers.Serializer[Any]):
    result = serializers.ChoiceField([Result.ADDED, Result.REPLACED, Result.UNCHANGED, Result.TWIN])
    reason = serializers.CharField(allow_blank=True)


class UploadedDocumentSerializer(AddedDocumentSerializer):
    """The path that the upload asked for comes in the context."""

    outcome = serializers.SerializerMethodField()

    @extend_schema_field(OutcomeSerializer)
    def get_outcome(self, added: Added) -> dict[str, Any]:
        return OutcomeSerializer(outcome_of(self.context["path"], added)).data


class WithClashes(OmitsEmptyFields):
    """How the path conflicts of a batch were resolved."""

    replaced = texts_field(source="clashes.replaced", required=False)
    renamed = texts_field(source="clashes.renamed", required=False)
    skipped = texts_field(source="clashes.skipped", required=False)


class PassageRefsSerializer(serializers.Serializer[Any]):
    page = serializers.IntegerField(required=False)
    first_words_by_ref = serializers.DictField(child=serializers.CharField())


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
    pages_being_scanned = serializers.ListField(child=serializers.IntegerField(), required=False)
    text_encoding = serializers.CharField(required=False)
    note = serializers.CharField(required=False)
    content = serializers.CharField()
    passages = PassageRefsSerializer(many=True, required=False)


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
