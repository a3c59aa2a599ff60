from collections.abc import Callable
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from conversations.api.sources import StoredSources
from conversations.models import Event, Run, Thread, ThreadFile
from conversations.threads import PROJECT_KEY
from core.api import FreeObject, OptionalMethodField
from documents.models import SourceKind

# A reader returns the thread's state as of one of a run's events.
ValuesReader = Callable[[Run, int], dict[str, Any]]

PRIVATE_FIELDS = {"messages", "title", "display_name", "artifacts", "metadata", "summary", "sources"}


def metadata_of(thread: Thread) -> dict[str, Any]:
    return dict(thread.metadata) | ({PROJECT_KEY: thread.project_id} if thread.project_id else {})


def values_of(thread: Thread, through: int | None = None) -> dict[str, Any]:
    messages = thread.messages() if through is None else thread.messages().filter(seq__lte=through)
    outputs = thread.files_in_line().filter(kind=SourceKind.OUTPUT).only("thread_id", "kind", "name")
    return {
        "messages": list(messages.values_list("content", flat=True)),
        "title": thread.title or None,
        "artifacts": [file.virtual_path for file in outputs.order_by("created_at")],
    }


def values_added_by(run: Run, through: int) -> dict[str, Any]:
    """Return only what the run added, for a token that may start runs but may not read the conversation."""
    messages = dict(run.events.filter(category="message", seq__lte=through).values_list("seq", "content"))
    first = min(messages, default=through + 1)
    outputs = ThreadFile.objects.filter(thread__runs=run, kind=SourceKind.OUTPUT, message_seq__range=(first, through))
    paths = [file.virtual_path for file in outputs.only("kind", "name").order_by("created_at")]
    return {"messages": list(messages.values()), "artifacts": paths}


def values_after(run: Run, seq: int) -> dict[str, Any]:
    """Return the whole state. It is empty once the thread is deleted, because its id may then be another user's."""
    threads = Thread.objects.filter(runs=run)
    values = values_of(thread, seq) if (thread := threads.first()) else None
    return values if values and threads.exists() else {"messages": [], "title": None, "artifacts": []}


class ListedThreadSerializer(serializers.Serializer[Any]):
    thread_id = serializers.CharField(source="pk")
    display_name = serializers.SerializerMethodField()
    created_at = serializers.DateTimeField()
    updated_at = serializers.DateTimeField()
    metadata = serializers.SerializerMethodField()
    shared = OptionalMethodField(help_text="Absent unless it is true.")
    author = OptionalMethodField(help_text="Of a shared thread.")

    def get_shared(self, thread: Thread) -> bool | None:
        return thread.shared or None

    def get_author(self, thread: Thread) -> str | None:
        return thread.owner.get_username() if thread.shared else None

    def get_display_name(self, thread: Thread) -> str | None:
        return thread.title or None

    @extend_schema_field(FreeObject)
    def get_metadata(self, thread: Thread) -> dict[str, Any]:
        return metadata_of(thread)


class ThreadSerializer(ListedThreadSerializer):
    display_name = None  # type: ignore[assignment]
    status = serializers.CharField()
    values = serializers.SerializerMethodField()
    interrupts = serializers.DictField(default=dict)
    sources = StoredSources(required=False, help_text="Absent unless the thread is limited to some.")

    def to_representation(self, instance: Thread) -> dict[str, Any]:
        fields = super().to_representation(instance)
        return {name: value for name, value in fields.items() if name != "sources" or value}

    @extend_schema_field(FreeObject)
    def get_values(self, thread: Thread) -> dict[str, Any]:
        return {"title": thread.title or None} if self.parent else values_of(thread)


class StateSerializer(ThreadSerializer):
    thread_id = updated_at = status = interrupts = sources = shared = author = None  # type: ignore[assignment]
    next = serializers.ListField(default=list)
    tasks = serializers.ListField(default=list)


class RunSerializer(serializers.ModelSerializer[Run]):
    run_id = serializers.CharField(source="pk")
    thread_id = serializers.CharField()
    status = serializers.CharField()
    kwargs = serializers.SerializerMethodField()
    total_tokens = serializers.SerializerMethodField()

    class Meta:
        model = Run
        fields = [
            *("run_id", "thread_id", "assistant_id", "status", "metadata", "kwargs", "multitask_strategy"),
            *("created_at", "updated_at", "stop_reason", "llm_call_count", "message_count"),
            *("total_input_tokens", "total_output_tokens", "total_tokens"),
        ]

    @extend_schema_field(FreeObject)
    def get_kwargs(self, run: Run) -> dict[str, Any]:
        return {"stream_mode": run.stream_modes}

    def get_total_tokens(self, run: Run) -> int:
        return run.total_input_tokens + run.total_output_tokens


class EventSerializer(serializers.ModelSerializer[Event]):
    thread_id = serializers.CharField()
    run_id = serializers.CharField(allow_null=True)

    class Meta:
        model = Event
        fields = ["thread_id", "run_id", "event_type", "category", "content", "metadata", "seq", "created_at"]


class VersionSerializer(serializers.Serializer[Any]):
    """A version, by its first message."""

    message_id = serializers.CharField(source="content.id")
    type = serializers.CharField(source="content.type")
    content = serializers.CharField(source="content.content")
    seq = serializers.IntegerField()
    current = serializers.BooleanField(source="is_current")
    created_at = serializers.DateTimeField()


class ForkSerializer(serializers.Serializer[Any]):
    after_seq = serializers.IntegerField(help_text="The message that these versions follow, or 0 at the start.")
    versions = VersionSerializer(many=True)
