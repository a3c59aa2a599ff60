import hashlib

import pytest
from django.db import connection

from conversations.context import pinning
from conversations.runs import admission, live
from projects.models import Fact
from tests.client import eventually, ok
from tests.conversations.talking import FILE_TOOLS, block, blocks, cancel, edit, events, hold, texts, tool_names
from tests.scripted_model import calls
from tests.trash.races import held


def sha256(text):
    return hashlib.sha256(text.encode()).hexdigest()


def fingerprints(api, thread):
    return [e["content"] for e in events(api, thread, api.runs(thread)[0]["run_id"], event_types="context:memory")]


def test_a_run_finishes_in_the_project_it_started_in(api, model):
    first, second = api.new_project(instructions="Old rule"), api.new_project(instructions="Other rule")
    thread, document = api.new_thread(first), api.upload(first)
    run, gate = hold(api, model, thread, then=calls("read_project_document", document_id=document))
    edit(api, first, instructions="New rule")
    api.move(thread, second)
    gate.open()
    api.join(thread, run)

    assert "Old rule" in block(model)
    assert model.last_result["content"] == "The launch is in May."
    api.ask(thread)
    assert "Other rule" in block(model)
    assert api.thread(thread)["metadata"] == {"deerflow_project_id": second}


def test_a_chat_moved_as_its_message_arrives_is_answered_in_the_new_project(api, model):
    thread = api.new_thread(api.new_project("Before"))
    with held(lambda: api.ask(thread), (admission, "admit")) as answered:
        api.move(thread, api.new_project("After"))
    assert texts(answered.result()) == ["Hello", "Done."]
    assert ("Before" in block(model), "After" in block(model)) == (False, True)


def test_a_document_trashed_mid_run_stays_listed_but_cannot_be_read(api, model, project):
    thread, document = api.new_thread(project), api.upload(project)
    run, gate = hold(api, model, thread, then=calls("read_project_document", document_id=document))
    api.trash(project, document)
    gate.open()
    api.join(thread, run)

    assert document in block(model)
    assert "no longer on the shelf" in model.last_result["error"]
    api.ask(thread)
    assert document not in block(model)


def test_a_document_added_mid_run_is_listed_by_the_tool_alone(api, model, project):
    thread = api.new_thread(project)
    run, gate = hold(api, model, thread, then=calls("list_project_documents"))
    document = api.upload(project)
    gate.open()
    api.join(thread, run)

    assert document not in block(model)
    assert model.last_result["documents"][0]["id"] == document


def test_a_run_outlives_its_project(api, model, project):
    thread, document = api.new_thread(project), api.upload(project)
    run, gate = hold(api, model, thread, then=calls("read_project_document", document_id=document))
    ok(api.delete(f"/api/projects/{project}"), 204)
    gate.open()

    assert texts(api.join(thread, run))[-1] == "Done."
    assert "no longer on the shelf" in model.last_result["error"]
    assert api.thread(thread)["metadata"] == {}


def test_a_failed_resolution_warns_and_runs_unassigned(api, model, project, monkeypatch, caplog):
    monkeypatch.setattr(pinning, "newest_with_total", lambda _: connection.cursor().execute("SELECT * FROM nowhere"))
    thread = api.new_thread(project)

    assert texts(api.ask(thread)) == ["Hello", "Done."]
    assert (blocks(model.requests[-1]), tool_names(model.requests[-1])) == ([], FILE_TOOLS)
    assert [record.levelname for record in caplog.records if project in record.getMessage()] == ["WARNING"]
    assert fingerprints(api, thread) == []
    assert api.thread(thread)["metadata"] == {"deerflow_project_id": project}


def test_one_event_fingerprints_the_blocks_as_sent(api, model, project, owner):
    api.upload(project)
    Fact.objects.create(owner=owner, content="The user lives in Porto.")
    thread = api.new_thread(project)
    model.will(calls("list_project_documents"))
    api.ask(thread)

    settings, _, index = block(model).partition("\n<documents")
    assert fingerprints(api, thread) == [
        {
            "content_sha256": sha256(block(model, "memory")),
            "project_context_revision": sha256(settings),
            "project_shelf_revision": sha256(f"<documents{index}"),
        }
    ]


def test_absent_blocks_have_no_fingerprint(api, model, project):
    member, unassigned = api.new_thread(project), api.new_thread()
    api.ask(unassigned)
    api.ask(member)

    assert fingerprints(api, unassigned) == []
    assert fingerprints(api, member) == [
        {"content_sha256": None, "project_context_revision": sha256(block(model)), "project_shelf_revision": None}
    ]


@pytest.mark.parametrize("is_stopped", [False, True])
def test_the_fingerprints_come_before_the_answer_however_it_ends(api, model, project, is_stopped):
    thread = api.new_thread(project)
    run, gate = hold(api, model, thread, before=["Half"])
    draft = eventually(lambda: live.running[run].draft)
    cancel(api, thread, run) if is_stopped else gate.open()
    api.join(thread, run)

    journal = events(api, thread, run)
    assert [event["event_type"] for event in journal[1:4]] == ["llm.human.input", "context:memory", "llm.ai.response"]
    assert journal[3]["seq"] == draft.seq
