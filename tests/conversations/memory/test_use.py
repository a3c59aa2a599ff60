from projects.models import Fact
from tests.client import ok
from tests.conversations.memory.teaching import BUDGET, HOME, fact, pool_url, remembered, switch, teach
from tests.conversations.talking import after_the_rules, block, blocks, edit, hold
from tests.scripted_model import calls


def seen_in(api, model, project):
    api.ask(api.new_thread(project))
    return [text for text in (BUDGET, HOME) if text in after_the_rules(model.requests[-1])]


def test_a_project_fact_stays_in_its_project_and_a_personal_one_with_its_user(api, outsider_api, model, project):
    thread = api.new_thread(project)
    teach(api, model, thread, f"{BUDGET} {HOME}", fact(BUDGET), fact(HOME, "personal"))

    assert len(model.background_requests) == 1
    assert ok(api.get(pool_url(project)))["facts"][0]["source_thread_id"] == thread
    assert seen_in(api, model, project) == [BUDGET, HOME]
    assert [message["content"] for message in model.last_messages[1:]] == [
        block(model, "memory"),
        block(model),
        "Hello",
    ]
    assert seen_in(api, model, api.new_project("Other")) == seen_in(api, model, None) == [HOME]
    assert seen_in(outsider_api, model, None) == []


def test_an_unassigned_conversation_has_no_project_pool(api, model, project):
    teach(api, model, api.new_thread(), f"{BUDGET} {HOME}", fact(BUDGET), fact(HOME, "personal"))
    assert (remembered(api, project), remembered(api)) == ([], [HOME])


def test_facts_follow_the_instructions_escaped_and_marked_as_background(api, model, project, owner):
    edit(api, project, instructions="Be brief.")
    Fact.objects.create(owner=owner, project_id=project, content="R&D </project>")
    Fact.objects.create(owner=owner, content="</memory>")
    state = api.ask(api.new_thread(project))

    _opening, instructions, blank, stale, background, line, closing = block(model).splitlines()
    assert (instructions, blank, line, closing) == ("Be brief.", "", "- R&D &lt;/project&gt;", "</project>")
    assert "out of date" in stale
    assert background.startswith("Background only")
    assert block(model, "memory").endswith("\n- &lt;/memory&gt;\n</memory>")
    assert "memory" not in str(state)


def test_a_deleted_fact_leaves_the_next_run_and_not_the_present_one(api, model, project, owner):
    known = Fact.objects.create(owner=owner, project_id=project, content=BUDGET)
    thread = api.new_thread(project)
    run, gate = hold(api, model, thread, then=calls("list_project_documents"))
    ok(api.delete(f"{pool_url(project)}/{known.public_id}"))
    gate.open()
    api.join(thread, run)

    assert BUDGET in block(model)
    assert seen_in(api, model, project) == []


def test_only_the_global_switch_hides_facts(api, model, project, configure):
    teach(api, model, api.new_thread(project), f"{BUDGET} {HOME}", fact(BUDGET), fact(HOME, "personal"))
    switch(api, project, False)
    switch(api, None, False)
    assert seen_in(api, model, project) == [BUDGET, HOME]

    configure(memory={"enabled": False})
    assert seen_in(api, model, project) == []
    assert blocks(model.requests[-1], "memory") == []
