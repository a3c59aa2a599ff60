"""What becomes of the chats and answers of someone who is no longer in a project."""

from django.db import transaction
from django.utils.translation import gettext as _

from conversations.models import Run, Thread
from conversations.runs import live, messages
from conversations.runs.ending import Outcome, end_run
from projects.access import Access, people_with
from projects.models import Project


def follow_members(project: Project) -> None:
    """Former members keep their chats, outside the project. The caller holds the project's lock."""
    members = people_with(project, Access.READ)
    chats = Thread.with_deleted.filter(project=project).exclude(owner__in=members)
    # Locking waits for any admission in these chats, so the query for runs below sees what that started.
    if list(chats.order_by("pk").select_for_update(no_key=True).values_list("pk", flat=True)):
        Run.objects.filter(thread__in=chats).update(project_memory_revision=None)
        chats.update(project=None, shared=False)
    running = Run.objects.filter(status=Run.Status.RUNNING, pinned_project_id=project.pk)
    for run in running.exclude(thread__owner__in=members):
        cut_off(run)


def cut_off(run: Run) -> None:
    """An ended run can store nothing more, so what its tools are still reading reaches neither it nor the model."""
    outcome = Outcome(
        Run.Status.ERROR, "access_lost", _("This answer was stopped because you are no longer in its project.")
    )
    end_run(run, outcome, run.draft and messages.Draft(**run.draft))
    if live_run := live.running.get(run.pk):
        transaction.on_commit(live_run.ask_to_stop)
