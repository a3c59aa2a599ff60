"""What `shelf_sync` calls from another machine."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from core.api import FileName, Input, ScopedViewSet, Text, shape
from documents.api.documents import OneFile
from documents.storage.staging import check_size
from documents.sync import writes

PAGE_SIZE = 1000
MAX_SOURCE_CHARS = 4096

SYNCED_DOCUMENT = shape(
    "SyncedDocument",
    **{name: serializers.CharField(allow_blank=True) for name in ("id", "folder", "name", "sha256")},
    synced_from=serializers.CharField(allow_blank=True, allow_null=True),
    updated_at=serializers.DateTimeField(),
)


class SyncQuery(Input):
    after = Text(default="", allow_blank=True, max_length=64, help_text="The last `sha256` of the page before.")


class FromSource(Input):
    source = Text(max_length=MAX_SOURCE_CHARS, trim_whitespace=False, help_text="Names the directory.")  # type: ignore[assignment]


class SyncAdopt(FromSource):
    paths_by_id = serializers.DictField(child=Text(trim_whitespace=False), default=dict)

    def validate_paths_by_id(self, paths_by_id: dict[str, str]) -> dict[str, str]:
        if not all(pk.isascii() and pk.isalnum() for pk in paths_by_id):
            raise serializers.ValidationError("Each key must be a document's id.")
        return paths_by_id


class ToPath(FromSource):
    folder = FileName(default="")
    name = FileName()


class SyncPut(OneFile, ToPath):
    pass


class SyncTrash(FromSource):
    document_id = Text(max_length=64)


class SyncMove(SyncTrash, ToPath):
    pass


class SyncViewSet(ScopedViewSet):
    not_found = "Project not found"
    inputs = {"adopt": SyncAdopt, "create": SyncPut, "move": SyncMove, "trash": SyncTrash}
    token_scopes = {
        "list": ["projects:read"],
        **{name: ["projects:read", "projects:write", "projects:delete"] for name in inputs},
    }

    @extend_schema(
        parameters=[SyncQuery], responses=shape("Synced", documents=serializers.ListField(child=SYNCED_DOCUMENT))
    )
    def list(self, request: Request, project_id: str) -> Response:
        return Response({"documents": writes.listing(self.user, project_id, limit=PAGE_SIZE, **self.query(SyncQuery))})

    @extend_schema(request={"multipart/form-data": SyncPut}, responses={200: SYNCED_DOCUMENT})
    def create(self, request: Request, project_id: str) -> Response:
        body = self.body()
        file = body.pop("file")
        check_size(file.size)
        return Response(writes.put(self.user, project_id, chunks=file.chunks(), **body))

    @extend_schema(responses=shape("Adopted", adopted=serializers.ListField(child=serializers.CharField())))
    @action(detail=False, methods=["post"])
    def adopt(self, request: Request, project_id: str) -> Response:
        return Response({"adopted": writes.adopt(self.user, project_id, **self.body())})

    @extend_schema(responses={204: None})
    @action(detail=False, methods=["post"])
    def move(self, request: Request, project_id: str) -> Response:
        writes.move(self.user, project_id, **self.body())
        return Response(status=204)

    @extend_schema(responses={204: None})
    @action(detail=False, methods=["post"])
    def trash(self, request: Request, project_id: str) -> Response:
        writes.trash(self.user, project_id, **self.body())
        return Response(status=204)
