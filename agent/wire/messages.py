"""Anthropic's Messages API. Unlike its OpenAI-compatible endpoint, it caches prompts and returns thinking."""

import json
import re
from collections.abc import Iterator
from itertools import islice

from agent.history import SIGNED_PREFIX, STARTS_TURN, Message, parts_of, text_part
from agent.reply import Reply, ToolCall, well_formed
from agent.wire import Body, ProviderError, count_in, text_of

PATH = "/messages"
ENDINGS = {
    "end_turn": "stop",
    "tool_use": "tool_calls",
    "max_tokens": "length",
    "model_context_window_exceeded": "context_full",
    "refusal": "content_filter",
}
# Newer models leave the text of their thinking out unless they are asked for it.
THINKING = {"type": "adaptive", "display": "summarized"}
INPUT_COUNTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


def content_blocks(content: str | list[Body]) -> Iterator[Body]:
    for part in parts_of(content):
        if part["type"] == "image_url":
            media_type, _, data = part["image_url"]["url"].removeprefix("data:").partition(";base64,")
            yield {"type": "image", "source": {"type": "base64", "media_type": media_type, "data": data}}
        elif part["text"].strip():  # The API refuses a blank text.
            yield part


def answer_blocks(message: Message, call_ids: dict[str, str]) -> Iterator[Body]:
    calls = (
        {
            "type": "tool_use",
            "id": call_ids[call["id"]],
            "name": call["function"]["name"],
            "input": json.loads(call["function"]["arguments"]),
        }
        for call in message.get("tool_calls", [])
    )
    # Thinking must go back unchanged, and in its place among the texts and the calls.
    for block in message["output_items"] if SIGNED_PREFIX in message else [text_part(message["content"])]:
        if block["type"] == "tool_use":
            yield from islice(calls, 1)
        elif block["type"] == "text":
            yield from content_blocks(block["text"])
        elif block.get("signature") or block["type"] == "redacted_thinking":
            yield block
    yield from calls


def result_block(message: Message, call_id: str) -> Body:
    [part] = parts_of(message["content"])
    marker = {"cache_control": part["cache_control"]} if "cache_control" in part else {}
    return {"type": "tool_result", "tool_use_id": call_id, "content": part["text"], **marker}


def conversation(messages: list[Message]) -> list[Body]:
    """Tool results are part of the user's message, and messages of one role in a row become one."""
    sent: list[Body] = []
    call_ids: dict[str, str] = {}
    for position, message in enumerate(messages):
        if message["role"] == "assistant":
            for number, call in enumerate(message.get("tool_calls", [])):
                # Other models repeat their ids, or use characters that this API refuses.
                is_usable = call["id"] not in call_ids and re.fullmatch(r"[\w-]+", call["id"], re.ASCII)
                call_ids[call["id"]] = call["id"] if is_usable else f"call_{position}_{number}"
            role, blocks = "assistant", list(answer_blocks(message, call_ids))
        elif message["role"] == "tool":
            role, blocks = "user", [result_block(message, call_ids[message["tool_call_id"]])]
        else:
            role, blocks = "user", list(content_blocks(message["content"]))
        if sent and sent[-1]["role"] == role:
            sent[-1]["content"] += blocks
        elif blocks:
            sent.append({"role": role, "content": blocks})
    return sent


def body(request: Body) -> Body:
    """The API has no JSON mode without a schema, and its newer models refuse a temperature."""
    rules = [message for message in request["messages"] if message["role"] == "system"]
    sent = {
        "model": request["model"],
        "max_tokens": request["max_tokens"],
        "messages": conversation(request["messages"][len(rules) :]),
        "stream": True,
    }
    if rules:
        sent["system"] = [block for message in rules for block in content_blocks(message["content"])]
    if "tools" in request:
        sent["tools"] = [
            {"name": function["name"], "description": function["description"], "input_schema": function["parameters"]}
            for function in (tool["function"] for tool in request["tools"])
        ]
    if "tool_choice" in request:
        sent["tool_choice"] = {"type": request["tool_choice"]}
    if any(message.get(STARTS_TURN) for message in request["messages"]):
        sent["thinking"] = THINKING
    return sent


def add_usage(reply: Reply, usage: object) -> None:
    """`input_tokens` counts only what follows the last breakpoint. The last event may repeat it without the rest."""
    reply.input_tokens = max(sum(count_in(usage, key) for key in INPUT_COUNTS), reply.input_tokens)
    reply.cached_tokens = count_in(usage, "cache_read_input_tokens") or reply.cached_tokens
    reply.output_tokens = count_in(usage, "output_tokens") or reply.output_tokens


def add_block(reply: Reply, block: Body) -> None:
    kind = text_of(block.get("type"))
    if kind == "tool_use":
        arguments = json.dumps(block["input"], ensure_ascii=False) if block.get("input") else ""
        name, index = text_of(block.get("name")), len(reply.output_items)
        reply.tool_calls.append(ToolCall(text_of(block.get("id")), name, arguments, index=index))
    elif kind == "thinking" and reply.reasoning:
        reply.reasoning += "\n\n"
    fields = {"text": ["text"], "thinking": ["thinking", "signature"], "redacted_thinking": ["data"]}.get(kind, [])
    reply.output_items.append({"type": kind} | dict.fromkeys(fields, ""))
    extend_block(reply, reply.output_items[-1], block)


def extend_block(reply: Reply, block: Body, delta: Body) -> None:
    for key in block.keys() - {"type"}:
        block[key] += text_of(delta.get(key))
    reply.content += text_of(delta.get("text"))
    reply.reasoning += text_of(delta.get("thinking"))


def add_ending(reply: Reply, stop_reason: object) -> None:
    if reason := well_formed(text_of(stop_reason)):
        reply.finish_reason = ENDINGS.get(reason, reason)
        if not any(block["type"].endswith("thinking") for block in reply.output_items):
            reply.output_items = []  # Without thinking, the text and the calls say it all.


def add(reply: Reply, chunk: Body) -> None:
    kind = chunk.get("type")
    if kind == "message_start":
        add_usage(reply, chunk["message"].get("usage"))
    elif kind == "content_block_start":
        add_block(reply, chunk["content_block"])
    elif kind == "content_block_delta":
        extend_block(reply, reply.output_items[chunk["index"]], chunk["delta"])
        for call in reply.tool_calls:
            call.arguments += text_of(chunk["delta"].get("partial_json")) if call.index == chunk["index"] else ""
    elif kind == "message_delta":
        add_usage(reply, chunk.get("usage"))
        add_ending(reply, chunk["delta"].get("stop_reason"))


def add_whole(reply: Reply, answer: Body) -> None:
    if answer.get("error"):
        raise ProviderError(answer)
    for block in answer["content"]:
        add_block(reply, block)
    add_usage(reply, answer.get("usage"))
    add_ending(reply, answer.get("stop_reason") or "end_turn")
