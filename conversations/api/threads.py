import re
from itertools import islice
from typing import Any

from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from conversations import threads
from conversations.access import readable_chats
from conversations.api.serializers import (
    PRIVATE_FIELDS,
    EventSerializer,
    ForkSerializer,
    ListedThreadSerializer,
    StateSerializer,
    ThreadSerializer,
    metadata_of,
)
from conversations.api.sources import Sources
from conversations.branching import branch_thread
from conversations.context.compaction import compact_thread
from conversations.deleting import trash_thread
from conversations.models import MAX_TITLE_CHARS, THREAD_ID_PATTERN, Run, Thread
from conversations.runs.ending import fail_abandoned
from conversations.versions import choose_version, forks_in_line
from core.api import (
    MAX_OFFSET,
    FreeObject,
    Input,
    Paging,
    ScopedViewSet,
    StrictBoolean,
    Text,
    limit_field,
    shape,
    validated,
)
from core.errors import Unprocessable
from projects.access import Access, get_project
from projects.api.projects import ProjectViewSet

DONE = shape("Done", success=serializers.BooleanField(), message=serializers.CharField())


class ThreadId(Text):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(trim_whitespace=False, **kwargs)

    def to_internal_value(self, data: Any) -> str:
        if not re.fullmatch(THREAD_ID_PATTERN, value := super().to_internal_value(data)):
            raise serializers.ValidationError("A thread id is 1 to 64 letters, digits, hyphens or underscores.")
        return value


class ThreadPath(Input):
    thread_id = ThreadId(required=False)


class InThread(ScopedViewSet):
    not_found = "Thread not found"

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        validated(ThreadPath, kwargs, "path")


class NewThread(Input):
    thread_id = ThreadId(required=False, allow_null=True)
    project_id = Text(required=False, allow_null=True)
    metadata = FreeObject(required=False, allow_null=True)
    sources = Sources(required=False, allow_null=True)


class ThreadSearch(Paging):
    ids = serializers.ListField(child=Text(), max_length=1000, required=False, allow_null=True)
    metadata = FreeObject(required=False, allow_null=True)
    status = serializers.ChoiceField(Thread.Status.values, required=False, allow_null=True)
    archived = StrictBoolean(required=False, allow_null=True)
    project_id = Text(required=False, allow_null=True)


class ThreadChanges(Input):
    metadata = FreeObject(default=dict)
    shared = StrictBoolean(required=False, allow_null=True, help_text="Whether its project's members can read it.")


class Title(Input):
    title = Text(max_length=MAX_TITLE_CHARS)


class Renaming(Input):
    values = Title()


class Move(Input):
    project_id = Text(allow_null=True)


class NewBranch(Input):
    message_id = Text()
    title = Text(max_length=MAX_TITLE_CHARS, required=False, allow_null=True, allow_blank=True)


class VersionChoice(Input):
    message_id = Text(help_text="Any message of the version to make current.")


class MessageQuery(Input):
    limit = limit_field(50, 200)
    before_seq = serializers.IntegerField(min_value=0, max_value=MAX_OFFSET, default=MAX_OFFSET)
    after_seq = serializers.IntegerField(min_value=0, max_value=MAX_OFFSET, required=False)


def same_json_value(first: Any, second: Any) -> bool:
    """In Python 1 equals True, which JSON keeps apart."""
    return bool(first == second) and isinstance(first, bool) == isinstance(second, bool)


def has_metadata(thread: Thread, wanted: dict[str, Any]) -> bool:
    held = metadata_of(thread)
    return all(key in held and same_json_value(held[key], value) for key, value in wanted.items())


class ThreadViewSet(InThread):
    lookup_url_kwarg = "thread_id"
    inputs = {
        "create": NewThread,
        "search": ThreadSearch,
        "partial_update": ThreadChanges,
        "rename": Renaming,
        "move": Move,
        "branches": NewBranch,
        "choose_version": VersionChoice,
    }
    token_scopes = {
        **{name: ["threads:read"] for name in ("search", "retrieve", "state", "versions")},
        **{name: ["threads:write"] for name in ("create", "partial_update", "rename", "move", "branches")},
        "choose_version": ["threads:write"],
        "compact": ["threads:write", "runs:create"],
        "messages": ["runs:read"],
        **{name: ["threads:delete"] for name in ("destroy", "destroy_search")},
    }
    read_scope, private_fields = "threads:read", PRIVATE_FIELDS

    @extend_schema(responses={200: ThreadSerializer})
    def create(self, request: Request) -> Response:
        body = self.body()
        if body.get("thread_id") == "search":
            raise Unprocessable("The thread id `search` is taken by a route.")
        if body.get("project_id"):
            self.not_found = ProjectViewSet.not_found
        if body.get("sources"):
            self.not_found = "Project or source not found"
        began = timezone.now()
        thread = threads.create_thread(self.user, **body)
        if thread.created_at >= began:
            self.private_fields = set()  # A new thread holds only what this request gave it.
        return Response(ThreadSerializer(thread).data)

    @extend_schema(responses=ThreadSerializer(many=True))
    @action(detail=False, methods=["post"])
    def search(self, request: Request) -> Response:
        body = self.body()
        fail_abandoned(Run.objects.filter(thread__owner=self.user))
        filters = {key: body[key] for key in ("status", "archived") if body.get(key) is not None}
        filters |= {"project_id": body["project_id"]} if "project_id" in body else {}
        filters |= {"pk__in": body["ids"]} if body.get("ids") else {}
        # Programs take a plain search for their user's own threads, and may go on to change what it finds.
        is_narrowed = body.get("project_id") or body.get("ids")
        searched = readable_chats(self.user) if is_narrowed else Thread.objects.filter(owner=self.user)
        found = searched.filter(**filters).select_related("owner").defer("summary")
        start, stop = body["offset"], body["offset"] + body["limit"]
        if wanted := body.get("metadata"):
            page = [*islice((thread for thread in found.iterator() if has_metadata(thread, wanted)), start, stop)]
        else:
            page = [*found[start:stop]]
        return Response(ThreadSerializer(page, many=True).data)

    @extend_schema(responses=ThreadSerializer)
    def retrieve(self, request: Request, thread_id: str) -> Response:
        return Response(ThreadSerializer(threads.read_thread(self.user, thread_id)).data)

    @extend_schema(responses=ThreadSerializer)
    def partial_update(self, request: Request, thread_id: str) -> Response:
        body = self.body()
        if body.get("shared"):
            self.require_scope("threads:read")  # Or a token that cannot read a chat could have it read by others.
        return Response(ThreadSerializer(threads.update_thread(self.user, thread_id, **body)).data)

    @extend_schema(responses={200: DONE})
    def destroy(self, request: Request, thread_id: str) -> Response:
        trash_thread(self.user, thread_id)
        return Response({"success": True, "message": "Thread deleted"})

    @extend_schema(responses={200: DONE})
    @search.mapping.delete
    def destroy_search(self, request: Request) -> Response:
        # A run can create a thread with the id "search", whose address is this route's.
        return self.destroy(request, "search")

    @extend_schema(responses=StateSerializer)
    @action(detail=True)
    def state(self, request: Request, thread_id: str) -> Response:
        return Response(StateSerializer(threads.read_thread(self.user, thread_id)).data)

    @extend_schema(responses=StateSerializer)
    @state.mapping.post
    def rename(self, request: Request, thread_id: str) -> Response:
        return Response(StateSerializer(threads.rename_thread(self.user, thread_id, **self.body()["values"])).data)

    @extend_schema(responses=ThreadSerializer)
    @action(detail=True, methods=["post"])
    def move(self, request: Request, thread_id: str) -> Response:
        threads.get_thread(self.user, thread_id)
        self.not_found = ProjectViewSet.not_found
        return Response(ThreadSerializer(threads.move_thread(self.user, thread_id, **self.body())).data)

    @extend_schema(
        responses=shape(
            "Branch", **{key: Text() for key in ("thread_id", "parent_thread_id", "branched_from_message_id")}
        )
    )
    @action(detail=True, methods=["post"])
    def branches(self, request: Request, thread_id: str) -> Response:
        body = self.body()
        branch = branch_thread(self.user, thread_id, **body)
        origin = {"parent_thread_id": thread_id, "branched_from_message_id": body["message_id"]}
        return Response({"thread_id": branch.pk, **origin})

    @extend_schema(responses=shape("Forks", forks=ForkSerializer(many=True)))
    @action(detail=True)
    def versions(self, request: Request, thread_id: str) -> Response:
        forks = forks_in_line(threads.read_thread(self.user, thread_id))
        described = [{"after_seq": fork[0].follows, "versions": fork} for fork in forks]
        return Response({"forks": ForkSerializer(described, many=True).data})

    @extend_schema(responses=StateSerializer)
    @versions.mapping.post
    def choose_version(self, request: Request, thread_id: str) -> Response:
        self.not_found = "Thread or message not found"
        return Response(StateSerializer(choose_version(self.user, thread_id, **self.body())).data)

    @extend_schema(responses=shape("Compacted", summary=Text(), summary_through_seq=serializers.IntegerField()))
    @action(detail=True, methods=["post"])
    def compact(self, request: Request, thread_id: str) -> Response:
        thread = compact_thread(self.user, thread_id)
        return Response({"summary": thread.summary, "summary_through_seq": thread.summary_through})

    @extend_schema(parameters=[MessageQuery], responses=EventSerializer(many=True))
    @action(detail=True)
    def messages(self, request: Request, thread_id: str) -> Response:
        query = self.query(MessageQuery)
        events = threads.read_thread(self.user, thread_id).messages().filter(seq__lt=query["before_seq"])
        if "after_seq" in query:
            page = [*events.filter(seq__gt=query["after_seq"])[: query["limit"]]]
        else:
            page = [*events.reverse()[: query["limit"]]][::-1]
        return Response(EventSerializer(page, many=True).data)


class ProjectThreadViewSet(ScopedViewSet):
    not_found = "Project not found"
    token_scopes = {"list": ["projects:read", "threads:read"]}

    @extend_schema(parameters=[Paging], responses=ListedThreadSerializer(many=True))
    def list(self, request: Request, project_id: str) -> Response:
        paging = self.query(Paging)
        listed = threads.unarchived_threads(self.user, get_project(self.user, project_id, Access.READ))
        page = listed.select_related("owner")[paging["offset"] : paging["offset"] + paging["limit"]]
        return Response(ListedThreadSerializer(page, many=True).data)
