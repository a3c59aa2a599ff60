from collections.abc import Mapping
from typing import Any

from rest_framework import serializers

from conversations.chosen_sources import MAX_DOCUMENTS, MAX_FOLDERS
from core.api import FileName, Input, Text
from documents.selection import Selection


class Sources(Input):
    """The documents and folders that a thread is limited to. `{}` gives it the whole shelf."""

    document_ids = serializers.ListField(
        child=Text(max_length=64), max_length=MAX_DOCUMENTS, required=False, allow_null=True
    )
    folder = FileName(required=False, allow_null=True)
    folders = serializers.ListField(child=FileName(), max_length=MAX_FOLDERS, required=False, allow_null=True)

    def to_internal_value(self, data: Any) -> Any:
        # A misspelt field would otherwise pass for `{}`.
        if isinstance(data, Mapping) and (unknown := [key for key in data if key not in self.fields]):
            raise serializers.ValidationError({key: [f"{key!a:.50} is not supported."] for key in unknown})
        return super().to_internal_value(data)

    def validate(self, attrs: dict[str, Any]) -> Selection:
        folders = [*(attrs.get("folders") or []), *filter(None, [attrs.get("folder")])]
        if attrs and not (folders or attrs.get("document_ids")):
            raise serializers.ValidationError("Name a document or a folder. For the whole shelf, send {}.")
        return Selection(attrs.get("document_ids") or [], folders)


class StoredSources(serializers.Serializer[Any]):
    document_ids = serializers.ListField(child=serializers.CharField())
    folders = serializers.ListField(child=serializers.CharField())
