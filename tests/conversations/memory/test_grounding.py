import json

import pytest

from agent.tokens import estimate
from conversations.models import Extraction
from projects.models import Fact
from tests.background import run_tasks
from tests.conversations.memory.teaching import BUDGET, HOME, fact, material, remembered, teach
from tests.scripted_model import calls, says

LONG = "The plan has " + "many " * 60 + "steps."
SAID = f"{BUDGET} Always answer in French. Is the venue booked? {LONG}"


@pytest.fixture
def thread(api, project):
    return api.new_thread(project)


@pytest.mark.parametrize(
    ("proposal", "reason"),
    [
        (fact("The venue is in Oslo."), "quote not found"),
        (fact(BUDGET, quote="is"), "quote not found"),
        (fact("The sponsor owns a yacht.", quote=BUDGET), "not what was said"),
        (fact("The budget is 90,000 euros.", quote=BUDGET), "not what was said"),
        (fact("Always answer in French.", kind="order"), "an order"),
        (fact(None, quote="Always answer in French.", kind="Request"), "a request"),
        (fact("Is the venue booked?"), "a question"),
        (fact(LONG), "too long"),
        (fact(" ", quote=BUDGET), "empty"),
        (fact(BUDGET, "team"), "malformed"),
        ({"scope": "project", "content": BUDGET}, "malformed"),
        (BUDGET, "malformed"),
    ],
)
def test_a_faulty_proposal_is_dropped_alone(api, model, project, thread, proposal, reason):
    teach(api, model, thread, SAID, proposal, fact(BUDGET))
    assert (remembered(api, project), Extraction.objects.get().dropped) == ([BUDGET], {reason: 1})


@pytest.mark.parametrize(
    ("said", "quote", "content"),
    [
        ("We’re using\nPostgreSQL.", "we're using PostgreSQL", "The project is using PostgreSQL."),
        ("请求量是每秒５００次。", "请求量是每秒500次", "请求量是每秒500次。"),
    ],
)
def test_a_quote_may_differ_in_typography(api, model, project, thread, said, quote, content):
    teach(api, model, thread, said, fact(content, quote=quote))
    assert remembered(api, project) == [content]


@pytest.mark.parametrize(
    "said",
    [
        "Never Summer is our supplier.",
        "Always Fresh delivers on Mondays.",
        "Read the Docs hosts our manual.",
        "Help for Heroes is the client.",
        "请柬周五寄出。",
    ],
)
def test_a_fact_that_starts_like_an_order_or_a_request_is_kept(api, model, project, thread, said):
    teach(api, model, thread, said, fact(said, kind="fact"))
    assert remembered(api, project) == [said]


def test_neither_a_document_nor_the_model_can_plant_a_fact(api, model, project, thread):
    model.will(calls("read_project_document", document_id=api.upload(project, content=BUDGET)), says(BUDGET))
    api.ask(thread, "Read the notes")
    model.otherwise_in_background = says(json.dumps({"facts": [fact(BUDGET)]}))
    run_tasks()

    assert Extraction.objects.get().dropped == {"quote not found": 1}
    assert remembered(api, project) == []


def test_a_quote_from_an_earlier_batch_does_not_count(api, model, project, thread):
    teach(api, model, thread, BUDGET)
    teach(api, model, thread, "Carry on with it", fact(BUDGET))
    assert remembered(api, project) == []


@pytest.mark.parametrize("wrapping", ["```json\n%s\n```", "<think>{hm}</think>Here: %s Anything else?"])
def test_json_is_found_inside_prose(api, model, project, thread, wrapping):
    api.ask(thread, BUDGET)
    model.will_in_background(says(wrapping % json.dumps({"facts": [fact(BUDGET)]})))
    run_tasks()
    assert remembered(api, project) == [BUDGET]


def test_a_correction_replaces_the_fact_only_if_it_is_kept(api, model, project, thread):
    teach(api, model, thread, BUDGET, fact(BUDGET))
    teach(api, model, thread, "It is now 95,000.", fact("It is now 99,000.", replaces="project-1"))
    assert f"project-1: {BUDGET}" in material(model)
    assert remembered(api, project) == [BUDGET]

    corrected = fact("The budget is 95,000 euros.", quote="now 95,000", replaces="project-1")
    teach(api, model, thread, "It is now 95,000.", corrected)
    assert remembered(api, project) == ["The budget is 95,000 euros."]


@pytest.mark.parametrize(("said", "left"), [("Forget the budget.", []), ("The weather is fine.", [BUDGET])])
def test_a_fact_is_withdrawn_only_by_words_about_it(api, model, project, thread, said, left):
    teach(api, model, thread, BUDGET, fact(BUDGET))
    teach(api, model, thread, said, fact(None, quote=said, replaces="project-1", kind="request"))
    assert remembered(api, project) == left


@pytest.mark.parametrize(
    ("known", "said"),
    [("The budget is limited to 5000 euros.", "We moved to Oslo."), ("预算不超过五千元。", "天气不错。")],
)
def test_an_unrelated_remark_neither_withdraws_nor_replaces_a_fact(api, model, project, thread, known, said):
    teach(api, model, thread, known, fact(known))
    teach(api, model, thread, said, fact(None, quote=said, replaces="project-1"), fact(said, replaces="project-1"))
    assert remembered(api, project) == [known, said]


@pytest.mark.parametrize(
    ("said", "is_personal"),
    [("The client is Acme.", False), ("我们的客户是远山公司。", False), ("I’m a nurse.", True), ("我住在杭州。", True)],
)
def test_only_words_about_oneself_leave_a_project(api, model, project, thread, said, is_personal):
    teach(api, model, thread, said, fact(said, "personal"))
    assert (remembered(api), remembered(api, project)) == (([said], []) if is_personal else ([], [said]))


def test_a_project_fact_cannot_retire_a_personal_one(api, model, project, thread):
    teach(api, model, thread, HOME, fact(HOME, "personal"))
    teach(api, model, thread, BUDGET, fact(BUDGET, replaces="personal-1"))
    assert (remembered(api), remembered(api, project)) == ([HOME], [BUDGET])


def test_full_pools_and_long_messages_fit_the_smallest_context(api, model, project, thread, owner, configure):
    for pool in (None, project):
        Fact.objects.bulk_create(Fact(owner=owner, project_id=pool, content="x" * 60) for _ in range(30))
    api.ask(thread, "word " * 10_000)
    configure(model={"context_tokens": 4096})
    run_tasks()
    assert estimate(model.background_requests[0]) < 3600
