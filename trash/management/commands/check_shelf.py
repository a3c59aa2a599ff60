from collections.abc import Iterator
from datetime import timedelta
from itertools import chain
from pathlib import PurePosixPath
from typing import Any

from django.conf import settings
from django.contrib.auth import get_user_model
from django.core.management.base import BaseCommand, CommandError, CommandParser
from tqdm import tqdm

from core.errors import ContentMissing
from documents.models import BULKY_FIELDS, Document, StoredFile, stored_file_models
from documents.storage import StorageUnavailable, store
from documents.storage.staging import STAGING
from documents.storage.storing import not_purged, verified_chunks
from trash import reconcile, set_aside

FILES_PER_QUERY = 500


def files_with_sizes() -> Iterator[tuple[StoredFile, int | None]]:
    for model in stored_file_models():
        rows, after = model.rows().select_related("owner").defer(*BULKY_FIELDS).order_by("pk"), ""
        while batch := list(rows.filter(pk__gt=after)[:FILES_PER_QUERY]):
            yield from zip(batch, store().sizes([file.key for file in batch]), strict=True)
            after = batch[-1].pk


def fault_of(file: StoredFile, size: int | None, *, read: bool) -> str | None:
    if size != file.size_bytes:
        return "missing" if size is None else "wrong size"
    try:
        for _chunk in verified_chunks(file) if read else ():
            pass
    except ContentMissing:
        return "wrong hash"
    except StorageUnavailable:
        raise
    except OSError:
        return "unreadable"
    return None


def is_set_aside(file: StoredFile) -> bool:
    return store().sizes([set_aside.aside_key(file.key)]) == [file.size_bytes]


def location_of(file: StoredFile) -> str:
    if isinstance(file, Document):
        return "trash" if file.trashed_at else "shelf"
    return "conversation"


def unknown_originals() -> Iterator[str]:
    """Yield a line for each stored file that no row refers to, with the same columns as for a damaged file."""
    entries = [
        entry
        for entry in chain(store().walk("users"), store().walk(set_aside.FOLDER))
        if reconcile.is_managed_key(entry.key) and PurePosixPath(entry.key).parent.name not in {STAGING, "derived"}
    ]
    namespaces = set_aside.namespaces_of_owners(entry.key for entry in entries)
    names = dict(get_user_model().objects.values_list("pk", "username"))
    retention = timedelta(days=settings.CONFIG.projects.trash_retention_days)
    for entry in entries:
        if not set_aside.has_row(set_aside.original_key(entry.key), namespaces):
            folder, owner_id, *_inside = entry.key.split("/")
            is_aside = folder == set_aside.FOLDER
            place = f"set aside until {entry.modified + retention:%Y-%m-%d}" if is_aside else "in place"
            yield f"unknown\t{place}\t{names.get(owner_id, owner_id)}\t-\t{entry.key!r}"


class Command(BaseCommand):
    help = "Check that every stored file has its bytes, and name the originals that have no row. Changes nothing."
    requires_migrations_checks = True

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--hash", action="store_true", help="also read each file and compare its SHA-256")

    def handle(self, *args: Any, **options: Any) -> None:
        checked = damaged = 0
        total = sum(model.rows().count() for model in stored_file_models())
        try:
            for file, size in tqdm(files_with_sizes(), total=total, unit="file", disable=None, leave=False):
                checked += 1
                if (fault := fault_of(file, size, read=options["hash"])) and not_purged([file]):
                    damaged += 1
                    fault = "set aside" if fault == "missing" and is_set_aside(file) else fault
                    with tqdm.external_write_mode():
                        self.stdout.write(f"{fault}\t{location_of(file)}\t{file.owner}\t{file.pk}\t{file.key!r}")
            for line in unknown_originals():
                self.stdout.write(line)
        except StorageUnavailable as error:
            raise CommandError(f"File storage is unavailable: {error}", returncode=2) from error
        self.stdout.write(f"checked: {checked}, damaged: {damaged}")
        if damaged:
            raise CommandError(
                "Some files are damaged. Copy them back from a backup to the paths above. "
                "Those that are set aside return by themselves when `serve` starts or `sweep_trash` runs."
            )
