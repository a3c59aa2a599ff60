import pytest

from agent.services import remove_model
from conversations.runs import live
from tests.client import eventually, message, ok
from tests.conversations.talking import cancel, edit, hold

pytestmark = pytest.mark.usefixtures("model", "second_model")


def writers(state):
    return [each["response_metadata"]["model_name"] for each in state["messages"] if each["type"] == "ai"]


def test_the_list_tells_what_each_can_do_and_nothing_of_its_server(api):
    listed = api.get("/api/models")
    assert [(each["title"], each["is_default"]) for each in ok(listed)["models"]] == [
        ("scripted", True),
        ("Other", False),
    ]
    assert "sk-other" not in listed.text
    assert "127.0.0.1" not in listed.text


def test_a_choice_holds_for_the_chat_and_its_branches_and_each_answer_names_its_writer(api, thread, second_model):
    api.ask(thread)
    api.ask(thread, model=second_model.id)
    state = api.ask(thread)
    branch = ok(api.post(f"/api/threads/{thread}/branches", json={"message_id": state["messages"][-1]["id"]}))

    assert writers(api.ask(branch["thread_id"])) == ["scripted", "Other", "Other", "Other"]
    assert {headers["Authorization"] for headers in second_model.headers} == {"Bearer sk-other"}
    assert writers(api.ask(api.new_thread())) == ["scripted"]


def test_a_project_has_a_default_that_a_chat_can_overrule(api, project, second_model):
    assert edit(api, project, model="Other")["model"] == second_model.id
    assert writers(api.ask(api.new_thread(project))) == ["Other"]
    assert writers(api.ask(api.new_thread(project), model="scripted")) == ["scripted"]
    edit(api, project, model="")
    assert writers(api.ask(api.new_thread(project))) == ["scripted"]


def test_a_removed_model_cannot_be_chosen(api, project, staff, second_model):
    edit(api, project, model="Other")
    api.ask(thread := api.new_thread(project), model="Other")
    remove_model(staff, second_model.id)

    ok(api.post(f"/api/threads/{thread}/runs", json=message("Hello") | {"model": "Other"}), 422)
    ok(api.patch(f"/api/projects/{project}", json={"model": "Other"}), 422)


def test_a_stopped_answer_names_its_writer_too(api, model, thread):
    run, _gate = hold(api, model, thread, before=["Half"])
    eventually(lambda: live.running[run].draft)
    cancel(api, thread, run)
    assert writers(api.thread(thread)["values"]) == ["scripted"]
