import os
import signal
import socket
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import uvicorn
from django.apps import apps
from django.conf import settings
from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import OperationalError, connection
from django.utils.crypto import salted_hmac

from deerflow_site.accounts import first_account
from deerflow_site.models import SecretKeyCheck
from deerflow_site.permissions import open_to_others
from deerflow_site.process.migrating import migrate
from deerflow_site.process.stopping import GRACE_SECONDS
from deerflow_site.process.task_cluster import supervised_cluster
from documents.text import eager_extraction
from trash.reconcile import put_back_known_files
from trash.sweep import sweep_shared_staging


class Command(BaseCommand):
    help = "Migrate the database, then run the web server and the task cluster until stopped."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--workers", type=int, default=1, help="how many web processes")
        parser.add_argument("--only", choices=["web", "tasks"], help="run just one side")
        parser.add_argument("--reload", action="store_true", help="for development: restart when the code changes")
        parser.add_argument("--new-secret-key", action="store_true", help="accept that the secret key has changed")

    def handle(self, *args: Any, host: str, port: int, workers: int, only: str | None, **options: Any) -> None:
        # uvicorn raises the signal again after it stops. Turn that into SystemExit, so that the cluster is stopped too.
        for stop in (signal.SIGTERM, signal.SIGINT):
            signal.signal(stop, lambda *_: sys.exit())
        if workers < 1:
            raise CommandError("--workers must be at least 1.")
        if only != "tasks":
            check_port_is_free(host, port)
            if settings.PUBLIC_URL.startswith("https:") and not settings.TRUSTED_PROXIES:
                raise CommandError("With an https DEERFLOW_PUBLIC_URL, name the proxy in DEERFLOW_TRUSTED_PROXIES.")
        for path in open_to_others(settings.DATA_DIR):
            self.stderr.write(f"Other accounts on this machine can open {path}, and this one cannot change its mode.")
        try:
            migrate()
            if connection.vendor == "postgresql":
                check_secret_key(is_new=options["new_secret_key"])
        except OperationalError as error:
            raise CommandError(f"The database cannot be used: {error}") from error
        put_back_known_files()

        with ExitStack() as stack:
            if only != "web":
                stack.enter_context(supervised_cluster())
            if only == "tasks":
                self.say("Running background tasks.")
                connection.close()
                sweep_shared_staging()  # Staging is local, and this machine has no web process to sweep it.
                while True:
                    time.sleep(60)  # Only a signal ends this.
            if only is None:
                os.environ[eager_extraction.ENABLING_VARIABLE] = "1"
            self.print_address(host, port)
            connection.close()
            uvicorn.run(
                "deerflow_site.asgi:application",
                host=host,
                port=port,
                workers=workers,
                reload=options["reload"],
                reload_dirs=source_folders() if options["reload"] else None,
                lifespan="on",
                ws="none",
                log_config=None,
                access_log=False,
                server_header=False,
                proxy_headers=bool(settings.TRUSTED_PROXIES),
                forwarded_allow_ips=settings.TRUSTED_PROXIES,
                timeout_graceful_shutdown=GRACE_SECONDS,
                timeout_keep_alive=75,
                timeout_worker_healthcheck=30,
            )

    def say(self, line: str) -> None:
        self.stdout.write(line)
        self.stdout.flush()

    def print_address(self, host: str, port: int) -> None:
        shown = "127.0.0.1" if host in {"0.0.0.0", "::"} else f"[{host}]" if ":" in host else host
        address = settings.PUBLIC_URL or f"http://{shown}:{port}"
        self.say(f"DeerFlow Projects is at {address} and keeps its data in {settings.DATA_DIR}")
        if first_account.is_needed():
            self.say(f"Create the first account with this one-time link: {address}{first_account.link_path()}")


def source_folders() -> list[str]:
    """Watch only the apps, because the checkout also holds the thousands of files of .venv."""
    return [app.path for app in apps.get_app_configs() if Path(app.path).parent == settings.SITE_DIR.parent]


def check_secret_key(*, is_new: bool) -> None:
    """Logins and queued tasks are signed, so a machine with another key would discard those of the others."""
    mine = {"fingerprint": salted_hmac("secret-key-check", "", algorithm="sha256").hexdigest()}
    save = SecretKeyCheck.objects.update_or_create if is_new else SecretKeyCheck.objects.get_or_create
    if save(pk=1, defaults=mine)[0].fingerprint != mine["fingerprint"]:
        raise CommandError(
            "This database is used with another secret key. Give every machine the same DEERFLOW_SECRET_KEY; a "
            "generated one is in the file secret_key in the first machine's data folder. "
            "If you mean to change the key, add --new-secret-key."
        )


def check_port_is_free(host: str, port: int) -> None:
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except (OSError, OverflowError) as error:
        raise CommandError(f"Cannot listen on {host}:{port}: {error}. Choose another --port.") from error
