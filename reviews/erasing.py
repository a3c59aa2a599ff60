"""Erasing a review, which may have half a million cells, in short transactions."""

from django.db import transaction
from django.shortcuts import get_object_or_404

from core.background import enqueue
from core.batching import in_batches, with_pauses
from projects import activity
from reviews.models import Review, ReviewQuerySet, Row

ROWS_PER_BATCH = 40
SECONDS_UNTIL_TAKEN_OVER = 60


def mark_erased(reviews: ReviewQuerySet) -> list[str]:
    """The mark comes first, so that a half-erased review is never restored. A task finishes it if the process dies."""
    owners = dict(reviews.values_list("pk", "owner_id"))
    reviews.update(is_erased=True)
    for review_id, owner_id in owners.items():
        enqueue("reviews.tasks.finish_erasing", review_id, lane=owner_id, delay=SECONDS_UNTIL_TAKEN_OVER)
    return list(owners)


def erase_review(row: ReviewQuerySet) -> None:
    with transaction.atomic(durable=True):
        review = get_object_or_404(row.select_for_update(no_key=True, of=["self"]))
        activity.forget(review.project_id, review.pk)
        mark_erased(Review.objects.filter(pk=review.pk))
    finish_erasing(review.pk)


def finish_erasing(review_id: str) -> None:
    row_ids = list(Row.objects.filter(review_id=review_id).values_list("pk", flat=True))
    for batch in with_pauses(in_batches(row_ids, ROWS_PER_BATCH)):
        Row.objects.filter(pk__in=batch).delete()
    Review.objects.filter(pk=review_id).delete()
