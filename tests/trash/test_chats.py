"""A deleted chat waits in the trash, whole, for as long as a document does."""

from datetime import timedelta
from io import StringIO
from unittest import mock

import pytest
from django.core.management import call_command
from django.http import Http404
from django.utils import timezone

from conversations import deleting
from conversations.models import Event, Run, Thread, ThreadFile
from deerflow_site.accounts.deleting import delete_user
from documents.models import Passage, PostingBlock
from documents.storage import store
from projects.models import Fact
from tests.background import run_tasks
from tests.client import ok
from tests.conversations.search.chats import found
from tests.conversations.talking import hold, regenerate, texts, use_tool, versions
from tests.scripted_model import calls, says
from tests.trash.races import held
from trash.purge import purge_thread


@pytest.fixture
def chat(api, model, project):
    """It has an upload, a written file and two versions of its last answer."""
    thread = api.new_thread(project)
    api.add_file(thread, "lease.txt", "The rent is 900 guilders.")
    model.will(calls("write_output_file", name="memo.md", content="Walrus memo"), says("Written."))
    api.ask(thread, "Tell me about the walrus", "lease.txt")
    model.will(says("First."), says("Second."))
    regenerate(api, thread, api.ask(thread, "Again")["messages"][-1])
    run_tasks()
    return thread


def restore(api, thread, **body):
    return api.post(f"/api/trash/threads/{thread}/restore", json=body)


def whole(api, thread):
    files = [
        f"/api/threads/{thread}/artifacts/mnt/user-data/{path}" for path in ("uploads/lease.txt", "outputs/memo.md")
    ]
    return api.thread(thread)["values"], versions(api, thread), [api.get(path).text for path in files]


def age(thread, days):
    Thread.trashed.filter(pk=thread).update(trashed_at=timezone.now() - timedelta(days=days))


def assert_nothing_is_left(owner):
    for rows in (
        Thread.with_deleted,
        Event.objects,
        Run.objects,
        ThreadFile.objects,
        Passage.objects,
        PostingBlock.objects,
    ):
        assert not rows.exists(), rows
    assert list(store().walk(f"users/{owner.pk}")) == []


def test_a_restored_chat_is_as_it_was(api, pages, project, chat):
    before = whole(api, chat), api.thread(chat)
    api.trash_thread(chat)
    [listed] = ok(api.get("/api/trash/threads"))["threads"]
    assert (listed["thread_id"], listed["display_name"]) == (chat, "Tell me about the walrus")
    assert listed["trash_origin"] == {"project_id": project, "project_name": "Roadmap"}

    assert ok(restore(api, chat))["outcome"] == "restored"
    assert (whole(api, chat), api.thread(chat)) == before
    assert (found(pages, "walrus"), api.trashed_threads()) == ([chat], [])
    ok(restore(api, chat), 404)


def test_a_trashed_chat_is_in_no_list_search_or_tool(api, pages, model, project, chat):
    asking = api.new_thread(project)
    api.ask(api.new_thread(project), "Something else")
    assert use_tool(api, model, asking, "search_project_chats", query="walrus")["chats"]
    api.trash_thread(chat)

    assert found(pages, "walrus") == []
    assert use_tool(api, model, asking, "search_project_chats", query="walrus")["chats"] == []
    assert "error" in use_tool(api, model, asking, "read_project_chat", link=f"/workspace/chats/{chat}")
    assert chat not in api.post("/api/threads/search", json={}).text
    for tail in ("threads", "thread-files"):
        assert chat not in api.get(f"/api/projects/{project}/{tail}").text
    assert f"/workspace/chats/{chat}/files/" not in pages.get(f"/workspace/chats/{asking}").text


def test_a_chat_that_is_answering_cannot_be_trashed(api, model, thread):
    _run, gate = hold(api, model, thread)
    ok(api.delete(f"/api/threads/{thread}"), 409)
    gate.open()


@pytest.mark.parametrize(("method", "tail", "returns"), [("POST", "/archive", True), ("DELETE", "", False)])
def test_it_returns_to_its_project_if_that_still_exists(api, project, chat, method, tail, returns):
    api.trash_thread(chat)
    ok(api.request(method, f"/api/projects/{project}{tail}"), 200, 204)
    metadata = ok(restore(api, chat))["thread"]["metadata"]
    assert metadata == ({"deerflow_project_id": project} if returns else {})


def test_it_can_be_restored_into_another_active_project(api, outsider_api, chat):
    api.trash_thread(chat)
    ok(restore(api, chat, project_id=outsider_api.new_project()), 404)
    other = api.new_project("Other")
    assert ok(restore(api, chat, project_id=other))["thread"]["metadata"] == {"deerflow_project_id": other}


def test_the_list_is_newest_first_and_can_be_filtered(api, outsider_api, project, chat):
    loose = api.new_thread()
    api.trash_thread(chat)
    api.trash_thread(loose)
    assert api.trashed_threads() == [loose, chat]
    assert api.trashed_threads(project_id=project) == api.trashed_threads(name="WALRUS tell") == [chat]
    assert api.trashed_threads(limit=1, offset=1) == [chat]
    assert outsider_api.trashed_threads() == []


def test_only_a_trashed_chat_can_be_purged_and_nothing_is_left(api, owner, chat):
    ok(api.post(f"/api/trash/threads/{chat}/purge"), 404)
    api.purge_thread(chat)
    assert_nothing_is_left(owner)


def test_a_file_error_keeps_the_chat_for_a_retry(api, owner, chat):
    api.trash_thread(chat)
    with mock.patch.object(type(store()), "delete_tree", side_effect=PermissionError):
        assert "still in the trash" in ok(api.post(f"/api/trash/threads/{chat}/purge"), 500)["detail"]
    assert api.trashed_threads() == [chat]
    ok(api.post(f"/api/trash/threads/{chat}/purge"), 204)
    assert_nothing_is_left(owner)


def test_a_restore_that_overtakes_a_purge_loses_nothing(api, owner, chat):
    before = whole(api, chat)
    api.trash_thread(chat)
    with held(lambda: purge_thread(owner, chat), (deleting.chat_index, "drop_later_batches")) as purge:
        ok(restore(api, chat))
    assert isinstance(purge.exception(), Http404)
    assert whole(api, chat) == before


def test_empty_trash_covers_chats_if_the_token_may_delete_them(api, api_for, owner, project, chat):
    api.trash(project, api.upload(project))
    api.trash_thread(chat)
    assert ok(api_for(owner, ["projects:delete"]).post("/api/trash/purge")) == {"purged": 1}
    assert api.trashed_threads() == [chat]
    assert ok(api.post("/api/trash/purge")) == {"purged": 1}
    assert_nothing_is_left(owner)


def test_the_sweep_purges_a_chat_when_its_days_are_over(api, owner, chat):
    api.trash_thread(chat)
    age(chat, 29.9)
    assert api.trashed_threads() == [chat]
    age(chat, 30.1)
    call_command("sweep_trash", "--dry-run", stdout=(plan := StringIO()))
    assert chat in plan.getvalue()
    assert api.trashed_threads() == []
    assert_nothing_is_left(owner)


def test_deleting_a_user_erases_their_trashed_chats(api, owner, chat):
    api.trash_thread(chat)
    delete_user(owner)
    assert_nothing_is_left(owner)


def test_its_id_can_be_used_again_and_the_trashed_chat_stays_whole(api, pages, outsider_api, owner, model, chat):
    before, fact = whole(api, chat), Fact.objects.create(owner=owner, content="Likes walruses", source_thread_id=chat)
    api.trash_thread(chat)
    ok(outsider_api.post("/api/threads", json={"thread_id": chat}), 404)
    assert texts(api.ask(chat, "Anew", if_not_exists="create")) == ["Anew", "Done."]

    [renamed] = api.trashed_threads()
    ok(restore(api, renamed))
    assert whole(api, renamed) == before
    assert found(pages, "walrus") == [renamed]
    assert use_tool(api, model, renamed, "search_conversation_files", query="guilders")["results"]
    fact.refresh_from_db()
    assert fact.source_thread_id == renamed


def test_the_trash_page_lists_chats_and_empties_only_what_it_showed(api, pages, project, chat):
    api.trash_thread(chat)
    others = [api.new_thread() for _ in range(6)]
    for other in others:
        api.trash_thread(other)
    page = pages.get("/workspace/trash")
    assert (page.context["total"], page.text.count("/restore")) == (7, 5)
    assert chat in pages.get("/workspace/trash", {"offset": 5}).text
    for path, query in [(f"/workspace/projects/{project}/trash", {}), ("/workspace/trash", {"name": "walrus"})]:
        assert [row.pk for row, _days in pages.get(path, query).context["chats"]] == [chat]

    api.trash_thread(later := api.new_thread())
    pages.post("/workspace/trash/empty", {"newest": page.context["newest"].isoformat()})
    assert api.trashed_threads() == [later]
