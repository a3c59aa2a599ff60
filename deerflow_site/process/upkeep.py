"""What a web process does every few seconds."""

import threading
import time
from contextlib import suppress

from django.db import DatabaseError, connection

from deerflow_site.sqlite.log import checkpoint
from documents.models import Document
from trash import reserve

EVERY_SECONDS = 5


def run_forever() -> None:
    while True:
        if connection.vendor == "sqlite":
            # This connection stays open, which spares each request the checkpoint that closing the last one starts.
            with suppress(DatabaseError):
                reserve.size_for(Document.objects.count())
            checkpoint(connection.settings_dict["NAME"])  # Deleted text stays on disk until this checkpoint.
        reserve.refill()
        time.sleep(EVERY_SECONDS)


def start() -> None:
    threading.Thread(target=run_forever, name="upkeep", daemon=True).start()
