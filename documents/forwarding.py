"""Redirects from the id of a replaced or merged document to its successor, so that old citations still open."""

from collections.abc import Collection

from django.conf import settings
from django.db.models import Exists, OuterRef
from django.utils.module_loading import import_string

from core.users import AuthUser
from documents.models import BULKY_FIELDS, Document, Forwarding
from projects.access import Access, accessible
from projects.models import Project


def forward(old_ids: Collection[str], successor: Document, *, same_content: bool) -> None:
    """Repoint existing forwardings to the successor as well, so that there is never a chain to follow."""
    Forwarding.objects.filter(old_id__in=old_ids).delete()
    changed = {} if same_content else {"same_content": False}
    Forwarding.objects.filter(successor_id__in=old_ids).update(successor=successor, **changed)
    Forwarding.objects.bulk_create(
        Forwarding(old_id=old_id, successor=successor, same_content=same_content) for old_id in old_ids
    )
    Project.objects.filter(pk=successor.project_id, word_template__in=old_ids).update(word_template=successor.pk)
    import_string(settings.AFTER_FORWARDING)(old_ids, successor)


def forwardings_from(user: AuthUser, old_ids: Collection[str]) -> dict[str, Forwarding]:
    readable = accessible(Document.objects.filter(pk=OuterRef("successor")), user, Access.READ)
    found = Forwarding.objects.filter(Exists(readable)).select_related("successor")
    return found.defer(*(f"successor__{field}" for field in BULKY_FIELDS)).in_bulk(old_ids)
