from typing import Any

from django.http import Http404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from core.api import OmitsEmptyFields, Paging, ScopedViewSet, Text, page_shape, shape
from documents import listing
from documents.api.documents import IfTakenInput, if_taken_of
from documents.api.serializers import (
    PRIVATE_FIELDS,
    CommonFields,
    DocumentSerializer,
    WithClashes,
    texts_field,
)
from documents.trashing import trashed_documents
from projects.access import Access
from projects.api.authors import author_context
from projects.api.projects import ProjectViewSet
from trash.projects import delete_project
from trash.purge import empty_trash, purge_document, purge_project
from trash.restore import restore_document, restore_many, without_replaced_versions
from trash.sweep import swept_trash


class TrashDocumentSerializer(CommonFields):
    trashed_at = serializers.DateTimeField()
    trash_origin = serializers.DictField(child=serializers.CharField(), allow_null=True)


class RestoredSerializer(OmitsEmptyFields):
    outcome = serializers.ChoiceField(["restored", "merged"])
    document = DocumentSerializer()
    replaced = texts_field(required=False)


class RestoredManySerializer(WithClashes):
    restored = serializers.IntegerField()
    merged = serializers.IntegerField()
    content_missing = texts_field()


class RestoreTarget(IfTakenInput):
    project_id = Text(default=None, allow_null=True)


class RestoreMany(RestoreTarget):
    ids = serializers.ListField(child=Text(max_length=64), default=list)
    from_project_id = Text(default=None, allow_null=True, help_text="All that was trashed from this project.")

    def validate(self, fields: dict[str, Any]) -> dict[str, Any]:
        if bool(fields["ids"]) == bool(fields["from_project_id"]):
            raise serializers.ValidationError("Give either ids or from_project_id.")
        return super().validate(fields)


class TrashQuery(Paging):
    project_id = Text(default="", allow_blank=True, max_length=64)
    name = Text(default="", allow_blank=True, max_length=listing.MAX_FILTER_CHARS)


class TrashViewSet(ScopedViewSet):
    not_found = "Trash document not found"
    lookup_url_kwarg = "document_id"
    inputs = {"restore": RestoreTarget, "restore_many": RestoreMany}
    token_scopes = {
        "list": ["projects:read"],
        "restore": ["projects:write"],
        "restore_many": ["projects:write"],
        "purge": ["projects:delete"],
        "empty": ["projects:delete"],
    }
    read_scope, private_fields = "projects:read", PRIVATE_FIELDS

    @extend_schema(parameters=[TrashQuery], responses=page_shape("Trash", documents=TrashDocumentSerializer(many=True)))
    def list(self, request: Request) -> Response:
        query = self.query(TrashQuery)
        limit, offset = query["limit"], query["offset"]
        trash = swept_trash(self.user).documents
        trash = listing.filtered(trash, name=query["name"])
        trash = trash.filter(project_id=query["project_id"]) if query["project_id"] else trash
        page = trash.prefetch_related("author")[offset : offset + limit]
        listed = TrashDocumentSerializer(page, many=True, context=author_context(self.user)).data
        return Response({"documents": listed, "total": trash.count(), "limit": limit, "offset": offset})

    @extend_schema(responses=RestoredSerializer)
    @action(detail=True, methods=["post"])
    def restore(self, request: Request, document_id: str) -> Response:
        body = self.body()
        done = restore_document(self.user, document_id, body["project_id"], if_taken=if_taken_of(self, body))
        return Response(RestoredSerializer(done, context=author_context(self.user, done.document.project)).data)

    @extend_schema(operation_id="trash_restore_many", responses=RestoredManySerializer)
    def restore_many(self, request: Request) -> Response:
        body, trash = self.body(), trashed_documents(self.user, Access.READ)
        if body["ids"]:
            ids = list(trash.only("pk").in_bulk(body["ids"]))
        else:
            current = without_replaced_versions(trash.filter(project_id=body["from_project_id"]))
            ids = list(current.values_list("pk", flat=True))
        if not ids or len(ids) < len(set(body["ids"])):
            raise Http404
        outcome = restore_many(self.user, ids, body["project_id"], if_taken=if_taken_of(self, body))
        return Response(RestoredManySerializer(outcome).data)

    @extend_schema(responses={204: None})
    @action(detail=True, methods=["post"])
    def purge(self, request: Request, document_id: str) -> Response:
        purge_document(self.user, document_id)
        return Response(status=204)

    @extend_schema(responses=shape("Emptied", purged=serializers.IntegerField()))
    def empty(self, request: Request) -> Response:
        purged = empty_trash(self.user, with_threads=self.has_scope("threads:delete"))
        return Response({"purged": sum(entry.purge is not purge_project for entry in purged)})


class DeletableProjectViewSet(ProjectViewSet):
    # The projects app may not import the trash, so the route that deletes a project is added here.
    token_scopes = ProjectViewSet.token_scopes | {"destroy": ["projects:delete"]}

    @extend_schema(responses={204: None})
    def destroy(self, request: Request, project_id: str) -> Response:
        delete_project(self.user, project_id)
        return Response(status=204)
