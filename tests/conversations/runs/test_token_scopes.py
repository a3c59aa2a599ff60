"""A token that may only start runs sees what its own run added."""

import pytest

from tests.client import frames, message, ok
from tests.conversations.talking import texts
from tests.scripted_model import calls, says


@pytest.fixture
def runner(api, api_for, owner, model, thread):
    model.will(calls("write_output_file", name="earlier.md", content="x"), says("The code is 4711."))
    ok(api.post(f"/api/threads/{thread}/runs/wait", json=with_id("What is the code?")))
    return api_for(owner, ["runs:create"])


def with_id(text):
    return {"input": {"messages": [{"role": "user", "id": "m-1", "content": text}]}}


def test_waiting_gives_the_runs_own_messages_and_files(runner, model, thread):
    model.will(calls("write_output_file", name="mine.md", content="x"), says("Written."))
    values = runner.ask(thread, "Write")
    assert [each["type"] for each in values["messages"]] == ["human", "ai", "tool", "ai"]
    assert values == {"messages": values["messages"], "artifacts": ["/mnt/user-data/outputs/mine.md"]}


def test_so_does_each_state_of_a_stream(runner, thread):
    with runner.stream("POST", f"/api/threads/{thread}/runs/stream", json=message("Hi")) as response:
        states = [texts(data) for name, data, _id in frames(response) if name == "values"]
    assert states == [["Hi"], ["Hi", "Done."]]


def test_a_guessed_message_id_does_not_open_an_earlier_run(runner, thread):
    path = f"/api/threads/{thread}/runs/wait"
    assert "4711" not in str(ok(runner.post(path, json=with_id("Anything")), 409))
    assert texts(ok(runner.post(path, json=with_id("What is the code?"))))[-1] == "The code is 4711."


@pytest.mark.parametrize("scope", ["threads:read", "runs:read"])
def test_a_token_that_may_read_messages_gets_them_all(runner, api_for, owner, thread, scope):
    assert texts(api_for(owner, ["runs:create", scope]).ask(thread))[0] == "What is the code?"


def test_a_write_only_token_gets_back_what_it_sent(api_for, owner, project):
    writer = api_for(owner, ["threads:write"])
    made = ok(writer.post("/api/threads", json={"project_id": project}))
    assert made["metadata"] == {"deerflow_project_id": project}
    renamed = ok(writer.post(f"/api/threads/{made['thread_id']}/state", json={"values": {"title": "Mine"}}))
    assert renamed["values"] == {"title": "Mine"}
