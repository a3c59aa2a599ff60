"""Stored files that no row refers to wait out the retention period here, since the database may be an old copy.

A file keeps its key, with `set-aside` in place of `users`, and its modification time says when it came.
"""

import logging
from collections.abc import Collection, Iterable
from pathlib import PurePosixPath

from documents.models import stored_file_models
from documents.storage import store

logger = logging.getLogger(__name__)

FOLDER = "set-aside"


def key_aside(key: str) -> str:
    return f"{FOLDER}/{key.partition('/')[2]}"


def key_at_home(key: str) -> str:
    return f"users/{key.partition('/')[2]}"


def namespaces_of_owners(keys: Iterable[str]) -> set[str]:
    """The folder of each row that belongs to a user under whose id one of the keys lies."""
    return {
        row.namespace
        for owner_id in {key.split("/")[1] for key in keys}
        for model in stored_file_models()
        for row in model.rows().filter(owner=owner_id).only("owner_id", "stored_relpath").iterator()
    }


def has_row(key: str, namespaces: Collection[str]) -> bool:
    return any(str(folder) in namespaces for folder in PurePosixPath(key).parents)


def wanted_back(keys: Collection[str]) -> list[str]:
    """Of files that are set aside, those that a row refers to again, unless a new file has taken their place."""
    namespaces = namespaces_of_owners(keys)
    known = [key for key in keys if has_row(key_at_home(key), namespaces)]
    sizes = store().sizes([key_at_home(key) for key in known])
    return [key for key, size in zip(known, sizes, strict=True) if size is None]


def set_aside(key: str) -> None:
    store().move(key, key_aside(key))
    logger.warning("The database does not know %r, so it is now at %r. Is it an old copy?", key, key_aside(key))


def put_back(key: str) -> None:
    store().move(key, key_at_home(key))
    logger.warning("The database knows %r again, so it is back in its place", key_at_home(key))
