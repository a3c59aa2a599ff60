"""Retention: purging what has been in the trash long enough. It runs at startup and when the trash is listed."""

import logging
import threading
import time
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

from django.conf import settings
from django.contrib.auth import get_user_model
from django.db import connection
from django.db.models import Q, QuerySet
from django.http import Http404
from django.utils import timezone

from conversations.models import Thread
from core.batching import with_pauses
from core.errors import Forbidden, PurgeFailed
from core.users import AuthUser
from documents.models import BULKY_FIELDS, DocumentQuerySet
from documents.trashing import trashed_documents
from projects.access import Access, trashed_projects
from projects.memory import erase_expired_facts
from projects.models import Project
from reviews.models import Review
from trash import reconcile
from trash.purge import TrashItem, trash_items
from trash.reviews import trashed_reviews

logger = logging.getLogger(__name__)

MAX_LISTING_DELAY_SECONDS = 0.4
SCAN_EVERY_SECONDS = 3600
last_scans: dict[str, float] = {}
users_with_backlog: set[str] = set()


def retention_cutoff() -> datetime | None:
    days = settings.CONFIG.certain_retention_days
    return None if days is None else timezone.now() - timedelta(days=days)


def expired(user: AuthUser) -> list[TrashItem]:
    cutoff = retention_cutoff()
    return list(trash_items(user, cutoff)) if cutoff else []


def purge_expired(user: AuthUser) -> Iterator[tuple[TrashItem, bool]]:
    """Purge one item for each iteration, and yield it with whether its files could be erased."""
    for item in with_pauses(expired(user)):
        # Read the setting again for each item, so that an operator who corrects the setting stops a long sweep.
        if (cutoff := retention_cutoff()) is None:
            return
        try:
            item.purge(user, item.id, trashed_by=cutoff)
        except (Http404, Forbidden):
            continue
        except PurgeFailed:
            yield item, False
        else:
            yield item, True
    if cutoff := retention_cutoff():
        erase_expired_facts(user, cutoff)


def sweep_shared_staging() -> None:
    for step in reconcile.shared_staging_leftovers():
        step.carry_out()


def sweep(user: AuthUser) -> None:
    try:
        list(purge_expired(user))
        if cutoff := retention_cutoff():
            for user_id in reconcile.folders_swept_with(user):
                for step in reconcile.survey(user_id, cutoff).steps:
                    step.carry_out()
            sweep_shared_staging()
    except Exception:
        logger.exception("Could not sweep the files of %s", user)
    finally:
        users_with_backlog.discard(user.pk)
        connection.close()


def purge_briefly(user: AuthUser) -> bool:
    """Purge for as long as a listing can wait. Return True if time ran out and no purge has failed."""
    deadline, healthy = time.monotonic() + MAX_LISTING_DELAY_SECONDS, True
    try:
        for _item, erased in purge_expired(user):
            healthy &= erased
            if time.monotonic() > deadline:
                return healthy
    except OSError:
        logger.warning("Expired trash stays until storage is back", exc_info=True)
    return False


def sweep_before_listing(user: AuthUser) -> Q:
    """Purge briefly, and return the filter for the listing. A thread does the rest, and the hourly storage scan."""
    if (cutoff := retention_cutoff()) is None:
        return Q()
    unexpired = Q(trashed_at__gt=cutoff)
    if user.pk in users_with_backlog:
        return unexpired
    if backlog := purge_briefly(user):
        users_with_backlog.add(user.pk)
    now = time.monotonic()
    if backlog or user.pk not in last_scans or now - last_scans[user.pk] > SCAN_EVERY_SECONDS:
        last_scans[user.pk] = now
        threading.Thread(target=sweep, args=[user], name="storage-scan", daemon=True).start()
    return unexpired if backlog else Q()


class Trash(NamedTuple):
    documents: DocumentQuerySet
    threads: QuerySet[Thread]
    reviews: QuerySet[Review]
    projects: QuerySet[Project]


def swept_trash(user: AuthUser) -> Trash:
    """Sweep, and return what remains in the user's trash."""
    shown = sweep_before_listing(user)
    return Trash(
        trashed_documents(user, Access.READ).filter(shown).defer(*BULKY_FIELDS),
        Thread.trashed.filter(shown, owner=user).select_related("project").defer("summary", "project__instructions"),
        trashed_reviews(user, Access.READ).filter(shown).select_related("project").defer("project__instructions"),
        trashed_projects(user).filter(shown).defer("instructions", "former_thread_ids"),
    )


def sweep_everyone() -> None:
    if retention_cutoff() is None:
        logger.warning("The trash is not swept while projects.trash_retention_days cannot be read")
        return
    for user in get_user_model().objects.all():
        sweep(user)
