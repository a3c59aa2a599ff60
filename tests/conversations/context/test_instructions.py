import json

import pytest

from conversations.models import Event, Thread
from tests.client import ok
from tests.conversations.talking import (
    FILE_TOOLS,
    SHELF_TOOLS,
    after_the_rules,
    block,
    blocks,
    edit,
    roles,
    tool_names,
)
from tests.scripted_model import Refusal, calls, says


@pytest.fixture
def project(api):
    return api.new_project("Roadmap", instructions="Answer in French.")


def test_one_user_block_stands_just_before_the_current_turn(api, model, project):
    thread = api.new_thread(project)
    api.ask(thread, "First")
    api.ask(thread, "Second")

    assert model.last_messages[1:] == [
        {"role": "user", "content": "First"},
        {"role": "assistant", "content": "Done."},
        {"role": "user", "content": f'<project id="{project}" name="Roadmap">\nAnswer in French.\n</project>'},
        {"role": "user", "content": "Second"},
    ]


def test_the_system_message_is_the_same_in_and_out_of_a_project(api, model, project):
    api.upload(project)
    api.ask(api.new_thread(project))
    api.ask(api.new_thread())

    inside, outside = (request["messages"][0] for request in model.requests)
    assert inside["role"] == "system"
    assert inside["content"].partition("Today is")[0] == outside["content"].partition("Today is")[0]


def test_the_block_keeps_its_place_through_tool_rounds_and_retries(api, model, project):
    api.upload(project)
    model.will(calls("list_project_documents"), Refusal(503, headers={"Retry-After": "0"}))
    model.will(calls("list_project_documents"), says("Done."))
    api.ask(api.new_thread(project))

    assert len(model.requests) == 4
    assert all(request["messages"][:3] == model.requests[0]["messages"] for request in model.requests)
    assert all(after_the_rules(request).count("<documents") == 1 for request in model.requests)
    assert roles(model.requests[-1]) == ["system", "user", "user", "assistant", "tool", "assistant", "tool"]


def test_the_block_precedes_all_messages_sent_together(api, model, project):
    sent = [{"role": "user", "content": "One"}, {"type": "human", "content": [{"type": "text", "text": "Two"}]}]
    api.ask(api.new_thread(project), input={"messages": sent})

    assert [message["content"] for message in model.last_messages[1:]] == [block(model), "One", "Two"]


def test_the_block_is_never_stored(api, model, project):
    api.upload(project, "prices.txt")
    state = api.ask(api.new_thread(project))

    assert "prices.txt" in block(model)
    stored = json.dumps([state, [*Event.objects.values()], [*Thread.objects.values()]], default=str)
    assert not any(text in stored for text in ("French", "prices.txt", "<project"))


def test_each_run_gets_only_the_latest_settings(api, model, project):
    thread = api.new_thread(project)
    api.ask(thread)
    edit(api, project, name="Budget", instructions="Answer in Dutch.")
    api.ask(thread)
    assert block(model) == f'<project id="{project}" name="Budget">\nAnswer in Dutch.\n</project>'
    assert "French" not in after_the_rules(model.requests[-1])

    edit(api, project, instructions="")
    api.ask(thread)
    assert block(model) == f'<project id="{project}" name="Budget">\n</project>'
    assert tool_names(model.requests[-1]) == SHELF_TOOLS | FILE_TOOLS


def test_block_and_tools_follow_a_move_in_and_out(api, model, project):
    thread = api.new_thread()
    for target in (None, project, None):
        api.move(thread, target)
        api.ask(thread)

    assert [len(blocks(request)) for request in model.requests] == [0, 1, 0]
    assert [tool_names(request) for request in model.requests] == [
        FILE_TOOLS,
        FILE_TOOLS | SHELF_TOOLS,
        FILE_TOOLS,
    ]
    assert roles(model.requests[-1]) == ["system", "user", "assistant", "user", "assistant", "user"]


def test_an_archived_project_still_gives_instructions_and_documents(api, model, project):
    thread, document = api.new_thread(project), api.upload(project)
    ok(api.post(f"/api/projects/{project}/archive"))
    model.will(calls("read_project_document", document_id=document))
    api.ask(thread)

    assert "Answer in French." in block(model)
    assert model.last_result["content"] == "The launch is in May."
