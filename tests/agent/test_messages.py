import json

import pytest

from agent import client
from agent.catalog import Model, model_for
from agent.dialects import Dialect
from agent.services import save_model
from conversations.models import Extraction
from tests import samples
from tests.background import drop_tasks_but, run_tasks
from tests.conversations.talking import texts
from tests.reviews.finishing import reviewed
from tests.reviews.reviewing import TEXAS
from tests.scripted_claude import BOUND_ELSEWHERE, blocks_in, claude, events_of, invalid, thinks, uses
from tests.scripted_model import CUT, Refusal, call, delta

LIST = "list_conversation_files"
REDACTED = {"type": "redacted_thinking", "data": "c2VhbGVk"}


@pytest.fixture
def anthropic(model, staff, monkeypatch):
    monkeypatch.setattr(client, "RETRY_PAUSES", (0, 0))
    save_model(staff, wire="messages")
    model.otherwise, model.otherwise_in_background = claude("Done."), claude('{"facts": []}')
    return model


def kinds(message):
    return [block["type"] for block in message["content"]]


def test_a_connection_to_anthropics_address_speaks_it_unasked():
    saved = Model("main", "main", base_url="https://api.anthropic.com/v1", name="claude-sonnet-5")
    assert Dialect().attempt(saved, client.question("Rules", "Hello")).wire.PATH == "/messages"


def test_thinking_goes_back_in_its_place_during_its_turn_and_never_after(api, anthropic, project, configure):
    configure(model={"api_key": "sk-ant"})
    first = claude(thinks("Let me look."), "Looking.", REDACTED, uses(LIST), thinks(""), uses(LIST, limit=5))
    anthropic.will(first, claude(thinks("Again."), uses(LIST)), claude(thinks("So."), "None."))
    thread = api.new_thread(project)
    state = api.ask(thread, "Any files?")
    assert texts(api.ask(thread, "And now?"))[-1] == "Done."

    assert texts(state)[-1] == "None."
    assert state["messages"][1]["additional_kwargs"]["reasoning_content"].strip() == "Let me look."
    assert [each["args"] for each in state["messages"][1]["tool_calls"]] == [{}, {"limit": 5}]
    _asked, answer, results, again, _result = anthropic.requests[2]["messages"]
    assert kinds(answer) == ["thinking", "text", "redacted_thinking", "tool_use", "thinking", "tool_use"]
    assert (kinds(results), kinds(again)) == (["tool_result"] * 2, ["thinking", "tool_use"])
    assert len(anthropic.requests) == 4
    assert "thinking" not in str([kinds(message) for message in anthropic.last_messages])
    assert anthropic.requests[0]["thinking"] == {"type": "adaptive", "display": "summarized"}
    headers = anthropic.headers[0]
    assert (set(anthropic.paths), headers["x-api-key"], headers["Authorization"]) == ({"/v1/messages"}, "sk-ant", None)


def test_thinking_is_left_out_once_an_earlier_result_has_been_cleared(api, anthropic, project, configure):
    configure(model={"context_tokens": 16_384})
    document = api.upload(project, "long.txt", "The harbour is deep. " * 9000)
    reads = [uses("read_project_document", document_id=document, offset=8000 * n) for n in range(9)]
    anthropic.will(*(claude(thinks("More."), read) for read in reads))

    assert texts(api.ask(api.new_thread(project)))[-1] == "Done."
    sent_back = [len(blocks_in(request, "thinking")) for request in anthropic.requests]
    assert len(sent_back) == 10, "a request was refused"
    assert sent_back[:3] == [0, 1, 2]
    assert max(sent_back) < 9


def test_a_refused_signature_costs_only_that_calls_thinking(api, anthropic, thread):
    anthropic.will(claude(thinks("Hm."), uses(LIST)), invalid(BOUND_ELSEWHERE), claude("None."))
    anthropic.will(claude(thinks("Hm."), uses(LIST)))
    assert [texts(api.ask(thread))[-1] for _ in range(2)] == ["None.", "Done."]
    assert [len(blocks_in(request, "thinking")) for request in anthropic.requests] == [0, 1, 0, 0, 1]


def test_an_older_model_gets_a_thinking_budget_and_its_own_length_limit(api, anthropic, thread):
    def older(request):
        if request["max_tokens"] > 8192:
            return invalid("max_tokens: 32000 > 8192, which is the maximum allowed number of output tokens")
        is_adaptive = request["thinking"]["type"] == "adaptive"
        return invalid("adaptive thinking is not supported on this model") if is_adaptive else claude("Yes.")(request)

    anthropic.otherwise = older
    assert [texts(api.ask(thread))[-1] for _ in range(2)] == ["Yes.", "Yes."]
    assert len(anthropic.requests) == 4
    assert 1024 <= anthropic.requests[-1]["thinking"]["budget_tokens"] < anthropic.requests[-1]["max_tokens"]


def test_it_goes_on_with_another_models_calls_and_the_other_with_its(api, anthropic, second_model, thread):
    repeated = [delta(content=" ", tool_calls=[call(LIST) | {"id": "functions.list:0"}]), delta("tool_calls")]
    second_model.will(repeated, repeated)
    anthropic.will(claude(thinks("Hm."), uses(LIST)))
    for name in ("Other", "scripted", "Other"):
        assert "__error__" not in api.ask(thread, model=name)
    assert len(blocks_in(anthropic.requests[0], "tool_result")) == 2
    assert {key for message in second_model.last_messages for key in message} == {
        *("role", "content", "tool_calls", "tool_call_id")
    }


def test_pictures_take_its_form_and_a_single_question_asks_for_nothing_extra(api, anthropic, thread, configure):
    configure(model={"vision": True, "search_first": True})
    api.add_file(thread, "a.png", samples.png("Hi"))
    anthropic.will(claude(uses("view_conversation_file", name="a.png")))
    assert texts(api.ask(thread, "I drew this.", "a.png"))[-1] == "Done."
    drop_tasks_but("remember")
    run_tasks()

    assert kinds(anthropic.last_messages[-1]) == ["tool_result", "text", "image"]
    source = blocks_in(anthropic.requests[0], "image")[0]["source"]
    assert (source["type"], source["media_type"], source["data"][:4]) == ("base64", "image/jpeg", "/9j/")
    assert Extraction.objects.get().success
    assert anthropic.background_requests[0].keys() == {"model", "max_tokens", "system", "messages", "stream"}


def test_it_answers_a_review_whose_page_shows_the_tokens(api, pages, anthropic, project):
    api.upload(project, "lease.txt", TEXAS)
    anthropic.will(claude(uses("record_answers", answers=[{"column": "Law", "value": "Texas", "quote": TEXAS}])))
    review = reviewed(api, project)

    assert review.values() == {"lease.txt": ("found", "Texas")}
    assert "Tokens: 11 in, 6 of them cached, 7 out" in pages.get(f"/workspace/reviews/{review.id}").text


def test_the_last_request_of_a_run_forbids_calls(anthropic):
    request = client.question("Rules", "Hello") | {"tools": [], "tool_choice": "none"}
    assert client.stream(model_for(), request, seconds=20).content == "Done."
    assert anthropic.requests[0]["tool_choice"] == {"type": "none"}


def test_an_answer_that_is_not_streamed_is_read_with_its_usage(anthropic):
    usage = {"input_tokens": 3, "cache_creation_input_tokens": 20, "cache_read_input_tokens": 100, "output_tokens": 7}
    content = [thinks("Hm.") | {"signature": "s"}, {"type": "text", "text": "Whole."}, uses(LIST, limit=5)]
    anthropic.will_in_background(Refusal(200, body=json.dumps({"content": content, "usage": usage})))
    reply = client.stream(model_for(), client.question("Rules", "Hello"), seconds=20)
    assert (reply.reasoning, reply.content, reply.tool_calls[0].parsed_arguments()) == ("Hm.", "Whole.", {"limit": 5})
    assert (reply.input_tokens, reply.cached_tokens, reply.output_tokens) == (123, 100, 7)


@pytest.mark.parametrize("stop_reason", ["max_tokens", "model_context_window_exceeded"])
def test_an_answer_that_was_cut_off_is_marked(api, anthropic, thread, stop_reason):
    anthropic.will(claude("Half", stop_reason=stop_reason))
    api.ask(thread)
    assert api.runs(thread)[0]["stop_reason"] == "length"


@pytest.mark.parametrize(
    ("reply", "named"),
    [
        ([{"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}], "(529): Overloaded"),
        (invalid("Your credit balance is too low to access the Anthropic API."), "used up"),
        (invalid("prompt is too long: 210000 tokens > 200000 maximum"), "too long"),
        (invalid("model: claude-none", 404, "not_found_error"), "(404): model: claude-none"),
        (claude(stop_reason="refusal"), "content filter"),
        ([*events_of(["Half"])[:4], CUT], "cut"),
    ],
)
def test_its_failures_are_named(api, anthropic, thread, reply, named):
    anthropic.otherwise = reply
    assert named in api.ask(thread)["__error__"]["message"]
    assert set(anthropic.paths) == {"/v1/messages"}
