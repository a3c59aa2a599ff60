import pytest
from django.core.management import call_command
from django.db import connection

from conversations.models import ChatPassage, IndexedChat, Thread
from conversations.search import index, searching
from documents.models import PostingBlock
from documents.text import extraction
from tests.background import queued, run_tasks
from tests.client import ok
from tests.conversations.search.chats import chat, found, search, seqs_found, stored_chat
from tests.conversations.talking import at_once
from tests.migrating import migrate

LONG = [f"Entry word{number}x." for number in range(1, 12)]


@pytest.fixture
def short_batches(monkeypatch):
    monkeypatch.setattr(index, "BATCH_MESSAGES", 3)


@pytest.fixture
def impatient(monkeypatch):
    """A search indexes nothing by itself."""
    monkeypatch.setattr(searching, "MAX_INDEXING_SECONDS", 0)


def is_whole(pages):
    return [seqs_found(pages, f"word{number}x") for number in range(1, 12)] == [[seq] for seq in range(1, 12)]


def test_a_run_leaves_the_indexing_to_a_task(pages, api, model, impatient):
    thread = chat(api, model, None, "Hello", "A quokka.")
    assert not IndexedChat.objects.exists()
    run_tasks()
    assert found(pages, "quokka") == [thread]


def test_chats_of_an_earlier_release_are_indexed_at_startup_and_counted_until_then(pages, owner, impatient):
    thread = stored_chat(owner, ["A quokka."])
    index.queue_backlog()
    assert len(queued()) == 1
    assert "1 chat is still being indexed" in search(pages, "quokka").text
    run_tasks()
    index.queue_backlog()
    assert (found(pages, "quokka"), queued()) == ([thread], [])


def test_new_messages_a_new_title_and_a_branch_are_found_at_once(pages, api, model, short_batches):
    thread = chat(api, model, None, "Zebra", "A quokka.")
    for word in ("wombat", "numbat", "dingo"):
        assert found(pages, word) == []
        state = api.ask(thread, word)
        assert found(pages, word) == [thread]
    pages.post(f"/workspace/chats/{thread}/rename", {"title": "Marsupials"})
    assert found(pages, "quokka marsupial dingo") == [thread]
    pages.post(f"/workspace/chats/{thread}/rename", {"title": "Animals"})
    assert found(pages, "marsupial") == []

    pages.post(f"/workspace/chats/{thread}/branch", {"message_id": state["messages"][-1]["id"]})
    assert sorted(found(pages, "quokka")) == sorted([thread, Thread.objects.exclude(pk=thread).get().pk])


def test_an_import_queues_its_chats(pages, api, model, project, impatient):
    chat(api, model, project, "Hello", "A quokka.")
    run_tasks()
    ok(api.post("/api/projects/import", files={"file": api.get(f"/api/projects/{project}/export").content}), 201)
    run_tasks()
    assert len(found(pages, "quokka")) == 2


def test_searches_at_once_index_a_long_chat_once(pages, api, owner, short_batches):
    def catch_up():
        index.index_chats(owner.pk)
        connection.close()

    stored_chat(owner, LONG)
    at_once(catch_up, catch_up, catch_up)
    assert is_whole(pages)
    assert ChatPassage.objects.count() == len(LONG)


def test_a_deleted_chat_leaves_nothing_even_for_one_with_its_id(pages, api, owner, short_batches):
    thread = stored_chat(owner, LONG)
    assert is_whole(pages)
    api.purge_thread(thread)
    api.new_thread(thread_id=thread)
    assert found(pages, "entry") == []
    assert [model.objects.count() for model in (IndexedChat, ChatPassage, PostingBlock)] == [0, 0, 0]


def test_a_deletion_that_stops_halfway_loses_nothing(pages, owner, short_batches):
    thread = stored_chat(owner, LONG)
    assert is_whole(pages)
    index.drop_later_batches(Thread.objects.get(pk=thread))
    assert ChatPassage.objects.count() == 3
    assert is_whole(pages)


def test_reindex_mends_the_chats_too(pages, owner, short_batches):
    stored_chat(owner, LONG)
    assert is_whole(pages)
    PostingBlock.objects.all().delete()
    call_command("reindex")
    assert is_whole(pages)


def test_an_upgrade_that_changes_the_index_builds_it_anew_for_chats_and_documents(pages, api, owner, project):
    thread = stored_chat(owner, LONG)
    api.upload(project, content="A quokka.")
    assert is_whole(pages)
    migrate(("conversations", "0008_deleted_threads"))
    migrate()
    assert not ChatPassage.objects.exists()
    assert api.search(project, "quokka")["rebuilding"] == 1
    extraction.resume_unfinished()
    run_tasks()
    assert (found(pages, "word3x"), len(api.search(project, "quokka")["results"])) == ([thread], 1)
    assert is_whole(pages)
