import json
from itertools import pairwise

import pytest

from agent.tokens import estimate
from tests.background import run_tasks
from tests.scripted_model import call, calls, delta, says

TEXT = "The parties agree on the following terms. " * 4000


def results(request):
    return [json.loads(message["content"]) for message in request["messages"] if message["role"] == "tool"]


def cleared(request):
    return sum("removed to save room" in result.get("note", "") for result in results(request))


def goes_on(before, after):
    return after["messages"][: len(before["messages"])] == before["messages"]


@pytest.fixture
def read(api, project):
    document = api.upload(project, "terms.txt", TEXT)
    run_tasks()
    return lambda n, limit=6000: {"document_id": document, "offset": n * limit, "limit": limit}


def test_a_long_job_clears_seldom_and_only_what_the_model_was_warned_of(api, model, project, read):
    model.will(*(calls("read_project_document", **read(n)) for n in range(21)))
    state = api.ask(api.new_thread(project))

    steps = [(before, after) for before, after in pairwise(model.requests) if not goes_on(before, after)]
    assert 1 <= len(steps) <= 3
    for before, after in steps:
        assert cleared(after) - cleared(before) >= 5
        warned = [at for at, result in enumerate(results(before)) if "write down" in result.get("notice", "")]
        assert cleared(after) <= warned[-1] + 1
        assert not any("notice" in result for result in results(after)[: cleared(after)])
    assert [results(request)[-1]["returned_chars"] for request in model.requests[1:]] == [6000] * 21
    assert max(map(estimate, model.requests)) < 32_768 * 0.82
    assert "removed to save room" not in json.dumps(state)


def test_a_cleared_result_leaves_a_line_and_can_still_be_cited(api, pages, model, project, read):
    thread = api.new_thread(project)

    def answer(request):
        return says(f"They agree [{results(model.requests[2])[1]['ref']}].")

    reads = [calls("read_project_document", **read(n, 20_000)) for n in range(6)]
    model.will(calls("search_project_documents", query="agree"), *reads, answer)
    api.ask(thread)

    ref = results(model.requests[2])[1]["ref"]
    assert results(model.requests[-1])[:2] == [
        {"note": 'search_project_documents("agree", found in terms.txt): removed to save room.'},
        {"note": f"read_project_document(terms.txt, characters 0 to 20000 [{ref}]): removed to save room."},
    ]
    assert "Sources cited" in pages.get(f"/workspace/chats/{thread}").text


def test_what_the_model_writes_down_stays_and_is_no_part_of_its_answer(api, pages, model, project, read):
    def reader(request):
        done = results(request)
        if len(done) == 6:
            return says("All read.")
        notes = [delta(content="Noted so far. " * 30)] if done and "notice" in done[-1] else []
        return [*notes, *calls("read_project_document", **read(len(done), 20_000))]

    model.otherwise, thread = reader, api.new_thread(project)
    api.ask(thread)
    assert cleared(model.requests[-1])
    assert "Noted so far." in json.dumps(model.last_messages)
    assert 'data-copy="All read."' in pages.get(f"/workspace/chats/{thread}").text


def test_later_runs_keep_what_was_cleared_and_clear_seldom(api, model, project, read):
    thread, counts = api.new_thread(project), []
    for n in range(16):
        model.will(calls("read_project_document", **read(n)))
        api.ask(thread, f"Part {n}?")
        counts.append(cleared(model.requests[-1]))

    assert counts == sorted(counts)
    assert 2 <= len(set(counts)) <= 3
    assert not any("notice" in result for request in model.requests for result in results(request))


def test_of_many_reads_at_once_each_is_whole_or_says_why_not_and_all_arrive_in_the_end(
    api, pages, model, project, read
):
    wanted, received = {n * 12_000: (n + 1) * 12_000 for n in range(12)}, []

    def reader(request):
        for result in results(request)[len(received) :]:
            received.append(result)
            if "content" in result:
                end, stop = result["offset"] + result["returned_chars"], wanted.pop(result["offset"])
                assert end == stop or f"call again with offset {end}" in result["shortened"]
                wanted.update({end: stop} if end < stop else {})
            else:
                assert "Call again next round" in result["error"]
        places = [read(0) | {"offset": start, "limit": stop - start} for start, stop in sorted(wanted.items())]
        made = [call("read_project_document", at, **place) for at, place in enumerate(places)]
        return [delta("tool_calls", tool_calls=made)] if made else says("All read.")

    model.otherwise, thread = reader, api.new_thread(project)
    assert api.ask(thread)["messages"][-1]["content"] == "All read."
    assert "tag bad" not in pages.get(f"/workspace/chats/{thread}").text
    assert sum(result.get("returned_chars", 0) for result in received) == 144_000
    assert any("error" in result for result in received)
    assert len(model.requests) <= 6
    assert max(map(estimate, model.requests)) < 32_768 * 0.82
