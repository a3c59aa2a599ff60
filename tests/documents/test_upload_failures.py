import errno
import threading
from unittest import mock

import pytest
from django.core.handlers.asgi import ASGIHandler
from django.db import OperationalError
from django.db.backends.base.base import BaseDatabaseWrapper

from documents import shelf
from documents.models import Document
from documents.storage import store
from documents.storage.staging import staging_area
from tests.client import ok
from tests.documents.stored import content, failing, ids, keys, open_request, row
from tests.trash.races import held

PART = b'--edge\r\nContent-Disposition: form-data; name="file"; filename="a.txt"\r\n\r\nThe first half'
MULTIPART = "Content-Type: multipart/form-data; boundary=edge"


def test_the_bytes_are_in_place_before_the_row_is_written(api, project):
    with held(lambda: api.upload(project), (Document, "save")) as upload:
        placed = {entry.key for entry in store().walk("users")}
        assert not Document.objects.exists()
    assert placed == {row(upload.result()).key}


def test_a_failed_insert_removes_its_own_bytes_only(api, project):
    kept = api.upload(project, content="kept")

    with failing(Document, "save", OperationalError("injected")):
        ok(api.send_file(project, "a.txt", "new"), 503)

    assert (ids(api.shelf(project)), keys()) == ([kept], {row(kept).key})


def test_a_commit_that_happened_but_raised_keeps_the_bytes(api, project):
    commit = BaseDatabaseWrapper.commit

    def lose_the_answer(database):
        commit(database)
        raise OperationalError("injected")

    with mock.patch.object(BaseDatabaseWrapper, "commit", lose_the_answer):
        ok(api.send_file(project, "a.txt", "new"), 503)

    assert content(api, project, api.shelf(project)[0]["id"]).text == "new"


def test_a_failed_commit_leaves_no_row_and_can_be_retried(api, project):
    with failing(BaseDatabaseWrapper, "commit", OperationalError("injected")):
        ok(api.send_file(project, "a.txt", "new"), 503)

    assert api.shelf(project) == []
    assert content(api, project, api.upload(project, "a.txt", "new")).text == "new"


def test_a_full_disk_says_so_and_leaves_nothing(api, project):
    with failing(store(), "place", OSError(errno.ENOSPC, "injected")):
        assert "full" in ok(api.send_file(project, "a.txt", "new"), 507)["detail"]
    assert (api.shelf(project), keys()) == ([], set())


def test_a_failed_cleanup_is_logged_and_changes_no_answer(api, project, caplog):
    with failing(staging_area(), "delete"), failing(store(), "delete_tree"):
        ok(api.send_file(project, "a.txt", "same"), 201)
        ok(api.send_file(project, "b.txt", "same"), 200)
        ok(api.send_file(project, "c.txt", ""), 400)
        with held(lambda: api.send_file(project, "d.txt", "late"), (store(), "place")) as late:
            ok(api.post(f"/api/projects/{project}/archive"))
        ok(late.result(), 404)
    assert "Could not remove the staging file" in caplog.text
    assert "Could not remove users/" in caplog.text


def test_a_client_that_disconnects_mid_upload_leaves_nothing(api, project):
    handled, handle = threading.Event(), ASGIHandler.handle

    async def watched(*args):
        await handle(*args)
        handled.set()

    with mock.patch.object(ASGIHandler, "handle", watched):
        with open_request(api, f"POST /api/projects/{project}/documents", MULTIPART, "Content-Length: 9000") as wire:
            wire.sendall(PART)
        assert handled.wait(20)
    assert (api.shelf(project), keys()) == ([], set())


def test_a_body_that_ends_inside_the_file_is_not_taken_for_the_file(api, project):
    headers = dict([MULTIPART.split(": ")])

    ok(api.post(f"/api/projects/{project}/documents", content=PART, headers=headers), 400, 422)

    assert (api.shelf(project), keys()) == ([], set())


def test_a_source_that_breaks_off_leaves_no_partial_file(owner, project):
    def chunks():
        yield b"The first half"
        raise ConnectionResetError

    with pytest.raises(ConnectionResetError):
        shelf.add_document(owner, project, name="a.txt", chunks=chunks())
    assert keys() == set()


def test_a_file_too_large_for_the_file_system_is_a_413(api, project):
    with failing(store(), "place", OSError(errno.EFBIG, "File too large")):
        assert "file system" in ok(api.send_file(project, "a.txt", "new"), 413)["detail"]


def test_a_duplicate_is_not_stored_unless_it_mends_a_lost_copy(api, project):
    document = api.upload(project)
    with failing(store(), "place"):
        assert ok(api.send_file(project, "again.txt", "The launch is in May."))["deduplicated"]
    store().delete_tree(Document.objects.get().namespace)
    mended = ok(api.send_file(project, "again.txt", "The launch is in May."))["document"]
    assert (mended["id"], mended["content_missing"]) == (document, False)
    assert ok(api.text(project, document))["content"] == "The launch is in May."
