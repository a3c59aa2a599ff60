from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from django.db import transaction
from django.db.models import Exists, OuterRef, Q
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.utils import timezone

from core.errors import ContentMissing
from core.owners import Owner
from core.turns import in_batches, taking_turns
from documents.erasing import erase
from documents.forwarding import forward
from documents.models import BULKY_FIELDS, Document, DocumentQuerySet, Forwarding
from documents.search import index
from documents.storing import check_content, damaged_ids
from documents.text import extraction, rereading
from projects.models import Project
from projects.services import get_project, lock_project

DOCUMENTS_A_TURN = 100


@dataclass
class Restored:
    restored: int = 0
    merged: int = 0
    # The paths of those that stay in the trash for that reason.
    content_missing: list[str] = field(default_factory=list)


def restore_document(user: Owner, document_id: str, project_id: str | None = None) -> tuple[Document, bool]:
    """The document now on the shelf, and whether that is an identical one which the trashed entry merged into."""
    row = Document.objects.trashed().filter(owner=user, pk=document_id)
    seen = get_object_or_404(row)
    project_id = project_id or seen.project_id
    if Document.live().filter(owner=user, project_id=project_id, sha256=seen.sha256).exists():
        index.shrink(row)
    return restore_or_merge(user, seen, project_id)


@transaction.atomic
def restore_or_merge(user: Owner, seen: Document, project_id: str) -> tuple[Document, bool]:
    project = lock_project(user, project_id, active=True)

    source_or_twin = Q(pk=seen.pk) | Q(project_id=project.pk, sha256=seen.sha256, trashed_at=None)
    locked = {row.pk: row for row in Document.objects.filter(source_or_twin).order_by("pk").select_for_update()}
    document = locked.pop(seen.pk, None)
    # A different time means that it was restored and trashed again meanwhile, perhaps from another project.
    if document is None or document.trashed_at != seen.trashed_at:
        raise Http404
    check_content(document, *locked.values())

    if twin := next(iter(locked.values()), None):
        # The same bytes that are read in another way have their passages elsewhere.
        forward([document.pk], twin, same_content=document.read_as == twin.read_as)
        erase(document)
        return twin, True
    put_back(project, [document])
    return document, False


def put_back(project: Project, documents: Sequence[Document]) -> None:
    """The caller holds the project's lock, and then the documents'."""
    ids = [document.pk for document in documents]
    changes = {"project_id": project.pk, "trashed_at": None, "trash_origin": None, "updated_at": timezone.now()}
    Document.objects.filter(pk__in=ids).update(**changes)
    Forwarding.objects.filter(old_id__in=ids).delete()
    for document in documents:
        vars(document).update(changes)
        extraction.queue(document)
        rereading.queue_if_outdated(document)


def restore_many(user: Owner, document_ids: Sequence[str], project_id: str | None = None) -> Restored:
    """Each to its own project, unless one is given. What has left the trash meanwhile is passed over."""
    trash = Document.objects.trashed().filter(owner=user)
    ids_by_target = defaultdict(list)
    for batch in in_batches(document_ids, DOCUMENTS_A_TURN):
        for pk, origin in trash.filter(pk__in=batch).values_list("pk", "project_id"):
            ids_by_target[project_id or origin].append(pk)
    for target in ids_by_target:
        get_project(user, target, active=True)
    outcome = Restored()
    for target, ids in ids_by_target.items():
        for batch in taking_turns(in_batches(ids, DOCUMENTS_A_TURN)):
            restored, others = restore_plain_ones(user, trash.filter(pk__in=batch), target)
            outcome.restored += restored
            for document in others:
                try:
                    is_merged = restore_document(user, document.pk, target)[1]
                except ContentMissing:
                    outcome.content_missing.append(document.path)
                except Http404:
                    continue
                else:
                    outcome.merged += is_merged
                    outcome.restored += not is_merged
    return outcome


@transaction.atomic
def restore_plain_ones(user: Owner, rows: DocumentQuerySet, project_id: str) -> tuple[int, list[Document]]:
    """How many were restored, and the others: those that are damaged, or have a twin to merge into."""
    project = lock_project(user, project_id, active=True)
    documents = list(rows.order_by("pk").select_for_update().defer(*BULKY_FIELDS))
    twins = Document.live().filter(project_id=project.pk, sha256__in=[document.sha256 for document in documents])
    present, damaged = set(twins.values_list("sha256", flat=True)), damaged_ids(documents)
    plain = {each.sha256: each for each in documents if each.sha256 not in present and each.pk not in damaged}
    put_back(project, list(plain.values()))
    return len(plain), [document for document in documents if plain.get(document.sha256) is not document]


def without_replaced_versions(trash: DocumentQuerySet) -> DocumentQuerySet:
    """Restored with all the rest, each would stand beside the version that replaced it."""
    return trash.exclude(Exists(Forwarding.objects.filter(old_id=OuterRef("pk"))))
