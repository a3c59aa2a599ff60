import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest
from langgraph_sdk import get_client, get_sync_client

from tests.client import message
from tests.conversations.talking import block, texts
from tests.scripted_model import Gate, Refusal, calls, says

HELLO = message("Hello")["input"]


@pytest.fixture
def sdk(api, site):
    with get_sync_client(url=f"{site}/api", api_key=api.token) as client:
        yield client


@pytest.fixture
def thread(sdk):
    return sdk.threads.create(metadata={"team": "red"})["thread_id"]


def test_threads(sdk, thread):
    sdk.threads.create()
    assert [found["thread_id"] for found in sdk.threads.search(metadata={"team": "red"})] == [thread]
    assert sdk.threads.update(thread, metadata={"n": 1})["metadata"] == {"team": "red", "n": 1}
    sdk.threads.update_state(thread, {"title": "Mine"})
    assert sdk.threads.get_state(thread)["values"]["title"] == sdk.threads.get(thread)["values"]["title"] == "Mine"
    sdk.threads.delete(thread)
    assert len(sdk.threads.search()) == 1


def test_streaming_a_project_run(sdk, api, model, project, thread):
    api.move(thread, project)
    model.will(calls("read_project_document", document_id=api.upload(project)), says("In ", "May."))
    created = []
    modes = ["values", "messages-tuple", "updates"]
    parts = list(sdk.runs.stream(thread, "agent", input=HELLO, stream_mode=modes, on_run_created=created.append))

    assert {part.event for part in parts} == {"metadata", "values", "messages", "updates", "end"}
    chunks = [part.data[0] for part in parts if part.event == "messages"]
    assert "".join(chunk["content"] for chunk in chunks if chunk["type"] == "AIMessageChunk") == "In May."
    assert created == [parts[0].data]
    assert project in block(model)


def test_waiting_gives_the_state_or_raises_the_cause(sdk, model, thread):
    assert texts(sdk.runs.wait(thread, "agent", input=HELLO)) == ["Hello", "Done."]

    async def wait():
        async with get_client(url=str(sdk.http.client.base_url), api_key=sdk.http.client.headers["x-api-key"]) as other:
            await other.runs.wait(thread, "agent", input=HELLO)

    model.will(Refusal(401))
    with ThreadPoolExecutor() as pool, pytest.raises(Exception, match="refused the API key"):
        pool.submit(asyncio.run, wait()).result()


def test_creating_cancelling_joining_and_listing_runs(sdk, model, thread):
    model.will(says(gate := Gate()))
    stopped = sdk.runs.create(thread, "agent", input=HELLO)["run_id"]
    gate.wait_until_reached()
    sdk.runs.cancel(thread, stopped, wait=True)
    finished = sdk.runs.create(thread, "agent", input=HELLO)["run_id"]

    assert texts(sdk.runs.join(thread, finished)) == ["Hello", "Hello", "Done."]
    assert [part.event for part in sdk.runs.join_stream(thread, finished)] == ["metadata", "values", "values", "end"]
    assert [run["status"] for run in sdk.runs.list(thread)] == ["success", "interrupted"]
    assert sdk.runs.get(thread, stopped)["status"] == "interrupted"
