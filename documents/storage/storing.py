"""Stores a file's bytes before its row, so that a crash never leaves a row without bytes, and checks stored bytes."""

import hashlib
import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from django.db import transaction

from core.errors import ContentMissing
from documents.models import StoredFile
from documents.storage import quota, store
from documents.storage.staging import Staged

logger = logging.getLogger(__name__)


@contextmanager
def storing(files: Sequence[tuple[StoredFile, Staged]]) -> Iterator[None]:
    """Place each file at its fresh key, then open the transaction in which the caller saves the rows.

    The files have one owner, whose quota the saved ones must fit. Bytes whose row is not saved are removed.
    """
    unwanted = [file for file, _staged in files]
    try:
        for file, staged in files:
            store().place(staged.path, file.key)
        with transaction.atomic():
            yield
            if saved := [file for file in unwanted if not file._state.adding]:
                quota.charge(saved[0].owner_id, sum(file.size_bytes for file in saved))
            # A commit that raises may still have happened, so from here on saved rows keep their bytes.
            unwanted = [file for file in unwanted if file._state.adding]
    finally:
        for file in unwanted:
            discard(file.namespace)


def discard(namespace: str) -> None:
    """Remove bytes that no row refers to."""
    try:
        store().delete_tree(namespace)
    except OSError:
        logger.warning("Could not remove %s; the sweep will", namespace, exc_info=True)


def damaged_ids(files: Sequence[StoredFile]) -> set[str]:
    return damaged_among({file.id: (file.key, file.size_bytes) for file in files})


def damaged_among(expected: Mapping[str, tuple[str, int]]) -> set[str]:
    """`expected` gives the key and the size for each file's id. Return the ids whose bytes are missing or differ."""
    found = store().sizes([key for key, _size in expected.values()])
    return {file_id for (file_id, (_key, size)), real in zip(expected.items(), found, strict=True) if real != size}


def not_purged(files: Sequence[StoredFile]) -> list[StoredFile]:
    """A file looks damaged while it is being purged. Wait for any purge, and return the files that still have rows."""
    found = []
    for file in files:
        with transaction.atomic():
            if type(file).rows().filter(pk=file.pk).select_for_update().only("pk").first():
                found.append(file)
    return found


def check_content(*files: StoredFile) -> None:
    if damaged_ids(files):
        raise ContentMissing


def verified_chunks(file: StoredFile) -> Iterator[bytes]:
    """Yield the file's bytes. The hash check at the end detects a concurrent purge, so the caller needs no lock."""
    check_content(file)
    digest = hashlib.sha256()
    try:
        for chunk in store().read(file.key, 0, file.size_bytes):
            digest.update(chunk)
            yield chunk
    except FileNotFoundError:
        raise ContentMissing from None
    if digest.hexdigest() != file.sha256:
        raise ContentMissing
