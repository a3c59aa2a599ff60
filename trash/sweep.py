"""Retention: purging what has been in the trash long enough. It runs at startup and when the trash is listed."""

import logging
import threading
import time
from datetime import timedelta

from django.conf import settings
from django.contrib.auth import get_user_model
from django.db import connection
from django.http import Http404
from django.utils import timezone

from documents.models import BULKY_FIELDS, Document, DocumentQuerySet
from projects.errors import PurgeFailed
from projects.models import Owner
from trash import reconcile
from trash.purge import purge_document

logger = logging.getLogger(__name__)

SCAN_EVERY_SECONDS = 3600
last_scans: dict[str, float] = {}


def expired(user: Owner) -> list[Document]:
    days = settings.CONFIG.certain_retention_days
    if days is None:
        logger.warning("The trash is not swept while projects.trash_retention_days cannot be read")
        return []
    cutoff = timezone.now() - timedelta(days=days)
    return list(Document.objects.trashed().filter(owner=user, trashed_at__lte=cutoff).only("name", "trashed_at"))


def purge_expired(user: Owner) -> list[Document]:
    purged = []
    for document in expired(user):
        try:
            purge_document(user, document.pk, trashed_at=document.trashed_at)
        except (Http404, PurgeFailed):
            continue
        purged.append(document)
    return purged


def scan_storage(user: Owner) -> None:
    if settings.CONFIG.certain_retention_days is None:
        return
    try:
        reconcile.remove(reconcile.survey(user).removable)
    except Exception:
        logger.exception("Could not check the stored files of %s", user)
    finally:
        connection.close()


def swept_trash(user: Owner) -> DocumentQuerySet:
    """The user's trash without what has expired. Storage is scanned in the background, at most once an hour."""
    try:
        purge_expired(user)
    except OSError:
        logger.warning("Expired trash stays until storage is back", exc_info=True)
    now = time.monotonic()
    if now - last_scans.get(user.pk, now - SCAN_EVERY_SECONDS - 1) > SCAN_EVERY_SECONDS:
        last_scans[user.pk] = now
        threading.Thread(target=scan_storage, args=[user], name="storage-scan", daemon=True).start()
    return Document.objects.trashed().filter(owner=user).defer(*BULKY_FIELDS)


def sweep_everyone() -> None:
    for user in get_user_model().objects.all():
        purge_expired(user)
        scan_storage(user)
    if settings.CONFIG.certain_retention_days is not None:
        reconcile.remove(reconcile.shared_staging_leftovers())
