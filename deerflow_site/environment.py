"""Settings that follow from the DEERFLOW_* environment variables."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import dj_database_url
from django.core.exceptions import ImproperlyConfigured
from platformdirs import user_data_path

from deerflow_site.permissions import make_private
from deerflow_site.sqlite import log


def data_dir() -> Path:
    chosen = os.environ.get("DEERFLOW_DATA_DIR")
    path = Path(chosen).expanduser().resolve() if chosen else user_data_path("deerflow-projects", appauthor=False)
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    make_private(path)
    return path


def secret_key(folder: Path) -> str:
    if key := os.environ.get("DEERFLOW_SECRET_KEY"):
        return key
    path = folder / "secret_key"
    if not path.exists():
        # Linking a finished file lets processes that start together agree on one key.
        with tempfile.NamedTemporaryFile("w", dir=folder) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            os.fsync(draft.fileno())
            os.link(draft.name, path)
    return path.read_text().strip()


def database(folder: Path) -> dict[str, Any]:
    url = os.environ.get("DEERFLOW_DATABASE_URL")
    if not url:
        return {
            "ENGINE": "deerflow_site.sqlite",
            "NAME": folder / "db.sqlite3",
            "OPTIONS": {
                # SQLite has no row locks; taking its one write lock at BEGIN stands in for select_for_update.
                "transaction_mode": "IMMEDIATE",
                "timeout": 30,
                "init_command": f"PRAGMA journal_mode=WAL; PRAGMA secure_delete=ON; {log.PRAGMAS}",
            },
        }
    if urlsplit(url).scheme not in {"postgres", "postgresql"}:
        raise ImproperlyConfigured("DEERFLOW_DATABASE_URL must look like postgres://user:password@host/database")
    parsed: dict[str, Any] = dict(dj_database_url.parse(url)) | {"ENGINE": "deerflow_site.postgresql"}
    parsed.setdefault("OPTIONS", {})["pool"] = {"min_size": 1, "max_size": 20, "timeout": 10, "reconnect_timeout": 2}
    return parsed


def storages(folder: Path) -> dict[str, dict[str, Any]]:
    disk = {"BACKEND": "documents.storage.disk.DiskStorage", "OPTIONS": {"location": folder / "files"}}
    default: dict[str, Any] = disk
    if url := os.environ.get("DEERFLOW_STORAGE_URL"):
        parts = urlsplit(url)
        if parts.scheme != "s3" or not parts.netloc:
            raise ImproperlyConfigured("DEERFLOW_STORAGE_URL must look like s3://bucket/prefix")
        options = {"bucket_name": parts.netloc, "location": parts.path.strip("/")}
        default = {"BACKEND": "documents.storage.s3.BucketStorage", "OPTIONS": options}
    return {
        "default": default,
        "staging": disk,
        "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
    }
