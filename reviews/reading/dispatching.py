"""The task that runs all reviews. It hands out one call at a time to threads, and takes turns between users.

A row is claimed for the length of one call. The claims on a connection are counted in the database, so its limit also
holds across machines.
"""

import logging
import time
from concurrent import futures
from datetime import datetime, timedelta
from itertools import count

from django.db import connection, transaction
from django.db.models import Q, QuerySet
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from agent import catalog
from agent.catalog import Model
from core.background import REVIEWS, enqueue
from core.ids import new_id
from documents.models import Document, TextStatus
from documents.text import claims
from reviews.models import Review, Row
from reviews.reading.steps import Step

logger = logging.getLogger(__name__)

POLL_SECONDS = 0.25
RENEW_SECONDS, LEASE_SECONDS = 2, 10
# The task queues its successor after this long, since the cluster ends a task that runs past its timeout.
SHIFT_SECONDS = 900
IDLE_SECONDS = 1
MAX_THREADS = 256


def queue(delay: float = 0) -> None:
    enqueue("reviews.tasks.run_reviews", lane=REVIEWS, delay=delay)


def running() -> QuerySet[Review]:
    return Review.objects.filter(status=Review.Status.RUNNING)


def resume_at_startup() -> None:
    if running().exists():
        queue()


def lease_end() -> datetime:
    return timezone.now() + timedelta(seconds=LEASE_SECONDS)


def due_rows(review: Review) -> QuerySet[Row]:
    return review.live_rows().filter(is_due=True)


def why_it_cannot_run(review: Review, model: Model | None) -> str:
    with translation.override(review.language or None):
        if review.project.trashed_at or not review.project.is_active:
            return _("It was stopped because its project was archived or deleted.")
        if not (review.started_by or review.owner).is_active:
            return _("It was stopped because the member who started it can no longer edit this project.")
        if model is None:
            return _("The model that this review uses is no longer here, so nothing was sent. Choose another.")
    return ""


def runnable_reviews() -> dict[Review, Model]:
    """End the reviews that are done or cannot go on, and return the others with their models."""
    models, runnable = catalog.all_models(), {}
    for review in running().select_related("project", "owner", "started_by").order_by("started_at"):
        model = catalog.find(models, review.last_model)
        # A start changes started_at, and may have brought new work or another model.
        unchanged = running().filter(pk=review.pk, started_at=review.started_at)
        if cause := why_it_cannot_run(review, model):
            unchanged.update(status=Review.Status.STOPPED, cause=cause)
        elif not due_rows(review).exists():
            unchanged.update(status=Review.Status.DONE)
        elif model:
            runnable[review] = model
    return runnable


@transaction.atomic
def claim_row(review: Review, neighbours: list[Review], limit: int) -> Row | None:
    """Claim the review's next row, unless the reviews on its connection are making `limit` calls."""
    locked = running().filter(pk__in=[each.pk for each in neighbours]).order_by("pk").select_for_update(no_key=True)
    if review.pk not in list(locked.values_list("pk", flat=True)):
        return None
    is_claimed = Q(claimed_until__gt=timezone.now())
    if Row.objects.filter(is_claimed, review__in=neighbours).count() >= limit:
        return None
    ready = due_rows(review).exclude(is_claimed).exclude(document__text_status=TextStatus.PENDING)
    ready = ready.exclude(document__in=Document.objects.on_shelf(review.project_id).filter(claims.SCANNING))
    if row := ready.select_related("document").order_by("pk").first():
        row.claim = new_id()
        Row.objects.filter(pk=row.pk).update(claim=row.claim, claimed_until=lease_end())
    return row


def take(step: Step) -> None:
    try:
        step.take()
    except Exception:
        logger.exception("Could not save the step of %s. It is taken again when its claim lapses.", step.row)
    finally:
        connection.close()


class Dispatcher:
    def __init__(self, threads: futures.Executor) -> None:
        self.threads = threads
        self.steps: dict[futures.Future[None], Step] = {}
        # This maps the ids of users and of reviews to their latest turn.
        self.last_served: dict[str, int] = {}
        self.turns = count(1)
        self.renewed_at = time.monotonic()

    def seniority(self, review: Review) -> tuple[int, int]:
        return self.last_served.get(review.payer_id, 0), self.last_served.get(review.pk, 0)

    def start_steps(self, runnable: dict[Review, Model]) -> None:
        waiting = [review for review in runnable if not review.is_paused]
        while waiting and len(self.steps) < MAX_THREADS:
            review = min(waiting, key=self.seniority)
            model = runnable[review]
            neighbours = [each for each in runnable if runnable[each].connection_id == model.connection_id]
            own = sum(step.model.connection_id == model.connection_id for step in self.steps.values())
            if own < model.calls_at_once and (row := claim_row(review, neighbours, model.calls_at_once)):
                self.last_served[review.payer_id] = self.last_served[review.pk] = next(self.turns)
                step = Step(row, model, futures.Future())
                self.steps[self.threads.submit(take, step)] = step
            else:
                waiting.remove(review)

    def stop_steps(self, *, except_of: dict[Review, Model]) -> None:
        for step in self.steps.values():
            if step.row.review not in except_of and not step.stop.done():
                step.stop.set_result(None)

    def renew_claims(self) -> None:
        if time.monotonic() - self.renewed_at > RENEW_SECONDS:
            rows = [step.row for step in self.steps.values()]
            own = Row.objects.filter(pk__in=[row.pk for row in rows], claim__in=[row.claim for row in rows])
            own.update(claimed_until=lease_end())
            self.renewed_at = time.monotonic()

    def work(self) -> bool:
        """Go on for as long as there is a call to make or to wait for. Return whether any review is left running."""
        shift_end = time.monotonic() + SHIFT_SECONDS
        while True:
            runnable = runnable_reviews()
            self.stop_steps(except_of=runnable)
            if time.monotonic() < shift_end:
                self.start_steps(runnable)
            if not self.steps:
                return bool(runnable)
            self.renew_claims()
            for ended in futures.wait(self.steps, POLL_SECONDS, futures.FIRST_COMPLETED).done:
                del self.steps[ended]


def run_reviews() -> None:
    with futures.ThreadPoolExecutor(MAX_THREADS, "review") as threads:
        dispatcher = Dispatcher(threads)
        try:
            if dispatcher.work():
                queue(IDLE_SECONDS)
        finally:
            dispatcher.stop_steps(except_of={})
