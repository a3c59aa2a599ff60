"""The limit on what one user stores: the originals of all their files, in the trash or not.

Adding up every file would slow each upload down, so a tally counts the bytes that come in. Deleting does not lower
it, which makes it an upper bound. The files are added up, and the tally corrected, only when it would pass the limit.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.db.models import F, QuerySet, Sum
from django.template.defaultfilters import filesizeformat
from django.utils.translation import gettext as _

from core.errors import TooLarge
from documents.models import StorageTally, StoredFile, stored_file_models
from projects.models import Project


class QuotaExceeded(TooLarge):
    def __init__(self, owner_name: str = "") -> None:
        if owner_name:
            message = _(
                "This does not fit into the %(limit)s of storage of “%(name)s”. A project's documents count against "
                "its owner, who can free space or ask the operator to raise uploads.max_user_size."
            )
        else:
            message = _(
                "This does not fit into your %(limit)s of storage. "
                "Delete documents or chats and empty the trash, or ask the operator to raise uploads.max_user_size."
            )
        super().__init__(message % {"limit": filesizeformat(limit()), "name": owner_name})


@contextmanager
def naming_owner(project: Project) -> Iterator[None]:
    """Tell a member whose storage is full, since it is not their own."""
    try:
        yield
    except QuotaExceeded:
        if project.can_administer:
            raise
        raise QuotaExceeded(str(project.owner)) from None


def limit() -> int:
    return int(settings.CONFIG.uploads.max_user_size)


def size_of(files: QuerySet[StoredFile]) -> int:
    return int(files.aggregate(size=Sum("size_bytes", default=0))["size"])


def used_by(owner_id: str) -> int:
    return sum(size_of(model._base_manager.filter(owner=owner_id)) for model in stored_file_models())


def room_left(owner_id: str) -> int:
    return max(limit() - used_by(owner_id), 0)


def check_room(owner_id: str, size: int) -> None:
    """Refuse a large job before it copies anything. This takes no lock, so `charge` still decides."""
    if size and size > room_left(owner_id):
        raise QuotaExceeded


def charge(owner_id: str, size: int) -> None:
    """Count files whose rows are already saved, or raise so that the caller's transaction rolls back.

    The tally stays locked until the commit, so parallel requests cannot both fit. Take no other lock after this one.
    """
    with_room = StorageTally.objects.filter(owner=owner_id, at_most__lte=limit() - size)
    if not size or with_room.update(at_most=F("at_most") + size):
        return
    tally, _created = StorageTally.objects.select_for_update().get_or_create(owner_id=owner_id)
    tally.at_most = used_by(owner_id)
    if tally.at_most > limit():
        raise QuotaExceeded
    tally.save()
