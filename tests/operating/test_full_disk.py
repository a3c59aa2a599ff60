import errno
import os
import random

import pytest
from django.db import OperationalError, connection

from deerflow_site.accounts.tokens import create_token, use_token
from documents.models import Document, Passage
from documents.search import index
from tests.background import run_tasks
from tests.client import eventually, ok
from tests.operating.work import PATIENCE
from tests.servers import Installation
from trash import reserve

LOG = " ".join(f"{number:x}" for number in random.Random(1).sample(range(4000), 4000) * 100)


@pytest.mark.sqlite
def test_a_purge_gives_the_databases_space_back(tmp_path):
    with Installation(tmp_path) as site, site.api() as api:
        project, database = api.new_project(), tmp_path / "db.sqlite3"
        empty = database.stat().st_size
        document = api.upload(project, content=LOG)
        eventually(lambda: not api.search(project, "a")["pending"], PATIENCE)
        eventually(lambda: database.stat().st_size > empty + len(LOG))
        api.trash(project, document)
        ok(api.post("/api/trash/purge"))
        eventually(lambda: database.stat().st_size < empty + len(LOG) // 4)


def test_a_purge_on_a_full_disk_uses_the_reserve_and_renews_it(api, project, monkeypatch):
    api.trash(project, document := api.upload(project))
    reserve.refill()
    forget = index.forget

    def only_with_the_reserves_space(file):
        if reserve.path().exists():
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        forget(file)

    monkeypatch.setattr(index, "forget", only_with_the_reserves_space)
    ok(api.post(f"/api/trash/documents/{document}/purge"), 204)
    assert (Document.objects.exists(), reserve.path().exists()) == (False, True)


def test_a_purge_that_stops_halfway_leaves_a_document_that_can_be_restored_and_found(api, project, monkeypatch):
    monkeypatch.setattr(index, "BATCH_CHARS", 5000)
    document = api.upload(project, content=f"{LOG[:20_000]} quokka".encode("utf-16"))
    run_tasks()
    api.trash(project, document)
    index.drop_later_batches(Document.objects.all())
    assert sum(len(passage.text) for passage in Passage.objects.all()) <= 5000
    ok(api.post(f"/api/trash/documents/{document}/restore"))
    run_tasks()
    assert ok(api.get(f"/api/projects/{project}/find", params={"text": "quokka"}))["matches"][0]["offset"] == 20_001


def test_a_read_goes_on_when_the_tokens_last_use_cannot_be_saved(owner):
    _token, secret = create_token(owner, name="tests", scopes=[])

    def refuse_writes(execute, sql, *rest):
        if sql.startswith("UPDATE"):
            raise OperationalError("database or disk is full")
        return execute(sql, *rest)

    with connection.execute_wrapper(refuse_writes):
        assert use_token(secret).owner == owner
