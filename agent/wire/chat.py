"""Chat Completions, with what each provider adds to it."""

import json

from agent.history import SIGNED_PREFIX, STARTS_TURN, Message, text_part, without
from agent.reply import Reply, ToolCall, well_formed
from agent.wire import Body, ProviderError, count_in, text_of

PATH = "/chat/completions"
ENDINGS = {
    "length": "model_length max_tokens",
    "context_full": "model_context_window_exceeded",
    "content_filter": "safety recitation blocklist prohibited_content spii sensitive",
    "malformed_call": "function_call_filter malformed_function_call",
    "error": "insufficient_system_resource network_error",
}
# The first is the standard place. The second is DeepSeek's.
CACHED_TOKENS = (("prompt_tokens_details", "cached_tokens"), ("prompt_cache_hit_tokens",))


def as_sent(message: Message) -> Message:
    if thinking := message.get("thinking_part"):
        message = message | {"content": [thinking, *([text_part(message["content"])] if message["content"] else [])]}
    return without(message, "thinking_part", "output_items", SIGNED_PREFIX, STARTS_TURN)


def body(request: Body) -> Body:
    messages = list(map(as_sent, request["messages"]))
    return {"stream": True, "stream_options": {"include_usage": True}, **request, "messages": messages}


def ending(finish_reason: str) -> str:
    """Gemini gives its own cause after a colon, as in "content_filter: RECITATION"."""
    reason = finish_reason.partition(":")[0].strip().lower()
    return next((ours for ours, theirs in ENDINGS.items() if reason in theirs.split()), reason)


def add_usage(reply: Reply, usage: object) -> None:
    cached = max(count_in(usage, *path) for path in CACHED_TOKENS)
    reply.input_tokens = count_in(usage, "prompt_tokens") or reply.input_tokens
    reply.cached_tokens = min(cached or reply.cached_tokens, reply.input_tokens)
    reply.output_tokens = count_in(usage, "completion_tokens") or reply.output_tokens


def add_reasoning(reply: Reply, delta: Body) -> None:
    named = text_of(delta.get("reasoning_content") or delta.get("reasoning"))
    in_parts = text_of(delta.get("content"), "thinking")
    reply.reasoning += named + in_parts
    if named:
        reply.reasoning_field = "reasoning_content" if delta.get("reasoning_content") else "reasoning"
    elif in_parts:
        reply.reasoning_field = "thinking"
    elif isinstance(delta.get("reasoning_content"), str):
        reply.reasoning_field = reply.reasoning_field or "reasoning_content"
    for part in delta["content"] if isinstance(delta.get("content"), list) else []:
        reply.reasoning_signature = text_of(part.get("signature")) or reply.reasoning_signature
    for part in delta.get("reasoning_details") or []:
        add_to_details(reply, part)


def add(reply: Reply, chunk: Body) -> None:
    add_usage(reply, chunk.get("usage"))
    for choice in (chunk.get("choices") or [])[:1]:
        delta = choice.get("delta") or choice.get("message") or {}
        reply.content += text_of(delta.get("content")) + text_of(delta.get("refusal"))
        add_reasoning(reply, delta)
        for part in delta.get("tool_calls") or []:
            add_to_call(reply, part)
        if reason := well_formed(text_of(choice.get("finish_reason"))):
            reply.finish_reason = ending(reason)


def add_whole(reply: Reply, answer: Body) -> None:
    if not answer.get("choices"):
        raise ProviderError({"error": answer["error"]})
    add(reply, answer)
    reply.finish_reason = reply.finish_reason or "stop"


def add_to_details(reply: Reply, part: Body) -> None:
    last = reply.reasoning_details[-1] if reply.reasoning_details else {}
    key = {"reasoning.text": "text", "reasoning.summary": "summary"}.get(part.get("type", ""))
    if key and all(last.get(same) == part.get(same) for same in ("type", "index")):
        whole = text_of(last.get(key)) + text_of(part.get(key))
        last |= {name: value for name, value in part.items() if value} | {key: whole}
    else:
        reply.reasoning_details.append(part)


def starts_another(call: ToolCall, call_id: str, name: str, has_arguments: bool) -> bool:
    """Whether a part that names a tool begins a new call. Some servers repeat the name in every part of one."""
    if name != call.name or (call_id and call.id and call_id != call.id):
        return True
    return has_arguments and call.arguments.endswith("}") and call.parsed_arguments() is not None


def add_to_call(reply: Reply, part: Body) -> None:
    function = part.get("function") or {}
    index = part.get("index")
    call_id = text_of(part.get("id"))
    name, arguments = text_of(function.get("name")), function.get("arguments") or ""
    call = next((call for call in reversed(reply.tool_calls) if index in (None, call.index)), None)
    # Some servers send no index, or the same one for every call. Then only a tool's name marks a new call.
    if call is None or (name and call.name and starts_another(call, call_id, name, bool(arguments))):
        call = ToolCall(index=index)
        reply.tool_calls.append(call)
    call.id, call.name = call.id or call_id, call.name or name
    call.arguments += arguments if isinstance(arguments, str) else json.dumps(arguments)
    call.extra_content = part.get("extra_content") or call.extra_content
