from datetime import timedelta

import pytest
from django.db import transaction
from django.utils import timezone

from conversations.models import Run, Thread
from conversations.runs import journal, live, messages
from conversations.runs.ending import HEARTBEAT_TIMEOUT, Outcome, end_run
from tests.client import eventually, message, ok
from tests.conversations.talking import at_once, hold, texts

LONG_AGO = timezone.now() - timedelta(hours=1)


@pytest.fixture
def orphan(api):
    """What a killed process leaves behind."""
    thread = api.new_thread()
    Thread.objects.update(status="busy")
    run = Run.objects.create(thread_id=thread, heartbeat_at=LONG_AGO, draft={"seq": 2, "content": "Half"})
    journal.record(run, messages.human("Hello", []))
    return run


def test_it_is_failed_once_with_its_words_kept_and_the_thread_is_usable(api, model, orphan):
    thread = orphan.thread_id
    seen = at_once(*[lambda: api.join(thread, orphan.pk)] * 3)

    assert [(texts(state), state["__error__"]["error"]) for state in seen] == [
        (["Hello", "Half"], "server_stopped")
    ] * 3
    assert texts(api.ask(thread, "Again")) == ["Hello", "Half", "Again", "Done."]


def test_the_thread_list_notices_it(api, orphan):
    assert [thread["status"] for thread in ok(api.post("/api/threads/search", json={}))] == ["error"]


def test_a_run_that_beats_elsewhere_is_left_alone_until_it_falls_silent(api, orphan):
    Run.objects.update(heartbeat_at=timezone.now() + HEARTBEAT_TIMEOUT)
    assert api.post(f"/api/threads/{orphan.thread_id}/runs", json=message("Hi")).status_code == 409

    with api.stream("GET", f"/api/threads/{orphan.thread_id}/runs/{orphan.pk}/join") as waiting:
        Run.objects.update(heartbeat_at=LONG_AGO)
        assert b"server_stopped" in waiting.read()


def test_a_late_heartbeat_does_not_kill_a_run_of_this_process(api, model, monkeypatch):
    monkeypatch.setattr(live, "beat", lambda: None)
    thread = api.new_thread()
    hold(api, model, thread)
    Run.objects.update(heartbeat_at=LONG_AGO)
    assert api.thread(thread)["status"] == "busy"

    monkeypatch.undo()
    eventually(lambda: Run.objects.get().heartbeat_at > LONG_AGO)


def test_a_run_given_up_by_another_process_writes_nothing_more(api, model):
    thread = api.new_thread()
    _run, gate = hold(api, model, thread)
    end_run(Run.objects.get(), Outcome(Run.Status.ERROR), None)
    gate.open()

    eventually(lambda: not live.running)
    assert texts(api.thread(thread)["values"]) == ["Hello"]


@pytest.mark.postgres
def test_one_locked_run_does_not_silence_the_others(api, model):
    locked, free = (hold(api, model, api.new_thread())[0] for _ in range(2))
    with transaction.atomic():
        Run.objects.select_for_update().get(pk=locked)
        since = timezone.now()
        eventually(lambda: Run.objects.get(pk=free).heartbeat_at > since)
