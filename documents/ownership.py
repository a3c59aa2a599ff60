"""Documents change hands with their project, or by being restored into someone else's. Their files stay in place."""

from django.db.models import CharField, F
from django.db.models.functions import Coalesce

from core.background import enqueue
from documents.models import Document, DocumentQuerySet
from documents.storage import quota
from projects.models import Project


def give_to_owner(project: Project, documents: DocumentQuerySet) -> None:
    """The caller holds the project's lock, and takes no other after this."""
    foreign = documents.exclude(owner=project.owner_id).order_by()
    size = quota.size_of(foreign)
    if foreign.filter(label_due=True).exists():
        enqueue("documents.tasks.relabel", project.owner_id, lane=project.owner_id)
    foreign.update(
        stored_under=Coalesce("stored_under", F("owner_id"), output_field=CharField()), owner=project.owner_id
    )
    with quota.naming_owner(project):
        quota.charge(project.owner_id, size)


def follow_owner(project: Project) -> None:
    give_to_owner(project, Document.objects.filter(project=project))
