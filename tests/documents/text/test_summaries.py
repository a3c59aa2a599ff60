from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.utils import timezone
from django_q.models import OrmQ

from documents.models import Document
from documents.text.summaries import clean_summary, summarize_next
from tests import samples
from tests.background import queued, run_tasks
from tests.scripted_model import Gate, Refusal, delta, says


def summary(api, project):
    run_tasks()
    return api.shelf(project)[0]["summary"]


def test_a_new_document_is_summarized_once_and_keeps_its_place(api, project, model):
    model.will_in_background(says("A launch plan."))
    api.upload(project)
    [before], [(task, arguments)] = api.shelf(project), queued()
    task(*arguments)
    assert summary(api, project) == "A launch plan."
    assert (before["summary"], before["updated_at"]) == (None, api.shelf(project)[0]["updated_at"])
    [request] = model.background_requests
    assert request["messages"][-1]["content"].endswith("The launch is in May.")


def test_a_slow_summary_keeps_only_one_worker(api, project, model):
    model.will_in_background(says(gate := Gate(), "First."), says("Second."))
    api.upload(project, "a.txt", "One")
    api.upload(project, "b.txt", "Two")
    with ThreadPoolExecutor(1) as pool:
        pool.submit(lambda: (summarize_next(), connection.close()))
        gate.wait_until_reached()
        run_tasks()
        assert len(model.background_requests) == 1
        gate.open()
    run_tasks()
    assert [document["summary"] for document in api.shelf(project)] == ["Second.", "First."]


def test_the_line_moves_on_after_a_worker_dies(api, project, model):
    model.will_in_background(says(gate := Gate(), "Never seen."), says("Second."))
    api.upload(project, "a.txt", "One")
    api.upload(project, "b.txt", "Two")
    OrmQ.objects.all().delete()
    with ThreadPoolExecutor(1) as pool:
        pool.submit(lambda: (summarize_next(), connection.close()))
        gate.wait_until_reached()
        claimed = Document.objects.filter(name="a.txt")
        assert OrmQ.objects.get().lock >= claimed.get().summarizing_until
        claimed.update(summarizing_until=timezone.now())
        assert summary(api, project) == "Second."
        gate.open()


def test_a_converted_document_is_summarized_from_its_text_by_the_chosen_model(api, project, model, configure):
    configure(projects={"summary_model_name": "small"})
    api.upload(project, "a.docx", samples.docx(["Terms of hire"]))
    run_tasks()
    [request] = model.background_requests
    assert request["model"] == "small"
    assert "Terms of hire" in request["messages"][-1]["content"]


@pytest.mark.parametrize(("context_tokens", "sent"), [(32768, 16384), (4096, 6144)])
def test_only_the_start_is_sent(api, project, model, configure, context_tokens, sent):
    configure(model={"context_tokens": context_tokens})
    api.upload(project, "a.txt", "z" * 50_000)
    run_tasks()
    assert model.background_requests[0]["messages"][-1]["content"].count("z") == sent


@pytest.mark.parametrize("reply", [Refusal(400), [delta(content="A plan that"), delta("length")], says("<think>Hm")])
def test_a_failed_or_cut_answer_leaves_none_and_is_not_retried(api, project, model, reply):
    model.will_in_background(reply)
    api.upload(project)
    assert summary(api, project) is None
    assert len(model.background_requests) == 1


@pytest.mark.parametrize("content", [b" \n ", bytes(range(256))], ids=["blank", "binary"])
def test_without_text_there_is_no_call(api, project, model, content):
    api.upload(project, "a.dat", content)
    assert summary(api, project) is None
    assert not model.background_requests


def test_turning_summaries_off_keeps_old_ones_and_on_fills_in_none(api, project, model, configure):
    model.will_in_background(says("Kept."))
    api.upload(project)
    run_tasks()
    configure(projects={"summaries_enabled": False})
    api.upload(project, "b.txt", "Another")
    configure(projects={"summaries_enabled": True})
    run_tasks()
    assert [document["summary"] for document in api.shelf(project)] == [None, "Kept."]


@pytest.mark.parametrize(
    "answer",
    [
        "<think>Let me see.\nOK.</think>\nA launch plan.",
        "```text\nA launch\nplan.\n```",
        '"A launch plan."',
        "- “A launch plan.”",
        "A launch\u2028plan.",
    ],
)
def test_an_answer_is_tidied_to_one_plain_line(answer):
    assert clean_summary(answer, 256) == "A launch plan."


def test_a_long_answer_is_cut_between_characters():
    assert clean_summary("计划" * 100, 64) == "计划" * 10 + "计"


def test_missing_summaries_are_offered_once_there_is_a_model(api, pages, project, scripted_model, configure):
    shelf = f"/workspace/projects/{project}/documents"
    api.upload(project)
    assert "no summary" not in pages.get(shelf).text
    assert pages.post(f"{shelf}/summaries").status_code == 409

    configure(model={"base_url": scripted_model.url, "name": "scripted"})
    scripted_model.will_in_background(says("A launch plan."))
    assert "1 document has no summary" in pages.get(shelf).text
    for _ in range(2):
        pages.post(f"{shelf}/summaries")
    assert "no summary" not in pages.get(shelf).text
    assert (summary(api, project), len(scripted_model.background_requests)) == ("A launch plan.", 1)


def test_a_large_batch_does_not_delay_another_owners_summary(api, outsider_api, project, model):
    for text in ("One", "Two", "Three"):
        api.upload(project, f"{text}.txt", text)
    outsider_api.upload(outsider_api.new_project(), "theirs.txt", "Theirs")
    run_tasks()
    assert "Theirs" in str(model.background_requests[0])
