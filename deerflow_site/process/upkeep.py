"""What a web process does every few seconds."""

import threading
import time
from contextlib import suppress

from django.db import DatabaseError, connection

from deerflow_site.sqlite.log import empty_log
from documents.models import Document
from trash import reserve

EVERY_SECONDS = 5


def keep_up() -> None:
    while True:
        if connection.vendor == "sqlite":
            # This connection stays open, which spares each request the checkpoint that closing the last one starts.
            with suppress(DatabaseError):
                reserve.size_for(Document.objects.count())
            empty_log(connection.settings_dict["NAME"])  # Until then, the database's files still hold deleted text.
        reserve.keep_reserve()
        time.sleep(EVERY_SECONDS)


def start() -> None:
    threading.Thread(target=keep_up, name="upkeep", daemon=True).start()
