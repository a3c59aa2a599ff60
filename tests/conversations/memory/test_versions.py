import pytest
from django.db import connections

from projects.models import Fact
from tests.background import run_tasks
from tests.client import ok
from tests.conversations.memory.teaching import BUDGET, HOME, delete, fact, material, proposing, remembered, teach
from tests.conversations.talking import after_the_rules, choose, regenerate
from tests.transfer.archives import export, imported

FARO, BRAGA = "I live in Faro.", "I live in Braga."


@pytest.fixture
def thread(api, project):
    return api.new_thread(project)


@pytest.fixture(params=["personal", "project"])
def scope(request):
    return request.param


@pytest.fixture
def pool(scope, project):
    return project if scope == "project" else None


def message(api, thread, text):
    return next(each for each in api.thread(thread)["values"]["messages"] if each["content"] == text)


def edit_away(api, thread, text, new="Hello"):
    old = message(api, thread, text)
    api.ask(thread, new, edit=old["id"])
    return old


def test_a_fact_leaves_with_its_message_and_returns_with_it(api, model, project, thread, scope, pool):
    api.ask(thread, "I keep bees.")
    teach(api, model, thread, HOME, fact("I keep bees.", scope), fact(HOME, scope))
    original = edit_away(api, thread, HOME, FARO)
    assert "Porto" not in after_the_rules(model.requests[-1])

    model.will_in_background(proposing(fact(FARO, scope)))
    run_tasks()
    assert "Porto" not in material(model)
    assert remembered(api, pool) == ["I keep bees.", FARO]

    choose(api, thread, original)
    api.ask(api.new_thread(project))
    sent = after_the_rules(model.requests[-1])
    assert (HOME in sent, FARO in sent) == (True, False)


def test_regenerating_keeps_the_questions_fact_and_retracts_later_ones(api, model, project, thread):
    teach(api, model, thread, BUDGET, fact(BUDGET))
    teach(api, model, thread, HOME, fact(HOME))
    regenerate(api, thread, message(api, thread, BUDGET))
    assert HOME not in after_the_rules(model.requests[-1])
    assert remembered(api, project) == [BUDGET]


@pytest.mark.parametrize("successor", [FARO, None])
def test_a_replaced_fact_stands_while_its_correction_is_edited_away(api, model, thread, scope, pool, successor):
    teach(api, model, thread, HOME, fact(HOME, scope))
    said = f"I left Porto. {FARO}"
    teach(api, model, thread, said, fact(successor, scope, quote=said, replaces=f"{scope}-1"))
    correction = edit_away(api, thread, said)
    assert remembered(api, pool) == [HOME]
    choose(api, thread, correction)
    assert remembered(api, pool) == ([FARO] if successor else [])


def test_a_later_correction_still_replaces_the_original(api, model, project, thread):
    teach(api, model, api.new_thread(project), HOME, fact(HOME))
    teach(api, model, thread, FARO, fact(FARO, replaces="project-1"))
    teach(api, model, api.new_thread(project), BRAGA, fact(BRAGA, replaces="project-1"))
    edit_away(api, thread, FARO)
    assert remembered(api, project) == [BRAGA]


def test_a_fact_that_another_message_stated_too_stays(api, model, project, thread):
    for chat in (thread, api.new_thread(project)):
        teach(api, model, chat, HOME, fact(HOME))
    assert remembered(api, project) == [HOME]
    edit_away(api, thread, HOME)
    assert remembered(api, project) == [HOME]


def test_a_message_edited_away_unread_is_read_when_it_is_chosen_again(api, model, project, thread):
    api.ask(thread, HOME)
    original = edit_away(api, thread, HOME)
    run_tasks()
    assert "Porto" not in str(model.background_requests)

    choose(api, thread, original)
    model.will_in_background(proposing(fact(HOME)))
    run_tasks()
    assert remembered(api, project) == [HOME]


def test_an_edit_while_the_model_reads_costs_no_other_fact(api, model, project, thread):
    def edit_then_answer(request):
        edit_away(api, thread, HOME)
        connections.close_all()
        return proposing(fact(BUDGET), fact(HOME))

    api.ask(thread, BUDGET)
    original = api.ask(thread, HOME)["messages"][2]
    model.will_in_background(edit_then_answer)
    run_tasks()
    assert remembered(api, project) == [BUDGET]
    choose(api, thread, original)
    assert remembered(api, project) == [BUDGET, HOME]


@pytest.mark.parametrize("wording", [HOME, "The user lives in Porto."])
def test_a_deleted_fact_does_not_return_with_another_version(api, model, project, thread, wording):
    teach(api, model, thread, HOME, fact(HOME))
    original = edit_away(api, thread, HOME, f"{HOME} Thanks!")
    model.will_in_background(proposing(fact(wording, quote=HOME)))
    run_tasks()
    delete(api, project, wording)
    choose(api, thread, original)
    assert remembered(api, project) == []


def test_facts_that_return_to_a_full_pool_keep_to_its_limit_and_erase_none(api, owner, model, project, thread):
    teach(api, model, thread, HOME, fact(HOME))
    original = edit_away(api, thread, HOME)
    edited = message(api, thread, "Hello")
    Fact.objects.bulk_create(Fact(owner=owner, project_id=project, content=str(n)) for n in range(30))
    before = remembered(api, project)
    choose(api, thread, original)
    assert len(remembered(api, project)) == 30
    choose(api, thread, edited)
    assert remembered(api, project) == before


def test_a_fact_that_names_only_its_chat_is_traced_to_its_message(api, model, project, thread):
    api.ask(thread, BUDGET)
    teach(api, model, thread, HOME, fact(BUDGET), fact("The user lives in Porto.", quote=HOME))
    Fact.objects.update(source_seq=None)
    edit_away(api, thread, HOME)
    assert remembered(api, project) == [BUDGET]


@pytest.mark.parametrize(("new", "left"), [("Hello", []), (f"{HOME} Thanks!", [HOME])])
def test_an_older_releases_fact_is_retracted_unless_the_edit_repeated_it(api, model, project, thread, new, left):
    teach(api, model, thread, HOME, fact(HOME))
    edit_away(api, thread, HOME, new)
    Fact.objects.update(source_seq=None, is_retracted=False)
    copy = imported(api, export(api, project))
    run_tasks()
    assert remembered(api, project) == remembered(api, copy) == left


def test_an_imported_fact_follows_its_imported_message(api, model, project, thread):
    teach(api, model, thread, HOME, fact(HOME))
    copy = imported(api, export(api, project))
    [chat] = ok(api.get(f"/api/projects/{copy}/threads"))
    edit_away(api, chat["thread_id"], HOME)
    assert (remembered(api, project), remembered(api, copy)) == ([HOME], [])


def test_a_purged_chat_takes_its_retracted_facts_along_and_its_id_moves_no_others(api, model, project, thread):
    for said in (BUDGET, HOME):
        teach(api, model, thread, said, fact(said))
    edit_away(api, thread, HOME)
    api.trash_thread(thread)
    ok(api.post(f"/api/trash/threads/{thread}/purge"), 204)
    api.ask(api.new_thread(project, thread_id=thread), FARO)
    edit_away(api, thread, FARO)
    assert remembered(api, project) == [row.content for row in Fact.objects.all()] == [BUDGET]
