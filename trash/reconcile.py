"""Compares one user's stored files with their rows. Unknown files are set aside; damaged rows are only reported.

The sweep walks only the folders of this database's users. Their ids are random, so an empty or wrong database
touches no files.
"""

import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import PurePosixPath

from django.contrib.auth import get_user_model
from django.utils import timezone

from core.users import AuthUser
from documents.models import Document, StoredFile, stored_file_models
from documents.storage import FileStore, StoredObject, store
from documents.storage.disk import DiskStorage
from documents.storage.staging import STAGING, staging_area
from documents.storage.storing import not_purged
from trash import set_aside

logger = logging.getLogger(__name__)

# A younger file may belong to an upload whose row is not committed yet.
MIN_AGE = timedelta(hours=24)
# Crashes leave a file here and there. Many more mean that the database is older than the storage.
MAX_PLAUSIBLE_ORPHANS = 20


@dataclass(frozen=True)
class Step:
    verb: str
    key: str
    action: Callable[[str], None]

    def carry_out(self) -> bool:
        try:
            self.action(self.key)
        except FileNotFoundError:
            pass  # Another sweep has already handled the file.
        except OSError:
            logger.warning("Could not %s %r", self.verb, self.key, exc_info=True)
            return False
        return True


@dataclass(frozen=True)
class Survey:
    steps: list[Step]
    withheld: list[Step]
    damaged: list[StoredFile]


def old_keys(entries: Iterable[StoredObject]) -> list[str]:
    cutoff = timezone.now() - MIN_AGE
    return [entry.key for entry in entries if entry.modified < cutoff]


def is_staging(key: str) -> bool:
    return PurePosixPath(key).parent.name == STAGING


def is_managed_key(key: str) -> bool:
    inside = key.split("/")[2:]
    return inside[:1] == ["threads"] or (inside[:1] == ["projects"] and inside[2:3] == ["documents"])


def removal_steps(storage: FileStore, keys: Iterable[str]) -> list[Step]:
    return [Step("remove", key, storage.delete) for key in keys]


def put_back_steps(keys: Iterable[str]) -> list[Step]:
    return [Step("put back", key, set_aside.put_back) for key in keys]


def folders_swept_with(user: AuthUser) -> list[str]:
    """Return the user's id, and those of deleted accounts whose folders hold documents that are now the user's."""
    inherited = Document.objects.filter(owner=user, stored_under__isnull=False)
    ids = set(map(str, inherited.values_list("stored_under", flat=True).distinct()))
    return [user.pk, *ids.difference(get_user_model().objects.filter(pk__in=ids).values_list("pk", flat=True))]


def survey(user_id: str, set_aside_by: datetime) -> Survey:
    """Plan the sweep without changing anything. Unknown files that were set aside by `set_aside_by` are removed."""
    folder = f"users/{user_id}"
    # Files are listed before rows are read, so a row committed in between still protects its file.
    entries, aside = list(store().walk(folder)), list(store().walk(set_aside.aside_key(folder)))
    old = old_keys(entries)
    staged = old if isinstance(store(), DiskStorage) else old_keys(staging_area().walk(folder))
    rows = [
        row
        for model in stored_file_models()
        for row in model.stored_in_folder_of(user_id).only(*model.KEY_FIELDS, "name", "size_bytes", "created_at")
    ]
    namespaces, sizes = {row.namespace for row in rows}, {entry.key: entry.size for entry in entries}

    returning = set(set_aside.keys_to_put_back([entry.key for entry in aside]))
    sizes |= {set_aside.original_key(entry.key): entry.size for entry in aside if entry.key in returning}
    expired = [entry.key for entry in aside if entry.modified <= set_aside_by and entry.key not in returning]
    steps = (
        put_back_steps(returning)
        + removal_steps(store(), expired)
        + removal_steps(staging_area(), filter(is_staging, staged))
    )

    unknown = [
        key for key in old if is_managed_key(key) and not is_staging(key) and not set_aside.has_row(key, namespaces)
    ]
    orphans = [Step("set aside", key, set_aside.set_aside) for key in unknown]
    if len(orphans) <= MAX_PLAUSIBLE_ORPHANS:
        steps, orphans = steps + orphans, []
    else:
        logger.warning(
            "Keeping %d files under %s that the database does not know: is it an old copy? "
            "If it is not, `sweep_trash --force` sets them aside.",
            len(orphans),
            folder,
        )

    cutoff = timezone.now() - MIN_AGE
    damaged = not_purged([row for row in rows if row.created_at < cutoff and sizes.get(row.key) != row.size_bytes])
    for row in damaged:
        logger.warning("content_missing: %s %s has no file of the right size at %r", row._meta.label, row.pk, row.key)
    return Survey(steps, orphans, damaged)


def shared_staging_leftovers() -> list[Step]:
    return removal_steps(staging_area(), old_keys(staging_area().walk(STAGING)))


def put_back_known_files() -> None:
    """Run at startup. If a newer database was restored, its files must be back before anything reads them."""
    try:
        for step in put_back_steps(set_aside.keys_to_put_back([entry.key for entry in store().walk(set_aside.FOLDER)])):
            step.carry_out()
    except OSError as error:
        logger.warning("Could not look at the files that are set aside; the sweep will: %s", error)
