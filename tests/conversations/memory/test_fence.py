from types import SimpleNamespace

import pytest
from django.db import connections

from projects.models import Fact
from tests.background import run_tasks
from tests.client import ok
from tests.conversations.memory.teaching import (
    BOTH,
    BUDGET,
    HOME,
    fact,
    material,
    pool_url,
    proposing,
    remembered,
    switch,
    teach,
)
from tests.conversations.talking import hold


def delete_a_fact(it, project):
    ok(it.api.delete(f"{pool_url(project)}/{Fact.objects.get(project=project).public_id}"))


def promote(it):
    url = f"{pool_url(it.project)}/{Fact.objects.get(project=it.project).public_id}/promote"
    ok(it.api.post(url, json={"expected_instructions": ""}))


def archive_and_restore(it):
    for action in ("archive", "restore"):
        ok(it.api.post(f"/api/projects/{it.project}/{action}"))


EDITS = {
    "delete another fact": (lambda it: delete_a_fact(it, it.project), {BUDGET, HOME}),
    "promote another fact": (promote, {BUDGET, HOME}),
    "off and on": (lambda it: [switch(it.api, it.project, on) for on in (False, True)], {HOME}),
    "move out and back": (lambda it: [it.api.move(it.thread, to) for to in (None, it.project)], {HOME}),
    "move elsewhere": (lambda it: it.api.move(it.thread, it.api.new_project()), {HOME}),
    "archive and restore": (archive_and_restore, {HOME}),
    "delete the project": (lambda it: ok(it.api.delete(f"/api/projects/{it.project}"), 204), {HOME}),
    "delete another personal fact": (lambda it: delete_a_fact(it, None), {BUDGET, HOME}),
    "personal off and on": (lambda it: [switch(it.api, None, on) for on in (False, True)], {BUDGET}),
    "on while on": (lambda it: switch(it.api, it.project, True), {BUDGET, HOME}),
}


@pytest.fixture
def it(api, model, project, owner):
    for pool in (None, project):
        Fact.objects.create(owner=owner, project_id=pool, content="Old")
    return SimpleNamespace(api=api, project=project, thread=api.new_thread(project))


def learned():
    return set(Fact.objects.values_list("content", flat=True)) - {"Old"}


@pytest.mark.parametrize("name", EDITS)
def test_only_closing_a_pool_discards_what_was_queued_for_it(it, model, name):
    edit, expected = EDITS[name]
    it.api.ask(it.thread, f"{BUDGET} {HOME}")
    edit(it)
    model.will_in_background(BOTH)
    run_tasks()
    assert learned() == expected


@pytest.mark.parametrize("name", EDITS)
def test_only_closing_a_pool_discards_what_the_model_is_just_answering(it, model, name):
    edit, expected = EDITS[name]

    def edit_then_answer(request):
        edit(it)
        connections.close_all()
        return BOTH

    it.api.ask(it.thread, f"{BUDGET} {HOME}")
    model.will_in_background(edit_then_answer)
    run_tasks()
    assert learned() == expected


def test_the_fence_stands_from_the_runs_start(it, model):
    run, gate = hold(it.api, model, it.thread, text=f"{BUDGET} {HOME}")
    archive_and_restore(it)
    gate.open()
    it.api.join(it.thread, run)
    model.will_in_background(BOTH)
    run_tasks()
    assert learned() == {HOME}


def test_a_deleted_fact_stays_deleted_while_later_words_are_learned(api, model, project):
    it = SimpleNamespace(api=api, thread=api.new_thread(project))
    teach(api, model, it.thread, BUDGET, fact(BUDGET))
    api.ask(it.thread, BUDGET)
    delete_a_fact(it, project)
    teach(api, model, it.thread, "The venue is in Oslo.", fact(BUDGET), fact("The venue is in Oslo."))
    assert remembered(api, project) == ["The venue is in Oslo."]


def test_extraction_itself_fences_nothing(api, model, project):
    for text in (BUDGET, HOME):
        api.ask(api.new_thread(project), text)
    model.otherwise_in_background = lambda request: proposing(fact(HOME if HOME in material(model) else BUDGET))
    run_tasks()
    assert remembered(api, project) == [BUDGET, HOME]


def test_an_archived_project_collects_nothing(it, model):
    ok(it.api.post(f"/api/projects/{it.project}/archive"))
    teach(it.api, model, it.thread, BUDGET, fact(BUDGET))
    assert learned() == set()


def test_a_deleted_thread_teaches_nothing_even_under_its_old_id(it, model):
    def replace_the_thread(request):
        ok(it.api.delete(f"/api/threads/{it.thread}"))
        it.api.new_thread(it.project, thread_id=it.thread)
        return BOTH

    it.api.ask(it.thread, f"{BUDGET} {HOME}")
    model.will_in_background(replace_the_thread)
    run_tasks()
    assert (learned(), len(model.background_requests)) == (set(), 1)
