"""An import saves its rows in many short transactions, and is still all or nothing to its user.

Messages and files go in first, under a project and threads that do not exist yet, so no lookup reaches them. The last
transaction saves the project and the threads. If it never comes, the rest is removed again.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from itertools import chain

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from conversations.deleting import delete_in_batches
from conversations.models import Event, ThreadFile
from core.background import enqueue
from core.batching import with_pauses
from core.errors import Conflict
from documents.models import Document
from documents.search import index
from documents.storage.storing import discard
from projects.models import InstructionVersion
from reviews.erasing import finish_erasing
from reviews.models import Review
from transfer.models import ImportProgress, UnfinishedImport

HEARTBEAT_TIMEOUT = timedelta(minutes=2)


def check_later(project_id: str, owner_id: str) -> None:
    enqueue("transfer.tasks.abandon_if_dead", project_id, lane=owner_id, delay=HEARTBEAT_TIMEOUT.total_seconds())


@transaction.atomic
def begin(record: UnfinishedImport) -> None:
    record.save(force_insert=True)
    ImportProgress.objects.create(of=record)
    check_later(record.pk, record.owner_id)


def heartbeat(project_id: str) -> None:
    if not ImportProgress.objects.filter(pk=project_id).update(alive_at=timezone.now()):
        raise Conflict(_("The import was given up on the server, and nothing was imported. Try again."))


@contextmanager
def step(project_id: str) -> Iterator[None]:
    """Open one transaction of an import, or raise Conflict if the import has been abandoned."""
    with transaction.atomic(durable=True):
        heartbeat(project_id)
        yield


def finish(project_id: str) -> None:
    """The import calls this inside its last transaction."""
    UnfinishedImport.objects.filter(pk=project_id).delete()


def abandon(project_id: str) -> None:
    """Remove what the import stored, unless it has finished. After a crash, it is safe to run this again."""
    # Deleting this row waits for the import's open transaction, and makes its later ones fail.
    ImportProgress.objects.filter(pk=project_id).delete()
    record = UnfinishedImport.objects.filter(pk=project_id).first()
    if record is None:
        return
    for thread_id in record.thread_ids:
        delete_in_batches(Event.objects.filter(thread_id=thread_id))
    delete_in_batches(InstructionVersion.objects.filter(project_id=project_id))
    for review_id in Review.objects.filter(project_id=project_id).values_list("pk", flat=True):
        finish_erasing(review_id)
    attached = (ThreadFile.objects.filter(thread_id=thread_id) for thread_id in record.thread_ids)
    for file in with_pauses(chain(Document.objects.on_shelf(project_id), *attached)):
        with transaction.atomic():
            index.forget(file)
            file.delete()
    for namespace in record.namespaces:
        discard(namespace)
    record.delete()


def abandon_if_dead(project_id: str) -> None:
    """Clean up after an import whose process was killed, or check again later if it is still running."""
    alive = ImportProgress.objects.filter(pk=project_id, alive_at__gt=timezone.now() - HEARTBEAT_TIMEOUT)
    if owner_id := alive.values_list("of__owner_id", flat=True).first():
        check_later(project_id, owner_id)
    else:
        abandon(project_id)
