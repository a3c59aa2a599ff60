import json

import pytest

from agent import client
from agent.catalog import model_for
from agent.services import save_model
from tests import samples
from tests.background import drop_tasks_but, run_tasks
from tests.conversations.talking import texts
from tests.scripted_model import CUT, Refusal, calls, outputs, says

NO_TOOLS_HERE = Refusal(
    400,
    "Function tools with reasoning_effort are not supported for gpt-6 in /v1/chat/completions. "
    "To use function tools, use /v1/responses or set reasoning_effort to 'none'.",
)
THOUGHT = {"type": "reasoning", "id": "rs_1", "encrypted_content": "c2ln", "summary": [{"text": "Let me look."}]}
CALL = {
    "type": "function_call",
    "id": "fc_1",
    "call_id": "call_1",
    "name": "list_conversation_files",
    "arguments": "{}",
}


@pytest.fixture
def responder(model, staff):
    save_model(staff, wire="responses")
    model.has_responses, model.otherwise = True, outputs("Done.")
    return model


def test_the_refusal_leads_to_responses_with_nothing_stored_and_the_reasoning_sent_back(api, model, thread):
    model.has_responses = True
    model.will(NO_TOOLS_HERE, outputs(THOUGHT, CALL), outputs("None."), outputs("Still none."))
    state = api.ask(thread, "Any files?")
    api.ask(thread, "And now?")

    assert model.paths == ["/v1/chat/completions", *["/v1/responses"] * 3]
    assert texts(state)[-1] == "None."
    assert state["messages"][1]["additional_kwargs"] == {"reasoning_content": "Let me look."}
    assert api.runs(thread)[-1]["total_tokens"] == 36
    last = model.requests[-1]
    assert (last["store"], last["include"]) == (False, ["reasoning.encrypted_content"])
    assert last["tools"][0].keys() == {"type", "name", "description", "parameters", "strict"}
    _rules, _asked, thought, call, result, answer, _again = last["input"]
    assert (thought, call, answer["phase"]) == (THOUGHT, CALL, "final_answer")
    assert (result["type"], result["call_id"], json.loads(result["output"])["total"]) == (
        "function_call_output",
        "call_1",
        0,
    )


def test_without_responses_the_refusal_is_obeyed(api, model, thread):
    model.otherwise = lambda request: says("Done.") if request.get("reasoning_effort") == "none" else NO_TOOLS_HERE
    assert texts(api.ask(thread))[-1] == texts(api.ask(thread))[-1] == "Done."
    assert model.paths == ["/v1/chat/completions", "/v1/responses", "/v1/chat/completions", "/v1/chat/completions"]


def test_a_chat_goes_from_one_wire_format_to_the_other_and_back(api, responder, second_model, thread):
    second_model.will(calls("list_conversation_files"))
    responder.will(outputs(THOUGHT, "Sealed."))
    for name in ("Other", "scripted", "Other"):
        assert "__error__" not in api.ask(thread, model=name)

    call, result = responder.requests[0]["input"][2:4]
    assert (call["name"], call["call_id"]) == ("list_conversation_files", result["call_id"])
    assert second_model.last_messages[-2] == {"role": "assistant", "content": "Sealed."}


def test_pictures_and_json_mode_take_its_form(api, responder, thread, configure):
    configure(model={"vision": True})
    responder.otherwise_in_background = outputs('{"facts": []}')
    api.add_file(thread, "a.png", samples.png("Hi"))
    api.ask(thread, "I drew this.", "a.png")
    drop_tasks_but("remember")
    run_tasks()

    parts = responder.requests[0]["input"][-1]["content"]
    assert [part["type"] for part in parts] == ["input_text", "input_image", "input_text"]
    assert parts[1]["image_url"].startswith("data:image/jpeg;base64,")
    assert responder.background_requests[0]["text"] == {"format": {"type": "json_object"}}


def test_reasoning_sealed_for_another_key_is_left_out(api, responder, thread):
    refusal = Refusal(400, body='{"error": {"code": "invalid_encrypted_content"}}')
    responder.will(outputs(THOUGHT, "First."))
    responder.otherwise = lambda request: refusal if THOUGHT in request["input"] else outputs("Second.")
    api.ask(thread)
    assert texts(api.ask(thread))[-1] == "Second."


def test_an_incomplete_answer_is_marked(api, responder, thread):
    responder.will(outputs("Half", status="incomplete", incomplete_details={"reason": "max_output_tokens"}))
    assert texts(api.ask(thread))[-1] == "Half"
    assert api.runs(thread)[0]["stop_reason"] == "length"


@pytest.mark.parametrize(
    ("reply", "named"),
    [
        (outputs(status="failed", error={"code": "context_length_exceeded", "message": "No."}), "too long"),
        ([{"type": "error", "code": "insufficient_quota", "message": "Pay."}], "used up"),
        (outputs(status="incomplete", incomplete_details={"reason": "content_filter"}), "content filter"),
        ([*outputs("Half")[:2], CUT], "cut"),
        (outputs(status="failed", error={"code": "invalid_prompt", "message": "Flagged."}), "content of the request"),
        (Refusal(200, body='{"error": {"code": 403, "error": "Forbidden"}}'), "(403): Forbidden"),
    ],
)
def test_its_failures_are_named(api, responder, thread, reply, named):
    responder.otherwise = reply
    assert named in api.ask(thread)["__error__"]["message"]


def test_azures_rate_limit_inside_a_stream_is_waited_out(responder):
    failed = "".join(f"data: {json.dumps(event)}\n\n" for event in outputs(status="failed", error=None))
    responder.will_in_background(
        Refusal(200, headers={"Content-Type": "text/event-stream", "Retry-After": "1"}, body=failed), outputs("Done.")
    )
    waits = []
    reply = client.stream(model_for(), client.question("Rules", "Hello"), seconds=20, on_wait=waits.append)
    assert (reply.content, waits) == ("Done.", [1, 0])
