"""Messages that could not be read are read later, without another message."""

from datetime import timedelta

import pytest
from django.db import connections
from django.utils import timezone
from django_q.models import OrmQ

from agent import client
from conversations.memory import extraction, queueing
from conversations.models import Extraction, Run
from tests.background import queued, run_tasks
from tests.client import ok
from tests.conversations.memory.teaching import BOTH, BUDGET, HOME, remembered
from tests.scripted_model import CUT, Gate, Refusal, says


@pytest.fixture
def thread(api, project):
    return api.new_thread(project)


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(client, "RETRY_PAUSES", ())


def come_back(model):
    model.otherwise_in_background = BOTH
    run_tasks()


def seconds_to_retry():
    return (OrmQ.objects.get().lock - timezone.now()).total_seconds()


@pytest.mark.parametrize(
    "failure",
    [Refusal(503), Refusal(429, headers={"Retry-After": "3600"}), [CUT], says('{"facts": [', CUT), says(Gate())],
    ids=["failing", "rate limit", "no connection", "cut off", "silent"],
)
def test_a_fact_is_learned_once_the_model_is_back(api, model, project, thread, monkeypatch, failure):
    api.ask(thread, f"{BUDGET} {HOME}")
    model.otherwise_in_background = failure
    with monkeypatch.context() as impatient:
        impatient.setattr(extraction, "CALL_TIMEOUT_SECONDS", 0.3)
        run_tasks()
        run_tasks()
    assert (remembered(api, project), Extraction.objects.get().success) == ([], False)

    come_back(model)
    assert (remembered(api, project), remembered(api), queued()) == ([BUDGET], [HOME], [])


def test_a_fact_is_learned_once_the_key_is_accepted_again(api, model, project, thread):
    model.will(Refusal(401))
    model.otherwise_in_background = Refusal(401)
    api.ask(thread, BUDGET)
    run_tasks()
    come_back(model)
    assert remembered(api, project) == [BUDGET]


def test_an_unusable_answer_is_not_asked_for_again_though_the_chat_failed(api, model, thread):
    model.will(Refusal(401))
    model.otherwise_in_background = says("Sure!")
    api.ask(thread, BUDGET)
    run_tasks()
    assert (len(model.background_requests), queued()) == (1, [])


def test_a_chat_has_one_retry_whose_pauses_grow_until_it_gives_up(api, model, thread):
    model.otherwise_in_background = Refusal(503)
    for text in (BUDGET, HOME, "And more"):
        api.ask(thread, text)
    run_tasks()
    calls = len(model.background_requests)
    run_tasks()
    assert len(model.background_requests) == calls + 1
    assert seconds_to_retry() <= queueing.SHORTEST_PAUSE * 4

    for waited, pause in [(timedelta(minutes=10), 300), (timedelta(days=2), 600)]:
        Run.objects.update(updated_at=timezone.now() - waited)
        run_tasks()
        assert seconds_to_retry() == pytest.approx(pause, abs=30)
    Run.objects.update(updated_at=timezone.now() - timedelta(days=15))
    run_tasks()
    assert queued() == []


def test_a_start_retries_what_has_no_retry_queued(api, model, project, thread):
    model.otherwise_in_background = Refusal(503)
    api.ask(thread, BUDGET)
    run_tasks()
    OrmQ.objects.all().delete()
    queueing.retry_at_startup()
    come_back(model)
    assert remembered(api, project) == [BUDGET]


def test_a_batch_whose_worker_died_is_read_again(api, model, project, thread):
    api.ask(thread, BUDGET)
    queueing.claim_batch(thread)
    run_tasks()
    come_back(model)
    assert remembered(api, project) == [BUDGET]


@pytest.mark.parametrize("is_being_read", [False, True])
def test_a_trashed_chat_teaches_nothing_until_it_is_restored(api, model, project, thread, is_being_read):
    def trash(request=None):
        ok(api.delete(f"/api/threads/{thread}"))
        connections.close_all()
        return BOTH

    api.ask(thread, BUDGET)
    if is_being_read:
        model.will_in_background(trash)
    else:
        trash()
    run_tasks()
    come_back(model)
    assert (remembered(api, project), len(model.background_requests)) == ([], int(is_being_read))

    ok(api.post(f"/api/trash/threads/{thread}/restore"))
    run_tasks()
    assert remembered(api, project) == [BUDGET]
