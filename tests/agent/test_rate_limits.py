import json
import time
from datetime import timedelta

import pytest
from django.utils import timezone
from django.utils.http import http_date
from django_q.models import OrmQ

from agent import client
from conversations.runs import live
from documents.models import Document
from documents.text.summaries import summarize_next
from projects.models import Fact
from tests.background import drop_tasks_but, queued, run_tasks
from tests.client import eventually
from tests.conversations.talking import cancel, texts
from tests.scripted_model import Refusal, says

IN_25_SECONDS = Refusal(429, "Slow down", {"Retry-After": "25"})


def from_gemini(quota):
    details = [{"violations": [{"quotaId": quota}]}, {"retryDelay": "25s"}]
    error = {"code": 429, "message": "You exceeded your current quota.", "details": details}
    return Refusal(429, body=json.dumps([{"error": error}]))


@pytest.mark.parametrize(
    "limit",
    [
        IN_25_SECONDS,
        Refusal(503, "Busy", {"Retry-After": "25"}),
        lambda request: Refusal(429, "Slow down", {"Retry-After": http_date(time.time() + 25)}),
        from_gemini("GenerateRequestsPerMinutePerProjectPerModel-FreeTier"),
    ],
    ids=["seconds", "busy", "date", "retryDelay"],
)
def test_the_wait_is_as_long_as_asked_for_and_can_be_stopped(api, model, thread, limit):
    model.will(limit)
    before, run = time.time(), api.start(thread)
    until = eventually(lambda: live.running[run].draft).waiting_until
    assert before + 24 <= until <= time.time() + 25

    cancel(api, thread, run)
    assert (api.runs(thread)[0]["status"], len(model.requests)) == ("interrupted", 1)
    assert texts(api.thread(thread)["values"]) == ["Hello"]


def test_a_limit_is_waited_out_however_often_it_comes(api, model, thread, monkeypatch):
    monkeypatch.setattr(client, "RETRY_PAUSES", (0.01, 0.01))
    monkeypatch.setattr(client, "LONGER_PAUSES", (0.01,))
    in_stream = [{"error": {"code": 429, "message": "Slow down"}}]
    from_qwen = Refusal(429, "insufficient_quota. For details, see: error-code#token-limit")
    model.will(*[Refusal(429)] * 4, in_stream, from_qwen, Refusal(429, headers={"Retry-After": "1"}))
    assert texts(api.ask(thread)) == ["Hello", "Done."]


def test_a_wait_past_the_runs_limit_is_not_begun(api, model, thread, configure):
    configure(runs={"timeout_seconds": 20})
    model.will(IN_25_SECONDS)
    assert "asks to wait 25 seconds" in api.ask(thread)["__error__"]["message"]


@pytest.mark.parametrize(
    "refusal",
    [
        Refusal(402, "Payment required"),
        Refusal(429, body='{"error": {"message": "You exceeded your current quota.", "code": "insufficient_quota"}}'),
        Refusal(400, "Your credit balance is too low to access the API."),
        Refusal(429, body='{"error": {"code": "1113", "message": "余额不足或无可用资源包"}}'),
        Refusal(429, "Rate limit exceeded: free-models-per-day"),
        from_gemini("GenerateRequestsPerDayPerProjectPerModel-FreeTier"),
    ],
)
def test_a_quota_that_is_used_up_is_named_and_not_waited_for(api, model, thread, refusal):
    model.will(refusal)
    assert "credit or quota" in api.ask(thread)["__error__"]["message"]


def is_put_off():
    return OrmQ.objects.latest("pk").lock > timezone.now() + timedelta(seconds=15)


def test_a_batch_of_summaries_waits_without_holding_a_worker_and_loses_none(api, project, model):
    model.will_in_background(IN_25_SECONDS, says("First."), says("Second."))
    api.upload(project, "a.txt", "One")
    api.upload(project, "b.txt", "Two")
    summarize_next()
    summarize_next()
    assert is_put_off()
    assert len(model.background_requests) == 1

    Document.objects.exclude(summarizing_until=None).update(summarizing_until=timezone.now())
    run_tasks()
    assert [document["summary"] for document in api.shelf(project)] == ["Second.", "First."]


def test_memory_waits_too(api, model, thread):
    fact = {"quote": "I keep bees", "content": "The user keeps bees.", "scope": "personal"}
    model.will_in_background(IN_25_SECONDS, says(json.dumps({"facts": [fact]})))
    api.ask(thread, "I keep bees.")
    drop_tasks_but("remember")
    [(task, arguments)] = queued()
    task(*arguments)
    assert is_put_off()

    run_tasks()
    assert Fact.objects.get().content == "The user keeps bees."
