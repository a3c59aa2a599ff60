"""Text goes only to the server of the model that its chat or project uses. `model` is hosted, and the default."""

import json

import pytest

from agent.catalog import all_models
from agent.services import make_default, remove_model, save_model, use_for_background
from conversations.context import pinning
from conversations.models import Thread
from tests.background import run_tasks
from tests.client import message, ok
from tests.conversations.talking import edit, hold, texts, use_tool
from tests.scripted_model import says
from tests.transfer.archives import export, imported

pytestmark = pytest.mark.usefixtures("model")


@pytest.fixture
def local(second_model):
    return second_model


@pytest.fixture
def confidential(api, project, local):
    edit(api, project, model=local.id)
    return project


@pytest.fixture
def cheap(staff, local):
    """Another model on the local server."""
    [connection_id] = [each.connection_id for each in all_models() if each.id == local.id]
    save_model(staff, "cheap", connection_id, name="cheap")
    return "cheap"


def in_background(server):
    run_tasks()
    return [request["model"] for request in server.background_requests]


def refused(api, thread, **options):
    return ok(api.post(f"/api/threads/{thread}/runs", json=message("Refused") | options), 409)["detail"]


def test_a_project_s_summaries_and_memory_stay_on_its_server(api, confidential, model, local):
    api.upload(confidential)
    api.ask(api.new_thread(confidential), "We launch in May.")
    assert (in_background(local), model.paths) == (["other", "other"], [])


def test_a_chat_s_memory_and_compaction_stay_on_its_server(api, project, model, local):
    thread = api.new_thread(project)
    for text in ("We launch in May.", "And in Oslo."):
        api.ask(thread, text, model=local.id)
    ok(api.post(f"/api/threads/{thread}/compact"))
    assert (in_background(local), model.paths) == (["other", "other"], [])


def test_a_cheaper_model_counts_only_on_its_own_server(api, confidential, model, local, cheap, staff):
    use_for_background(staff, cheap)
    for project in (confidential, api.new_project()):
        api.upload(project)
        api.ask(api.new_thread(project), "We launch in May.")
    assert (in_background(local), in_background(model)) == (["cheap"] * 2, ["scripted"] * 2)


def test_the_operator_s_model_gets_summaries_and_no_messages(api, confidential, model, local, configure):
    configure(projects={"summary_model_name": "scripted"})
    api.upload(confidential, "a.txt", "A document")
    api.ask(api.new_thread(confidential), "We launch in May.")
    assert (in_background(local), in_background(model)) == (["other"], ["scripted"])
    assert "A document" in str(model.background_requests)


def test_summaries_wait_if_the_operator_s_model_is_removed(api, project, model, local, staff, configure):
    configure(projects={"summary_model_name": "Other"})
    remove_model(staff, local.id)
    api.upload(project)
    assert in_background(model) == []


def test_the_settings_name_every_server(api, pages, confidential, model, local, configure):
    def named():
        shown = pages.get(f"/workspace/projects/{confidential}/settings").text
        return [server for server in (model, local) if server.url.split("/")[2] in shown]

    assert named() == [local]
    configure(projects={"summary_model_name": "small"})
    assert named() == [model, local]
    configure(projects={"summaries_enabled": False})
    assert named() == [local]
    api.ask(api.new_thread(confidential), model="scripted")
    assert named() == [model, local]


@pytest.mark.parametrize("change", ["move out", "move elsewhere", "delete the project", "back to the default"])
def test_a_chat_keeps_its_server_when_it_loses_its_project_s_choice(api, confidential, model, local, change):
    api.ask(thread := api.new_thread(confidential), "I launch in May.")
    if change == "delete the project":
        assert api.delete(f"/api/projects/{confidential}").is_success
    elif change == "back to the default":
        edit(api, confidential, model="")
    else:
        target = api.new_project() if change == "move elsewhere" else None
        ok(api.post(f"/api/threads/{thread}/move", json={"project_id": target}))
    run_tasks()
    last = api.ask(thread)["messages"][-1]
    assert (len(local.requests), model.paths) == (2, [])
    api.ask(ok(api.post(f"/api/threads/{thread}/branches", json={"message_id": last["id"]}))["thread_id"])
    assert model.paths == []


def test_a_chat_follows_a_new_default_only_on_its_own_server(api, thread, model, local, cheap, staff, configure):
    configure(model={"name": None})
    save_model(staff, name="scripted")
    for default in (local.id, cheap, "main"):
        make_default(staff, default)
        api.ask(thread)
    assert ([request["model"] for request in local.requests], model.paths) == (["other", "cheap", "cheap"], [])
    api.ask(api.new_thread())
    assert len(model.requests) == 1


def test_a_project_s_new_server_gets_a_chat_only_with_its_next_message(api, confidential, model, local):
    api.ask(thread := api.new_thread(confidential), "We launch in May.")
    edit(api, confidential, model="scripted")
    assert in_background(model) == []
    api.ask(thread)
    assert in_background(model) == ["scripted"]


def test_a_chat_whose_model_was_removed_waits_for_a_choice(api, pages, thread, model, local, staff):
    api.ask(thread, "I launch in May.", model=local.id)
    remove_model(staff, local.id)

    assert "Choose another" in refused(api, thread)
    assert "Choose another" in ok(api.post(f"/api/threads/{thread}/compact"), 409)["detail"]
    assert (
        "“Other”"
        in ok(api.post(f"/api/threads/{thread}/runs", json=message("Hi") | {"model": local.id}), 422)["detail"]
    )
    assert (in_background(model), model.paths) == ([], [])
    assert texts(api.thread(thread)["values"]) == ["I launch in May.", "Done."]

    pages.post(f"/workspace/chats/{thread}/model", {"model": "main"})
    assert in_background(model) == ["scripted"]
    assert texts(api.ask(thread))[-1] == "Done."


def test_a_project_whose_model_was_removed_waits_and_holds_up_no_other(api, pages, confidential, model, local, staff):
    api.upload(confidential, "a.txt", "Secret")
    api.ask(thread := api.new_thread(confidential), "Secret: we launch in May.")
    remove_model(staff, local.id)
    api.upload(api.new_project())

    refused(api, thread)
    refused(api, api.new_thread(confidential))
    assert in_background(model) == ["scripted"]
    assert "Secret" not in str(model.background_requests)

    settings, form = (
        f"/workspace/projects/{confidential}/settings",
        {"name": "Renamed", "icon": "folder", "color": "red"},
    )
    assert "wait until you choose" in pages.get(settings).text
    pages.post(settings, form | {"model": local.id, "initial-model": local.id})
    refused(api, thread)
    pages.post(settings, form | {"model": "main", "initial-model": local.id})
    assert in_background(model) == ["scripted"] * 3
    assert texts(api.ask(thread))[-1] == "Done."


def test_a_refusal_does_not_cost_the_answer_under_way(api, thread, local, staff):
    api.ask(thread, model=local.id)
    run, gate = hold(api, local, thread)
    remove_model(staff, local.id)
    refused(api, thread, multitask_strategy="interrupt")
    gate.open()
    api.join(thread, run)
    assert api.runs(thread)[0]["status"] == "success"


def test_a_new_first_model_does_not_inherit_the_old_one_s_chats(api, pages, thread, model, local, staff, configure):
    configure(model={"base_url": None, "name": None})
    remove_model(staff, local.id)
    form = {"name": "first", "context_tokens": 9000}
    pages.post("/workspace/settings/model", form | {"base_url": local.url})
    api.ask(thread)
    remove_model(staff, "main")
    for _sent_twice in range(2):
        pages.post("/workspace/settings/model", form | {"base_url": model.url})
    refused(api, thread)
    assert (len(all_models()), model.paths) == (1, [])


def test_a_chat_is_read_only_from_chats_on_its_own_server(api, project, model, local, cheap, staff):
    api.ask(secret := api.new_thread(project), "The vault code is 4711.", model=cheap)
    link = f"/workspace/chats/{secret}"
    for _still_so_after_a_removal in range(2):
        for server, name in [(model, "scripted"), (local, "Other")]:
            api.ask(reader := api.new_thread(project), model=name)
            use_tool(api, server, reader, "search_project_chats", query="vault")
            read = use_tool(api, server, reader, "read_project_chat", link=link)
            assert ("4711" in str(read)) == (server is local)
        if any(each.id == cheap for each in all_models()):
            remove_model(staff, cheap)
    assert "4711" not in str(model.requests)


def test_a_fact_stays_on_the_server_that_it_was_said_to(api, confidential, model, local):
    facts = [
        {"quote": "I am diabetic", "kind": "fact", "content": "The user is diabetic.", "scope": "personal"},
        {"quote": "The launch is in May", "kind": "fact", "content": "The launch is in May.", "scope": "project"},
    ]
    local.will_in_background(says(json.dumps({"facts": facts})))
    api.ask(api.new_thread(confidential), "I am diabetic. The launch is in May.")
    run_tasks()
    api.ask(api.new_thread(), model="Other")
    assert "diabetic" in str(local.requests[-1])

    for project in (None, confidential):
        api.ask(api.new_thread(project), "I like tea.", model="scripted")
    assert in_background(model) == ["scripted"] * 2
    assert "diabetic" not in str(model.requests + model.background_requests)
    # Like its documents, a project's own facts go to any model that one of its chats chooses.
    assert "in May" in str(model.requests[-1])


def test_a_project_that_cannot_be_read_still_decides_the_server(api, confidential, model, local, monkeypatch):
    monkeypatch.setattr(pinning, "pin_project", lambda *_: 1 / 0)
    api.ask(api.new_thread(confidential))
    assert (len(local.requests), model.paths) == (1, [])


def test_an_import_keeps_the_choices_or_asks_for_them(api, confidential, model, local, staff):
    def only_chat(project):
        return Thread.objects.get(project=project).pk

    api.ask(api.new_thread(confidential))
    api.ask(api.new_thread(open_project := api.new_project()), model="Other")
    archives = [export(api, project) for project in (confidential, open_project)]
    for archive in archives:
        api.ask(only_chat(imported(api, archive)))
    remove_model(staff, local.id)
    for archive in archives:
        refused(api, only_chat(imported(api, archive)))
    assert (len(local.requests), model.paths) == (4, [])
