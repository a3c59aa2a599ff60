"""Entries about reviews in a project's activity list."""

from core.users import AuthUser
from projects import activity
from reviews.models import Review


def record(review: Review, user: AuthUser, kind: activity.Kind, detail: str = "", *document_ids: str) -> None:
    activity.record(review.project, user, kind, review.name, detail=detail, row_ids=[review.pk, *document_ids])
