from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from conversations.api.serializers import PRIVATE_FIELDS, ListedThreadSerializer
from conversations.api.threads import InThread
from conversations.models import Thread
from core.api import Input, Text, page_shape, shape
from trash import threads
from trash.api.documents import TrashQuery
from trash.purge import purge_thread
from trash.sweep import swept_trash


class TrashThreadSerializer(ListedThreadSerializer):
    trashed_at = serializers.DateTimeField()
    trash_origin = serializers.SerializerMethodField()

    @extend_schema_field(serializers.DictField(child=serializers.CharField(), allow_null=True))
    def get_trash_origin(self, thread: Thread) -> dict[str, str] | None:
        return {"project_id": thread.project.pk, "project_name": thread.project.name} if thread.project else None


class ThreadTarget(Input):
    project_id = Text(default=None, allow_null=True, help_text="Another project than the one that it came from.")


class TrashThreadViewSet(InThread):
    not_found = "Trash thread not found"
    lookup_url_kwarg = "thread_id"
    inputs = {"restore": ThreadTarget}
    token_scopes = {"list": ["threads:read"], "restore": ["threads:write"], "purge": ["threads:delete"]}
    read_scope, private_fields = "threads:read", PRIVATE_FIELDS

    @extend_schema(
        parameters=[TrashQuery], responses=page_shape("TrashThreads", threads=TrashThreadSerializer(many=True))
    )
    def list(self, request: Request) -> Response:
        query = self.query(TrashQuery)
        limit, offset = query.pop("limit"), query.pop("offset")
        found = threads.filtered(swept_trash(self.user).threads, **query)
        page = TrashThreadSerializer(found[offset : offset + limit], many=True).data
        return Response({"threads": page, "total": found.count(), "limit": limit, "offset": offset})

    @extend_schema(
        responses=shape(
            "RestoredThread", outcome=serializers.ChoiceField(["restored"]), thread=ListedThreadSerializer()
        )
    )
    @action(detail=True, methods=["post"])
    def restore(self, request: Request, thread_id: str) -> Response:
        thread = threads.restore_thread(self.user, thread_id, **self.body())
        return Response({"outcome": "restored", "thread": ListedThreadSerializer(thread).data})

    @extend_schema(responses={204: None})
    @action(detail=True, methods=["post"])
    def purge(self, request: Request, thread_id: str) -> Response:
        purge_thread(self.user, thread_id)
        return Response(status=204)
