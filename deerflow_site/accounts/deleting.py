from contextlib import suppress

from django.contrib.admin.models import LogEntry
from django.db import IntegrityError, transaction
from django.http import Http404
from django.utils.translation import gettext as _

from conversations.deleting import trash_thread
from conversations.models import Run, Thread
from conversations.runs.admission import request_stop, wait_until_ended
from core.batching import with_pauses
from core.errors import Conflict, Forbidden, PurgeFailed, TooLarge
from deerflow_site.accounts.groups import set_groups
from deerflow_site.accounts.models import User
from documents.storage import FileStore, store
from documents.storage.staging import staging_area
from projects import members
from projects.models import Fact, Membership
from transfer import unfinished
from transfer.models import UnfinishedImport
from trash.projects import delete_project
from trash.purge import empty_trash
from trash.set_aside import aside_key, has_row, namespaces_of_owners, original_key

MAX_ATTEMPTS = 5
# No real name can end like this, since it has a space.
DELETED_USER_SUFFIX = " (deleted)"


def delete_user(user: User) -> None:
    """Erase an account with all that it owns, in many transactions. A project that others use is handed over.

    The user's row goes last. After a failure the account is still there, deactivated, and can be deleted again.
    """
    user.is_active = False
    hand_over_projects(user)  # This can be refused, so it comes while the account still works.
    User.objects.filter(pk=user.pk).update(is_active=False)
    # Requests that began before the deactivation may still add rows, whose PROTECT keys make the delete fail.
    for _attempt in range(MAX_ATTEMPTS):
        with suppress(IntegrityError, Conflict):
            delete_owned_data(user)
            with transaction.atomic(durable=True):
                keep_admin_history(user)
                Fact.objects.filter(owner=user, project__isnull=False).update(owner=None)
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


def hand_over_projects(user: User) -> None:
    for project in user.projects.filter(is_shared=True):
        try:
            if successor := members.successor_for(project):
                members.hand_over(user, project.pk, successor)
        except (Http404, Forbidden):
            continue
        except TooLarge as error:
            message = _("The account was not deleted, because “%(project)s” could not be handed over. %(cause)s")
            raise TooLarge(message % {"project": project, "cause": error}) from None


def leave_projects(user: User) -> None:
    hand_over_projects(user)
    set_groups(user, [])
    with members.changing_access(user=user):
        Membership.objects.filter(user=user).delete()


def erase_folder(storage: FileStore, folder: str, kept: set[str]) -> None:
    """`kept` holds the namespaces of the documents that have changed hands, whose files never move."""
    if not kept:
        return storage.delete_tree(folder)
    for entry in list(storage.walk(folder)):
        if not has_row(original_key(entry.key), kept):
            storage.delete(entry.key)
    return None


def delete_owned_data(user: User) -> None:
    leave_projects(user)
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
    for project in user.projects.all():
        if members.successor_for(project):
            raise Conflict  # Someone was let in meanwhile, so the next attempt hands it over.
        with suppress(Http404):
            delete_project(user, project.pk)
    empty_trash(user)
    # The sweep looks only at the folders of existing users, so leftovers must go now.
    folder = f"users/{user.pk}"
    kept = namespaces_of_owners([folder])
    try:
        erase_folder(store(), folder, kept)
        erase_folder(store(), aside_key(folder), kept)
        erase_folder(staging_area(), folder, kept)
    except OSError as error:
        message = _("Some files could not be erased, so the account is only deactivated. Please retry. (%(cause)s)")
        raise PurgeFailed(message % {"cause": error}) from error
