import re
from itertools import pairwise

import pytest

from conversations.models import Extraction
from tests.background import run_tasks
from tests.conversations.talking import roles, texts
from tests.scripted_model import Refusal, calls, says


def answers(request):
    return [message for message in request["messages"] if message["role"] == "assistant"]


def ids_are_short(request):
    called = [call["id"] for message in answers(request) for call in message.get("tool_calls", [])]
    answered = [message["tool_call_id"] for message in request["messages"] if message["role"] == "tool"]
    return called == answered and all(re.fullmatch("[a-zA-Z0-9]{9}", each) for each in called)


@pytest.mark.parametrize(
    ("refusal", "accepts"),
    [
        (Refusal(422, "Extra inputs are not permitted: stream_options"), lambda r: "stream_options" not in r),
        (Refusal(500, "Conversation roles must alternate"), lambda r: ("user", "user") not in pairwise(roles(r))),
        (
            Refusal(400, "Unexpected role 'user' after role 'tool'"),
            lambda r: ("tool", "user") not in pairwise(roles(r)),
        ),
        (Refusal(400, "Tool call id was call_1 but must be a-z, A-Z, 0-9, with a length of 9."), ids_are_short),
        (
            Refusal(400, "The `reasoning_content` in the thinking mode must be passed back to the API."),
            lambda r: all("reasoning_content" in message for message in answers(r)),
        ),
        (
            Refusal(400, "messages: text content blocks must be non-empty"),
            lambda r: all(message["content"] != "" for message in answers(r)),
        ),
        (Refusal(400, "Invalid 'messages[2].tool_calls[0].id': string too long."), ids_are_short),
        (Refusal(400, "messages.1.content.0: `tool_use` ids must be unique"), ids_are_short),
        (
            Refusal(400, "Function call is missing a thought_signature in functionCall parts."),
            lambda r: "extra_content" in answers(r)[0]["tool_calls"][0],
        ),
    ],
    ids=lambda value: getattr(value, "message", "")[:30],
)
def test_a_refused_request_is_rewritten_and_the_lesson_kept(api, model, project, refusal, accepts):
    thread = api.new_thread(project)
    model.will(calls("list_project_documents"), Refusal(400))
    api.ask(thread, "First")
    model.requests.clear()
    model.otherwise = lambda request: says("Done.") if accepts(request) else refusal

    assert texts(api.ask(thread, "Second"))[-1] == texts(api.ask(thread, "Third"))[-1] == "Done."
    assert [accepts(request) for request in model.requests] == [False, True, True]
    said = " ".join(message["content"] for message in model.last_messages if message["role"] == "user")
    assert re.findall("First|Second|<project|Third", said) == ["First", "Second", "<project", "Third"]


def test_a_rewrite_that_does_not_help_is_tried_once(api, model):
    model.otherwise = Refusal(400, "stream_options")
    assert "stream_options" in api.ask(api.new_thread())["__error__"]["message"]
    assert len(model.requests) == 2


@pytest.mark.parametrize("in_stream", [False, True])
def test_memory_is_asked_for_without_json_mode_where_thinking_forbids_it(api, model, in_stream):
    said = "Json mode response is not supported when enable_thinking is true"
    refusal = [{"error": {"message": said}}] if in_stream else Refusal(400, said)
    model.otherwise_in_background = lambda request: refusal if "response_format" in request else says('{"facts": []}')
    api.ask(api.new_thread(), "I keep bees.")
    run_tasks()

    assert Extraction.objects.get().success
    # Qwen and OpenAI allow JSON mode only if a message asks for JSON.
    assert "JSON" in model.background_requests[0]["messages"][0]["content"]
