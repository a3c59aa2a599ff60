"""Work for the task cluster, and ways to watch it."""

import os
import signal
from contextlib import suppress
from pathlib import Path

import psutil

from tests.client import eventually

# Longer than a task's lease, on a loaded machine.
PATIENCE = 90


def upload_for_the_cluster(api, project, word):
    """Only a background task makes a file in UTF-16 searchable."""
    return api.upload(project, f"{word}.txt", f"All about {word}.".encode("utf-16"))


def wait_until_searchable(api, project, word):
    eventually(lambda: api.search(project, word)["results"], PATIENCE)


def wait_for_log(installation, text):
    eventually(lambda: text in installation.log.read_text(), PATIENCE)


def processes_of(installation):
    return psutil.Process(installation.process.pid).children(recursive=True)


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE


def wait_until_gone(processes):
    eventually(lambda: not any(map(is_alive, processes)))


def kill_own_worker(tally):
    from django.utils import timezone
    from django_q.models import OrmQ

    with Path(tally).open("a") as file:
        file.write("x")
    OrmQ.objects.update(lock=timezone.now())  # Spares the test the wait for the lease.
    os.kill(os.getpid(), signal.SIGKILL)
