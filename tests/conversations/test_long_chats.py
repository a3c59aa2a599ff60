"""Deleting and branching take many short transactions, and are still all or nothing."""

from unittest import mock

import pytest
from django.db import connection
from django.http import Http404
from django.test.utils import CaptureQueriesContext

from conversations import branching, deleting
from conversations.models import Event, Run, Thread
from core.errors import Conflict
from tests.background import run_tasks
from tests.client import ok
from tests.conversations.search.chats import found, stored_chat
from tests.conversations.talking import at_once, texts
from tests.trash.races import held

SAID = [f"Entry word{number}x." for number in range(1, 13)]


class Crash(BaseException):
    pass


@pytest.fixture
def long_chat(owner, project, monkeypatch):
    monkeypatch.setattr(deleting, "ROWS_AT_ONCE", 5)
    monkeypatch.setattr(branching, "MESSAGES_AT_ONCE", 5)
    return stored_chat(owner, SAID, project=project)


def branch(owner, thread, **options):
    return branching.branch_thread(owner, thread, message_id="m12", **options).pk


def erase(owner, thread):
    deleting.trash_thread(owner, thread)
    deleting.erase_thread(Thread.trashed.filter(pk=thread))


def crash_while_branching(owner, thread, **options):
    with mock.patch.object(branching, "storing", side_effect=Crash), pytest.raises(Crash):
        branch(owner, thread, **options)
    assert Event.objects.exclude(thread=thread).count() == 10


def test_deleting_removes_every_row_a_few_at_a_time(api, model, owner, long_chat):
    api.ask(long_chat)
    with CaptureQueriesContext(connection) as queries:
        erase(owner, long_chat)
    assert sum(query["sql"].startswith('DELETE FROM "conversations_event"') for query in queries) >= 4
    assert (Thread.with_deleted.count(), Event.objects.count(), Run.objects.count()) == (0, 0, 0)


def test_a_chat_whose_deletion_crashed_is_gone_at_once_and_its_rows_later(api, pages, owner, project, long_chat):
    assert found(pages, "word3x") == [long_chat]
    with mock.patch.object(deleting, "finish_deleting", side_effect=Crash), pytest.raises(Crash):
        erase(owner, long_chat)

    ok(api.get(f"/api/threads/{long_chat}"), 404)
    assert ok(api.post("/api/threads/search", json={})) == found(pages, "word3x") == []
    assert long_chat not in pages.get(f"/workspace/projects/{project}").text
    ok(api.post("/api/threads", json={"thread_id": long_chat}), 409)

    run_tasks()
    assert not Event.objects.exists()
    assert api.new_thread(thread_id=long_chat) == long_chat


def test_the_late_task_spares_a_new_chat_with_the_same_id(api, model, long_chat):
    api.purge_thread(long_chat)
    api.ask(api.new_thread(thread_id=long_chat), "Anew")
    run_tasks()
    assert texts(api.thread(long_chat)["values"]) == ["Anew", "Done."]


def test_a_branch_is_whole_and_outlives_the_search_for_strays(api, owner, long_chat):
    made = branch(owner, long_chat)
    run_tasks()
    assert texts(api.thread(made)["values"]) == SAID


def test_a_crashed_branch_is_never_seen_and_its_copies_go(owner, long_chat):
    crash_while_branching(owner, long_chat)
    assert Thread.objects.get().pk == long_chat
    run_tasks()
    assert set(Event.objects.values_list("thread", flat=True)) == {long_chat}


def test_repeats_after_a_crash_make_one_whole_branch(api, owner, long_chat):
    crash_while_branching(owner, long_chat, request_key="k")
    first, second = at_once(*[lambda: branch(owner, long_chat, request_key="k")] * 2)
    assert (first, Thread.objects.count()) == (second, 2)
    assert texts(api.thread(first)["values"]) == SAID


def test_a_repeat_waits_until_its_deleted_branch_is_gone(api, owner, long_chat):
    made = branch(owner, long_chat, request_key="k")
    with mock.patch.object(deleting, "finish_deleting", side_effect=Crash), pytest.raises(Crash):
        erase(owner, made)
    with pytest.raises(Conflict, match="still being deleted"):
        branch(owner, long_chat, request_key="k")
    run_tasks()
    assert texts(api.thread(branch(owner, long_chat, request_key="k"))["values"]) == SAID


@pytest.mark.parametrize(("meanwhile", "error"), [("swept", Conflict), ("deleted", Http404)])
def test_a_branch_that_lost_messages_on_the_way_is_not_made(owner, long_chat, meanwhile, error):
    with held(lambda: branch(owner, long_chat), (branching, "storing")) as outcome:
        run_tasks() if meanwhile == "swept" else erase(owner, long_chat)
    assert isinstance(outcome.exception(), error)
    run_tasks()
    assert not Thread.objects.exclude(pk=long_chat).exists()
    assert not Event.objects.exclude(thread=long_chat).exists()
