import shutil
import sqlite3
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import Error as DatabaseError
from django.db import connection

from deerflow_site.backup import back_up
from documents.storage import store
from documents.storage.disk import DiskStorage


class Command(BaseCommand):
    help = "Copy an installation on SQLite and local disk, running or not, into a new data folder."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("destination", type=Path, help="a folder that does not exist yet")

    def handle(self, *args: Any, destination: Path, **options: Any) -> None:
        if connection.vendor != "sqlite" or not isinstance(store(), DiskStorage):
            raise CommandError(
                "backup copies only installations on SQLite and local disk. Dump the database (pg_dump), then copy "
                "the stored files with their own tools; docs/operating.md gives the order. Nothing was written."
            )
        if not Path(connection.settings_dict["NAME"]).exists():
            raise CommandError(f"There is no installation in {settings.DATA_DIR}. Is DEERFLOW_DATA_DIR set?")
        try:
            destination.mkdir(mode=0o700, parents=True)
        except OSError as error:
            raise CommandError(f"Name a new folder. {destination} cannot be created: {error.strerror}.") from error
        try:
            damaged = back_up(destination.resolve())
        except BaseException as error:
            shutil.rmtree(destination, ignore_errors=True)
            if isinstance(error, OSError | sqlite3.Error | DatabaseError):
                raise CommandError(f"The backup failed and was removed: {error}") from error
            raise
        if damaged:
            warning = f"The backup is in {destination}, but these originals were already lost or damaged:"
            raise CommandError("\n".join([warning, *(file.key for file in damaged)]))
        self.stdout.write(f"The backup is in {destination}. To go back to it, serve a copy as DEERFLOW_DATA_DIR.")
