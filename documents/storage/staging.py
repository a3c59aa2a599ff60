"""Bytes on their way into storage wait on local disk, where they are counted and hashed."""

import hashlib
import logging
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from django.conf import settings
from django.core.files.storage import storages
from django.template.defaultfilters import filesizeformat
from django.utils.translation import gettext as _

from core.errors import TooLarge
from core.ids import new_id
from documents.storage.disk import DiskStorage

logger = logging.getLogger(__name__)

STAGING = ".staging"
# One fsync of a large file would stall every database commit on that disk, so sync in small steps.
SYNC_EVERY_BYTES = 4 * 1024 * 1024


@dataclass(frozen=True)
class Staged:
    path: Path
    size: int
    sha256: str


def staging_area() -> DiskStorage:
    return cast(DiskStorage, storages["staging"])


@contextmanager
def scratch_file(folder: str = "") -> Iterator[Path]:
    """Create an empty file under `folder`/.staging, and remove it afterwards if it is still there."""
    key = f"{folder}/{STAGING}/{new_id()}".lstrip("/")
    path = staging_area().in_folder(key, Path.touch)
    try:
        yield path
    finally:
        try:
            staging_area().delete(key)
        except OSError:
            logger.warning("Could not remove the staging file %s; the sweep will", path, exc_info=True)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    key = f"{STAGING}/{new_id()}"
    try:
        yield staging_area().in_folder(f"{key}/held", Path.touch).parent
    finally:
        try:
            staging_area().delete_tree(key)
        except OSError:
            logger.warning("Could not remove the staging folder %s; the sweep will", key, exc_info=True)


def check_size(size: int, limit: int | None = None) -> None:
    limit = limit or settings.CONFIG.uploads.max_file_size
    if size > limit:
        raise TooLarge(_("Too large: the limit is %(limit)s.") % {"limit": filesizeformat(limit)})


@contextmanager
def stage(chunks: Iterable[bytes], folder: str = "", *, limit: int | None = None) -> Iterator[Staged]:
    with scratch_file(folder) as path:
        digest, size = hashlib.sha256(), 0
        with path.open("wb") as file:
            for chunk in chunks:
                size += len(chunk)
                check_size(size, limit)
                digest.update(chunk)
                file.write(chunk)
                if size % SYNC_EVERY_BYTES < len(chunk):
                    os.fsync(file.fileno())
            file.flush()
            os.fsync(file.fileno())
        yield Staged(path, size, digest.hexdigest())
