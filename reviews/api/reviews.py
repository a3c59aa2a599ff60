from django.http import Http404, HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from core.api import Input, Paging, ScopedViewSet, page_shape
from documents.pages.grid import FORMATS
from projects.access import Access, get_project
from projects.api.authors import author_context
from reviews import columns, corrections, services
from reviews.api import serializers as shapes
from reviews.download import download_response
from reviews.lookup import get_review, reviews_for
from reviews.models import Review

READ, WRITE, DELETE = ["projects:read"], ["projects:write"], ["projects:delete"]
START = [*WRITE, "runs:create"]


class DownloadQuery(Input):
    type = serializers.ChoiceField(FORMATS, default="xlsx")


class InReview(ScopedViewSet):
    not_found = "Review not found"
    read_scope, private_fields = "projects:read", shapes.PRIVATE_FIELDS

    def review(self, access: Access) -> Review:
        review = get_review(self.user, self.kwargs["review_id"], access)
        if review.project_id != self.kwargs["project_id"]:
            raise Http404
        return review


class ReviewViewSet(InReview):
    lookup_url_kwarg = "review_id"
    inputs = {"create": shapes.NewReview, "partial_update": shapes.ReviewChange, "run": shapes.Start}
    token_scopes = {
        **dict.fromkeys(["list", "retrieve", "download"], READ),
        **dict.fromkeys(["create", "run"], START),
        **dict.fromkeys(["partial_update", "stop"], WRITE),
        "destroy": DELETE,
    }

    @extend_schema(parameters=[Paging], responses=page_shape("Reviews", reviews=shapes.ReviewSerializer(many=True)))
    def list(self, request: Request, project_id: str) -> Response:
        self.not_found = "Project not found"
        found = reviews_for(self.user, Access.READ).filter(project=get_project(self.user, project_id, Access.READ))
        paging = self.query(Paging)
        page = shapes.ReviewSerializer(found[paging["offset"] :][: paging["limit"]], many=True).data
        return Response({"reviews": page, "total": found.count(), **paging})

    @extend_schema(responses={201: shapes.ReviewSerializer})
    def create(self, request: Request, project_id: str) -> Response:
        self.not_found = "Project not found"
        get_project(self.user, project_id, Access.EDIT, active=True)
        self.not_found = "Project document not found"
        body = self.body()
        starts = body.pop("start")
        review = services.create_review(self.user, project_id, **body)
        review = services.start_review(self.user, review.pk) if starts else review
        return Response(shapes.ReviewSerializer(review).data, status=201)

    @extend_schema(parameters=[Paging], responses=shapes.GridSerializer)
    def retrieve(self, request: Request, project_id: str, review_id: str) -> Response:
        return Response(shapes.page_of_grid(self.user, self.review(Access.READ), **self.query(Paging)))

    @extend_schema(responses=shapes.ReviewSerializer)
    def partial_update(self, request: Request, project_id: str, review_id: str) -> Response:
        review = services.rename_review(self.user, self.review(Access.EDIT).pk, **self.body())
        return Response(shapes.ReviewSerializer(review).data)

    @extend_schema(responses={204: None})
    def destroy(self, request: Request, project_id: str, review_id: str) -> Response:
        services.trash_review(self.user, self.review(Access.EDIT).pk)
        return Response(status=204)

    @extend_schema(responses=shapes.ReviewSerializer)
    @action(detail=True, methods=["post"])
    def run(self, request: Request, project_id: str, review_id: str) -> Response:
        """Take in new documents, and fill what is missing or outdated."""
        review = services.start_review(self.user, self.review(Access.EDIT).pk, **self.body())
        return Response(shapes.ReviewSerializer(review).data)

    @extend_schema(responses=shapes.ReviewSerializer)
    @action(detail=True, methods=["post"])
    def stop(self, request: Request, project_id: str, review_id: str) -> Response:
        return Response(shapes.ReviewSerializer(services.stop_review(self.user, self.review(Access.EDIT).pk)).data)

    @extend_schema(parameters=[DownloadQuery], responses={(200, "*/*"): OpenApiTypes.BINARY})
    @action(detail=True)
    def download(self, request: Request, project_id: str, review_id: str) -> HttpResponseBase:
        return download_response(self.review(Access.READ), self.query(DownloadQuery)["type"])


class ColumnViewSet(InReview):
    lookup_url_kwarg = "column_id"
    inputs = {"create": shapes.NewColumn, "partial_update": shapes.ColumnChange}
    token_scopes = {**dict.fromkeys(["create", "partial_update", "restore"], WRITE), "destroy": DELETE}

    @extend_schema(responses={201: shapes.ColumnSerializer})
    def create(self, request: Request, project_id: str, review_id: str) -> Response:
        column = columns.add_column(self.user, self.review(Access.EDIT).pk, **self.body())
        return Response(shapes.ColumnSerializer(column).data, status=201)

    @extend_schema(responses=shapes.ColumnSerializer)
    def partial_update(self, request: Request, project_id: str, review_id: str, column_id: str) -> Response:
        column = columns.change_column(self.user, self.review(Access.EDIT).pk, column_id, **self.body())
        return Response(shapes.ColumnSerializer(column).data)

    @extend_schema(responses={204: None})
    def destroy(self, request: Request, project_id: str, review_id: str, column_id: str) -> Response:
        columns.set_removed(self.user, self.review(Access.EDIT).pk, column_id, is_removed=True)
        return Response(status=204)

    @extend_schema(responses=shapes.ColumnSerializer)
    @action(detail=True, methods=["post"])
    def restore(self, request: Request, project_id: str, review_id: str, column_id: str) -> Response:
        column = columns.set_removed(self.user, self.review(Access.EDIT).pk, column_id, is_removed=False)
        return Response(shapes.ColumnSerializer(column).data)


class CellViewSet(InReview):
    inputs = {"partial_update": shapes.CellChange}
    token_scopes = {"partial_update": WRITE}

    @extend_schema(responses=shapes.CellSerializer)
    def partial_update(
        self, request: Request, project_id: str, review_id: str, document_id: str, column_id: str
    ) -> Response:
        review, body = self.review(Access.EDIT), self.body()
        if "expected_value" in body:
            self.require_scope("projects:read")  # A conflict's message shows the value.
        cell = corrections.change_cell(self.user, review.pk, document_id, column_id, **body)
        return Response(shapes.CellSerializer(cell, context=author_context(self.user, review.project)).data)
