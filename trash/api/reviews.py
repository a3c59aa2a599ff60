from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from core.api import ScopedViewSet, shape
from reviews.api.serializers import PRIVATE_FIELDS, ReviewSerializer
from trash.purge import purge_review
from trash.reviews import restore_review
from trash.sweep import swept_trash


class TrashReviewSerializer(ReviewSerializer):
    trashed_at = serializers.DateTimeField()


class TrashReviewViewSet(ScopedViewSet):
    not_found = "Trash review not found"
    lookup_url_kwarg = "review_id"
    token_scopes = {"list": ["projects:read"], "restore": ["projects:write"], "purge": ["projects:delete"]}
    read_scope, private_fields = "projects:read", PRIVATE_FIELDS

    @extend_schema(responses=shape("TrashReviews", reviews=TrashReviewSerializer(many=True)))
    def list(self, request: Request) -> Response:
        return Response({"reviews": TrashReviewSerializer(swept_trash(self.user).reviews, many=True).data})

    @extend_schema(
        responses=shape("RestoredReview", outcome=serializers.ChoiceField(["restored"]), review=ReviewSerializer())
    )
    @action(detail=True, methods=["post"])
    def restore(self, request: Request, review_id: str) -> Response:
        return Response({"outcome": "restored", "review": ReviewSerializer(restore_review(self.user, review_id)).data})

    @extend_schema(responses={204: None})
    @action(detail=True, methods=["post"])
    def purge(self, request: Request, review_id: str) -> Response:
        purge_review(self.user, review_id)
        return Response(status=204)
