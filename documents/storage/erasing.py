import logging
from functools import partial

from django.db import transaction
from django.utils.translation import gettext as _

from core.errors import PurgeFailed
from documents.models import StoredFile
from documents.search import index
from documents.storage import StorageUnavailable, store
from documents.storage.storing import discard

logger = logging.getLogger(__name__)


def erase(file: StoredFile) -> None:
    """Delete a file's row and its search entries in the caller's transaction, and its bytes once that commits."""
    transaction.on_commit(partial(discard, file.namespace))
    index.forget(file)
    file.delete()


def purge_file(file: StoredFile) -> None:
    """Erase the bytes first, so that the row stays for a retry if storage refuses. The caller holds the row's lock."""
    try:
        store().delete_tree(file.namespace)
    except StorageUnavailable:
        raise
    except OSError as error:
        logger.exception("Could not purge %s %s", file._meta.label, file.pk)
        message = _("“%(name)s” could not be erased from storage. It is still in the trash; please retry.")
        raise PurgeFailed(message % {"name": file.name}) from error
    index.forget(file)
    file.delete()
