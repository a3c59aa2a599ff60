import json

import pytest

from agent import client
from tests.conversations.talking import retry, texts
from tests.scripted_model import CUT, Gate, Refusal, delta, says


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(client, "RETRY_PAUSES", (0, 0))


def cause(state):
    return state["__error__"]["message"]


def test_chunks_without_choices_and_a_missing_usage_do_no_harm(api, model, thread):
    model.will(
        [{"choices": []}, {"choices": None}, {}, delta(content="Fi\0ne."), {"choices": [{"finish_reason": "stop"}]}]
    )
    assert texts(api.ask(thread)) == ["Hello", "Fine."]
    assert api.runs(thread)[0]["total_tokens"] == 0


@pytest.mark.parametrize("usage", ["many", [1], 7, {"prompt_tokens": "11", "completion_tokens": {"total": 7}}])
def test_a_malformed_usage_costs_no_answer(api, model, thread, usage):
    model.will([delta("stop", content="Fine.") | {"usage": usage}])
    assert "__error__" not in api.ask(thread)


def test_a_server_that_does_not_stream_is_understood(api, model, thread):
    model.will(Refusal(200, body=json.dumps({"choices": [{"message": {"content": "Whole."}}]})))
    assert texts(api.ask(thread)) == ["Hello", "Whole."]


@pytest.mark.parametrize("reason", ["length", "model_length", "MAX_TOKENS", "model_context_window_exceeded"])
def test_an_answer_cut_by_the_token_limit_is_marked(api, model, thread, reason):
    model.will([delta(reason, content="Half")])
    api.ask(thread)
    assert api.runs(thread)[0]["stop_reason"] == "length"


@pytest.mark.parametrize(
    "failure",
    [
        Refusal(503),
        [CUT],
        [delta("function_call_filter: MALFORMED_FUNCTION_CALL")],
        [{"error": {"message": "Overloaded"}}],
    ],
)
def test_a_passing_failure_is_retried_twice_and_no_more(api, model, thread, failure):
    model.will(failure, failure)
    assert texts(api.ask(thread)) == ["Hello", "Done."]

    model.otherwise = failure
    assert api.ask(thread)["__error__"]["error"] == "model_error"
    assert len(model.requests) == 6


@pytest.mark.parametrize(
    "ending",
    [CUT, delta(), delta("error"), delta("content_filter"), {"error": {"message": "Context size has been exceeded."}}],
    ids=["dropped", "no finish reason", "error", "filter", "overflow"],
)
def test_a_stream_cut_midway_keeps_its_words_and_is_not_repeated(api, model, thread, ending):
    model.will([delta(content="Half"), ending])
    state = api.ask(thread)

    assert (texts(state), state["__error__"]["error"]) == (["Hello", "Half"], "model_error")
    assert state["messages"][-1]["additional_kwargs"] == {"partial": True}
    assert len(model.requests) == 1


@pytest.mark.parametrize(
    ("reply", "named"),
    [
        (Refusal(404, "The model does not exist"), "does not exist"),
        (Refusal(404, body='{"error": "model llama not found"}'), "llama not found"),
        (Refusal(429, "Token limit reached", {"Retry-After": "3600"}), "rate limit was reached (429)"),
        (Refusal(403, "Country not supported"), "does not allow this request, model or region (403)"),
        ([delta("content_filter: PROHIBITED_CONTENT")], "content filter"),
        ([delta("length", reasoning="Hm")], "length limit before it began"),
        (Refusal(400, body='[{"error": {"message": "API key not valid"}}]'), "API key not valid"),
        (Refusal(400, body='{"error": {"message": "Provider error", "metadata": {"raw": "No tools"}}}'), "No tools"),
        (Refusal(200, headers={"Content-Type": "text/html"}, body="<html>"), "Check the base URL"),
        (says(" "), "without giving an answer"),
        (says("x" * 600_000, "x" * 600_000), "million characters"),
    ],
)
def test_a_lasting_failure_names_its_cause_and_can_be_retried(api, model, thread, reply, named):
    model.will(reply)
    assert named in cause(api.ask(thread))
    assert (api.thread(thread)["status"], len(model.requests)) == ("error", 1)

    assert texts(retry(api, thread))[-1] == "Done."
    assert model.requests[1] == model.requests[0]


@pytest.mark.parametrize("in_stream", [False, True])
def test_a_call_that_groq_refuses_is_tried_again_and_then_named(api, model, thread, in_stream):
    error = {"error": {"code": "tool_use_failed", "message": "No match.", "failed_generation": "stream_options"}}
    model.otherwise = [error] if in_stream else Refusal(400, body=json.dumps(error))
    assert cause(api.ask(thread)) == "The model wrote a tool call that its provider refused: No match."
    assert model.requests == [model.requests[0]] * 3


def test_a_proxys_error_page_is_named_by_its_title(api, model, thread):
    model.otherwise = Refusal(502, body="<html><head><title>Bad &amp; slow gateway</title></head><body>…</body></html>")
    assert cause(api.ask(thread)).endswith("(502): Bad & slow gateway")


def test_an_error_under_status_200_is_shown(api, model, thread):
    model.otherwise = Refusal(200, "Out of credit")
    assert "Out of credit" in cause(api.ask(thread))


def test_a_failure_without_words_says_so(api, model, thread):
    model.otherwise = Refusal(520, body=" ")
    assert cause(api.ask(thread)).endswith("(520): no reason given")


def test_an_error_in_place_of_a_whole_answer_keeps_its_code(api, model, thread):
    model.will(Refusal(200, body=json.dumps({"error": {"code": 403, "error": "Forbidden"}})))
    assert cause(api.ask(thread)).endswith("(403): Forbidden")


def test_a_refused_key_is_named_but_never_shown(api, model, thread, configure):
    configure(model={"api_key": "sk-secret"})
    model.will(Refusal(401, "Incorrect API key: sk-secret"))
    state = api.ask(thread)

    assert model.headers[0]["Authorization"] == "Bearer sk-secret"
    assert "refused the API key" in cause(state)
    assert "sk-secret" not in str(state)


def test_a_model_that_is_down_is_named_and_the_message_kept(api, model, thread):
    model.close()
    state = api.ask(thread)
    assert f"127.0.0.1:{model.server.server_port} could not be reached" in cause(state)
    assert texts(state) == ["Hello"]


def test_a_model_that_falls_silent_times_out(api, model, thread, configure):
    configure(model={"timeout_seconds": 1})
    model.will(says(Gate()))
    assert "took too long" in cause(api.ask(thread))
    assert api.runs(thread)[0]["status"] == "timeout"


@pytest.mark.parametrize(
    "refusal",
    [
        Refusal(400, body='{"error": {"message": "Too much.", "code": "context_length_exceeded"}}'),
        Refusal(400, "prompt is too long: 210000 tokens > 200000 maximum"),
        Refusal(400, "The input token count (9) exceeds the maximum number of tokens allowed (8)."),
        Refusal(400, "Please reduce the length of the messages or completion."),
        Refusal(400, "This model's maximum prompt length is 131072"),
        Refusal(400, "Range of input length should be [1, 30720]"),
        Refusal(400, "the request exceeds the available context size"),
        Refusal(400, body='{"error": "The number of tokens to keep is greater than the context length"}'),
        Refusal(400, "The decoder prompt (length 10127) is longer than the maximum model length of 8192."),
        Refusal(400, body='{"error": {"code": "1261", "message": "Prompt exceeds max length"}}'),
        Refusal(400, body='{"error": {"code": "1261", "message": "Prompt 超长"}}'),
        Refusal(429, "Request too large for gpt on tokens per min (TPM): Limit 30000, Requested 41000."),
        [delta("model_context_window_exceeded")],
        Refusal(413),
    ],
)
def test_each_wording_of_an_overflow_is_recognized(api, model, thread, refusal):
    model.otherwise = refusal
    assert api.ask(thread)["__error__"]["error"] == "context_too_long"
