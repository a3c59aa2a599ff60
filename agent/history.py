"""Turns a model's reply into a message of the next request, with the fields that its provider needs back."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from agent.reply import Reply

Message = dict[str, Any]

# A message has the form of Chat Completions, plus these two keys, which no provider gets.
# The first is true on a turn's first message. It tells a chat from a single question, and places the cache breakpoints.
STARTS_TURN = "starts_turn"
# The second holds the hash of the request that Claude's thinking belongs to.
SIGNED_PREFIX = "signed_prefix"
SEALED_FIELDS = ("reasoning_details", "output_items", SIGNED_PREFIX)


def without(fields: Mapping[str, Any], *keys: str) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if key not in keys}


def without_thinking(message: Message) -> Message:
    return without(message, *SEALED_FIELDS)


def calls_of(reply: Reply) -> list[dict[str, Any]]:
    # Invalid JSON arguments are stored as {}, because servers refuse a history that holds them.
    return [
        {"type": "tool_call", "id": call.id, "name": call.name, "args": call.parsed_arguments() or {}}
        for call in reply.tool_calls
    ]


def provider_fields_of(reply: Reply) -> dict[str, Any]:
    """Return the reasoning and signatures, which only the model that made them can use."""
    fields = {
        "extra_content": {call.id: call.extra_content for call in reply.tool_calls if call.extra_content},
        "reasoning_field": reply.reasoning_field,
        "reasoning_signature": reply.reasoning_signature,
        "reasoning_details": reply.tool_calls and reply.reasoning_details,
        "output_items": reply.output_items,
        SIGNED_PREFIX: (reply.reasoning_details or reply.output_items) and reply.signed_prefix,
    }
    if reply.signed_prefix and not reply.tool_calls:
        fields = without_thinking(fields)  # The turn is over.
    return {key: value for key, value in fields.items() if value}


def reasoning_to_send(reasoning: str, provider_fields: Mapping[str, Any], *, is_current: bool) -> Message:
    """Each server reads reasoning under the name that it gave it."""
    name = provider_fields.get("reasoning_field")
    # Answers that earlier releases stored have the second field instead.
    if name == "reasoning_content" or provider_fields.get("wants_reasoning_back"):
        return {"reasoning_content": reasoning}  # DeepSeek wants it even when it is empty.
    if name == "thinking" and reasoning:
        part = {"type": "thinking", "thinking": [text_part(reasoning)], "closed": True}
        signature = provider_fields.get("reasoning_signature")
        return {"thinking_part": part | ({"signature": signature} if signature else {})}
    # Chat templates use only the current turn's. OpenRouter's details hold the same text.
    if name == "reasoning" and reasoning and is_current and not provider_fields.get("reasoning_details"):
        return {name: reasoning}
    return {}


def assistant_message(
    content: str,
    calls: Sequence[Mapping[str, Any]],
    reasoning: str,
    provider_fields: Mapping[str, Any],
    *,
    is_current: bool = True,
) -> Message:
    """`is_current` says whether the message belongs to the turn that is being answered."""
    message: Message = {"role": "assistant", "content": content}
    signatures = provider_fields.get("extra_content", {})
    for call in calls:
        function = {"name": call["name"] or "unnamed", "arguments": json.dumps(call["args"], ensure_ascii=False)}
        signed = {"extra_content": signatures[call["id"]]} if call["id"] in signatures else {}
        message.setdefault("tool_calls", []).append(
            {"id": call["id"], "type": "function", "function": function} | signed
        )
    message |= reasoning_to_send(reasoning, provider_fields, is_current=is_current)
    message |= {key: provider_fields[key] for key in SEALED_FIELDS if provider_fields.get(key)}
    return without_thinking(message) if SIGNED_PREFIX in message and not is_current else message


def starting_a_turn(messages: Sequence[Message]) -> list[Message]:
    return [message | {STARTS_TURN: True} for message in messages[:1]] + list(messages[1:])


def text_part(text: str) -> dict[str, Any]:
    return {"type": "text", "text": text}


def picture_part(data_url: str) -> dict[str, Any]:
    return {"type": "image_url", "image_url": {"url": data_url}}


def parts_of(content: str | list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [text_part(content)] if isinstance(content, str) else content
