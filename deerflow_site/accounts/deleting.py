from contextlib import suppress

from django.contrib.admin.models import LogEntry
from django.db import IntegrityError, transaction
from django.http import Http404
from django.utils.translation import gettext as _

from conversations.deleting import trash_thread
from conversations.models import Run, Thread
from conversations.runs.admission import request_stop, wait_until_ended
from core.batching import with_pauses
from core.errors import Conflict, PurgeFailed
from deerflow_site.accounts.models import User
from documents.storage import store
from documents.storage.staging import staging_area
from transfer import unfinished
from transfer.models import UnfinishedImport
from trash.projects import delete_project
from trash.purge import empty_trash
from trash.set_aside import aside_key

MAX_ATTEMPTS = 5
# No real name can end like this, since it has a space.
DELETED_USER_SUFFIX = " (deleted)"


def delete_user(user: User) -> None:
    """Erase an account with all that it owns, in many transactions.

    The user's row goes last. After a failure the account is still there, deactivated, and can be deleted again.
    """
    User.objects.filter(pk=user.pk).update(is_active=False)
    # Requests that began before the deactivation may still add rows, whose PROTECT keys make the delete fail.
    for _attempt in range(MAX_ATTEMPTS):
        with suppress(IntegrityError, Conflict):
            delete_owned_data(user)
            with transaction.atomic(durable=True):
                keep_admin_history(user)
                User.objects.filter(pk=user.pk).delete()
            return
    raise Conflict(_("The account is deactivated, but still in use. Delete it again shortly."))


def keep_admin_history(user: User) -> None:
    """Django deletes an operator's log entries with the account, so move them to an inactive account first."""
    history = LogEntry.objects.filter(user=user)
    if history.exists():
        name = f"{user.username[: 150 - len(DELETED_USER_SUFFIX)]}{DELETED_USER_SUFFIX}"
        successor, _created = User.objects.get_or_create(username=name, defaults={"is_active": False, "password": "!"})
        history.update(user=successor)


def delete_owned_data(user: User) -> None:
    for import_id in UnfinishedImport.objects.filter(owner=user).values_list("pk", flat=True):
        unfinished.abandon(import_id)
    running = list(Run.objects.filter(thread__owner=user, status=Run.Status.RUNNING))
    for run in running:
        request_stop(run)
    for run in running:
        wait_until_ended(run)
    for thread_id in with_pauses(Thread.objects.filter(owner=user).values_list("pk", flat=True)):
        with suppress(Http404):
            trash_thread(user, thread_id)
    for project_id in user.projects.values_list("pk", flat=True):
        with suppress(Http404):
            delete_project(user, project_id)
    empty_trash(user)
    # The sweep looks only at the folders of existing users, so leftovers must go now.
    try:
        store().delete_tree(f"users/{user.pk}")
        store().delete_tree(aside_key(f"users/{user.pk}"))
        staging_area().delete_tree(f"users/{user.pk}")
    except OSError as error:
        message = _("Some files could not be erased, so the account is only deactivated. Please retry. (%(cause)s)")
        raise PurgeFailed(message % {"cause": error}) from error
