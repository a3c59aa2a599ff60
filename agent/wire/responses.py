"""OpenAI's Responses API. The provider stores nothing, so we get its reasoning encrypted and send it back."""

from collections.abc import Iterator

from agent.reply import Reply, ToolCall
from agent.wire import Body, ProviderError, count_in, text_of

PATH = "/responses"
TEXT = {"response.output_text.delta", "response.refusal.delta"}
REASONING = {"response.reasoning_summary_text.delta", "response.reasoning_text.delta"}
LAST = {"response.completed", "response.incomplete", "response.failed"}
PASSED_ON = {
    "tool_choice": "tool_choice",
    "max_tokens": "max_output_tokens",
    "prompt_cache_key": "prompt_cache_key",
    "prompt_cache_options": "prompt_cache_options",
}


def input_part(part: Body) -> Body:
    if part["type"] == "image_url":
        return {"type": "input_image", "image_url": part["image_url"]["url"], "detail": "auto"}
    return part | {"type": "input_text"}


def input_of(content: str | list[Body]) -> str | list[Body]:
    return content if isinstance(content, str) else list(map(input_part, content))


def items_of(message: Body) -> Iterator[Body]:
    role, content, calls = message["role"], message["content"], message.get("tool_calls", [])
    stored = message.get("output_items", [])
    stored_call_ids = [item.get("call_id") for item in stored if item.get("type") == "function_call"]
    if role == "tool":
        yield {"type": "function_call_output", "call_id": message["tool_call_id"], "output": input_of(content)}
    elif stored and stored_call_ids == [call["id"] for call in calls]:
        # The items go back unchanged, because each piece of reasoning is tied to the item after it.
        yield from stored
    else:
        if content:
            yield {"role": role, "content": input_of(content)}
        yield from ({"type": "function_call", "call_id": call["id"], **call["function"]} for call in calls)


def body(request: Body) -> Body:
    sent = {
        "model": request["model"],
        "input": [item for message in request["messages"] for item in items_of(message)],
        "stream": True,
        "store": False,
        "include": ["reasoning.encrypted_content"],
    }
    if "tools" in request:
        # Strict mode, this API's default, would make the model fill in every optional argument.
        sent["tools"] = [{"type": "function", **tool["function"], "strict": False} for tool in request["tools"]]
    if "response_format" in request:
        sent["text"] = {"format": request["response_format"]}
    return sent | {theirs: request[ours] for ours, theirs in PASSED_ON.items() if ours in request}


def add(reply: Reply, chunk: Body) -> None:
    kind = chunk.get("type")
    if kind in TEXT:
        reply.content += text_of(chunk.get("delta"))
    elif kind in REASONING:
        reply.reasoning += text_of(chunk.get("delta"))
    elif kind == "response.output_item.done":
        add_item(reply, chunk["item"])
    elif kind in LAST:
        add_whole(reply, chunk["response"])
    elif kind == "error":
        raise ProviderError(chunk)


def add_item(reply: Reply, item: Body) -> None:
    if item.get("type") == "function_call":
        call_id, name, arguments = (text_of(item.get(key)) for key in ("call_id", "name", "arguments"))
        reply.tool_calls.append(ToolCall(call_id, name, arguments))
    reply.output_items.append(item)


def add_whole(reply: Reply, answer: Body) -> None:
    if answer.get("error") or answer.get("status") == "failed":
        raise ProviderError(answer if answer.get("error") else None)
    for item in [] if reply.output_items else answer.get("output") or []:
        add_item(reply, item)
    contents = [item.get("content") for item in reply.output_items if item.get("type") == "message"]
    reply.content = reply.content or "".join(text_of(parts) + text_of(parts, "refusal") for parts in contents)
    reply.input_tokens = count_in(answer.get("usage"), "input_tokens")
    reply.cached_tokens = min(count_in(answer, "usage", "input_tokens_details", "cached_tokens"), reply.input_tokens)
    reply.output_tokens = count_in(answer.get("usage"), "output_tokens")
    reply.finish_reason = "tool_calls" if reply.tool_calls else "stop"
    if answer.get("status") == "incomplete":
        was_filtered = (answer.get("incomplete_details") or {}).get("reason") == "content_filter"
        reply.finish_reason = "content_filter" if was_filtered else "length"
        reply.output_items = []  # The API refuses reasoning that no complete item follows.
