from pathlib import PurePosixPath
from typing import Any

from django.conf import settings
from django.http import Http404, HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from conversations import files, promotion, threads
from conversations.api.threads import DONE, InThread, ThreadId
from conversations.models import ThreadFile
from core.api import FileName, Input, ScopedViewSet, Text, limit_field, offset_field, shape
from core.errors import BadInput, ContentMissing
from documents.api.documents import FILE_CONTENT, DocumentViewSet, DownloadQuery, IfTakenInput, ReadAsInput, if_taken_of
from documents.api.serializers import PRIVATE_FIELDS, AddedDocumentSerializer
from documents.filetypes import ReadAs
from documents.models import SourceKind
from documents.names import clean_name
from documents.storage.serving import original_response
from documents.text import rereading
from projects.access import Access, get_project
from projects.api.authors import author_context

LIMITS = ("max_files", "max_file_size", "max_total_size")


class FileSerializer(serializers.Serializer[Any]):
    filename = Text(source="name")
    size = serializers.IntegerField(source="size_bytes")
    virtual_path = Text()
    artifact_url = Text()
    extension = serializers.SerializerMethodField()
    modified = serializers.SerializerMethodField()

    def get_extension(self, file: ThreadFile) -> str:
        return PurePosixPath(file.name).suffix

    def get_modified(self, file: ThreadFile) -> float:
        return file.created_at.timestamp()


class AttachedSerializer(serializers.Serializer[Any]):
    filename = Text(source="name")
    size_bytes = serializers.IntegerField()
    virtual_path = Text()
    artifact_url = Text()


class ListedFileSerializer(serializers.Serializer[Any]):
    kind = Text()
    name = Text()
    size_bytes = serializers.IntegerField()
    modified_at = serializers.DateTimeField(source="created_at")
    artifact_url = Text()


class GroupSerializer(serializers.Serializer[Any]):
    thread_id = Text(source="thread.pk")
    display_name = serializers.SerializerMethodField()
    updated_at = serializers.DateTimeField(source="thread.updated_at")
    files = ListedFileSerializer(many=True)
    truncated = serializers.BooleanField()

    def get_display_name(self, group: promotion.FileGroup) -> str | None:
        return group.thread.title or None


class Uploads(Input):
    files = serializers.ListField(child=serializers.FileField(allow_empty_file=True), allow_empty=False)


class FromThread(IfTakenInput):
    thread_id = ThreadId()
    kind = serializers.ChoiceField(SourceKind.values)
    name = FileName()
    shelf_name = FileName(default=None, allow_null=True)


class GroupQuery(Input):
    offset = offset_field()
    thread_limit = limit_field(20, 50)
    file_limit = limit_field(50, 200)


class UploadViewSet(InThread):
    not_found = "Thread or file not found"
    inputs = {"create": Uploads, "read_as": ReadAsInput}
    token_scopes = {
        **{name: ["threads:read"] for name in ("list", "limits", "artifact")},
        "create": ["threads:write"],
        "read_as": ["threads:write"],
        "destroy": ["threads:delete"],
    }

    @extend_schema(
        request={"multipart/form-data": Uploads},
        responses={
            200: shape(
                "Uploaded",
                success=serializers.BooleanField(),
                files=FileSerializer(many=True),
                message=Text(),
                skipped_files=serializers.ListField(child=Text()),
            )
        },
    )
    def create(self, request: Request, thread_id: str) -> Response:
        usable, skipped, reasons = [], [], []
        for upload in self.body()["files"]:
            try:
                usable.append((clean_name(upload.name), upload.chunks()))
            except BadInput as reason:
                skipped.append(upload.name)
                reasons.append(str(reason))
        # The pages upload through this route, with the login cookie and no token.
        stored = files.add_files(self.user, thread_id, usable, is_from_composer=request.auth is None)
        added = FileSerializer(stored, many=True).data
        message = " ".join(dict.fromkeys(reasons)) or f"Uploaded {len(added)} file(s)"
        return Response({"success": not skipped, "files": added, "message": message, "skipped_files": skipped})

    @extend_schema(responses=shape("Files", files=FileSerializer(many=True), count=serializers.IntegerField()))
    def list(self, request: Request, thread_id: str, filename: str) -> Response:
        listed = files.files_of(threads.read_thread(self.user, thread_id))
        uploads = [file for file in listed if file.kind == SourceKind.UPLOAD]
        return Response({"files": FileSerializer(uploads, many=True).data, "count": len(uploads)})

    @extend_schema(responses=shape("UploadLimits", **{key: serializers.IntegerField() for key in LIMITS}))
    def limits(self, request: Request, thread_id: str, filename: str) -> Response:
        threads.read_thread(self.user, thread_id)
        return Response(settings.CONFIG.uploads.model_dump(include=set(LIMITS)))

    @extend_schema(responses={200: DONE})
    def destroy(self, request: Request, thread_id: str, filename: str) -> Response:
        files.delete_upload(self.user, thread_id, filename)
        return Response({"success": True, "message": f"Deleted {filename}"})

    @extend_schema(responses={200: DONE})
    def read_as(self, request: Request, thread_id: str, filename: str) -> Response:
        choice = ReadAs(**self.body())
        rereading.read_as(self.user, files.get_file(self.user, thread_id, SourceKind.UPLOAD, filename), choice)
        return Response({"success": True, "message": f"Reading {filename} again"})

    @extend_schema(parameters=[DownloadQuery], responses=FILE_CONTENT)
    def artifact(self, request: Request, thread_id: str, folder: str, filename: str) -> HttpResponseBase:
        query = self.query(DownloadQuery)
        kind = {f"{kind}s": kind for kind in SourceKind.values}.get(folder, "")
        try:
            file = files.read_file(self.user, thread_id, kind, filename)
            return original_response(request, file, download=query["download"], any_inline=True)
        except ContentMissing:
            raise Http404 from None


class PromotionViewSet(InThread):
    not_found = DocumentViewSet.not_found
    inputs = {"save": FromThread}
    token_scopes = {"save": ["projects:write", "threads:read"], "attach": ["projects:write", "threads:write"]}
    read_scope, private_fields = "projects:read", PRIVATE_FIELDS

    @extend_schema(responses={200: AddedDocumentSerializer, 201: AddedDocumentSerializer})
    def save(self, request: Request, project_id: str) -> Response:
        body = self.body()
        if_taken = if_taken_of(self, body)
        added = promotion.save_to_project(self.user, project_id, if_taken=if_taken, **body)
        context = author_context(self.user, added.document.project)
        return Response(AddedDocumentSerializer(added, context=context).data, 201 if added.is_new else 200)

    @extend_schema(responses=AttachedSerializer)
    def attach(self, request: Request, **ids: Any) -> Response:
        return Response(AttachedSerializer(promotion.attach_to_thread(self.user, **ids)).data)


class ThreadFilesViewSet(ScopedViewSet):
    not_found = "Project not found"
    token_scopes = {"list": ["projects:read", "threads:read"]}

    @extend_schema(
        parameters=[GroupQuery],
        responses=shape(
            "Groups",
            groups=GroupSerializer(many=True),
            next_offset=serializers.IntegerField(allow_null=True),
            truncated=serializers.BooleanField(),
        ),
    )
    def list(self, request: Request, project_id: str) -> Response:
        query = self.query(GroupQuery)
        project = get_project(self.user, project_id, Access.READ)
        groups, next_offset = promotion.files_by_thread(self.user, project, **query)
        data = GroupSerializer(groups, many=True).data
        return Response({"groups": data, "next_offset": next_offset, "truncated": any(g.truncated for g in groups)})
