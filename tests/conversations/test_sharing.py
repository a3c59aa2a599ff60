import io
import os
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.http import Http404

from conversations.models import ThreadFile
from documents.zips import packing
from projects.models import Project
from tests.client import frames, ok
from tests.conversations.search.chats import chat
from tests.conversations.talking import CHAT_TOOLS, hold, texts, tool_names, use_tool
from tests.scripted_model import Gate, calls, citing, says
from transfer.exporting import Export


def listed(api, project):
    return [each["thread_id"] for each in ok(api.get(f"/api/projects/{project}/threads"))]


def exported(api, project):
    with zipfile.ZipFile(io.BytesIO(api.get(f"/api/projects/{project}/export").content)) as archive:
        return b"".join([*map(str.encode, archive.namelist()), *map(archive.read, archive.namelist())]).decode()


@pytest.fixture
def private(api, model, project):
    return chat(api, model, project, "Draft the tariff", "The tariff is SECRET.", report="A SECRET tariff report.")


@pytest.fixture
def shared(editor, model, project):
    thread = chat(editor.api, model, project, "Check the tariff", "The tariff is public.", report="A public tariff.")
    return editor.api.share(thread)


def test_a_member_reads_a_shared_chat_with_its_citations_and_files(api, model, project, editor, viewer):
    document, thread = api.upload(project), editor.api.new_thread(project)
    file = editor.api.add_file(thread, "terms.txt", "The terms")
    model.will(calls("read_project_document", document_id=document), citing("It is in May [{0}]."))
    editor.api.ask(thread, "When?", "terms.txt")
    assert listed(viewer.api, project) == []
    editor.api.share(thread)

    found = viewer.api.thread(thread)
    assert (found["shared"], found["author"], listed(viewer.api, project)) == (True, "erin", [thread])
    assert viewer.api.get(file["artifact_url"]).text == "The terms"
    page = viewer.pages.get(f"/workspace/chats/{thread}").text
    assert f'class="citation" data-preview href="/workspace/projects/{project}/documents/{document}?' in page
    assert 'id="composer"' not in page

    editor.api.share(thread, False)
    assert (listed(viewer.api, project), viewer.api.get(file["artifact_url"]).status_code) == ([], 404)


def test_a_members_branch_is_their_own_and_private(project, shared, editor, viewer):
    before = editor.api.thread(shared)
    answer = before["values"]["messages"][-1]["id"]
    branch = ok(viewer.api.post(f"/api/threads/{shared}/branches", json={"message_id": answer}))["thread_id"]
    assert texts(viewer.api.ask(branch, "Go on"))[0] == "Check the tariff"
    assert viewer.api.thread(branch)["values"]["artifacts"] == before["values"]["artifacts"]
    assert (listed(editor.api, project), editor.api.thread(shared)) == ([shared], before)


def test_moving_a_chat_makes_it_private(api, project, shared, editor):
    editor.api.move(shared, None)
    ok(editor.api.patch(f"/api/threads/{shared}", json={"shared": True}), 409)
    editor.api.move(shared, project)
    assert listed(api, project) == []


def test_a_token_that_cannot_read_a_chat_cannot_share_it(api_for, owner, private, editor):
    ok(api_for(owner, ["threads:write"]).patch(f"/api/threads/{private}", json={"shared": True}), 403)


def test_the_agent_finds_shared_chats_of_other_authors_and_no_private_ones(model, project, private, shared, viewer):
    thread = viewer.api.new_thread(project)
    found = use_tool(viewer.api, model, thread, "search_project_chats", query="tariff")
    [hit] = found["chats"]
    assert shared in hit["link"]
    assert {"The tariff is public.", "A public tariff."} <= {passage["text"] for passage in hit["passages"]}
    assert "error" in use_tool(viewer.api, model, thread, "read_project_chat", link=private)


def test_the_agent_is_not_told_that_there_are_private_chats(model, project, private, viewer):
    viewer.api.ask(viewer.api.new_thread(project))
    assert not tool_names(model.requests[-1]) & CHAT_TOOLS


def test_a_shared_chat_does_not_read_its_authors_private_ones(api, model, project, private, shared):
    thread = api.new_thread(project)
    assert "SECRET" in str(use_tool(api, model, thread, "search_project_chats", query="tariff"))
    found = use_tool(api, model, api.share(api.new_thread(project)), "search_project_chats", query="tariff")
    assert ("public" in str(found), "SECRET" in str(found)) == (True, False)


def test_sharing_warns_of_what_the_agent_found_in_other_chats(api, pages, model, project, private, editor):
    thread = api.new_thread(project)
    assert "your other chats" not in pages.get(f"/workspace/chats/{thread}/share").text
    use_tool(api, model, thread, "search_project_chats", query="tariff")
    assert "your other chats" in pages.get(f"/workspace/chats/{thread}/share").text


def test_a_members_own_search_finds_shared_chats_only(private, shared, viewer):
    page = viewer.pages.get("/workspace/chats", {"q": "tariff"}).text
    assert (f"{shared}?at=" in page, private in page) == (True, False)


def test_an_export_holds_what_its_user_can_read(api, project, private, shared, viewer):
    theirs = exported(viewer.api, project)
    assert ("The tariff is public." in theirs, "SECRET" in theirs, private in theirs) == (True, False, False)
    assert "SECRET" in exported(api, project)
    archive = viewer.api.get(f"/api/projects/{project}/export").content
    copy = ok(viewer.api.post("/api/projects/import", files={"file": ("p.zip", archive)}), 201)
    assert ("role" in copy, len(listed(viewer.api, copy["id"]))) == (False, 1)


@pytest.mark.parametrize("how", ["removed", "made private"])
@pytest.mark.parametrize("route", ["stream?stream_mode=messages-tuple", "page"])
def test_an_open_stream_ends_when_its_reader_loses_the_chat(api, site, model, project, viewer, how, route):
    thread = api.share(api.new_thread(project))
    run, gate = hold(api, model, thread, before=["Early"], then=says("SECRET"))
    url = f"/workspace/chats/{thread}/runs/{run}" if route == "page" else f"/api/threads/{thread}/runs/{run}/{route}"
    viewer.api.cookies.set("sessionid", viewer.pages.session.session_key)
    with viewer.api.stream("GET", url) as reply:
        coming = frames(reply)
        assert any("Early" in str(data) for _name, data, _id in coming)
        api.remove_member(project, "vera") if how == "removed" else api.share(thread, False)
        gate.open()
        assert "SECRET" not in str(list(coming))
    assert "SECRET" in str(api.join(thread, run))


@pytest.mark.parametrize("is_moved_first", [False, True])
def test_a_removed_members_running_answer_reads_nothing_more(api, model, project, editor, is_moved_first):
    document, thread, gate = api.upload(project, content="SECRET"), editor.api.new_thread(project), Gate()
    model.will([gate, *calls("read_project_document", document_id=document)])
    run = editor.api.start(thread)
    gate.wait_until_reached()
    if is_moved_first:
        editor.api.move(thread, None)
    api.remove_member(project, "erin")
    gate.open()

    ended = editor.api.join(thread, run)
    assert (ended["__error__"]["error"], "SECRET" in str([ended, model.requests])) == ("access_lost", False)
    editor.api.ask(thread, "And now?")
    assert "<project" not in str(model.last_messages[1:])


def test_a_former_member_keeps_their_chats_without_links_into_the_project(api, model, project, editor):
    document, thread, trashed = api.upload(project), editor.api.new_thread(project), editor.api.new_thread(project)
    model.will(calls("read_project_document", document_id=document), citing("It is in May [{0}]."))
    editor.api.ask(thread)
    editor.api.trash_thread(trashed)
    editor.api.remove_member(project, "erin")

    page = editor.pages.get(f"/workspace/chats/{thread}").text
    assert ("It is in May" in page, "No longer available" in page, project in page) == (True, True, False)
    assert ok(editor.api.post(f"/api/trash/threads/{trashed}/restore"))["thread"]["metadata"] == {}


def test_a_removed_members_export_breaks_off(api, owner, project, viewer, monkeypatch):
    monkeypatch.setattr(packing, "SECONDS_BETWEEN_CHECKS", 0)
    api.upload(project, "large.bin", os.urandom(3_000_000))
    found = Project.objects.get()
    chunks = packing.while_a_member(viewer.user, found, Export(viewer.user, found).archive())
    next(chunks)
    api.remove_member(project, "vera")
    with pytest.raises(Http404):
        next(chunks)


def test_a_file_that_waits_in_the_composer_is_not_shared_until_it_is_sent(project, shared, editor, viewer):
    own = editor.api.new_project("Own")
    document = editor.api.upload(own, "SECRET-copy.csv", "Name,Pay\nSECRET,1\n")
    editor.pages.post(f"/workspace/projects/{own}/documents/{document}/attach", {"thread": shared})
    editor.pages.post(f"/api/threads/{shared}/uploads", {"files": SimpleUploadedFile("SECRET.txt", b"SECRET")})
    waiting = ThreadFile.objects.filter(kind="upload")
    assert waiting.count() == 2

    def seen():
        lists = (f"/api/projects/{project}/thread-files", f"/api/threads/{shared}/uploads/list")
        texts = [exported(viewer.api, project), *(viewer.api.get(path).text for path in lists)]
        for file in waiting.all():
            texts += [
                viewer.api.get(file.artifact_url).text,
                viewer.pages.get(f"/workspace/chats/{shared}/files/{file.pk}").text,
            ]
        return {"SECRET" in text for text in texts}

    assert seen() == {False}
    editor.api.ask(shared, "Here", *(file.name for file in waiting))
    assert seen() == {True}
