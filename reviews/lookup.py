"""Reaching a review on a user's behalf."""

from typing import cast

from django.shortcuts import get_object_or_404

from core.users import AuthUser
from projects.access import Access, accessible, get_row, lock_project
from reviews.models import Review, ReviewQuerySet


def reviews_for(user: AuthUser, access: Access) -> ReviewQuerySet:
    return accessible(Review.objects.live(), user, access)


def get_review(user: AuthUser, review_id: str, access: Access) -> Review:
    return cast(Review, get_row(Review.objects.live().filter(pk=review_id).select_related("project"), user, access))


def lock_review(user: AuthUser, review_id: str, *, active: bool = True) -> Review:
    """Lock its project and then the review, for a change. `active` refuses one in an archived project."""
    project = lock_project(user, get_review(user, review_id, Access.EDIT).project_id, Access.EDIT, active=active)
    return get_object_or_404(project.reviews.filter(trashed_at=None).select_for_update(no_key=True), pk=review_id)
