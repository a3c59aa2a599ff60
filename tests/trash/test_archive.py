"""An archived project can be read and talked to, and its shelf and members are frozen."""

import pytest

from tests.client import ok
from tests.documents.stored import archive, content, ids, in_trash, keys, purge, restore
from tests.scripted_model import calls

TEXT = "The launch is in May."


@pytest.fixture
def project(api):
    return api.new_project(instructions="Answer in French.")


@pytest.fixture
def thread(api, project):
    thread = api.new_thread(project)
    api.add_file(thread, "draft.txt", "A draft.")
    return thread


@pytest.fixture
def trashed(api, project):
    return in_trash(api, project, data="Trashed.")


@pytest.fixture
def document(api, project, thread, trashed):
    """The project is archived once it holds this."""
    document = api.upload(project, "plan.txt", TEXT)
    ok(archive(api, project))
    return document


def test_its_threads_run_with_its_instructions_index_and_tools(api, thread, document, model):
    model.will(calls("list_project_documents"), calls("read_project_document", document_id=document))

    api.ask(thread)

    first = str(model.requests[0]["messages"])
    assert "Answer in French." in first and f"id={document} | plan.txt" in first
    assert document in model.requests[1]["messages"][-1]["content"]
    assert (model.last_result["content"], api.runs(thread)[0]["status"]) == (TEXT, "success")


def test_its_shelf_threads_and_their_files_can_be_read(api, project, thread, document):
    assert ids(api.shelf(project)) == [document]
    assert content(api, project, document).text == content(api, project, document, download=True).text == TEXT
    assert ok(api.text(project, document))["content"] == api.search(project, "launch")["results"][0]["text"] == TEXT
    assert ok(api.get(f"/api/projects/{project}/thread-files"))["groups"][0]["files"][0]["name"] == "draft.txt"
    for listed in (api.get(f"/api/projects/{project}/threads"), api.post("/api/threads/search", json={})):
        assert [found["thread_id"] for found in ok(listed)] == [thread]


def test_its_documents_can_be_attached(api, project, thread, document):
    attached = ok(api.post(f"/api/projects/{project}/documents/{document}/attach-to-thread/{thread}"))

    assert api.get(attached["artifact_url"]).text == TEXT


def test_nothing_enters_or_leaves_until_it_is_unarchived(api, project, thread, trashed, document):
    route, stray = f"/api/projects/{project}/documents", api.new_thread()
    writes = [
        lambda: api.send_file(project, "new.txt", "New."),
        lambda: api.send_file(project, "duplicate.txt", TEXT),
        lambda: api.post(f"{route}/from-thread", json={"thread_id": thread, "kind": "upload", "name": "draft.txt"}),
        lambda: api.delete(f"{route}/{document}"),
        lambda: restore(api, trashed, project),
        lambda: api.post("/api/threads", json={"project_id": project}),
        lambda: api.post(f"/api/threads/{stray}/move", json={"project_id": project}),
    ]
    files = keys()

    assert [write().status_code for write in writes] == [404] * 7
    assert (ids(api.shelf(project)), ids(api.trashed()), keys()) == ([document], [trashed], files)
    ok(api.post(f"/api/projects/{project}/restore"))
    assert [write().status_code for write in writes] == [201, 200, 201, 204, 200, 200, 200]


def test_it_can_be_edited_left_and_deleted(api, project, thread, trashed, document):
    assert ok(api.patch(f"/api/projects/{project}", json={"name": "Renamed"}))["status"] == "archived"
    assert api.move(thread, None)["metadata"] == {}
    ok(purge(api, trashed), 204)
    ok(api.delete(f"/api/projects/{project}"), 204)
    assert ids(api.trashed()) == [document]
