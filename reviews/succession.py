"""A row follows its document to a new version or a twin, and a review follows its folder and its project."""

from collections.abc import Collection, Mapping

from django.utils import translation
from django.utils.translation import gettext as _

from documents import paths
from documents.models import Document
from projects.access import Access, people_with
from projects.models import Project
from reviews.models import Cell, Review, Row


def follow(old_ids: Collection[str], successor: Document) -> None:
    """The caller holds the lock on the successor's project."""
    rows = Row.objects.filter(document_id__in=old_ids, review__project_id=successor.project_id)
    for old in rows.select_related("document").only("review_id", "document__sha256"):
        is_twin = old.document.sha256 == successor.sha256
        place = {"review_id": old.review_id, "document_id": successor.pk}
        if is_twin and not Row.objects.filter(**place).exists():
            Row.objects.filter(pk=old.pk).update(**place)
        else:
            # The old row stays, hidden, in case its version is restored.
            new, _created = Row.objects.get_or_create(defaults={"is_replaced": True}, **place)
            copy_corrections(old, new, is_twin=is_twin)


def copy_corrections(old: Row, new: Row, *, is_twin: bool) -> None:
    own = new.cells.filter(is_corrected=True).values("column_id")
    for cell in old.cells.filter(is_corrected=True).exclude(column_id__in=own):
        fields = {
            "is_corrected": True,
            "correction": cell.correction,
            "corrected_by_id": cell.corrected_by_id,
            "changed_since_correction": cell.changed_since_correction if is_twin else Cell.Change.REPLACED,
            "is_checked": is_twin and cell.is_checked,
        }
        Cell.objects.update_or_create(fields, row=new, column_id=cell.column_id)


def follow_folders(project_id: str, new_paths: Mapping[str, str]) -> None:
    for pk, folder in Review.objects.filter(project_id=project_id, folder__gt="").values_list("pk", "folder"):
        if moved := next((each for each in paths.trail(folder or "") if each in new_paths), None):
            new_folder = paths.join(new_paths[moved], paths.relative(folder or "", moved))
            Review.objects.filter(pk=pk, folder=folder).update(folder=new_folder)


def follow_members(project: Project) -> None:
    """Stop the reviews that someone started who may no longer edit the project."""
    running = project.reviews.filter(status=Review.Status.RUNNING, started_by__isnull=False)
    for review in running.exclude(started_by__in=people_with(project, Access.EDIT)):
        with translation.override(review.language or None):
            cause = _("It was stopped because the member who started it can no longer edit this project.")
        Review.objects.filter(pk=review.pk).update(status=Review.Status.STOPPED, cause=cause)


def follow_owner(project: Project) -> None:
    project.reviews.update(owner=project.owner_id)
