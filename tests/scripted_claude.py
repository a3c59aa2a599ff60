"""Answers in the form of Anthropic's Messages API, and the documented rules by which that API refuses a request."""

import hashlib
import json
import re
from itertools import pairwise

from tests.scripted_model import Refusal, call, call_numbers, calls, outputs, says

FIELDS = {"model", "max_tokens", "messages", "stream", "system", "tools", "tool_choice", "thinking"}
BOUND_ELSEWHERE = "Invalid `signature` in `thinking` block. The block is bound to a different conversation."


def invalid(message, status=400, kind="invalid_request_error"):
    return Refusal(status, body=json.dumps({"type": "error", "error": {"type": kind, "message": message}}))


def signature_after(request, messages):
    """A signature covers the rules, the tools and the messages before it, but not their cache breakpoints."""
    prefix = json.dumps([request.get("system"), request.get("tools"), messages])
    return hashlib.sha256(prefix.replace(', "cache_control": {"type": "ephemeral"}', "").encode()).hexdigest()


def blocks_in(request, kind):
    return [block for message in request["messages"] for block in message["content"] if block["type"] == kind]


def faults_of(request):
    messages = request["messages"]
    if unknown := request.keys() - FIELDS:
        yield f"{unknown}: Extra inputs are not permitted"
    if "max_tokens" not in request:
        yield "max_tokens: Field required"
    if [message["role"] for message in messages] != ["user", "assistant"] * (len(messages) // 2) + ["user"]:
        yield "messages: roles must alternate, and start and end with the user"
    if any(message.keys() != {"role", "content"} or not message["content"] for message in messages):
        yield "messages: each needs a role and content, and nothing else"
    if not all(block["text"].strip() for block in blocks_in(request, "text")):
        yield "messages: text content blocks must contain non-whitespace text"
    ids = [block["id"] for block in blocks_in(request, "tool_use")]
    if len(set(ids)) < len(ids) or not all(re.fullmatch("[a-zA-Z0-9_-]+", each) for each in ids):
        yield "`tool_use` ids must be unique, and match their pattern"
    for answer, following in pairwise(messages):
        asked = [block["id"] for block in answer["content"] if block["type"] == "tool_use"]
        if [block.get("tool_use_id") for block in following["content"][: len(asked)]] != asked:
            yield "`tool_use` ids were found without `tool_result` blocks immediately after"
    if json.dumps(request).count('"cache_control"') > 4:
        yield "A maximum of 4 blocks with cache_control may be provided."
    for at, message in enumerate(messages):
        for block in message["content"]:
            if block["type"] == "thinking" and block["signature"] != signature_after(request, messages[:at]):
                yield BOUND_ELSEWHERE


def thinks(text):
    return {"type": "thinking", "thinking": text}


def uses(tool, /, **arguments):
    return {"type": "tool_use", "id": f"toolu_{next(call_numbers)}", "name": tool, "input": arguments}


def events_of(blocks, signature="signed", stop_reason=None):
    usage = {"input_tokens": 3, "cache_creation_input_tokens": 2, "cache_read_input_tokens": 6, "output_tokens": 1}
    events = [{"type": "message_start", "message": {"content": [], "usage": usage}}, {"type": "ping"}]
    for index, block in enumerate(blocks):
        if isinstance(block, str):
            start, deltas = {"type": "text", "text": ""}, [{"type": "text_delta", "text": block}]
        elif block["type"] == "thinking":
            start = {"type": "thinking", "thinking": "", "signature": ""}
            deltas = [block | {"type": "thinking_delta"}, {"type": "signature_delta", "signature": signature}]
        elif block["type"] == "tool_use":
            start, text = block | {"input": {}}, json.dumps(block["input"]) if block["input"] else ""
            deltas = [{"type": "input_json_delta", "partial_json": part} for part in (text[:5], text[5:])]
        else:
            start, deltas = block, []
        events.append({"type": "content_block_start", "index": index, "content_block": start})
        events += [{"type": "content_block_delta", "index": index, "delta": each} for each in deltas]
        events.append({"type": "content_block_stop", "index": index})
    has_calls = any(event.get("content_block", {}).get("type") == "tool_use" for event in events)
    ending = {"stop_reason": stop_reason or ("tool_use" if has_calls else "end_turn")}
    return [
        *events,
        {"type": "message_delta", "delta": ending, "usage": {"output_tokens": 7}},
        {"type": "message_stop"},
    ]


def claude(*blocks, stop_reason=None):
    """Answers a valid request with these blocks. A string is a text."""

    def reply(request):
        if fault := next(faults_of(request), None):
            return invalid(fault)
        return events_of(blocks, signature_after(request, request["messages"]), stop_reason)

    return reply


def says_on_any_wire(text):
    def reply(request):
        if "input" in request:
            return outputs(text)
        return says(text) if "stream_options" in request else claude(thinks("Now I know."), text)(request)

    return reply


def calls_on_any_wire(tool, /, **arguments):
    def reply(request):
        if "input" in request:
            made = call(tool, **arguments)
            return outputs({"type": "function_call", "call_id": made["id"], **made["function"]})
        if "stream_options" in request:
            return [*calls(tool, **arguments), says()[-1]]
        return claude(thinks("I have to look that up."), uses(tool, **arguments))(request)

    return reply
