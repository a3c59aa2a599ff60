"""Finding a review in the trash, and bringing it back."""

from django.db import transaction
from django.shortcuts import get_object_or_404

from core.owners import Owner
from projects.access import Access, accessible, lock_project
from reviews.models import Review, ReviewQuerySet


def trashed_reviews(user: Owner, access: Access) -> ReviewQuerySet:
    """One whose project is in the trash too is left out. It is erased with that project, or shows again with it."""
    return accessible(Review.objects.trashed().filter(project__trashed_at=None), user, access)


@transaction.atomic
def restore_review(user: Owner, review_id: str) -> Review:
    row = trashed_reviews(user, Access.EDIT).filter(pk=review_id)
    lock_project(user, get_object_or_404(row).project_id, Access.EDIT, active=True)
    review = get_object_or_404(row.select_for_update(no_key=True, of=["self"]))
    review.trashed_at = None
    review.save(update_fields=["trashed_at"])
    return review
