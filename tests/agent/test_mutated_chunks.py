"""Whatever a provider streams becomes an answer that can be stored, or an error that blames the provider."""

import json
from dataclasses import asdict

import pytest

from agent.catalog import Model
from agent.errors import ModelError
from agent.failures import as_model_errors
from agent.reply import Reply
from agent.wire import ProviderError, chat, messages, responses
from tests.mutations import chances, change_json, places
from tests.scripted_claude import events_of, thinks, uses
from tests.scripted_model import call, delta, outputs

MODEL = Model("main", "main", base_url="http://127.0.0.1/v1", name="scripted")


def every_dialect():
    signed = call("read", offset=1) | {"extra_content": {"google": {"thought_signature": "signed"}}}
    return [
        delta(role="assistant", reasoning_content="First"),
        delta(reasoning="then", reasoning_details=[{"type": "reasoning.text", "index": 0, "text": "then"}]),
        delta(reasoning_details=[{"type": "reasoning.text", "index": 0, "text": ".", "signature": "signed"}]),
        delta(content=[{"type": "thinking", "thinking": [{"text": "so"}]}, {"type": "text", "text": "Half \ud83d"}]),
        delta(content="\ude00 and half.", tool_calls=[signed]),
        delta(tool_calls=[{"index": 1, "id": "second", "function": {"name": "search", "arguments": '{"query":'}}]),
        delta("tool_calls", tool_calls=[{"index": 1, "function": {"arguments": '"May"}'}}]),
        {"choices": [], "usage": {"prompt_tokens": 11, "completion_tokens": 7}},
    ]


def every_item():
    thought = {"type": "reasoning", "id": "rs_1", "encrypted_content": "c2ln", "summary": [{"text": "First"}]}
    return outputs(thought, "Looking.", {"type": "function_call", "call_id": "a", "name": "read", "arguments": "{}"})


def every_block():
    return events_of([thinks("First"), {"type": "redacted_thinking", "data": "c2ln"}, "Looking.", uses("read", page=1)])


def assembled(wire, chunks):
    reply = Reply()
    try:
        with as_model_errors(MODEL):
            for chunk in chunks:
                wire.add(reply, chunk)
    except (ModelError, ProviderError):
        return None
    reply.finish()
    return reply


def assert_storable(reply):
    kept = asdict(reply)
    for stored, tool_call in zip(kept["tool_calls"], reply.tool_calls, strict=True):
        stored["index"], stored["parsed"] = None, tool_call.parsed_arguments()
    json.dumps(kept, ensure_ascii=False, allow_nan=False).encode()
    texts = [each for holder, key in places(kept) for each in (key, holder[key]) if isinstance(each, str)]
    assert "\0" not in "".join(texts)
    # A run adds these up in a column of 63 bits.
    assert all(0 <= tokens < 2**50 for tokens in (reply.input_tokens, reply.cached_tokens, reply.output_tokens))


@pytest.mark.parametrize(
    ("wire", "sound_chunks"), [(chat, every_dialect), (responses, every_item), (messages, every_block)]
)
def test_damaged_chunks_give_a_storable_reply_or_a_model_error(wire, sound_chunks):
    refused = set()
    for chance in chances(3000):
        chunks = sound_chunks()
        for _ in range(chance.choice([1, 1, 3])):
            change_json(chunks, chance)
        if reply := assembled(wire, chunks):
            assert_storable(reply)
        refused.add(reply is None)
    assert refused == {True, False}
