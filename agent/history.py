"""Turns a model's reply into a message of the next request, with the fields that its provider needs back."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from agent.reply import Reply

Message = dict[str, Any]


def calls_of(reply: Reply) -> list[dict[str, Any]]:
    # Invalid JSON arguments are stored as {}, because servers refuse a history that holds them.
    return [
        {"type": "tool_call", "id": call.id, "name": call.name, "args": call.parsed_arguments() or {}}
        for call in reply.tool_calls
    ]


def provider_fields_of(reply: Reply) -> dict[str, Any]:
    """Return the reasoning and signatures, which only the model that made them can use."""
    signatures = {call.id: call.extra_content for call in reply.tool_calls if call.extra_content}
    kept: dict[str, Any] = {"extra_content": signatures, "wants_reasoning_back": reply.wants_reasoning_back}
    kept |= {"reasoning_details": reply.reasoning_details} if reply.tool_calls and reply.reasoning_details else {}
    return kept | ({"output_items": reply.output_items} if reply.output_items else {})


def assistant_message(
    content: str, calls: Sequence[Mapping[str, Any]], reasoning: str, provider_fields: Mapping[str, Any]
) -> Message:
    message: Message = {"role": "assistant", "content": content}
    signatures = provider_fields.get("extra_content", {})
    for call in calls:
        function = {"name": call["name"] or "unnamed", "arguments": json.dumps(call["args"], ensure_ascii=False)}
        signed = {"extra_content": signatures[call["id"]]} if call["id"] in signatures else {}
        message.setdefault("tool_calls", []).append(
            {"id": call["id"], "type": "function", "function": function} | signed
        )
    if provider_fields.get("wants_reasoning_back"):
        message["reasoning_content"] = reasoning
    return message | {
        key: provider_fields[key] for key in ("reasoning_details", "output_items") if provider_fields.get(key)
    }


def text_part(text: str) -> dict[str, Any]:
    return {"type": "text", "text": text}


def picture_part(data_url: str) -> dict[str, Any]:
    return {"type": "image_url", "image_url": {"url": data_url}}
