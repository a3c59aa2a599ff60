import pytest

from agent.history import assistant_message
from tests.scripted_model import Refusal, call, calls, delta, says

LIST = "list_conversation_files"


def first_answer(model):
    return model.last_messages[2]


@pytest.mark.parametrize("pieces", [["Let me ", "look."], [""]])
def test_reasoning_content_is_kept_apart_and_sent_back_in_later_turns(api, model, pieces):
    model.will([*(delta(reasoning_content=piece) for piece in pieces), *calls(LIST)])
    thread = api.new_thread()
    shown = api.ask(thread)["messages"][1]
    api.ask(thread)

    assert (shown["content"], shown["additional_kwargs"].get("reasoning_content", "")) == ("", "".join(pieces))
    assert [request["messages"][2]["reasoning_content"] for request in model.requests[1:]] == ["".join(pieces)] * 2


def test_ollamas_reasoning_goes_back_under_its_name_until_the_turn_ends(api, model, thread):
    model.will([delta(reasoning="Hm."), *calls(LIST)])
    shown = api.ask(thread)["messages"][1]
    api.ask(thread)

    assert shown["additional_kwargs"] == {"reasoning_content": "Hm."}
    assert [request["messages"][2].get("reasoning") for request in model.requests[1:]] == ["Hm.", None]


def test_a_server_that_refuses_its_own_reasoning_gets_none(api, model, thread):
    model.will([delta(reasoning="Hm."), *calls(LIST)], Refusal(400, "messages.2: property 'reasoning' is unsupported"))
    assert "__error__" not in api.ask(thread)
    assert first_answer(model).keys() == {"role", "content", "tool_calls"}


def test_mistrals_thinking_goes_back_as_a_part(api, model, thread):
    thinking = {"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}], "signature": "s"}
    model.will([delta(content=[thinking]), delta("stop", content=[{"type": "text", "text": "Yes."}])])
    shown = api.ask(thread)["messages"][1]
    api.ask(thread)

    assert (shown["content"], shown["additional_kwargs"]) == ("Yes.", {"reasoning_content": "Hm."})
    parts = [thinking | {"closed": True}, {"type": "text", "text": "Yes."}]
    assert first_answer(model) == {"role": "assistant", "content": parts}


def test_reasoning_that_an_earlier_release_stored_still_goes_back():
    assert assistant_message("Yes.", [], "Hm.", {"wants_reasoning_back": True})["reasoning_content"] == "Hm."


def test_a_signed_call_without_index_that_ends_in_stop_is_run_and_signed_back(api, model):
    signed = call(LIST) | {"extra_content": {"google": {"thought_signature": "c2ln"}}}
    del signed["index"]
    model.will([delta("stop", tool_calls=[signed])])
    api.ask(api.new_thread())

    assert first_answer(model)["tool_calls"] == [signed]
    assert model.last_result["total"] == 0


def test_reasoning_details_are_joined_and_sent_back(api, model):
    text, sealed = {"type": "reasoning.text", "index": 0}, {"type": "reasoning.encrypted", "data": "c2ln", "index": 1}
    parts = [text | {"text": "Let me ", "signature": None}, text | {"text": "look."}, text | {"signature": "s"}, sealed]
    model.will([*(delta(reasoning_details=[part]) for part in parts), *calls(LIST)])
    api.ask(api.new_thread())

    assert first_answer(model)["reasoning_details"] == [text | {"text": "Let me look.", "signature": "s"}, sealed]


def test_another_model_gets_none_of_it(api, model, configure):
    extras = {"reasoning_content": "Hm.", "reasoning_details": [{"type": "reasoning.encrypted"}]}
    model.will([delta("stop", tool_calls=[call(LIST) | {"extra_content": {"google": 1}}], **extras)], says("Done."))
    thread = api.new_thread()
    api.ask(thread)
    configure(model={"name": "another"})
    api.ask(thread)

    assert set(first_answer(model)) == {"role", "content", "tool_calls"}
    assert set(first_answer(model)["tool_calls"][0]) == {"id", "type", "function"}


def test_what_precedes_a_lone_closing_tag_is_reasoning(api, model):
    model.will(says("They greet me.", "\n</th", "ink>\n\nHello."))
    thread = api.new_thread()
    shown = api.ask(thread)["messages"][1]
    api.ask(thread)

    assert (shown["content"], shown["additional_kwargs"]) == ("Hello.", {"reasoning_content": "They greet me."})
    assert first_answer(model) == {"role": "assistant", "content": "Hello."}


@pytest.mark.parametrize(
    "answer",
    [
        "End it with `</think>` there.",
        "```\n</think>\n```",
        "Put <think> and </think>.",
        "It ends with the </think> tag.",
    ],
)
def test_an_answer_about_that_tag_stays_whole(api, model, answer):
    model.will(says(answer))
    assert api.ask(api.new_thread())["messages"][1]["content"] == answer
