"""Moving a project to the trash, and bringing it back."""

from django.db import transaction
from django.shortcuts import get_object_or_404
from django.utils import timezone

from conversations.models import Thread
from core.batching import in_batches
from core.users import AuthUser
from documents.models import Document
from documents.taken_paths import IfTaken
from documents.trashing import move_to_trash, trash_most_of_shelf
from projects import activity
from projects.access import Access, lock_project, people_with, trashed_projects
from projects.members import apply_memberships
from projects.models import Project, Role
from projects.services import set_archived
from trash.restore import RestoreSummary, restore_many

THREADS_PER_QUERY = 500


def delete_project(user: AuthUser, project_id: str) -> None:
    """Trash the project with its instructions, facts, reviews and shelf. Its threads stay, without a project."""
    began = timezone.now()
    trash_most_of_shelf(user, project_id)
    with transaction.atomic():
        project = lock_project(user, project_id, Access.ADMINISTER)
        shelf = Document.live().filter(project_id=project.pk)
        list(shelf.order_by("pk").select_for_update().values_list("pk"))  # Evaluating the query takes the locks.
        move_to_trash(project, shelf)
        threads = Thread.with_deleted.filter(project=project)
        project.former_thread_ids = list(threads.values_list("pk", flat=True))
        # A chat may go on in private while the project is in the trash, so a restore does not share it again.
        threads.update(project=None, shared=False)
        # restore_project brings back the documents that were trashed from this time on.
        project.trashed_at = began
        project.memory_revision += 1
        project.save(update_fields=["trashed_at", "former_thread_ids", "memory_revision"])


def relink_threads(project: Project) -> None:
    """Skip a thread that has joined another project, and a newer thread that reuses the id of a purged one."""
    unassigned = Thread.with_deleted.filter(owner__in=people_with(project, Access.READ), project=None, is_deleted=False)
    for ids in in_batches(project.former_thread_ids, THREADS_PER_QUERY):
        unassigned.filter(pk__in=ids, created_at__lte=project.trashed_at).update(project=project)


def restore_project(user: AuthUser, project_id: str) -> tuple[Project, RestoreSummary]:
    """Restore the project, and then its documents in batches. After a crash, the rest are still in its trash."""
    with transaction.atomic(durable=True):
        project = get_object_or_404(trashed_projects(user).select_for_update(no_key=True), pk=project_id)
        shelf = Document.objects.trashed().filter(project_id=project.pk, trashed_at__gte=project.trashed_at)
        relink_threads(project)
        project.role = Role.OWNER
        was_archived = not project.is_active
        # Documents can be restored only into an active project, so it is archived again afterwards.
        project.trashed_at, project.former_thread_ids, project.status = None, [], Project.Status.ACTIVE
        project.save()
        activity.record(project, user, activity.Kind.PROJECT_RESTORED)
        apply_memberships(project)  # Accounts and groups may have changed while it was in the trash.
    documents = restore_many(user, list(shelf.values_list("pk", flat=True)), if_taken=IfTaken.ADD)
    return set_archived(user, project_id, archived=True) if was_archived else project, documents
