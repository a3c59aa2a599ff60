import random

import pytest

from agent.tokens import estimate
from tests.client import ok
from tests.reviews.finishing import reviewed, run_again
from tests.reviews.reviewing import (
    LAW,
    OHIO,
    TEXAS,
    answers,
    filler,
    knowing,
    material,
    send_review,
    text_sent,
)
from tests.scripted_model import Refusal


@pytest.fixture(autouse=True)
def small_context(model, configure):
    configure(model={"context_tokens": 4096})


def is_settling(request):
    return "gave different answers" in material(request)


def test_every_clause_lies_whole_in_some_part_and_each_part_fits(api, project, model):
    chance = random.Random(3)
    clauses = [
        f"Term {n}: " + " ".join(chance.choices(["pay", "货物", "ship", "2,500"], k=chance.randint(5, 120)))
        for n in range(90)
    ]
    api.upload(project, "a.txt", " ".join(clauses))
    assert reviewed(api, project).cell()["status"] == "absent"
    parts = list(map(text_sent, model.requests))
    assert len(parts) > 5
    assert [clause for clause in clauses if not any(clause in part for part in parts)] == []
    assert max(estimate([request["messages"], request["tools"]]) for request in model.requests) < 4096 * 0.8


def test_parts_that_agree_need_no_further_call(api, project, model):
    api.upload(project, "a.txt", f"{TEXAS}\n\n{filler(200)}\n\n{TEXAS}")
    cell = reviewed(api, project).cell()
    assert (cell["status"], cell["findings"]) == ("found", [])
    assert not any(map(is_settling, model.requests))


def test_different_answers_are_all_kept_and_settled(api, project, model):
    api.upload(project, "a.txt", f"{TEXAS}\n\n{filler(200)}\n\nAmendment. {OHIO}")
    cell = reviewed(api, project).cell()
    assert (cell["status"], cell["value"], cell["quote"], cell["cause"]) == ("found", "Ohio", OHIO, "")
    assert [(each["value"], each["quote"]) for each in cell["findings"]] == [("Texas", TEXAS), ("Ohio", OHIO)]
    assert list(map(is_settling, model.requests)).count(True) == 1


def test_a_verdict_cannot_bring_in_a_quote_of_its_own(api, project, model):
    api.upload(project, "a.txt", f"{TEXAS}\n\n{filler(200)}\n\n{OHIO}")
    model.otherwise = lambda sent: answers(("Law", "Utah", "Utah's law.")) if is_settling(sent) else knowing()(sent)
    cell = reviewed(api, project).cell()
    assert (cell["value"], cell["quote"]) == ("Texas", TEXAS)
    assert "did not settle" in cell["cause"]


def test_more_answers_than_fit_one_call_are_settled_in_several(api, project, model):
    clauses = {f"Office {n} {'is on a long road ' * 40}and is run from afar.": f"Office {n}" for n in range(14)}
    api.upload(project, "a.txt", f"\n\n{filler(110)}\n\n".join(clauses))
    model.otherwise = knowing({"Law": clauses})
    cell = reviewed(api, project).cell()
    assert (cell["value"], len(cell["findings"])) == ("Office 13", 14)
    assert list(map(is_settling, model.requests)).count(True) > 1
    assert max(estimate(request["messages"]) for request in model.requests) < 4096 * 0.8


def test_a_server_with_less_context_than_its_setting_gets_smaller_parts(api, project, model, configure):
    configure(model={"context_tokens": 128_000})
    api.upload(project, "a.txt", f"{filler(400)}\n\n{TEXAS}")
    too_long = Refusal(400, "This model's maximum context length is 4096 tokens.")
    model.otherwise = lambda sent: too_long if len(material(sent)) > 12_000 else knowing()(sent)
    assert reviewed(api, project).cell()["status"] == "found"


def test_after_a_failed_part_nothing_is_absent_and_the_next_run_goes_on_from_there(api, project, model):
    api.upload(project, "a.txt", f"{filler(300)}\n\n{TEXAS}")
    model.will(knowing(), Refusal(400, "Blocked"))
    review = reviewed(api, project)
    assert review.cell()["status"] == "failed"
    assert "Blocked" in review.cell()["cause"]
    assert run_again(review).cell()["status"] == "found"
    assert list(map(material, model.requests)).count(material(model.requests[0])) == 1


def test_questions_that_leave_no_room_are_refused(api, project):
    api.upload(project)
    columns = [LAW | {"name": f"Law {n}", "question": "Why? " * 300} for n in range(9)]
    assert "no room" in ok(send_review(api, project, columns), 422)["detail"]
