import pytest

from conversations.files import waiting_in_composer
from conversations.models import Thread
from documents.models import Document
from documents.storage import store
from tests.client import ok
from tests.conversations.talking import use_tool
from tests.scripted_model import calls


@pytest.fixture
def thread(api):
    thread = api.new_thread()
    api.add_file(thread, "a.txt", "From the chat")
    return thread


def save(api, project, thread, **fields):
    body = {"thread_id": thread, "kind": "upload", "name": "a.txt"} | fields
    return api.post(f"/api/projects/{project}/documents/from-thread", json=body)


def attach(api, project, document, thread):
    return api.post(f"/api/projects/{project}/documents/{document}/attach-to-thread/{thread}")


def browse(api, project, **query):
    return ok(api.get(f"/api/projects/{project}/thread-files", params=query))


def test_a_report_goes_from_one_chat_over_the_shelf_into_another(api, model, project):
    first, second = api.new_thread(project), api.new_thread()
    use_tool(api, model, first, "write_output_file", name="report.md", content="Sales rose.")
    document = ok(save(api, project, first, kind="output", name="report.md", shelf_name="Q3.md"), 201)["document"]
    origin = [document[key] for key in ("name", "source_thread_id", "source_kind", "source_name")]
    assert origin == ["Q3.md", first, "output", "report.md"]

    api.purge_thread(first)
    attached = ok(attach(api, project, document["id"], second))
    assert [file.name for file in waiting_in_composer(Thread.objects.get())] == ["Q3.md"]
    api.trash(project, document["id"])
    ok(api.post("/api/trash/purge"))

    model.will(calls("read_conversation_file", name=attached["virtual_path"]))
    api.ask(second, "Read it", attached["filename"])
    assert model.last_result["content"] == "Sales rose."
    assert not waiting_in_composer(Thread.objects.get())


def test_saving_again_gives_the_first_copy(api, project, thread):
    first = ok(save(api, project, thread), 201)["document"]
    assert ok(save(api, project, thread, shelf_name="b.txt")) == {"document": first, "deduplicated": True}


@pytest.mark.parametrize(
    ("fields", "status"),
    [
        ({"name": "b.txt"}, 404),
        ({"name": "../uploads/a.txt"}, 404),
        ({"name": "a\0"}, 404),
        ({"kind": "output"}, 404),
        ({"kind": "workspace"}, 422),
        ({"shelf_name": "CON.txt"}, 400),
    ],
)
def test_a_bad_source_or_name_saves_nothing(api, project, thread, fields, status):
    assert save(api, project, thread, **fields).status_code == status
    assert api.shelf(project) == []


def test_an_archived_shelf_gives_but_does_not_take(api, project, thread):
    document = api.upload(project, "a.txt", "From the shelf")
    ok(api.post(f"/api/projects/{project}/archive"))

    assert save(api, project, thread).status_code == 404
    attached = ok(attach(api, project, document, thread))
    assert (attached["filename"], attached["size_bytes"]) == ("a_1.txt", 14)
    assert api.get(attached["artifact_url"]).text == "From the shelf"


def test_neither_way_crosses_between_users(api, outsider_api, project, thread):
    theirs = outsider_api.new_project()
    assert save(outsider_api, theirs, thread).status_code == 404
    assert attach(outsider_api, theirs, outsider_api.upload(theirs), thread).status_code == 404
    assert attach(api, project, api.upload(project), "no-such-thread").status_code == 404


def test_a_lost_or_trashed_document_is_not_attached(api, project, thread):
    document = api.upload(project)
    store().delete_tree(Document.objects.get().namespace)
    assert ok(attach(api, project, document, thread), 409) == {"detail": "content_missing"}
    api.trash(project, document)
    assert attach(api, project, document, thread).status_code == 404
    assert ok(api.get(f"/api/threads/{thread}/uploads/list"))["count"] == 1


def test_the_browser_lists_members_files_and_admits_what_it_cut(api, model, project, thread):
    empty, full, archived = (api.new_thread(project) for _ in range(3))
    ok(api.patch(f"/api/threads/{archived}", json={"metadata": {"deerflow_archived": True}}))
    use_tool(api, model, full, "write_output_file", name="a.md", content="x")
    for name in ("z.txt", "m.txt"):
        api.add_file(full, name, "x")

    whole = browse(api, project)
    listed = [(group["thread_id"], [file["name"] for file in group["files"]]) for group in whole["groups"]]
    assert listed == [(full, ["m.txt", "z.txt", "a.md"]), (empty, [])]
    assert (whole["next_offset"], whole["truncated"]) == (None, False)

    cut = browse(api, project, thread_limit=1, file_limit=2)
    assert cut["groups"] == [whole["groups"][0] | {"files": whole["groups"][0]["files"][:2], "truncated": True}]
    assert (cut["next_offset"], cut["truncated"]) == (1, True)
    assert browse(api, project, offset=1)["groups"] == whole["groups"][1:]
