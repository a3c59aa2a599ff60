"""The list of who changed what. Only a shared project keeps one."""

from collections.abc import Iterable
from datetime import timedelta

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _

from core.users import AuthUser, author_of
from projects.models import Activity, Project, Role

ENTRIES_KEPT = 500
SAME_BATCH = timedelta(minutes=2)


class Kind(models.TextChoices):
    ADDED = "document_added", _("added %(subject)s")
    REPLACED = "document_replaced", _("replaced %(subject)s")
    EDITED = "document_edited", _("edited %(subject)s")
    MOVED = "document_moved", _("moved or renamed %(subject)s")
    TRASHED = "document_trashed", _("moved %(subject)s to the trash")
    RESTORED = "document_restored", _("restored %(subject)s")
    READING = "reading_corrected", _("corrected how %(subject)s is read")
    INSTRUCTIONS = "instructions_changed", _("changed the instructions")
    SETTINGS = "settings_changed", _("changed the project's settings")
    ARCHIVED = "archived", _("archived the project")
    UNARCHIVED = "unarchived", _("unarchived the project")
    PROJECT_RESTORED = "project_restored", _("restored the project from the trash")
    FACT_ADDED = "fact_added", _("added to the memory")
    FACT_EDITED = "fact_edited", _("reworded a fact in the memory")
    FACT_REMOVED = "fact_removed", _("removed a fact from the memory")
    REVIEW_CREATED = "review_created", _("created the review %(subject)s")
    REVIEW_STARTED = "review_started", _("started the review %(subject)s")
    REVIEW_CHANGED = "review_changed", _("changed the review %(subject)s")
    REVIEW_TRASHED = "review_trashed", _("moved the review %(subject)s to the trash")
    REVIEW_RESTORED = "review_restored", _("restored the review %(subject)s")
    CORRECTED = "cell_corrected", _("corrected an answer in %(subject)s")
    UNCORRECTED = "correction_undone", _("undid a correction in %(subject)s")
    ROLE_GIVEN = "role_given", _("gave %(subject)s the role %(role)s")
    MEMBER_REMOVED = "member_removed", _("removed %(subject)s from the members")
    LEFT = "member_left", _("left the project")
    HANDED_OVER = "handed_over", _("handed the project over to %(subject)s")


# A thousand uploads would otherwise push everything else off the list.
COUNTED = {Kind.ADDED, Kind.REPLACED, Kind.MOVED, Kind.TRASHED, Kind.RESTORED}


def record(
    project: Project,
    user: AuthUser,
    kind: Kind,
    subject: str = "",
    *,
    detail: str = "",
    row_ids: Iterable[str] = (),
    count: int = 1,
) -> None:
    """`detail` keeps whatever the change would otherwise lose. The caller holds the project's lock."""
    if not (project.is_shared and count):
        return
    now, last, author = timezone.now(), project.activity.first(), author_of(user)
    is_alike = last and (last.kind, last.author_id, last.detail) == (kind, author.pk, detail)
    if last and is_alike and kind in COUNTED and now - last.created_at < SAME_BATCH:
        project.activity.filter(pk=last.pk).update(count=last.count + count, created_at=now)
        return
    project.activity.create(
        author=author, kind=kind, subject=subject, detail=detail, row_ids=" ".join(row_ids), count=count
    )
    project.activity.filter(pk__in=list(project.activity.values_list("pk", flat=True)[ENTRIES_KEPT:])).delete()


def forget(project_id: str, row_id: str) -> None:
    """A purge erases the name and the values of a document or a review here too."""
    Activity.objects.filter(project=project_id, row_ids__contains=row_id).update(subject="", detail="", row_ids="")


def in_words(entry: Activity) -> str:
    """Return what follows the author's name."""
    subject = f"“{entry.subject}”" if entry.subject else gettext("(deleted permanently)")
    if more := entry.count - 1:
        text = ngettext("%(first)s and %(count)d other document", "%(first)s and %(count)d other documents", more)
        subject = text % {"first": subject, "count": more}
    role = Role(entry.detail).label if entry.kind == Kind.ROLE_GIVEN else ""
    return str(Kind(entry.kind).label) % {"subject": subject, "role": role}


def detail_of(entry: Activity) -> str:
    return "" if entry.kind == Kind.ROLE_GIVEN else entry.detail
