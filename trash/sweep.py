"""Retention: purging what has been in the trash long enough. It runs at startup and when the trash is listed."""

import logging
import threading
import time
from collections.abc import Iterator
from datetime import datetime, timedelta

from django.conf import settings
from django.contrib.auth import get_user_model
from django.db import connection
from django.db.models import Q, QuerySet
from django.http import Http404
from django.utils import timezone

from conversations.models import Thread
from core.batching import taking_turns
from core.errors import PurgeFailed
from core.owners import Owner
from documents.models import BULKY_FIELDS, DocumentQuerySet
from documents.trashing import trashed_documents
from projects.access import Access
from projects.memory import erase_expired_facts
from projects.models import Project
from trash import reconcile
from trash.projects import trashed_projects
from trash.purge import Entry, entries

logger = logging.getLogger(__name__)

LISTING_PATIENCE_SECONDS = 0.4
SCAN_EVERY_SECONDS = 3600
last_scans: dict[str, float] = {}
clearing_backlog: set[str] = set()


def retention_cutoff() -> datetime | None:
    days = settings.CONFIG.certain_retention_days
    return None if days is None else timezone.now() - timedelta(days=days)


def expired(user: Owner) -> list[Entry]:
    cutoff = retention_cutoff()
    return list(entries(user, cutoff)) if cutoff else []


def purge_expired(user: Owner) -> Iterator[tuple[Entry, bool]]:
    """Purges as it is iterated, giving each entry and whether its files could be erased."""
    for entry in taking_turns(expired(user)):
        # Read anew each time, so that an operator who corrects the setting stops a long sweep.
        if (cutoff := retention_cutoff()) is None:
            return
        try:
            entry.purge(user, entry.id, trashed_by=cutoff)
        except Http404:
            continue
        except PurgeFailed:
            yield entry, False
        else:
            yield entry, True
    if cutoff := retention_cutoff():
        erase_expired_facts(user, cutoff)


def sweep_shared_staging() -> None:
    for step in reconcile.shared_staging_leftovers():
        step.carry_out()


def sweep(user: Owner) -> None:
    try:
        list(purge_expired(user))
        if cutoff := retention_cutoff():
            for step in reconcile.survey(user, cutoff).steps:
                step.carry_out()
            sweep_shared_staging()
    except Exception:
        logger.exception("Could not sweep the files of %s", user)
    finally:
        clearing_backlog.discard(user.pk)
        connection.close()


def leaves_backlog(user: Owner) -> bool:
    """Purge for as long as a listing can wait. True if more is due and nothing suggests that it will fail."""
    deadline, healthy = time.monotonic() + LISTING_PATIENCE_SECONDS, True
    try:
        for _entry, erased in purge_expired(user):
            healthy &= erased
            if time.monotonic() > deadline:
                return healthy
    except OSError:
        logger.warning("Expired trash stays until storage is back", exc_info=True)
    return False


def sweep_before_listing(user: Owner) -> Q:
    """Gives the condition for what a listing shows. A backlog, and the hourly scan of storage, go to the background."""
    if (cutoff := retention_cutoff()) is None:
        return Q()
    unexpired = Q(trashed_at__gt=cutoff)
    if user.pk in clearing_backlog:
        return unexpired
    if backlog := leaves_backlog(user):
        clearing_backlog.add(user.pk)
    now = time.monotonic()
    if backlog or user.pk not in last_scans or now - last_scans[user.pk] > SCAN_EVERY_SECONDS:
        last_scans[user.pk] = now
        threading.Thread(target=sweep, args=[user], name="storage-scan", daemon=True).start()
    return unexpired if backlog else Q()


def swept_trash(user: Owner) -> tuple[DocumentQuerySet, QuerySet[Thread]]:
    """The user's trashed documents and chats, without what has expired."""
    shown = sweep_before_listing(user)
    threads = (
        Thread.trashed.filter(shown, owner=user).select_related("project").defer("summary", "project__instructions")
    )
    return trashed_documents(user, Access.READ).filter(shown).defer(*BULKY_FIELDS), threads


def swept_projects(user: Owner) -> QuerySet[Project]:
    return trashed_projects(user).filter(sweep_before_listing(user)).defer("instructions", "former_thread_ids")


def sweep_everyone() -> None:
    if retention_cutoff() is None:
        logger.warning("The trash is not swept while projects.trash_retention_days cannot be read")
        return
    for user in get_user_model().objects.all():
        sweep(user)
