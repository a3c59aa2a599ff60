import pytest
from django.db import connection

from conversations.memory import queueing
from conversations.models import Extraction
from conversations.tasks import remember
from projects import memory
from tests.background import drop_tasks_but, run_tasks
from tests.conversations.memory.teaching import BOTH, BUDGET, HOME, material, remembered, switch
from tests.conversations.talking import at_once, cancel, hold
from tests.scripted_model import Refusal, says


@pytest.fixture
def thread(api, project):
    return api.new_thread(project)


def outcomes():
    return list(Extraction.objects.values_list("success", "project_memory_apply_success"))


def test_a_burst_of_turns_is_one_call_and_is_not_read_again(api, model, project, thread, configure):
    configure(memory={"quiet_seconds": 3600})
    api.ask(thread, BUDGET)
    run_tasks()
    configure(memory={"quiet_seconds": 0})
    run, gate = hold(api, model, thread, text=HOME)
    remember(thread)
    gate.open()
    api.join(thread, run)
    model.will_in_background(BOTH)
    run_tasks()

    assert len(model.background_requests) == 1
    assert (remembered(api, project), remembered(api), outcomes()) == ([BUDGET], [HOME], [(True, True)])
    api.ask(thread, "Something new")
    run_tasks()
    assert material(model).endswith('Messages:\n"Something new"')


def test_a_task_delivered_twice_calls_the_model_once(api, model, thread):
    def deliver():
        remember(thread)
        connection.close()

    api.ask(thread, BUDGET)
    at_once(deliver, deliver)
    run_tasks()
    assert len(model.background_requests) == 1


@pytest.mark.parametrize(
    ("text", "project_is_on", "personal_is_on", "asked"),
    [
        ("Okay, thanks!", True, True, 1),
        ("Okay, thanks!", False, True, 0),
        (HOME, False, True, 1),
        (HOME, False, False, 0),
    ],
)
def test_small_talk_is_skipped_unless_a_project_listens(
    api, model, project, thread, text, project_is_on, personal_is_on, asked
):
    switch(api, project, project_is_on)
    switch(api, None, personal_is_on)
    api.ask(thread, text)
    run_tasks()
    assert len(model.background_requests) == asked


def test_with_memory_off_there_is_no_call(api, model, thread, configure):
    api.ask(thread, BUDGET)
    configure(memory={"enabled": False})
    api.ask(thread, HOME)
    run_tasks()
    assert model.background_requests == []


def test_a_fact_is_learned_though_its_answer_was_stopped(api, model, project, thread):
    run, _gate = hold(api, model, thread, text=BUDGET)
    cancel(api, thread, run)
    model.will_in_background(BOTH)
    run_tasks()
    assert remembered(api, project) == [BUDGET]


def test_a_failed_project_write_spends_the_batch_and_keeps_the_personal_facts(
    api, model, project, thread, monkeypatch, caplog
):
    apply_changes = memory.apply_changes

    def fail_for_projects(author, pool, *arguments, **options):
        kept = apply_changes(author, pool, *arguments, **options)
        if pool.pk == project:
            raise ValueError("no room")
        return kept

    monkeypatch.setattr(memory, "apply_changes", fail_for_projects)
    api.ask(thread, f"{BUDGET} {HOME}")
    model.will_in_background(BOTH)
    run_tasks()
    remember(thread)

    assert (remembered(api, project), remembered(api), outcomes()) == ([], [HOME], [(True, False)])
    assert "success=True project_memory_apply_success=False" in caplog.text
    assert len(model.background_requests) == 1


@pytest.mark.parametrize("reply", [Refusal(400), says("Sure!"), says('{"facts": 1}'), says("[" * 100_000)])
def test_an_unusable_answer_is_recorded_and_not_paid_for_twice(api, model, thread, reply):
    api.ask(thread, BUDGET)
    model.will_in_background(reply)
    run_tasks()
    remember(thread)
    assert (outcomes(), len(model.background_requests)) == ([(False, None)], 1)


def test_a_long_backlog_is_read_in_several_calls_oldest_first(api, model, thread, monkeypatch):
    monkeypatch.setattr(queueing, "RUNS_PER_BATCH", 2)
    for text in ("One", "Two", "Three"):
        api.ask(thread, text)
    drop_tasks_but("nothing")
    remember(thread)
    run_tasks()
    read = [request["messages"][-1]["content"] for request in model.background_requests]
    assert read == ['Messages:\n"One"\n"Two"', 'Messages:\n"Three"']
