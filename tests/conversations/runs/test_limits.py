"""A run that uses up its rounds, its time or its context still ends in an answer."""

import json
from concurrent.futures import Future

import pytest

from agent.limits import Limits, Shortage
from tests.conversations.talking import texts
from tests.scripted_model import Gate, Refusal, call, calls, delta, says


def notices(request):
    results = (json.loads(message["content"]) for message in request["messages"] if message["role"] == "tool")
    return [result.get("notice", "") for result in results]


def tireless(request):
    return says("So far: nothing.") if request.get("tool_choice") == "none" else calls("list_conversation_files")


def ran_out_of(state):
    return state["messages"][-1]["additional_kwargs"].get("ran_out_of")


def test_the_model_is_warned_and_its_last_request_must_be_answered(api, model, thread, configure):
    configure(runs={"max_tool_rounds": 8})
    model.otherwise = tireless
    state = api.ask(thread)

    assert (texts(state)[-1], ran_out_of(state), "__error__" in state) == ("So far: nothing.", "rounds", False)
    assert [(run["status"], run["stop_reason"]) for run in api.runs(thread)] == [("success", "tool_limit")]
    *quiet, two_left, one_left, none_left = notices(model.requests[-1])
    assert quiet == [""] * 5
    assert "2 round(s)" in two_left
    assert "Write any file" in one_left
    assert "Answer now" in none_left
    assert "notice" not in json.dumps(state)


def test_each_request_of_a_run_starts_with_the_one_before_it(api, model, thread, configure):
    configure(runs={"max_tool_rounds": 8})
    model.otherwise = tireless
    api.ask(thread)
    for before, after in zip(model.requests, model.requests[1:], strict=False):
        assert after["tools"] == before["tools"]
        assert after["messages"][: len(before["messages"])] == before["messages"]


def test_a_file_written_in_spite_of_the_last_request_is_kept(api, model, thread, configure):
    configure(runs={"max_tool_rounds": 1})
    late = [call("list_conversation_files"), call("write_output_file", 1, name="a.md", content="x")]
    model.will(calls("list_conversation_files"), [delta("tool_calls", tool_calls=late)], says("Here it is."))
    state = api.ask(thread)

    assert (state["artifacts"], texts(state)[-1]) == (["/mnt/user-data/outputs/a.md"], "Here it is.")
    assert "Not run" in texts(state)[-3]
    assert "tools" not in model.requests[-1]


def test_a_model_that_never_stops_calling_still_ends_in_an_answer(api, model, thread, configure):
    configure(runs={"max_tool_rounds": 1})
    model.otherwise = lambda request: calls("list_conversation_files")
    state = api.ask(thread)

    assert (len(model.requests), "__error__" in state, state["messages"][-1]["tool_calls"]) == (3, False, [])
    assert "had not finished" in texts(state)[-1]


def test_so_is_a_file_written_when_no_tool_was_offered(api, model, thread, configure):
    configure(runs={"max_tool_rounds": 1})
    listing = "list_conversation_files"
    model.will(calls(listing), calls(listing), calls("write_output_file", name="a.md", content="x"))
    state = api.ask(thread)

    assert "tools" not in model.requests[-1]
    assert (state["artifacts"], ran_out_of(state)) == (["/mnt/user-data/outputs/a.md"], "rounds")


@pytest.mark.parametrize(("begun", "answer"), [("", "The model had not finished"), ("So far", "So far")])
def test_a_reply_that_outlasts_the_time_ends_in_an_answer(api, model, thread, monkeypatch, begun, answer):
    left = property(lambda limits: [900, 1, 0][len(model.requests)])
    monkeypatch.setattr(Limits, "seconds_left", left)
    model.will(calls("list_conversation_files"), says(begun, Gate()))
    state = api.ask(thread)

    assert [message["type"] for message in state["messages"]] == ["human", "ai", "tool", "ai"]
    assert (texts(state)[-1].startswith(answer), ran_out_of(state)) == (True, "time")
    assert [(run["status"], run["stop_reason"]) for run in api.runs(thread)] == [("success", "time_limit")]


def test_so_does_a_summary_that_outlasts_the_time(api, model, thread, configure, monkeypatch):
    configure(model={"context_tokens": 8192})
    model.will(says("word " * 1800), calls("write_output_file", name="a.md", content="word " * 900))
    model.will_in_background(says(Gate()))
    api.ask(thread)
    left = property(lambda limits: 0 if model.background_requests else [900, 900, 1][len(model.requests)])
    monkeypatch.setattr(Limits, "seconds_left", left)
    state = api.ask(thread)

    assert "Notes so far" in model.background_requests[0]["messages"][-1]["content"]
    assert (state["artifacts"], ran_out_of(state)) == (["/mnt/user-data/outputs/a.md"], "time")


def test_so_does_a_job_that_has_grown_too_long_for_the_server(api, model, thread):
    too_long = Refusal(400, "prompt is too long: 210000 tokens > 200000 maximum")
    model.will(calls("write_output_file", name="a.md", content="x"), too_long, too_long)
    state = api.ask(thread)

    assert (state["artifacts"], ran_out_of(state)) == (["/mnt/user-data/outputs/a.md"], "context")
    assert [(run["status"], run["stop_reason"]) for run in api.runs(thread)] == [("success", "context_limit")]


def test_a_model_that_falls_silent_after_a_result_is_asked_to_answer(api, model, thread):
    model.will(calls("list_conversation_files"), says(" "), says("There are none."))
    state = api.ask(thread)
    assert (texts(state)[-1], ran_out_of(state)) == ("There are none.", None)


def test_as_time_runs_out_the_model_is_warned_and_then_made_to_answer(api, model, thread, monkeypatch):
    monkeypatch.setattr(Limits, "seconds_left", property(lambda limits: [900, 600, 200, 100, 90][len(model.requests)]))
    model.otherwise = tireless
    state = api.ask(thread)

    assert (ran_out_of(state), api.runs(thread)[0]["stop_reason"]) == ("time", "time_limit")
    first, second, third = notices(model.requests[-1])
    assert (first, "200 seconds" in second, "Answer now" in third) == ("", True, True)


@pytest.mark.parametrize(("slowest_reply", "used_up"), [(10, None), (250, Shortage.TIME)])
def test_a_slow_model_has_to_answer_sooner(monkeypatch, slowest_reply, used_up):
    monkeypatch.setattr(Limits, "seconds_left", 450)
    assert Limits(25, deadline=900, stop=Future(), started=0).used_up(1, slowest_reply) == used_up


def test_a_context_full_of_the_models_own_text_ends_in_an_answer(api, model, thread, configure):
    configure(model={"context_tokens": 4096})

    def wordy(request):
        is_last = request.get("tool_choice") == "none"
        return tireless(request) if is_last else [delta(content="word " * 200), *tireless(request)]

    model.otherwise = wordy
    state = api.ask(thread)
    assert (ran_out_of(state), api.runs(thread)[0]["stop_reason"]) == ("context", "context_limit")
    assert len(model.requests) < 10


def test_only_an_answer_that_may_be_unfinished_offers_to_continue(api, pages, model, thread, configure):
    configure(runs={"max_tool_rounds": 8})
    model.will(calls("list_conversation_files"))
    api.ask(thread)
    assert 'value="Continue"' not in pages.get(f"/workspace/chats/{thread}").text

    model.otherwise = tireless
    api.ask(thread)
    assert 'value="Continue"' in pages.get(f"/workspace/chats/{thread}").text
