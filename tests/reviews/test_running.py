import threading
from contextlib import contextmanager

import pytest
from django.db import connection
from django.utils import timezone

from agent.catalog import Model
from agent.models import Usage
from agent.services import remove_model
from documents.models import Document
from reviews import services
from reviews.models import Review
from reviews.reading import dispatching
from tests.background import run_tasks
from tests.client import eventually, ok
from tests.reviews.finishing import reviewed, run_again
from tests.reviews.reviewing import (
    CAP,
    CAPPED,
    LAW,
    TEXAS,
    filler,
    knowing,
    material,
    send_review,
    started,
)
from tests.scripted_model import Gate, Refusal
from tests.servers import Installation


def add_contracts(api, project, count, topic="goods"):
    return [api.upload(project, f"{topic}-{n}.txt", f"Contract {n} on {topic}. {TEXAS}") for n in range(count)]


def held_at(gate):
    return lambda request: [gate, *knowing()(request)]


@contextmanager
def working():
    def work():
        dispatching.run_reviews()
        connection.close()

    worker = threading.Thread(target=work)
    worker.start()
    yield
    worker.join(30)
    assert not worker.is_alive()


def test_it_covers_the_shelf_a_folder_or_a_selection(api, project, model):
    ids = [api.put_at(project, path) for path in ("top.txt", "deals/a.txt", "deals/old/b.txt", "deals2/c.txt")]
    assert list(started(api, project).rows()) == ["a.txt", "b.txt", "c.txt", "top.txt"]
    assert list(started(api, project, folder="deals").rows()) == ["a.txt", "b.txt"]
    selection = started(api, project, document_ids=[ids[0], ids[3]])
    assert list(selection.rows()) == ["c.txt", "top.txt"]
    assert [row["name"] for row in selection.get(limit=1, offset=1)["rows"]] == ["top.txt"]
    listed = ok(api.get(f"/api/projects/{project}/reviews"))["reviews"]
    assert [each["table"] for each in listed] == ["review_contracts_3", "review_contracts_2", "review_contracts"]


def test_each_refusal_names_its_cause_and_leaves_nothing(
    api, project, outsider_api, scripted_model, configure, monkeypatch
):
    add_contracts(api, project, 3)
    assert "needs a model" in ok(send_review(api, project), 409)["detail"]
    configure(model={"base_url": scripted_model.url, "name": "scripted"})
    for fields, cause in [
        ({"columns": []}, "1 to 50 columns"),
        ({"columns": [LAW | {"name": str(n)} for n in range(51)]}, "50"),
        ({"columns": [LAW, LAW | {"name": "LAW"}]}, "Two columns"),
        ({"columns": [LAW | {"type": "money"}]}, "text, number"),
        ({"columns": [LAW | {"type": "choice"}]}, "choices"),
        ({"document_ids": [str(n) for n in range(10_001)]}, "10000"),
        ({"folder": "nowhere"}, "no folder"),
        ({"model": "unknown"}, "no model"),
    ]:
        assert cause in str(ok(send_review(api, project, **fields), 422)["detail"])
    foreign = outsider_api.upload(outsider_api.new_project())
    ok(send_review(api, project, document_ids=[foreign]), 404)
    monkeypatch.setattr(services, "MAX_DOCUMENTS", 2)
    assert "can have 2 documents" in ok(send_review(api, project), 422)["detail"]
    assert not Review.objects.exists()


def test_the_estimate_comes_before_any_call_and_is_near_what_is_sent(api, project, model, configure):
    configure(model={"context_tokens": 8192})
    api.upload(project, "a.txt", filler(900))
    review = reviewed(api, project, start=False)
    next_run = review.get()["next_run"]
    assert (review.get()["status"], next_run["documents"], model.requests) == ("stopped", 1, [])
    run_again(review)
    assert next_run["tokens"] == pytest.approx(sum(len(str(request)) for request in model.requests) / 4, rel=0.15)


def test_usage_is_counted_for_the_review_and_its_owner(api, project, model):
    add_contracts(api, project, 2)
    usage = {"choices": [], "usage": {"prompt_tokens": 100, "completion_tokens": 9}}
    model.otherwise = lambda request: [*knowing()(request), usage]
    assert reviewed(api, project).get()["usage"] == {"input_tokens": 200, "cached_tokens": 0, "output_tokens": 18}
    assert Usage.objects.get().input_tokens == 200


@pytest.mark.parametrize(
    ("url", "setting", "calls"),
    [("http://localhost:11434/v1", None, 1), ("http://[::1]/v1", 8, 8), ("https://example.com/v1", None, 4)],
)
def test_a_server_on_this_machine_gets_one_call_at_a_time_by_default(url, setting, calls):
    assert Model("id", "id", url, concurrent_calls=setting).calls_at_once == calls


def test_the_limit_of_a_connection_holds_for_all_its_reviews_and_workers(api, project, model, configure):
    configure(model={"concurrent_calls": 3})
    add_contracts(api, project, 4)
    model.otherwise = held_at(gate := Gate())
    reviews = [started(api, project), started(api, project)]
    with working():
        eventually(lambda: len(model.requests) == 3)
        dispatching.run_reviews()
        assert len(model.requests) == 3
        gate.open()
    assert [review.get()["counts"]["found"] for review in reviews] == [4, 4]
    assert len(model.requests) == 8


def test_users_take_turns_however_many_reviews_one_has(api, outsider_api, project, model):
    add_contracts(api, project, 3, "first")
    add_contracts(outsider_api, theirs := outsider_api.new_project(), 3, "second")
    for client, where in [(api, project), (api, project), (outsider_api, theirs)]:
        started(client, where)
    run_tasks()
    assert ["on second" in material(request) for request in model.requests[:6]] == [False, True] * 3


def test_stop_ends_the_call_and_a_run_does_only_the_rest(api, project, model):
    add_contracts(api, project, 3)
    model.will(knowing(), held_at(gate := Gate()))
    review = started(api, project)
    with working():
        gate.wait_until_reached()
        assert ok(review.post("stop"))["status"] == "stopped"
    assert [status for status, _value in review.values().values()] == ["found", "pending", "pending"]
    assert run_again(review).get()["counts"]["found"] == 3
    assert len(model.requests) == 4


def test_a_column_added_and_started_during_a_call_is_filled_too(api, project, model):
    api.upload(project, "a.txt", f"{TEXAS} {CAPPED}")
    model.will(held_at(gate := Gate()))
    review = started(api, project)
    with working():
        gate.wait_until_reached()
        ok(review.post("columns", **CAP), 201)
        ok(review.post("run"))
        gate.open()
    assert review.get()["counts"]["found"] == 2


def test_an_answer_to_the_old_wording_is_not_saved_under_the_new(api, project, model):
    add_contracts(api, project, 1)
    model.will(held_at(gate := Gate()))
    review = started(api, project)
    with working():
        gate.wait_until_reached()
        ok(api.patch(review.column_url("Law"), json={"question": "Which court decides?"}))
        gate.open()
    assert review.cell()["status"] == "pending"


def test_a_document_is_not_reviewed_while_pages_of_it_are_being_scanned(api, project, model):
    add_contracts(api, project, 1)
    Document.objects.update(scan_total=2)
    review = started(api, project)
    running = Review.objects.get()
    assert dispatching.claim_row(running, [running], 1) is None
    Document.objects.update(scan_total=0)
    run_tasks()
    assert review.cell()["status"] == "found"


def test_a_rate_limit_is_waited_out(api, project, model):
    add_contracts(api, project, 2)
    model.will(Refusal(429, "Slow down", {"Retry-After": "600"}))
    review = started(api, project)
    dispatching.run_reviews()
    assert (review.get()["status"], review.get()["counts"]["pending"], len(model.requests)) == ("running", 2, 1)
    assert (Review.objects.get().paused_until - timezone.now()).total_seconds() > 500
    Review.objects.update(paused_until=timezone.now())
    run_tasks()
    assert (review.get()["status"], review.get()["counts"]["found"]) == ("done", 2)


def test_a_model_that_always_fails_stops_the_review_with_its_cause(api, project, model):
    add_contracts(api, project, 12)
    model.otherwise = Refusal(401, "Wrong key")
    review = reviewed(api, project)
    shown = review.get()
    assert (shown["status"], shown["counts"]["failed"], shown["counts"]["pending"]) == ("stopped", 10, 2)
    assert "Wrong key" in shown["cause"]
    model.otherwise = knowing()
    assert run_again(review).get()["counts"]["found"] == 12


def test_a_long_review_goes_on_in_the_next_task(api, project, model, monkeypatch):
    monkeypatch.setattr(dispatching, "SHIFT_SECONDS", 0.2)
    add_contracts(api, project, 3)
    model.otherwise = lambda request: [0.25, *knowing()(request)]
    review = started(api, project)
    dispatching.run_reviews()
    assert review.get()["status"] == "running"
    run_tasks()
    assert (review.get()["counts"]["found"], len(model.requests)) == (3, 3)


def test_an_archived_projects_review_can_be_read_but_not_run(api, project, model):
    [document] = add_contracts(api, project, 1)
    review = started(api, project)
    ok(api.post(f"/api/projects/{project}/archive"))
    run_tasks()
    assert (review.get()["status"], model.requests) == ("stopped", [])
    for refused in (review.post("run"), send_review(api, project), review.change_cell(document, "Law", value="x")):
        ok(refused, 404)


def test_documents_go_to_another_server_only_by_choice(api, project, model, second_model, staff):
    add_contracts(api, project, 1)
    review = started(api, project, model="Other")
    remove_model(staff, second_model.id)
    run_tasks()
    assert "no longer here" in review.get()["cause"]
    ok(review.post("run"), 409)
    assert model.requests == []
    ok(review.post("run", model="scripted"))
    run_tasks()
    assert review.cell()["status"] == "found"


def test_it_survives_a_kill_without_paying_for_a_finished_call_again(tmp_path, scripted_model):
    model, gate = scripted_model, Gate()
    model.otherwise = knowing()
    model.will(knowing(), knowing(), knowing(), held_at(gate))
    with Installation(tmp_path, model=model, DEERFLOW_MODEL__CONTEXT_TOKENS="4096") as site, site.api() as api:
        project = api.new_project()
        api.upload(project, "a.txt", TEXAS)
        api.upload(project, "b.txt", f"{filler(500)}\n\n{TEXAS}")
        review = started(api, project)
        gate.wait_until_reached()
        site.kill()
        site.start()
        eventually(lambda: review.get()["status"] == "done", seconds=90)
        assert review.get()["counts"]["found"] == 2
    sent = list(map(material, model.requests))
    assert [at for at, each in enumerate(sent) if each in sent[:at]] == [4]
