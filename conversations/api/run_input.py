"""The body of a run request. Of each message, only its text, its id and the names of its files are used."""

import re
from collections.abc import Mapping
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from conversations.api.sources import Sources
from conversations.models import MESSAGE_ID_PATTERN
from conversations.runs.run_request import UserMessage
from core.api import FreeObject, Input, Text
from core.ids import id_for

MODES = ("values", "messages-tuple", "updates")
MAX_MESSAGES = 100


@extend_schema_field({"oneOf": [{"type": "string"}, {"type": "array", "items": {}}]})
class Content(Text):
    """A string, or a list of text parts."""

    def __init__(self) -> None:
        super().__init__(allow_blank=True, trim_whitespace=False)

    def to_internal_value(self, data: Any) -> str:
        if not isinstance(data, list):
            return super().to_internal_value(data)
        parts = [part.get("text") if isinstance(part, dict) and part.get("type") == "text" else part for part in data]
        if not all(isinstance(part, str) for part in parts):
            raise serializers.ValidationError("Only text parts are supported. Upload other content as a file.")
        return "\n".join(map(str, parts))


class Attachment(Input):
    filename = Text()


class Extras(Input):
    files = serializers.ListField(child=Attachment(), max_length=1000, required=False)


@extend_schema_field({"type": "string"})
class MessageId(serializers.Field[str | None, Any, str | None, Any]):
    """Any value is taken. One that an export could not hold is replaced by an id that is derived from it."""

    def to_internal_value(self, data: Any) -> str | None:
        if isinstance(data, str) and re.fullmatch(MESSAGE_ID_PATTERN, data):
            return data
        return str(id_for(repr(data))) if data != "" else None

    def to_representation(self, value: str | None) -> str | None:
        return value


class Message(Input):
    id = MessageId(default=None, allow_null=True, help_text="A thread stores a message with this id only once.")
    role = serializers.ChoiceField(["user", "human"], required=False)
    type = serializers.ChoiceField(["user", "human"], required=False)
    content = Content()
    additional_kwargs = Extras(required=False, allow_null=True)

    def validate(self, attrs: dict[str, Any]) -> UserMessage:
        if not {"role", "type"} & attrs.keys():
            raise serializers.ValidationError('A message needs "role": "user" or "type": "human".')
        files = (attrs.get("additional_kwargs") or {}).get("files")
        return UserMessage(attrs["content"], files and [file["filename"] for file in files], attrs["id"])


class Messages(Input):
    messages = serializers.ListField(child=Message(), allow_empty=False, max_length=MAX_MESSAGES)


@extend_schema_field({"oneOf": [{"enum": list(MODES)}, {"type": "array", "items": {"enum": list(MODES)}}]})
class StreamModes(serializers.Field[list[str], Any, list[str], Any]):
    def to_internal_value(self, data: Any) -> list[str]:
        modes = data if isinstance(data, list) else [data]
        for mode in modes:
            if mode not in MODES:
                raise serializers.ValidationError(f"The stream mode {mode!a:.50} is not supported: use one of {MODES}.")
        return modes

    def to_representation(self, value: list[str]) -> list[str]:
        return value


class RunInput(Input):
    input = Messages(
        default=None,
        allow_null=True,
        initial={"messages": [{"role": "user", "content": "Hello"}]},
        help_text="Null answers the last unanswered message again.",
    )
    edit = MessageId(
        default=None,
        allow_null=True,
        help_text="The id of a message of the user's. The input becomes a new version of it.",
    )
    regenerate = MessageId(
        default=None,
        allow_null=True,
        help_text="The id of an answer, or of its question. With no input, that answer gets a new version.",
    )
    assistant_id = Text(max_length=128, default=None, allow_null=True, allow_blank=True)
    model = Text(
        max_length=200,
        default=None,
        allow_null=True,
        allow_blank=True,
        help_text="The id or name of a model, which then also answers the thread's later runs.",
    )
    sources = Sources(default=None, allow_null=True, help_text="They also hold for the thread's later runs.")
    metadata = FreeObject(default=None, allow_null=True)
    config = FreeObject(required=False, allow_null=True)
    context = FreeObject(required=False, allow_null=True)  # type: ignore[assignment]
    stream_mode = StreamModes(default=None, allow_null=True)
    stream_subgraphs = serializers.BooleanField(required=False, allow_null=True)
    stream_resumable = serializers.BooleanField(required=False, allow_null=True)
    on_disconnect = serializers.ChoiceField(["cancel", "continue"], default=None, allow_null=True)
    multitask_strategy = serializers.ChoiceField(["reject", "interrupt"], default=None, allow_null=True)
    if_not_exists = serializers.ChoiceField(["reject", "create"], default=None, allow_null=True)

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, Mapping) and not hasattr(data, "getlist"):
            unsupported = [key for key, value in data.items() if key not in self.fields and value is not None]
            if unsupported:
                raise serializers.ValidationError({key: [f"{key!a} is not supported."] for key in unsupported})
        return super().to_internal_value(data)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if attrs["edit"] and not attrs["input"]:
            raise serializers.ValidationError({"edit": ["An edit needs the new message as input."]})
        if attrs["regenerate"] and attrs["input"]:
            raise serializers.ValidationError({"regenerate": ["It takes no input. To change the message, use edit."]})
        return attrs
