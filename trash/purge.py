import logging
from datetime import datetime

from django.db import transaction
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from documents.models import Document
from documents.storage import StorageUnavailable, store
from projects.errors import PurgeFailed
from projects.models import Owner

logger = logging.getLogger(__name__)


@transaction.atomic
def purge_document(user: Owner, document_id: str, *, trashed_at: datetime | None = None) -> None:
    """Erase a trashed document: its files, then its row, under one lock.

    With `trashed_at`, a document that has since been restored and trashed again is left alone.
    """
    trashed = Document.objects.trashed().select_for_update()
    document = get_object_or_404(trashed, owner=user, pk=document_id)
    if trashed_at and document.trashed_at != trashed_at:
        raise Http404
    try:
        store().delete_tree(document.namespace)
    except StorageUnavailable:
        raise
    except OSError as error:
        logger.exception("Could not purge document %s", document.pk)
        message = _("“%(name)s” could not be erased from storage. It is still in the trash; please retry.")
        raise PurgeFailed(message % {"name": document.name}) from error
    document.delete()


def empty_trash(user: Owner) -> int:
    """One transaction a document, because on SQLite each holds up every other writer."""
    purged = 0
    for document_id in list(Document.objects.trashed().filter(owner=user).reverse().values_list("pk", flat=True)):
        try:
            purge_document(user, document_id)
        except Http404:
            continue
        purged += 1
    return purged
