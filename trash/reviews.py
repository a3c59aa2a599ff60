"""Finding a review in the trash, and bringing it back."""

from typing import cast

from django.db import transaction
from django.shortcuts import get_object_or_404

from core.users import AuthUser
from projects import activity
from projects.access import Access, accessible, get_row, lock_project
from reviews.models import Review, ReviewQuerySet


def trashed_reviews(user: AuthUser, access: Access) -> ReviewQuerySet:
    """One whose project is in the trash too is left out. It is erased with that project, or shows again with it."""
    return accessible(Review.objects.trashed().filter(project__trashed_at=None), user, access)


def get_trashed_review(user: AuthUser, review_id: str, access: Access) -> Review:
    return cast(Review, get_row(Review.objects.trashed().filter(project__trashed_at=None, pk=review_id), user, access))


@transaction.atomic
def restore_review(user: AuthUser, review_id: str) -> Review:
    project = lock_project(user, get_trashed_review(user, review_id, Access.EDIT).project_id, Access.EDIT, active=True)
    review = get_object_or_404(project.reviews.trashed().select_for_update(no_key=True), pk=review_id)
    review.trashed_at = None
    review.save(update_fields=["trashed_at"])
    activity.record(project, user, activity.Kind.REVIEW_RESTORED, review.name, row_ids=[review.pk])
    return review
