from collections.abc import Callable
from functools import partial
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from core.api import (
    FileName,
    Input,
    Paging,
    ScopedViewSet,
    StrictBoolean,
    Text,
    limit_field,
    offset_field,
    page_shape,
    shape,
)
from core.errors import DomainError, NoText
from documents import listing, move, paths, shelf
from documents.api.serializers import (
    PRIVATE_FIELDS,
    SERIALIZED_COLUMNS,
    DocumentSerializer,
    MovedDocumentSerializer,
    OutcomeSerializer,
    OutlineSerializer,
    TextSerializer,
    UploadedDocumentSerializer,
)
from documents.filetypes import ReadAs
from documents.models import Document, StoredFile
from documents.names import clean_name
from documents.outcomes import outcome_of_refusal
from documents.search.passage_refs import with_passages
from documents.storage.serving import shelf_response
from documents.storage.staging import check_size
from documents.storage.storing import damaged_among
from documents.taken_paths import IfTaken
from documents.text import choices, outline, reading, rereading
from projects.access import Access, get_project
from projects.api.authors import author_context

FILE_CONTENT = {(200, "*/*"): OpenApiTypes.BINARY, (206, "*/*"): OpenApiTypes.BINARY, 416: None}
STILL_READING = shape("StillReading", detail=serializers.CharField())
ATTACH_HINT = "To put the file itself into a conversation, use attach-to-thread."


class OneFile(Input):
    file = serializers.FileField(allow_empty_file=True)

    def validate_file(self, file: UploadedFile[bytes]) -> UploadedFile[bytes]:
        if len(self.initial_data.getlist("file")) > 1:
            raise serializers.ValidationError("Send one file in each request.")
        return file


class IfTakenInput(Input):
    """The fields of every route that brings a document to a path."""

    replace = StrictBoolean(default=False)
    if_taken = serializers.ChoiceField([IfTaken.RENAME, IfTaken.SKIP, IfTaken.ADD], default="", allow_blank=True)

    def validate(self, fields: dict[str, Any]) -> dict[str, Any]:
        if fields["replace"] and fields["if_taken"] not in {"", IfTaken.ADD}:
            raise serializers.ValidationError("Give either replace or if_taken.")
        return fields


class IntoFolder(OneFile, IfTakenInput):
    folder = FileName(default="")


class Upload(IntoFolder):
    name = FileName(required=False)


class NewPath(IfTakenInput):
    name = FileName(required=False)
    folder = FileName(required=False)


class ListQuery(Paging):
    folder = FileName(default="")
    name = Text(default="", allow_blank=True, max_length=listing.MAX_FILTER_CHARS)
    type = serializers.ChoiceField(list(listing.TYPES), default="", allow_blank=True)
    sort = serializers.ChoiceField(list(listing.ORDERS), default="", allow_blank=True)


class DownloadQuery(Input):
    download = serializers.BooleanField(default=False)

    def get_fields(self) -> dict[str, Any]:
        """`as` is a keyword, so it cannot be declared like the other fields."""
        as_png = serializers.ChoiceField(["png"], required=False, help_text="Draw an SVG file as PNG.")
        return super().get_fields() | {"as": as_png}


class ContentQuery(DownloadQuery):
    original = serializers.BooleanField(default=False)


class TextQuery(Input):
    offset = offset_field()
    page = serializers.IntegerField(min_value=1, required=False)
    line = serializers.IntegerField(min_value=1, required=False)
    limit = serializers.IntegerField(min_value=1, max_value=reading.MAX_LIMIT, required=False)


class OutlineQuery(Input):
    contains = Text(default="", allow_blank=True, max_length=200)
    offset = offset_field()
    limit = limit_field(outline.DEFAULT_LIMIT, outline.MAX_LIMIT)


class EncodingField(serializers.ChoiceField):
    """It also takes an encoding's other names, such as windows-1250 for cp1250."""

    def to_internal_value(self, data: Any) -> str:
        return super().to_internal_value(choices.offered_name(str(data)))


class ReadAsInput(Input):
    encoding = EncodingField(choices.ENCODINGS, allow_null=True, default=None)
    as_source = serializers.BooleanField(default=False)


def if_taken_of(view: ScopedViewSet, body: dict[str, Any], default: IfTaken = IfTaken.RENAME) -> IfTaken:
    """Pop the fields of IfTakenInput from the body. Replacing trashes a document, so it needs projects:delete."""
    replace, choice = body.pop("replace"), body.pop("if_taken")
    if not replace:
        return IfTaken(choice or default)
    view.require_scope("projects:delete")
    return IfTaken.REPLACE


class DocumentViewSet(ScopedViewSet):
    not_found = "Project document not found"
    lookup_url_kwarg = "document_id"
    inputs = {"create": Upload, "partial_update": NewPath, "read_as": ReadAsInput}
    token_scopes = {
        **{name: ["projects:read"] for name in ("list", "content", "text", "outline")},
        **{name: ["projects:write"] for name in ("create", "partial_update", "read_as")},
        "destroy": ["projects:delete"],
    }
    read_scope, private_fields = "projects:read", PRIVATE_FIELDS

    @extend_schema(parameters=[ListQuery], responses=page_shape("Documents", documents=DocumentSerializer(many=True)))
    def list(self, request: Request, project_id: str) -> Response:
        query = self.query(ListQuery)
        paging = {key: query[key] for key in ("limit", "offset")}
        project = get_project(self.user, project_id, Access.READ)
        documents = shelf.searchable(project, folder=query["folder"])
        documents = listing.ordered(listing.filtered(documents, name=query["name"], type=query["type"]), query["sort"])
        rows = documents.values_list(*SERIALIZED_COLUMNS, named=True)
        page = list(rows[paging["offset"] : paging["offset"] + paging["limit"]])
        expected = {
            row.id: (Document.key_of(row.stored_under or row.owner_id, row.stored_relpath), row.size_bytes)
            for row in page
        }
        context = author_context(self.user, project) | {"damaged_ids": damaged_among(expected)}
        listed = DocumentSerializer(page, many=True, context=context)
        return Response({"documents": listed.data, "total": documents.count(), **paging})

    @extend_schema(
        request={"multipart/form-data": Upload},
        responses={200: UploadedDocumentSerializer, 201: UploadedDocumentSerializer},
    )
    def create(self, request: Request, project_id: str) -> Response:
        body = self.body()
        file = body["file"]
        check_size(file.size)
        name = body.get("name") or file.name
        added = shelf.add_document(
            self.user,
            project_id,
            name=name,
            chunks=file.chunks(),
            folder=body["folder"],
            if_taken=if_taken_of(self, body, IfTaken.ADD),
        )
        path = paths.join(paths.clean_folder(body["folder"]), clean_name(name))
        context = author_context(self.user, added.document.project) | {"path": path}
        return Response(UploadedDocumentSerializer(added, context=context).data, 201 if added.is_new else 200)

    def handle_exception(self, exc: Exception) -> Response:
        """The shelf's page uploads through this route, without a token, and shows what became of a refused file."""
        response = super().handle_exception(exc)
        if self.action == "create" and isinstance(exc, DomainError) and self.request.auth is None:
            response.data["outcome"] = OutcomeSerializer(outcome_of_refusal("", exc)).data
        return response

    @extend_schema(responses=MovedDocumentSerializer)
    def partial_update(self, request: Request, project_id: str, document_id: str) -> Response:
        body = self.body()
        if_taken = if_taken_of(self, body, IfTaken.REFUSE)
        document, replaced = move.change_path(self.user, project_id, document_id, if_taken=if_taken, **body)
        context = author_context(self.user, document.project) | {"replaced": replaced}
        return Response(MovedDocumentSerializer(document, context=context).data)

    @extend_schema(responses={204: None})
    def destroy(self, request: Request, project_id: str, document_id: str) -> Response:
        shelf.trash_document(self.user, project_id, document_id)
        return Response(status=204)

    @extend_schema(parameters=[ContentQuery], responses=FILE_CONTENT)
    @action(detail=True)
    def content(self, request: Request, project_id: str, document_id: str) -> HttpResponseBase:
        query = self.query(ContentQuery)
        document = shelf.get_document(self.user, project_id, document_id, Access.READ)
        return shelf_response(request, document, download=query["download"], original=query["original"])

    @extend_schema(parameters=[TextQuery], responses={200: TextSerializer, 202: STILL_READING})
    @action(detail=True)
    def text(self, request: Request, project_id: str, document_id: str) -> Response:
        place = self.query(TextQuery)
        return self.from_text(
            project_id, document_id, TextSerializer, lambda file: with_passages(file, reading.slice_of(file, **place))
        )

    @extend_schema(parameters=[OutlineQuery], responses={200: OutlineSerializer, 202: STILL_READING})
    @action(detail=True)
    def outline(self, request: Request, project_id: str, document_id: str) -> Response:
        return self.from_text(
            project_id, document_id, OutlineSerializer, partial(outline.outline_of, **self.query(OutlineQuery))
        )

    @extend_schema(responses=DocumentSerializer)
    @action(detail=True, methods=["post"], url_path="read-as")
    def read_as(self, request: Request, project_id: str, document_id: str) -> Response:
        choice = ReadAs(**self.body())
        rereading.read_as(self.user, shelf.get_document(self.user, project_id, document_id, Access.EDIT), choice)
        document = shelf.get_document(self.user, project_id, document_id, Access.READ)
        return Response(DocumentSerializer(document, context=author_context(self.user, document.project)).data)

    def from_text(
        self,
        project_id: str,
        document_id: str,
        reply: type[serializers.Serializer[Any]],
        read: Callable[[StoredFile], dict[str, Any]],
    ) -> Response:
        try:
            return Response(
                reply(reading.from_text(shelf.get_document(self.user, project_id, document_id, Access.READ), read)).data
            )
        except reading.StillReading as progress:
            return Response({"detail": str(progress)}, 202, headers={"Retry-After": "2"})
        except NoText as cause:
            raise NoText(f"{cause} {ATTACH_HINT}") from None
