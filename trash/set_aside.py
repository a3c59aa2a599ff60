"""Files that no row refers to are kept here for the retention period, since the database may be an old copy.

A file keeps its key, with `set-aside` in place of `users`, and its modification time says when it was moved.
"""

import logging
from collections.abc import Collection, Iterable
from pathlib import PurePosixPath

from documents.models import stored_file_models
from documents.storage import store

logger = logging.getLogger(__name__)

FOLDER = "set-aside"


def aside_key(key: str) -> str:
    return f"{FOLDER}/{key.partition('/')[2]}"


def original_key(key: str) -> str:
    return f"users/{key.partition('/')[2]}"


def namespaces_of_owners(keys: Iterable[str]) -> set[str]:
    """Return the storage folder of every row that is stored under the users whose ids appear in the keys."""
    return {
        row.namespace
        for owner_id in {key.split("/")[1] for key in keys}
        for model in stored_file_models()
        for row in model.stored_in_folder_of(owner_id).only(*model.KEY_FIELDS).iterator()
    }


def has_row(key: str, namespaces: Collection[str]) -> bool:
    return any(str(folder) in namespaces for folder in PurePosixPath(key).parents)


def keys_to_put_back(keys: Collection[str]) -> list[str]:
    """Return the set-aside keys that a row refers to again, unless a new file has taken their original key."""
    namespaces = namespaces_of_owners(keys)
    known = [key for key in keys if has_row(original_key(key), namespaces)]
    sizes = store().sizes([original_key(key) for key in known])
    return [key for key, size in zip(known, sizes, strict=True) if size is None]


def set_aside(key: str) -> None:
    store().move(key, aside_key(key))
    logger.warning("The database does not know %r, so it is now at %r. Is it an old copy?", key, aside_key(key))


def put_back(key: str) -> None:
    store().move(key, original_key(key))
    logger.warning("The database knows %r again, so it is back in its place", original_key(key))
