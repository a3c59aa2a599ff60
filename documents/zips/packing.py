"""Streams stored files into a zip download. It takes no lock, and holds one chunk of a file at a time."""

import logging
import time
from collections import deque
from collections.abc import Generator, Iterable, Iterator, Sequence

from django.db import connection
from django.http import HttpResponseBase
from django.utils import timezone
from django.utils.translation import gettext as _

from core.errors import ContentMissing
from core.users import AuthUser
from documents import paths
from documents.models import Document, StoredFile
from documents.storage import CHUNK_BYTES, StorageUnavailable
from documents.storage.serving import disposition, streamed
from documents.storage.storing import not_purged, verified_chunks
from documents.zips.writer import ZipWriter, portable
from projects.access import Access, get_project
from projects.models import Project

logger = logging.getLogger(__name__)

SECONDS_BETWEEN_CHECKS = 0.25


def intact_chunks(file: StoredFile) -> Iterable[bytes] | None:
    """Return None for a damaged file. Sent bytes cannot be recalled, so a large file is verified in a first pass."""
    try:
        if file.size_bytes <= CHUNK_BYTES:
            return list(verified_chunks(file))
        deque(verified_chunks(file), maxlen=0)
    except StorageUnavailable:
        raise
    except (ContentMissing, OSError) as error:
        logger.warning("Leaving %r out of a zip: %s", file.key, error)
        return None
    return verified_chunks(file)


class Packer(ZipWriter):
    def __init__(self) -> None:
        super().__init__()
        self.missing: list[str] = []

    def original(self, file: StoredFile, folder: str) -> Generator[bytes, None, tuple[str, bool] | None]:
        """Add the file. Return its path in the zip and whether it is missing, or None if it was deleted meanwhile."""
        chunks = intact_chunks(file)
        if chunks is None and not not_purged([file]):
            return None
        path = self.free_path(folder, portable(file.name))
        if chunks is None:
            self.missing.append(path)
        else:
            yield from self.add(path, chunks, file.created_at, file.size_bytes)
        return path, chunks is None

    def list_missing(self, warning: str) -> Iterator[bytes]:
        if self.missing:
            text = "\n".join([warning, "", *self.missing, ""])
            yield from self.add(self.free_path("", "INCOMPLETE.txt"), [text.encode()], timezone.now())


def without_connection(chunks: Iterable[bytes]) -> Generator[bytes, None, None]:
    for chunk in chunks:
        connection.close()  # A slow download must not hold a database connection.
        yield chunk


def zip_name(title: str) -> str:
    return f"{portable(title, 200)}.zip"


def while_a_member(user: AuthUser, project: Project, chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Break off the download of a member who has been removed. The error tells the browser that it is not whole."""
    checked_at = time.monotonic()
    for chunk in chunks:
        if time.monotonic() - checked_at >= SECONDS_BETWEEN_CHECKS:
            get_project(user, project.pk, Access.READ)
            checked_at = time.monotonic()
        yield chunk


def zip_response(user: AuthUser, project: Project, chunks: Iterable[bytes], title: str) -> HttpResponseBase:
    response = streamed(without_connection(while_a_member(user, project, chunks) if project.is_shared else chunks))
    response["Content-Type"] = "application/zip"
    response["Content-Disposition"] = disposition(zip_name(title), inline=False)
    response["Cache-Control"] = "no-store"
    response["X-Accel-Buffering"] = "no"
    return response


def packed(documents: Sequence[Document], base: str) -> Iterator[bytes]:
    """Stream a zip that has each document at its path relative to the folder `base`."""
    packer = Packer()
    for document in documents:
        folder = paths.relative(document.folder, base) if paths.is_within(document.folder, base) else document.folder
        yield from packer.original(document, packer.folder_for("", folder))
    yield from packer.list_missing(_("These files were lost or damaged in the server's storage, and are left out:"))
    yield packer.finish()
