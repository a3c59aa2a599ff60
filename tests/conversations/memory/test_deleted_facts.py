from datetime import timedelta

import pytest
from django.db import connections
from django.urls import reverse
from django.utils import timezone

from conversations.memory.similarity import restates
from projects import memory
from projects.models import Fact
from tests.background import run_tasks
from tests.client import ok
from tests.conversations.memory.teaching import (
    BUDGET,
    HOME,
    delete,
    fact,
    fact_url,
    material,
    proposing,
    remembered,
    teach,
)

BEES = "I keep bees."


@pytest.fixture
def thread(api, project):
    return api.new_thread(project)


@pytest.mark.parametrize(
    ("said", "deleted", "expected"),
    [
        ("THE BUDGET IS 80,000 EUROS.", BUDGET, True),
        ("The project can spend 80000 euros.", BUDGET, True),
        ("The user lives in Porto, Portugal.", HOME, True),
        ("Acme is the client.", "Our client is Acme.", True),
        ("用户住在杭州。", "我住在杭州。", True),
        ("The venue costs 500 euros.", BUDGET, False),
        ("The budget is 95,000 euros.", BUDGET, False),
        ("The budget owner is Ines.", BUDGET, False),
        ("I live in Lisbon.", HOME, False),
        ("My favourite food is rice.", "My favourite colour is teal.", False),
        ("我在上海工作。", "我住在杭州。", False),
        ("It is so.", "It is on.", False),
    ],
)
def test_a_restatement_is_told_from_another_fact(said, deleted, expected):
    assert restates(said, deleted) == expected


@pytest.mark.parametrize("is_being_read", [False, True])
@pytest.mark.parametrize("how", ["personal", "project", "promoted"])
def test_an_earlier_message_teaches_all_but_the_removed_fact(api, model, project, thread, how, is_being_read):
    pool, scope = (None, "personal") if how == "personal" else (project, "project")

    def remove():
        if how == "promoted":
            ok(api.post(f"{fact_url(api, pool, HOME)}/promote", json={"expected_instructions": ""}))
        else:
            delete(api, pool, HOME)

    def answer(request):
        if is_being_read:
            remove()
            connections.close_all()
        again = [fact("The user lives in Porto.", each, quote=HOME) for each in ("personal", "project")]
        return proposing(*again, fact(BEES, scope, quote=f"{HOME} {BEES}"))

    teach(api, model, thread, HOME, fact(HOME, scope))
    api.ask(thread, f"{HOME} {BEES}")
    if not is_being_read:
        remove()
    model.will_in_background(answer)
    run_tasks()
    assert remembered(api, pool) == remembered(api) + remembered(api, project) == [BEES]


@pytest.mark.parametrize(("said", "is_sent"), [("Porto is home.", True), (BEES, False)])
def test_the_model_is_told_a_deleted_fact_only_beside_an_earlier_message_about_it(
    api, model, project, thread, said, is_sent
):
    teach(api, model, thread, HOME, fact(HOME))
    api.ask(thread, said)
    delete(api, project, HOME)
    run_tasks()
    assert (f"project-1: {HOME}" in material(model)) == is_sent


def test_a_deleted_fact_is_learned_when_it_is_stated_again(api, model, project, thread):
    teach(api, model, thread, BUDGET, fact(BUDGET))
    delete(api, project, BUDGET)
    teach(api, model, thread, BUDGET, fact(BUDGET))
    assert "Already known" not in material(model)
    assert remembered(api, project) == [BUDGET]


def test_deleting_a_correction_does_not_bring_back_what_it_corrected(api, model, project, thread):
    teach(api, model, thread, HOME, fact(HOME))
    teach(api, model, thread, "I live in Faro.", fact("I live in Faro.", replaces="project-1"))
    delete(api, project, "I live in Faro.")
    assert remembered(api, project) == []


@pytest.mark.parametrize("scope", ["personal", "project"])
def test_a_deleted_fact_is_restored_to_its_place(api, pages, model, project, thread, scope):
    pool = project if scope == "project" else None
    teach(api, model, thread, f"{HOME} {BEES}", fact(HOME, scope), fact(BEES, scope))
    url = reverse("restore_fact", args=[*filter(None, [pool]), Fact.objects.get(content=HOME).public_id])
    delete(api, pool, HOME)
    assert url in pages.get(reverse("instructions", args=[pool]) if pool else reverse("personal_memory")).text

    assert [pages.post(url).status_code for _click in range(2)] == [200, 404]
    assert remembered(api, pool) == [HOME, BEES]


def test_a_fact_is_restored_though_its_message_was_edited_away(api, owner, model, project, thread):
    teach(api, model, thread, HOME, fact(HOME))
    delete(api, project, HOME)
    api.ask(thread, "Hello", edit=api.thread(thread)["values"]["messages"][0]["id"])
    memory.restore_fact(owner, project, Fact.objects.get().public_id)
    assert remembered(api, project) == [HOME]


def test_an_erased_fact_leaves_no_text_and_no_earlier_message_brings_it_back(api, owner, model, project, thread):
    teach(api, model, thread, f"{HOME} {BEES}", fact(HOME), fact(BEES))
    teach(api, model, thread, "I live in Faro.", fact("I live in Faro.", replaces="project-1"))
    api.ask(thread, "I live in Faro.")
    delete(api, project, "I live in Faro.")
    memory.erase_expired_facts(owner, timezone.now() - timedelta(days=1))
    assert Fact.objects.count() == 3

    memory.erase_expired_facts(owner, timezone.now())
    teach(api, model, thread, BUDGET, fact("I live in Faro."), fact(BUDGET))
    assert list(Fact.objects.values_list("content", "replaces")) == [(BEES, ""), (BUDGET, "")]


def test_delete_permanently_spares_what_was_deleted_after_the_page_was_shown(api, pages, model, project, thread):
    teach(api, model, thread, f"{HOME} {BEES}", fact(HOME), fact(BEES))
    delete(api, project, HOME)
    shown = pages.get(reverse("instructions", args=[project])).context["deleted_facts"][0].deleted_at
    delete(api, project, BEES)
    section = pages.post(reverse("erase_deleted_facts", args=[project]), {"newest": shown.isoformat()}).text
    assert (HOME in section, BEES in section) == (False, True)
