"""A copy of a running embedded installation, laid out as a data folder."""

import hashlib
import os
import shutil
import sqlite3
from contextlib import closing, suppress
from pathlib import Path
from typing import cast

from django.conf import settings
from django.db import connection, transaction

from documents.models import StoredFile, TextSource, stored_file_models
from documents.storage import store
from documents.storage.disk import DiskStorage
from documents.storage.folders import sync_folder

DATABASE = "db.sqlite3"
# Each pass copies what changed during the one before, which leaves little to copy under the lock.
PASSES_WITHOUT_LOCK = 2


def stored_files() -> list[StoredFile]:
    fields = ("sha256", "text_source", "text_name")
    return [file for model in stored_file_models() for file in model.rows().only(*model.KEY_FIELDS, *fields)]


def keys_of(files: list[StoredFile]) -> set[str]:
    derived = {TextSource.DECODED, TextSource.CONVERTED}
    return {file.key for file in files} | {file.text_key for file in files if file.text_source in derived}


class Mirror:
    def __init__(self, folder: Path) -> None:
        self.source, self.target = cast(DiskStorage, store()), DiskStorage(folder)
        self.copied: dict[str, tuple[int, int, int]] = {}

    def catch_up(self, keys: set[str]) -> None:
        for key in keys:
            # A missing file was either purged just now or is lost. back_up reports lost files at the end.
            with suppress(FileNotFoundError, NotADirectoryError):
                source = Path(self.source.path(key))
                status = source.stat()
                version = (status.st_ino, status.st_size, status.st_mtime_ns)
                if self.copied.get(key) != version:
                    target = Path(self.target.path(key))
                    target.parent.mkdir(parents=True, exist_ok=True)
                    shutil.copyfile(source, target)
                    self.copied[key] = version

    def keep_only(self, keys: set[str]) -> None:
        for entry in list(self.target.walk("users")):
            if entry.key not in keys:
                self.target.delete(entry.key)

    def is_intact(self, file: StoredFile) -> bool:
        if file.key not in self.copied:
            return False
        with Path(self.target.path(file.key)).open("rb") as copy:
            return hashlib.file_digest(copy, "sha256").hexdigest() == file.sha256


def sync_tree(root: Path) -> None:
    for folder, _folders, names in os.walk(root):
        for name in names:
            with Path(folder, name).open("r+b") as file:
                os.fsync(file.fileno())
        sync_folder(Path(folder))


def back_up(folder: Path) -> list[StoredFile]:
    """Fill an empty folder, and return the rows whose originals were already damaged."""
    mirror, draft = Mirror(folder / "files"), folder / f"{DATABASE}.partial"
    for _ in range(PASSES_WITHOUT_LOCK):
        mirror.catch_up(keys_of(stored_files()))
    with closing(sqlite3.connect(connection.settings_dict["NAME"])) as snapshot:
        # While this holds the write lock, no row is added and no purge runs: every row has its files.
        with transaction.atomic():
            files = stored_files()
            mirror.catch_up(keys_of(files))
            # A read transaction keeps seeing this moment after the lock is gone.
            snapshot.execute("BEGIN")
            snapshot.execute("SELECT count(*) FROM sqlite_master").fetchall()
        with closing(sqlite3.connect(draft)) as copy:
            snapshot.backup(copy)
    mirror.keep_only(keys_of(files))

    (folder / "secret_key").write_text(settings.SECRET_KEY)
    if settings.CONFIG.path.exists():
        shutil.copyfile(settings.CONFIG.path, folder / "config.yaml")
    damaged = [file for file in files if not mirror.is_intact(file)]
    sync_tree(folder)
    # The database gets its name last, so a backup that has one is whole.
    draft.rename(folder / DATABASE)
    sync_folder(folder)
    return damaged
