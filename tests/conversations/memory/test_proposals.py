"""What a shared project's memory learns, and from whom."""

from projects.models import Fact
from tests.background import run_tasks
from tests.client import ok
from tests.conversations.memory.teaching import BOTH, BUDGET, HOME, fact, fact_url, pool_url, remembered, teach
from tests.conversations.talking import choose

RAISED = "The budget is 90,000 euros."


def proposed(api, project):
    return {each["content"]: each["id"] for each in ok(api.get(pool_url(project)))["proposed"]}


def answer(api, project, content, verb):
    return api.post(f"{pool_url(project)}/{proposed(api, project)[content]}/{verb}")


def edit_first_message(api, thread):
    first = api.thread(thread)["values"]["messages"][0]
    api.ask(thread, "Never mind.", edit=first["id"])
    return first


def test_a_fact_from_a_private_chat_waits_for_its_author(api, model, project, editor):
    thread = editor.api.new_thread(project)
    teach(editor.api, model, thread, f"{BUDGET} {HOME}", fact(BUDGET), fact(HOME, "personal"))
    assert (remembered(api, project), proposed(api, project), remembered(editor.api)) == ([], {}, [HOME])
    api.ask(api.new_thread(project))
    assert "80,000" not in str(model.requests[-1])
    assert "Porto" not in str(model.requests[-1])

    ok(answer(editor.api, project, BUDGET, "accept"))
    [accepted] = ok(api.get(pool_url(project)))["facts"]
    assert (accepted["content"], accepted["author"], accepted["source_thread_id"]) == (BUDGET, "erin", None)
    assert proposed(editor.api, project) == {}
    api.ask(api.new_thread(project))
    assert "80,000" in str(model.requests[-1])


def test_a_dismissed_fact_is_gone(model, project, editor):
    teach(editor.api, model, editor.api.new_thread(project), BUDGET, fact(BUDGET))
    ok(answer(editor.api, project, BUDGET, "dismiss"))
    assert not Fact.with_proposed.exists()


def test_a_private_correction_takes_nothing_away_until_it_is_accepted(api, model, project, editor):
    teach(api, model, api.share(api.new_thread(project)), BUDGET, fact(BUDGET))
    teach(editor.api, model, editor.api.new_thread(project), RAISED, fact(RAISED, replaces="project-1"))
    assert remembered(api, project) == [BUDGET]
    ok(answer(editor.api, project, RAISED, "accept"))
    assert remembered(api, project) == [RAISED]


def test_a_viewers_chats_teach_the_project_nothing(api, model, project, viewer):
    thread = viewer.api.share(viewer.api.new_thread(project))
    viewer.api.ask(thread, f"{BUDGET} {HOME}")
    api.set_role(project, "vera", "editor")
    model.will_in_background(BOTH)
    run_tasks()
    assert [each.content for each in Fact.with_proposed.all()] == [HOME]


def test_what_was_said_before_the_first_share_is_only_proposed_after_it(api, model, project, join):
    api.ask(api.new_thread(project), BUDGET)
    join("erin", "editor")
    model.will_in_background(BOTH)
    run_tasks()
    assert (remembered(api, project), list(proposed(api, project))) == ([], [BUDGET])


def test_queued_extraction_teaches_nothing_once_its_author_may_not_edit(api, model, project, join):
    for name, lose in [
        ("ann", lambda: api.set_role(project, "ann", "viewer")),
        ("bob", lambda: api.remove_member(project, "bob")),
    ]:
        member = join(name, "editor")
        member.api.ask(member.api.share(member.api.new_thread(project)), BUDGET)
        lose()
        model.will_in_background(BOTH)
        run_tasks()
    assert not Fact.with_proposed.filter(project=project).exists()


def test_a_proposal_follows_its_message(model, project, editor):
    teach(editor.api, model, thread := editor.api.new_thread(project), BUDGET, fact(BUDGET))
    first = edit_first_message(editor.api, thread)
    assert proposed(editor.api, project) == {}
    choose(editor.api, thread, first)
    assert list(proposed(editor.api, project)) == [BUDGET]
    editor.api.purge_thread(thread)
    assert not Fact.with_proposed.exists()


def test_a_fact_that_was_retracted_at_the_first_share_does_not_return_unasked(api, model, project, join):
    teach(api, model, thread := api.new_thread(project), BUDGET, fact(BUDGET))
    first = edit_first_message(api, thread)
    join("erin", "editor")
    choose(api, thread, first)
    assert (remembered(api, project), list(proposed(api, project))) == ([], [BUDGET])


def test_a_former_member_cannot_change_the_memory_through_their_old_chat(api, model, project, editor):
    teach(editor.api, model, thread := editor.api.share(editor.api.new_thread(project)), BUDGET, fact(BUDGET))
    api.remove_member(project, "erin")
    edit_first_message(editor.api, thread)
    assert remembered(api, project) == [BUDGET]


def removed(pages, project):
    return [each.content for each in pages.get(f"/workspace/projects/{project}/instructions").context["deleted_facts"]]


def test_a_fact_that_was_replaced_before_the_first_share_never_returns(api, pages, model, project, join):
    teach(api, model, api.new_thread(project), BUDGET, fact(BUDGET))
    teach(api, model, second := api.new_thread(project), RAISED, fact(RAISED, replaces="project-1"))
    join("erin", "editor")
    edit_first_message(api, second)
    api.purge_thread(second)
    assert (remembered(api, project), removed(pages, project)) == ([RAISED], [])


def test_an_accepted_fact_stays_when_its_private_message_is_edited(api, model, project, editor):
    teach(editor.api, model, thread := editor.api.new_thread(project), BUDGET, fact(BUDGET))
    ok(answer(editor.api, project, BUDGET, "accept"))
    edit_first_message(editor.api, thread)
    assert remembered(api, project) == [BUDGET]


def test_a_fact_that_an_editor_displaces_can_be_restored(api, pages, model, project, editor):
    teach(api, model, api.share(api.new_thread(project)), BUDGET, fact(BUDGET))
    url, thread = (
        fact_url(api, project, BUDGET).replace("/api/", "/workspace/"),
        editor.api.share(editor.api.new_thread(project)),
    )
    teach(editor.api, model, thread, RAISED, fact(RAISED, replaces="project-1"))
    assert (remembered(api, project), removed(pages, project)) == ([RAISED], [BUDGET])
    pages.post(f"{url}/restore")
    assert remembered(api, project) == [RAISED, BUDGET]

    many = [f"Crate {number} holds timber." for number in range(29)]
    teach(editor.api, model, thread, " ".join(many), *map(fact, many))
    assert (remembered(api, project), removed(pages, project)) == ([BUDGET, *many], [RAISED])
