"""uploads.max_user_size, on every way that stores bytes."""

import io
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from documents import shelf
from documents.storage import quota, store
from tests.client import ok
from tests.conversations.talking import use_tool
from tests.documents.test_zips import send, unpack


@pytest.fixture(autouse=True)
def limit(configure):
    configure(uploads={"max_user_size": 100})


def refused(response):
    return "uploads.max_user_size" in ok(response, 413)["detail"]


def test_the_limit_can_be_reached_but_not_passed_and_is_each_users_own(api, outsider_api, owner, project):
    api.upload(project, "a", "a" * 60)
    assert refused(api.send_file(api.new_project(), "b", "b" * 41))
    api.upload(project, "b", "b" * 40)
    assert refused(api.send_file(project, "c", "c"))
    outsider_api.upload(outsider_api.new_project(), "a", "a" * 100)
    assert quota.used_by(owner.pk) == 100


def test_a_refused_replacement_changes_nothing_and_leaves_no_bytes(api, project, monkeypatch):
    api.upload(project, "a", "a" * 60)
    placed, place = [], type(store()).place
    monkeypatch.setattr(type(store()), "place", lambda *given: (placed.append(given[2]), place(*given)))
    assert refused(api.send_file(project, "a", "b" * 60, replace="true"))
    assert (api.paths(project), api.trashed(), store().sizes(placed)) == (["a"], [], [None])


def test_a_user_over_the_limit_can_repeat_an_upload_restore_and_free_space(api, project, configure):
    document = api.upload(project, "a", "a" * 100)
    configure(uploads={"max_user_size": 50})
    assert ok(api.send_file(project, "copy", "a" * 100))["deduplicated"]
    api.trash(project, document)
    ok(api.post(f"/api/trash/documents/{document}/restore", json={}))
    api.trash(project, document)
    assert refused(api.send_file(project, "b", "b"))
    ok(api.post(f"/api/trash/documents/{document}/purge"), 200, 204)
    api.upload(project, "b", "b" * 50)


def test_parallel_uploads_cannot_pass_it_together(api, owner):
    projects, threads = [api.new_project() for _ in range(4)], [api.new_thread() for _ in range(4)]
    with ThreadPoolExecutor(8) as pool:
        sent = [pool.submit(api.send_file, project, "a", "a" * 30) for project in projects]
        sent += [pool.submit(api.post, f"/api/threads/{t}/uploads", files={"files": ("a", b"a" * 30)}) for t in threads]
    assert [each.result().status_code for each in sent].count(413) == 5
    assert quota.used_by(owner.pk) == 90


def test_an_upload_below_the_limit_adds_up_no_files(api, owner, project):
    api.upload(project)
    with CaptureQueriesContext(connection) as queries:
        shelf.add_document(owner, project, name="b", chunks=[b"b"])
    assert [query["sql"] for query in queries if "storagetally" in query["sql"]]
    assert not [query["sql"] for query in queries if "SUM(" in query["sql"]]


def test_copies_to_and_from_a_chat_count(api, owner, model, project):
    document, thread = api.upload(project, "a", "a" * 40), api.new_thread(project)
    api.add_file(thread, "b", "b" * 40)
    answer = api.ask(thread, "Hello", "b")["messages"][-1]["id"]
    documents, chat = f"/api/projects/{project}/documents", f"/api/threads/{thread}"

    assert refused(api.post(f"{chat}/uploads", files=[("files", ("c", b"c" * 15)), ("files", ("d", b"d" * 15))]))
    assert refused(api.post(f"{documents}/{document}/attach-to-thread/{thread}"))
    assert refused(api.post(f"{documents}/from-thread", json={"thread_id": thread, "kind": "upload", "name": "b"}))
    assert refused(api.post(f"{chat}/branches", json={"message_id": answer}))
    assert "max_user_size" in use_tool(api, model, thread, "write_output_file", name="e.md", content="e" * 21)["error"]
    assert quota.used_by(owner.pk) == 80


def test_a_zip_is_refused_whole_unless_what_it_would_store_fits(api, project):
    assert refused(send(api, project, {"s/a": "a" * 60, "s/b": "b" * 60}))
    assert api.paths(project) == []

    files = {"s/a": "a" * 60, "s/copy": "a" * 60, "s/b": "b" * 40}
    assert unpack(api, project, files) == {"s/a": "added", "s/copy": "twin", "s/b": "added"}
    assert unpack(api, project, files) == {"s/a": "unchanged", "s/copy": "twin", "s/b": "unchanged"}
    assert unpack(api, project, {"s/a": "new"}, if_taken="skip") == {"s/a": "taken"}
    assert refused(send(api, project, {"s/a": "new"}, replace="true"))


@pytest.mark.parametrize("command", ["shelf_add", "shelf_sync"])
def test_a_command_names_the_files_that_do_not_fit(api, project, tmp_path, command):
    for name in "ab":
        (tmp_path / name).write_text(name * 60)
    with pytest.raises(CommandError):
        call_command(command, "owner", project, tmp_path, stdout=(output := io.StringIO()))
    assert "max_user_size" in output.getvalue()
    assert api.paths(project) == ["a"]
