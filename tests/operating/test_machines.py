"""Machines that share a database and a bucket, and no disk."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from itertools import count, dropwhile

import httpx
import pytest

from tests.client import Api, eventually, frames, ok
from tests.operating import work
from tests.scripted_model import Gate, says
from tests.servers import Installation, fresh_backends

pytestmark = [pytest.mark.postgres, pytest.mark.s3]


@pytest.fixture
def machines(tmp_path, scripted_model):
    """Two for the web and one for tasks. They start together, so they also race to migrate."""
    shared = fresh_backends() | {"DEERFLOW_SECRET_KEY": "shared by the tests' machines"}
    sides = {"one": "web", "two": "web", "three": "tasks"}
    sites = [Installation(tmp_path / name, model=scripted_model, backends=shared) for name in sides]
    with ExitStack() as cleanup:
        for site in sites:
            cleanup.callback(site.stop)
        with ThreadPoolExecutor() as pool:
            list(pool.map(lambda site, side: site.start("--only", side), sites, sides.values()))
        yield sites


def test_any_web_process_serves_any_request_and_losing_one_loses_nothing(machines, scripted_model):
    first = machines[0].api()
    second = Api(machines[1].url, first.token)
    assert not work.processes_of(machines[0])
    project = first.new_project()
    work.upload_for_the_cluster(first, project, "sharing")
    work.wait_until_searchable(second, project, "sharing")

    thread = first.new_thread(project)
    scripted_model.will(says("Half an", Gate()), says("Cut", Gate()))
    run = first.start(thread, "First", stream_mode="messages-tuple")
    with second.stream("GET", f"/api/threads/{thread}/runs/{run}/stream") as stream:
        events = dropwhile(lambda frame: frame[0] != "messages", frames(stream))
        assert next(events)[1][0]["content"] == "Half an"
        ok(second.post(f"/api/threads/{thread}/runs/{run}/cancel?wait=1"), 204)
        assert [name for name, _data, _id in events][-1] == "end"
    assert first.runs(thread)[0]["status"] == "interrupted"

    run = first.start(thread, "Second", stream_mode="messages-tuple")
    with second.stream("GET", f"/api/threads/{thread}/runs/{run}/stream") as stream:
        next(frame for frame in frames(stream) if frame[0] == "messages")
    acknowledged = {}

    def keep_uploading():
        with suppress(httpx.TransportError):
            for number in count():
                acknowledged[first.upload(project, f"{number}.txt", f"Note {number}")] = f"Note {number}"

    with ThreadPoolExecutor() as pool:
        uploading = pool.submit(keep_uploading)
        try:
            eventually(lambda: len(acknowledged) >= 5)
        finally:
            machines[0].kill()
        uploading.result()
    assert {document: ok(second.text(project, document))["content"] for document in acknowledged} == acknowledged
    assert not any(document["content_missing"] for document in second.shelf(project))
    eventually(lambda: second.thread(thread)["status"] == "error", work.PATIENCE)
    said = [message["content"] for message in second.ask(thread, "Third")["messages"]]
    assert said == ["First", "Half an", "Second", "Cut", "Third", "Done."]


def test_a_machine_with_another_secret_key_does_not_start(tmp_path):
    shared = fresh_backends()
    with Installation(tmp_path / "one", backends=shared) as first:
        second = Installation(tmp_path / "two", backends=shared)
        with pytest.raises(AssertionError, match="same DEERFLOW_SECRET_KEY"), second:
            pass
    try:
        second.start("--only", "web", "--new-secret-key")
    finally:
        second.stop()
    with pytest.raises(AssertionError, match="another secret key"), first:
        pass
