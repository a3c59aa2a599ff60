import logging

from django.conf import settings
from django.core.files import locks
from django.core.management import CommandError, call_command
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

logger = logging.getLogger(__name__)

POSTGRES_LOCK = 0x0DEE_4F10


def check_not_newer(loader: MigrationLoader) -> None:
    known = {*loader.disk_migrations, *(key for squashed in loader.replacements.values() for key in squashed.replaces)}
    for app, name in loader.applied_migrations.keys() - known:
        if app in loader.migrated_apps:
            raise CommandError(
                f"A newer release has changed this database ({app}.{name}). Run that release, or restore a backup."
            )


def enable_auto_vacuum() -> None:
    """Without auto_vacuum, the file never shrinks after deletions. Turning it on takes one VACUUM."""
    with connection.cursor() as cursor:
        cursor.execute("PRAGMA auto_vacuum")
        if cursor.fetchone() == (0,):
            try:
                cursor.execute("PRAGMA auto_vacuum = FULL")
                cursor.execute("VACUUM")
            except OperationalError as error:
                logger.warning("The database cannot give space back yet; the next start tries again: %s", error)


def migrate() -> None:
    """Bring the database up to date. Locks keep two processes, on any machines, from migrating at once."""
    with (settings.DATA_DIR / "migrate.lock").open("w") as lock:
        locks.lock(lock, locks.LOCK_EX)
        shared = connection.vendor == "postgresql"
        if shared:
            connection.cursor().execute("SELECT pg_advisory_lock(%s)", [POSTGRES_LOCK])
        try:
            executor = MigrationExecutor(connection)
            check_not_newer(executor.loader)
            if executor.migration_plan(executor.loader.graph.leaf_nodes()):
                call_command("migrate", interactive=False, verbosity=0, skip_checks=True)
            if connection.vendor == "sqlite":
                enable_auto_vacuum()
        finally:
            if shared:
                connection.cursor().execute("SELECT pg_advisory_unlock(%s)", [POSTGRES_LOCK])
