"""Extraction sends a chat's text only to the server that the chat uses."""

import pytest

from agent.services import remove_model, save_model
from core.ids import new_id
from projects.models import Fact
from tests.background import run_tasks
from tests.client import message, ok
from tests.conversations.memory.teaching import BOTH, BUDGET, HOME, fact, material, remembered, teach
from tests.conversations.talking import edit
from tests.transfer.archives import export, imported, manifest_of, unzipped


@pytest.fixture
def local(api, model, second_model, project):
    """The project's model, on another server than the default."""
    edit(api, project, model=second_model.id)
    return second_model


def test_only_the_projects_server_reads_its_chat(api, model, local, project):
    teach(api, local, api.new_thread(project), f"{BUDGET} {HOME}", fact(BUDGET), fact(HOME, "personal"))
    assert (remembered(api, project), remembered(api)) == ([BUDGET], [HOME])

    teach(api, model, api.new_thread(), "Something else")
    assert "Something else" in material(model)
    assert "Porto" not in str(model.background_requests)


def test_a_confined_fact_is_freed_by_saying_it_to_the_default_model(api, pages, model, local, project):
    teach(api, local, api.new_thread(project), HOME, fact(HOME, "personal"))
    assert "Only for models at 127.0.0.1" in pages.get("/workspace/settings/memory").text
    teach(api, model, api.new_thread(), HOME, fact(HOME, "personal"))
    assert "Only for models at" not in pages.get("/workspace/settings/memory").text
    assert remembered(api) == [HOME]


def test_it_waits_while_the_model_is_removed_and_resumes_once_one_is_chosen(api, staff, model, local, project):
    api.ask(api.new_thread(project), BUDGET)
    remove_model(staff, local.id)
    run_tasks()
    assert model.background_requests == local.background_requests == []

    save_model(staff, successor := new_id(), new_id(), base_url=local.url, name="successor")
    edit(api, project, model=successor)
    local.will_in_background(BOTH)
    run_tasks()
    assert (remembered(api, project), model.background_requests) == ([BUDGET], [])


def test_an_import_keeps_chats_and_facts_on_their_servers(api, owner, staff, model, local, project):
    api.ask(api.new_thread(project))
    Fact.objects.create(owner=owner, project_id=project, content=BUDGET, server="elsewhere/v1")
    archive = export(api, project)
    assert local.url not in str(manifest_of(unzipped(archive)))
    copy = imported(api, archive)
    assert ok(api.get(f"/api/projects/{copy}"))["model"] == local.id
    assert Fact.objects.get(project=copy).server == "elsewhere/v1"

    remove_model(staff, local.id)
    [chat] = ok(api.get(f"/api/projects/{imported(api, archive)}/threads"))
    ok(api.post(f"/api/threads/{chat['thread_id']}/runs/wait", json=message("Hi")), 409)
    assert model.requests == []
