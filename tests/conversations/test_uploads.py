from functools import partial

import pytest

from conversations.models import ThreadFile
from documents.storage import store
from tests import samples
from tests.client import message, ok
from tests.conversations.talking import at_once, use_tool


def send(api, thread, *files):
    return api.post(f"/api/threads/{thread}/uploads", files=[("files", file) for file in files])


def names(api, thread):
    return [file["filename"] for file in ok(api.get(f"/api/threads/{thread}/uploads/list"))["files"]]


def test_an_upload_is_described_and_comes_back_unchanged(api, thread):
    file = api.add_file(thread, "报告 #1.txt", "数据")

    assert set(file) == {"filename", "size", "virtual_path", "artifact_url", "extension", "modified"}
    assert (file["size"], file["extension"], file["virtual_path"]) == (6, ".txt", "/mnt/user-data/uploads/报告 #1.txt")
    assert api.get(file["artifact_url"]).content == "数据".encode()


def test_a_taken_name_is_numbered_even_in_a_race(api, thread):
    added = at_once(*(partial(api.add_file, thread, "a.txt", str(n)) for n in range(6)))

    assert names(api, thread) == ["a.txt", *(f"a_{n}.txt" for n in range(1, 6))]
    assert [api.get(file["artifact_url"]).text for file in added] == list("012345")


def test_unusable_names_are_skipped_and_the_rest_kept(api, thread):
    answer = ok(send(api, thread, ("CON.txt", b"1"), ("a.txt", b"2"), ("a.txt", b"")))
    assert (answer["skipped_files"], names(api, thread)) == (["CON.txt"], ["a.txt", "a_1.txt"])


def test_a_folders_name_is_skipped_too(api, thread):
    assert ok(send(api, thread, ("folder/", b"1"), ("a.txt", b"2")))["skipped_files"] == ["folder/"]


def test_a_body_that_ends_inside_a_file_keeps_nothing(api, thread):
    whole = api.build_request("POST", "/", files=[("files", ("a.txt", b"1")), ("files", ("b.txt", b"2" * 500))])
    headers = {"Content-Type": whole.headers["Content-Type"]}
    ok(api.post(f"/api/threads/{thread}/uploads", content=whole.read()[:-200], headers=headers), 400)
    assert names(api, thread) == []


@pytest.mark.parametrize("sizes", [[1, 1, 1], [1, 11], [8, 8]], ids=["count", "file", "total"])
def test_over_a_limit_nothing_is_kept(api, thread, configure, sizes):
    limits = {"max_files": 2, "max_file_size": 10, "max_total_size": 15}
    configure(uploads=limits)

    assert ok(api.get(f"/api/threads/{thread}/uploads/limits")) == limits
    assert send(api, thread, *((f"{n}.txt", b"x" * size) for n, size in enumerate(sizes))).status_code == 413
    assert names(api, thread) == []


@pytest.mark.parametrize("path", ["/uploads/list", ""], ids=["the file", "its thread"])
def test_deleting_removes_the_bytes(api, thread, path):
    url = api.add_file(thread, "list", "x")["artifact_url"]
    key = ThreadFile.objects.get().key
    ok(api.delete(f"/api/threads/{thread}{path}"))
    if not path:
        ok(api.post(f"/api/trash/threads/{thread}/purge"), 204)

    assert not store().exists(key)
    assert api.get(url).status_code == api.delete(f"/api/threads/{thread}{path}").status_code == 404


def test_only_the_current_messages_files_are_announced(api, model, thread):
    api.add_file(thread, "a.txt", "abc")
    api.ask(thread, "Read this", "a.txt")
    assert model.last_messages[-1]["content"].startswith("<current_uploads>\n- a.txt (3 B)\n")

    api.ask(thread, "Thanks")
    assert [m["content"] for m in model.last_messages[1::2]] == ["[Attached: a.txt]\n\nRead this", "Thanks"]


def test_a_file_from_elsewhere_cannot_be_attached_or_read(api, model, thread):
    api.add_file(api.new_thread(), "a.txt", "abc")
    assert "a.txt" in ok(api.post(f"/api/threads/{thread}/runs", json=message("Read", "a.txt")), 422)["detail"]
    assert "no such file" in use_tool(api, model, thread, "read_conversation_file", name="a.txt")["error"]


def test_the_agent_reads_an_office_file(api, model, thread):
    api.add_file(thread, "memo.docx", samples.docx(["The kiln arrives in June."]))
    assert "kiln arrives" in use_tool(api, model, thread, "read_conversation_file", name="memo.docx")["content"]
