from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from django.db import transaction
from django.db.models import Case, Exists, OuterRef, Q, When
from django.http import Http404
from django.utils import timezone

from core.batching import in_batches, with_pauses
from core.errors import ContentMissing
from core.users import AuthUser
from documents import activity
from documents.forwarding import forward, forwardings_from
from documents.models import BULKY_FIELDS, Document, DocumentQuerySet, Forwarding
from documents.ownership import give_to_owner
from documents.search import index
from documents.storage.erasing import erase
from documents.storage.storing import check_content, damaged_ids
from documents.tables import names as table_names
from documents.tables import succession
from documents.taken_paths import (
    Clashes,
    IfTaken,
    PathTaken,
    ShelfPath,
    clashing,
    place_twin,
    take_path,
    without_refusing,
)
from documents.text import extraction, rereading
from documents.trashing import get_trashed_document, trashed_documents
from projects.access import Access, accessible, get_project, lock_project, require, role_in
from projects.activity import Kind
from projects.models import Project

DOCUMENTS_PER_BATCH = 100


class Restoration(NamedTuple):
    document: Document  # The document that is now on the shelf.
    is_merged: bool  # True if the shelf already had the same content, and the trashed document merged into it.
    is_renamed: bool
    replaced: list[str]

    @property
    def outcome(self) -> str:
        return "merged" if self.is_merged else "restored"


@dataclass
class RestoreSummary:
    restored: int = 0
    merged: int = 0
    # The paths of the documents that stay in the trash because their stored files are missing.
    content_missing: list[str] = field(default_factory=list)
    clashes: Clashes = field(default_factory=Clashes)

    def add(self, one: Restoration) -> None:
        self.merged += one.is_merged
        self.restored += not one.is_merged
        self.clashes.replaced += one.replaced
        if one.is_renamed:
            self.clashes.renamed.append(one.document.path)


def check_may_restore(user: AuthUser, document: Document, target_id: str) -> None:
    """Restoring into another project takes the document from its own for good, so only its owner may."""
    access = Access.EDIT if target_id == document.project_id else Access.ADMINISTER
    require(role_in(user, document.project_id, document.owner_id), access)


def restore_document(
    user: AuthUser,
    document_id: str,
    project_id: str | None = None,
    *,
    if_taken: IfTaken = IfTaken.RENAME,
    place: ShelfPath | None = None,
    batch: Container[str] = (),
) -> Restoration:
    """Restore a document to its old project and path, unless `project_id` or `place` names another."""
    seen = get_trashed_document(user, document_id, Access.EDIT)
    project_id, place = project_id or seen.project_id, place or ShelfPath(seen.folder, seen.name)
    check_may_restore(user, seen, project_id)
    if accessible(Document.live(), user, Access.EDIT).filter(project_id=project_id, sha256=seen.sha256).exists():
        # The merge will erase the row, and a large index does not fit one transaction.
        index.drop_later_batches(Document.objects.trashed().filter(pk=document_id))
    with transaction.atomic():
        project = lock_project(user, project_id, Access.EDIT, active=True)
        source_or_twin = Q(pk=seen.pk) | Q(project_id=project.pk, sha256=seen.sha256, trashed_at=None)
        locked = {each.pk: each for each in Document.objects.filter(source_or_twin).order_by("pk").select_for_update()}
        document = locked.pop(seen.pk, None)
        # A different time means that it was restored and trashed again meanwhile, perhaps from another project.
        if document is None or document.trashed_at != seen.trashed_at:
            raise Http404
        check_may_restore(user, document, project_id)
        check_content(document, *locked.values())

        if twin := next(iter(locked.values()), None):
            replaced = place_twin(project, twin, place, if_taken, batch=batch)
            # With another "Read as" choice, the same bytes give another text, where cited offsets do not hold.
            forward([document.pk], twin, same_content=document.read_as == twin.read_as)
            succession.merge_corrections(twin, document)
            erase(document)
            activity.record(project, user, Kind.RESTORED, Document.objects.filter(pk=twin.pk))
            return Restoration(twin, is_merged=True, is_renamed=False, replaced=replaced)
        mark_restored(project, [document])
        replaced = take_path(project, document, place, if_taken, batch=batch)
        if replaced:  # A person chose this version, so no sync may replace it.
            Document.objects.filter(pk=document.pk).update(synced_from="")
        finish_restoring(user, project, [document])
        return Restoration(document, is_merged=False, is_renamed=document.name != place.name, replaced=replaced)


def newer_version(user: AuthUser, document: Document) -> Document | None:
    """Return the document that replaced a trashed one, if the two can be swapped."""
    forwarding = forwardings_from(user, [document.pk]).get(document.pk)
    newer = forwarding.successor if forwarding else None
    return newer if newer and not newer.trashed_at and newer.sha256 != document.sha256 else None


def swap_back(user: AuthUser, document_id: str) -> Restoration:
    """Restore a replaced version to the current path of its newer version, which goes to the trash."""
    newer = newer_version(user, get_trashed_document(user, document_id, Access.EDIT))
    if newer is None:
        raise Http404
    place = ShelfPath(newer.folder, newer.name)
    return restore_document(user, document_id, newer.project_id, if_taken=IfTaken.REPLACE, place=place)


def mark_restored(project: Project, documents: Sequence[Document]) -> None:
    """The caller has locked the project, and then the documents."""
    ids = [document.pk for document in documents]
    changes = {"project_id": project.pk, "trashed_at": None, "trash_origin": None, "updated_at": timezone.now()}
    # A synced document's `synced_from` becomes null, so that its sync can adopt it but cannot prune it again.
    Document.objects.filter(pk__in=ids).update(**changes, synced_from=Case(When(synced_from="", then="synced_from")))
    Forwarding.objects.filter(old_id__in=ids).delete()
    for document in documents:
        vars(document).update(changes)
        extraction.queue(document)
        rereading.queue_if_outdated(document)
    table_names.give_way(documents)


def finish_restoring(user: AuthUser, project: Project, documents: Sequence[Document]) -> None:
    rows = Document.objects.filter(pk__in=[document.pk for document in documents])
    activity.record(project, user, Kind.RESTORED, rows)
    if any(document.owner_id != project.owner_id for document in documents):
        give_to_owner(project, rows)


def restore_many(
    user: AuthUser, document_ids: Sequence[str], project_id: str | None = None, *, if_taken: IfTaken = IfTaken.RENAME
) -> RestoreSummary:
    """Restore each document to its old project, or all to `project_id`. Skip those that have left the trash."""
    trash = trashed_documents(user, Access.READ)
    entries = trash.only("owner_id", "project_id", "folder", "name", "sha256", "trashed_at").in_bulk(document_ids)
    by_target = defaultdict(list)
    # If several documents had the same path, the one that was trashed last gets it back.
    for entry in sorted(entries.values(), key=lambda entry: (entry.trashed_at, entry.pk), reverse=True):
        by_target[project_id or entry.project_id].append(entry)
    for target, arriving in by_target.items():
        for entry in {entry.project_id: entry for entry in arriving}.values():
            check_may_restore(user, entry, target)
        get_project(user, target, Access.EDIT, active=True)
    if if_taken == IfTaken.REFUSE:
        taken = [path for target, arriving in by_target.items() for path in taken_paths(target, arriving)]
        if taken:
            raise PathTaken(taken[0], len(taken), has_batch=len(entries) > 1)

    outcome = RestoreSummary()
    for target, arriving in by_target.items():
        others = []
        for batch in with_pauses(in_batches(arriving, DOCUMENTS_PER_BATCH)):
            restored, rest = restore_conflict_free(user, trash.filter(pk__in=[entry.pk for entry in batch]), target)
            outcome.restored += restored
            others += rest
        for document in with_pauses(others):
            try:
                outcome.add(
                    restore_document(user, document.pk, target, if_taken=without_refusing(if_taken), batch=entries)
                )
            except ContentMissing:
                outcome.content_missing.append(document.path)
            except PathTaken:
                outcome.clashes.skipped.append(document.path)
            except Http404:
                continue
    return outcome


def taken_paths(project_id: str, entries: Sequence[Document]) -> list[str]:
    """A path that holds the same content does not count as taken, since the trashed document merges into it."""
    distinct = {(entry.sha256, ShelfPath(entry.folder, entry.name).composed()): entry.pk for entry in entries}
    for batch in in_batches(entries, DOCUMENTS_PER_BATCH):
        twins = Document.live().filter(project_id=project_id, sha256__in=[entry.sha256 for entry in batch])
        for sha256, folder, name in twins.values_list("sha256", "folder", "name"):
            distinct.pop((sha256, ShelfPath(folder, name).composed()), None)
    wanted = {pk: place for (_sha256, place), pk in distinct.items()}
    return [wanted[pk].path for pk in clashing(project_id, wanted)]


@transaction.atomic
def restore_conflict_free(user: AuthUser, rows: DocumentQuerySet, project_id: str) -> tuple[int, list[Document]]:
    """Return the number restored, and the documents left over: damaged ones, twins, and those with a taken path."""
    project = lock_project(user, project_id, Access.EDIT, active=True)
    locked = rows.filter(Q(owner=user) | Q(project=project)).order_by("pk").select_for_update().defer(*BULKY_FIELDS)
    documents = sorted(locked, key=lambda document: (document.trashed_at, document.pk), reverse=True)
    twins = Document.live().filter(project_id=project.pk, sha256__in=[document.sha256 for document in documents])
    present = set(twins.values_list("sha256", flat=True))
    taken = clashing(project.pk, {each.pk: ShelfPath(each.folder, each.name) for each in documents})
    blocked = damaged_ids(documents).union(taken)
    free = {each.sha256: each for each in reversed(documents) if each.sha256 not in present and each.pk not in blocked}
    mark_restored(project, list(free.values()))
    finish_restoring(user, project, list(free.values()))
    return len(free), [document for document in documents if free.get(document.sha256) is not document]


def without_replaced_versions(trash: DocumentQuerySet) -> DocumentQuerySet:
    """Restoring everything would otherwise put each old version beside the one that replaced it."""
    return trash.exclude(Exists(Forwarding.objects.filter(old_id=OuterRef("pk"))))
