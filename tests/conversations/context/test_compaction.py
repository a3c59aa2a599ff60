import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from agent.tokens import estimate
from conversations.models import Thread
from tests.client import ok
from tests.conversations.talking import after_the_rules, block, blocks, edit, events, hold, retry, texts
from tests.scripted_model import Gate, Refusal, calls, says

TOO_LONG = Refusal(400, "This model's maximum context length is 8192 tokens.")


@pytest.fixture
def model(model):
    model.otherwise_in_background = says("NOTES")
    return model


@pytest.fixture
def small(model, configure):
    configure(model={"context_tokens": 4096})


def compact(api, thread):
    return api.post(f"/api/threads/{thread}/compact")


def test_after_forty_edits_and_many_compactions_there_is_one_current_block(api, model, project, small):
    thread = api.new_thread(project)
    for n in range(40):
        edit(api, project, instructions=f"Rule number {n}.")
        state = api.ask(thread, f"Question {n}. " + "filler " * 100)
        if n == 20:
            ok(compact(api, thread))
        assert blocks(model.requests[-1]) == [f'<project id="{project}" name="Roadmap">\nRule number {n}.\n</project>']
        assert after_the_rules(model.requests[-1]).count("Rule number") == 1

    assert len(model.background_requests) >= 4
    assert "Rule number" not in json.dumps(model.background_requests)
    assert max(map(estimate, model.requests + model.background_requests)) < 4096
    assert block(model, "earlier_conversation") == "<earlier_conversation>\nNOTES\n</earlier_conversation>"
    assert len(state["messages"]) == 80
    seen = json.dumps([model.background_requests, model.last_messages])
    assert all(f"Question {n}." in seen for n in range(40))


def test_on_request_all_but_the_last_turn_is_summarized(api, model):
    thread = api.new_thread()
    for text in ("One", "Two", "Three"):
        api.ask(thread, text)
    model.will_in_background(says("<think>Hm.</think>They said <project>one and two."))
    ok(compact(api, thread))
    state = api.ask(thread, "Four")

    assert [message["content"] for message in model.last_messages[1:]] == [
        "<earlier_conversation>\nThey said &lt;project&gt;one and two.\n</earlier_conversation>",
        *("Three", "Done.", "Four"),
    ]
    assert texts(state)[::2] == ["One", "Two", "Three", "Four"]


def test_a_failed_or_untimely_request_to_compact_changes_nothing(api, model):
    thread = api.new_thread()
    api.ask(thread, "One")
    api.ask(thread, "Two")
    model.will_in_background(says(" "))
    assert "no summary" in ok(compact(api, thread), 409)["detail"]

    hold(api, model, thread)
    assert model.last_messages[1]["content"] == "One"
    assert "still answering" in ok(compact(api, thread), 409)["detail"]


def test_a_long_document_is_read_to_its_end_in_a_small_context(api, model, project, small):
    text = "".join(f"第{n}行：quarterly figures\n" for n in range(400))
    document, slices = api.upload(project, "long.txt", text), []

    def read_on(request):
        if request["messages"][-1]["role"] == "tool":
            slices.append(model.last_result["content"])
            if not model.last_result["truncated"]:
                return says("Read it all.")
        return calls("read_project_document", document_id=document, offset=len("".join(slices)), limit=20000)

    model.otherwise = read_on
    state = api.ask(api.new_thread(project))

    assert "".join(slices) == text
    assert max(map(estimate, model.requests)) < 4096
    assert "removed to save room" in after_the_rules(model.requests[-1])
    assert "removed to save room" not in json.dumps(state)


def test_context_too_long_is_answered_by_compacting_once(api, model):
    thread = api.new_thread()
    api.ask(thread, "Long ago")
    model.will(TOO_LONG)
    assert texts(api.ask(thread, "Now"))[-1] == "Done."
    assert [message["content"] for message in model.last_messages[1:]] == [block(model, "earlier"), "Now"]

    model.requests.clear()
    model.otherwise = TOO_LONG
    assert api.ask(thread)["__error__"]["error"] == "context_too_long"
    assert len(model.requests) == 2


def test_a_read_too_large_for_the_real_context_is_repeated_smaller(api, model, project):
    document = api.upload(project, "long.txt", "word " * 5000)
    read = calls("read_project_document", document_id=document, limit=20000)
    model.will(read, TOO_LONG, read)
    assert texts(api.ask(api.new_thread(project)))[-1] == "Done."

    refused, again, last = map(estimate, model.requests[1:])
    assert again < last < refused * 2 / 3
    assert model.last_result["content"].startswith("word ")


def test_a_message_that_cannot_fit_is_kept_but_never_sent(api, model, project, small):
    thread = api.new_thread(project)
    api.ask(thread, "Before")
    state = api.ask(thread, "word " * 90_000)

    assert "Attach it as a file" in state["__error__"]["message"]
    assert len(texts(state)[-1]) == 450_000
    assert (len(model.requests), model.background_requests) == (1, [])
    assert events(api, thread, api.runs(thread)[0]["run_id"], event_types="context:memory") == []

    assert texts(api.ask(thread, "After"))[-1] == "Done."
    assert len(model.background_requests) <= 4


def test_instructions_that_cannot_fit_are_named_as_the_cause(api, model, small, configure):
    configure(projects={"instructions_max_bytes": 50_000})
    state = api.ask(api.new_thread(api.new_project(instructions="rule " * 9000)))
    assert "instructions" in state["__error__"]["message"]


def test_compaction_goes_on_where_a_failure_left_it(api, model, configure):
    thread = api.new_thread()
    for n in range(8):
        api.ask(thread, f"Question {n}. " + "filler " * 800)
    configure(model={"context_tokens": 4096})
    model.otherwise_in_background = lambda request: Refusal(400) if "Question 5." in str(request) else says("NOTES")
    assert "__error__" in api.ask(thread)

    model.background_requests.clear()
    model.otherwise_in_background = says("NOTES")
    assert texts(retry(api, thread))[-1] == "Done."
    assert "Question 0." not in str(model.background_requests)
    assert "Question 5." in str(model.background_requests)


def test_a_summary_never_lands_in_a_later_thread_of_the_same_id(api, outsider_api, model):
    api.new_thread(thread_id="reused")
    api.ask("reused", "One")
    api.ask("reused", "Two")
    model.will_in_background(says(gate := Gate(), "Private notes"))
    with ThreadPoolExecutor() as pool:
        pool.submit(compact, api, "reused")
        gate.wait_until_reached()
        api.purge_thread("reused")
        outsider_api.new_thread(thread_id="reused")
        gate.open()

    assert Thread.objects.get().summary == ""
