"""Creating, starting, stopping, renaming and trashing a review."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain, count
from typing import Any

from django.db import transaction
from django.http import Http404
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from agent import catalog
from core.batching import in_batches
from core.errors import Unprocessable
from core.stale_forms import check_seen
from core.users import AuthUser
from documents.models import Document
from documents.paths import clean_folder
from documents.selection import IDS_PER_QUERY, Selection
from documents.tables.names import names_in
from projects.access import Access, get_project, lock_project
from projects.activity import Kind
from reviews import activity
from reviews.columns import fields_of, new_columns
from reviews.lookup import get_review, lock_review
from reviews.models import MAX_DOCUMENTS, MAX_NAME_CHARS, Review, Row
from reviews.outstanding import new_documents, outstanding, usable_model
from reviews.reading import dispatching
from reviews.reading.parts import PartSize


def clean_name(sent: str) -> str:
    if not 0 < len(name := " ".join(sent.split())) <= MAX_NAME_CHARS:
        raise Unprocessable(_("A review needs a name of up to %(limit)d characters.") % {"limit": MAX_NAME_CHARS})
    return name


def free_table_name(review: Review) -> str:
    """The trash counts too, so that a name never comes to mean another table. The caller has locked the project."""
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", review.name).lower())
    wanted = "_".join(["review", *words])[:60].rstrip("_")
    taken = names_in(Document.objects.filter(project_id=review.project_id))
    taken.update(review.project.reviews.values_list("table_name", flat=True))
    return next(name for name in chain([wanted], (f"{wanted}_{number}" for number in count(2))) if name not in taken)


def check_document_count(documents: int) -> None:
    if documents > MAX_DOCUMENTS:
        message = _("A review can have %(limit)s documents, and this one would have %(count)s. Choose a folder.")
        raise Unprocessable(message % {"limit": f"{MAX_DOCUMENTS:,}", "count": f"{documents:,}"})


def add_rows(review: Review, document_ids: Iterable[str], *, is_due: bool) -> None:
    Row.objects.bulk_create((Row(review=review, document_id=pk, is_due=is_due) for pk in document_ids), 1000)


def ids_in_scope(review: Review) -> list[str]:
    found = new_documents(review)
    check_document_count(found.count() + review.live_rows().count())
    return list(found.order_by("folder", "name").values_list("pk", flat=True))


def ids_selected(project_id: str, document_ids: Collection[str]) -> list[str]:
    ids = [row.pk for row in Selection(document_ids).rows(project_id)]
    if len(ids) < len(set(document_ids)):
        raise Http404
    return ids


def create_review(
    user: AuthUser,
    project_id: str,
    *,
    name: str,
    columns: Sequence[Mapping[str, Any]],
    folder: str | None = None,
    document_ids: Collection[str] | None = None,
    model: str | None = None,
    run_id: str = "",
) -> Review:
    """Create a review that has not started. With neither `folder` nor `document_ids`, it covers the whole shelf."""
    project = get_project(user, project_id, Access.EDIT, active=True)
    if folder and document_ids is not None:
        raise Unprocessable(_("Give either a folder or documents."))
    check_document_count(len(document_ids or ()))
    review = Review(project=project, name=clean_name(name), run_id=run_id)
    review.folder = clean_folder(folder or "") if document_ids is None else None
    unsaved = new_columns(review, columns)
    review.model = catalog.id_of(model or "")
    PartSize.of(project.instructions, unsaved, usable_model(review).context_tokens).check()
    with transaction.atomic():
        review.project = lock_project(user, project_id, Access.EDIT, active=True)
        review.owner_id = review.project.owner_id
        review.table_name = free_table_name(review)
        review.save(force_insert=True)
        review.columns.bulk_create(unsaved)
        ids = ids_in_scope(review) if document_ids is None else ids_selected(project_id, document_ids)
        if review.folder and not ids:
            raise Unprocessable(_("There is no folder “%(folder)s”.") % {"folder": review.folder})
        if not ids:
            raise Unprocessable(_("There are no documents to review there."))
        add_rows(review, ids, is_due=False)
        activity.record(review, user, Kind.REVIEW_CREATED)
    return review


def review_for_run(user: AuthUser, project_id: str, run_id: str, model: str, **asked: Any) -> Review:
    """Give a chat's run the review that it asks for. The same one as before is reused, so nothing is paid for twice."""
    project = get_project(user, project_id, Access.EDIT, active=True)
    columns, ids = list(map(fields_of, new_columns(Review(), asked["columns"]))), asked.get("document_ids")
    for review in project.reviews.live().filter(name=clean_name(asked["name"]), folder=asked.get("folder")):
        has_those_rows = ids is None or set(ids) == set(review.live_rows().values_list("document_id", flat=True))
        if has_those_rows and review.model == model and list(map(fields_of, review.live_columns())) == columns:
            Review.objects.filter(pk=review.pk).update(run_id=run_id)
            return review
    return create_review(user, project_id, model=model, run_id=run_id, **asked)


def start_review(user: AuthUser, review_id: str, *, model: str | None = None) -> Review:
    """Take in new documents, and queue what is missing or outdated. `model` replaces the review's choice."""
    review = get_review(user, review_id, Access.EDIT)
    # This reads every cell, so it stays outside the transaction. Each row is looked at again when its turn comes.
    due = outstanding(review).row_ids
    with transaction.atomic():
        review = lock_review(user, review_id)
        review.model = review.model if model is None else catalog.id_of(model)
        chosen = usable_model(review)
        PartSize.of(review.project.instructions, review.live_columns(), chosen.context_tokens).check()
        add_rows(review, new := ids_in_scope(review), is_due=True)
        for batch in in_batches(due, IDS_PER_QUERY):
            review.rows.filter(pk__in=batch).update(is_due=True)
        if not review.is_running:
            review.status = Review.Status.RUNNING if due or new else Review.Status.DONE
        dispatching.queue()
        review.last_model, review.language = chosen.id, translation.get_language() or ""
        review.cause, review.paused_until, review.failures_in_a_row = "", None, 0
        review.started_at, review.started_by = timezone.now(), user
        review.save()
        activity.record(review, user, Kind.REVIEW_STARTED)
    return review


@transaction.atomic
def stop_review(user: AuthUser, review_id: str) -> Review:
    review = lock_review(user, review_id, active=False)
    if review.is_running:
        review.status = Review.Status.STOPPED
        review.save(update_fields=["status"])
    return review


@transaction.atomic
def rename_review(user: AuthUser, review_id: str, name: str, seen_name: str | None = None) -> Review:
    """Its table keeps its name, so that saved queries still run."""
    review = lock_review(user, review_id)
    old_name, review.name = review.name, clean_name(name)
    if review.name != old_name:
        check_seen(seen_name, old_name)
        review.save(update_fields=["name"])
        activity.record(review, user, Kind.REVIEW_CHANGED, f"{old_name} → {review.name}")
    return review


@transaction.atomic
def trash_review(user: AuthUser, review_id: str) -> None:
    review = lock_review(user, review_id)
    review.status = Review.Status.STOPPED if review.is_running else review.status
    review.trashed_at = timezone.now()
    review.save(update_fields=["status", "trashed_at"])
    activity.record(review, user, Kind.REVIEW_TRASHED)
