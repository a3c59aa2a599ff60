import io
import socket
import threading
from urllib.parse import urlsplit

import httpx
import pytest
from django.utils import timezone

from conversations.models import Event
from documents.models import Document
from tests.background import run_tasks
from tests.client import eventually, ok
from tests.transfer.archives import zipped
from tests.transfer.leftovers import everything_stored
from transfer import importing, unfinished
from transfer.models import ImportProgress, UnfinishedImport


@pytest.fixture
def before_the_last_step(monkeypatch):
    """Holds an import once its files and messages are saved, until the second event is set."""
    reached, go_on, save_unseen = threading.Event(), threading.Event(), importing.save_unseen

    def held(new, rows, gave_up):
        save_unseen(new, rows, gave_up)
        reached.set()
        eventually(lambda: go_on.is_set() or gave_up())

    monkeypatch.setattr(importing, "save_unseen", held)
    yield reached, go_on
    go_on.set()


def test_nothing_shows_before_the_end_and_hanging_up_leaves_nothing(site, api, version_1, before_the_last_step):
    before = everything_stored()
    request = httpx.Request("POST", site, files={"file": ("export.zip", zipped(version_1))})
    headers = "".join(f"{name}: {value}\r\n" for name, value in request.headers.items())
    head = f"POST /api/projects/import HTTP/1.1\r\nAuthorization: Bearer {api.token}\r\n{headers}\r\n"
    with socket.create_connection(("127.0.0.1", urlsplit(site).port)) as client:
        client.sendall(head.encode() + request.read())
        assert before_the_last_step[0].wait(20)
        assert Event.objects.exists() and Document.objects.exists()
        assert (ok(api.get("/api/projects"))["projects"], ok(api.post("/api/threads/search", json={}))) == ([], [])
    eventually(lambda: not UnfinishedImport.objects.exists() and everything_stored() == before)


def test_what_a_killed_import_stored_is_removed_but_a_living_ones_stays(owner, version_1, monkeypatch):
    def die(project_id):
        raise SystemExit

    before = everything_stored()
    with monkeypatch.context() as killed, pytest.raises(SystemExit):
        killed.setattr(unfinished, "finish", die)
        killed.setattr(unfinished, "abandon", die)
        importing.import_project(owner, io.BytesIO(zipped(version_1)))
    left = everything_stored()
    unfinished.abandon_if_dead(UnfinishedImport.objects.get().pk)
    assert everything_stored() == left != before

    ImportProgress.objects.update(alive_at=timezone.now() - unfinished.HEARTBEAT_TIMEOUT)
    run_tasks()
    assert everything_stored() == before
