"""The stored form of each kind of message."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from agent import history
from agent.reply import Reply, well_formed
from conversations.models import Event, ThreadFile, new_uuid


@dataclass(frozen=True)
class Draft:
    """An answer that is still arriving, and the place in the journal that it will take."""

    seq: int
    content: str = ""
    reasoning: str = ""
    model_name: str = ""
    # The model was given these places with the question.
    passages: Sequence[dict[str, Any]] = ()
    # While the run waits out a rate limit, this is the timestamp of the next try.
    waiting_until: float | None = None

    def without_broken_characters(self) -> "Draft":
        # The second half of a surrogate pair may be in the next chunk.
        content, reasoning = (
            well_formed(text[:-1] if "\ud800" <= text[-1:] <= "\udbff" else text)
            for text in (self.content, self.reasoning)
        )
        return replace(self, content=content, reasoning=reasoning)


def answer_id(run_id: str | None, seq: int) -> str:
    return f"{run_id}-{seq}"


def human(text: str, files: Sequence[ThreadFile], message_id: str | None = None) -> Event:
    attached = [{"filename": file.name, "size": file.size_bytes, "path": file.virtual_path} for file in files]
    extras = {"files": attached} if attached else {}
    content = {"type": "human", "id": message_id or new_uuid(), "content": text, "additional_kwargs": extras}
    return Event(event_type=Event.Type.HUMAN, category="message", content=content)


def usage_of(reply: Reply) -> dict[str, Any]:
    return {
        "input_tokens": reply.input_tokens,
        "output_tokens": reply.output_tokens,
        "total_tokens": reply.input_tokens + reply.output_tokens,
        "input_token_details": {"cache_read": reply.cached_tokens},
    }


def ai(reply: Reply, model_name: str = "", endpoint: str | None = None, **extras: Any) -> Event:
    """The message gets its id when it enters the journal."""
    extras |= {"reasoning_content": reply.reasoning}
    content = {
        "type": "ai",
        "content": reply.content,
        "additional_kwargs": {key: value for key, value in extras.items() if value or key == "search_results"},
        "response_metadata": {"finish_reason": reply.finish_reason}
        | ({"model_name": model_name} if model_name else {}),
        "tool_calls": history.calls_of(reply),
    }
    if reply.input_tokens or reply.output_tokens:
        content["usage_metadata"] = usage_of(reply)
    metadata = {"endpoint": endpoint} | history.provider_fields_of(reply)
    metadata |= {"retracted": reply.retracted} if reply.retracted else {}
    return Event(event_type=Event.Type.AI, category="message", content=content, metadata=metadata)


def unfinished(draft: Draft) -> Event:
    return ai(Reply(draft.content, draft.reasoning), draft.model_name, partial=True, passages=list(draft.passages))


def tool_result(call_id: str, name: str, result: str) -> Event:
    status = "error" if result.startswith('{"error"') else "success"
    content = {"type": "tool", "id": new_uuid(), "name": name, "tool_call_id": call_id, "status": status}
    return Event(event_type=Event.Type.TOOL, category="message", content=content | {"content": result})


def missing_results(events: Sequence[Event]) -> list[Event]:
    """Return a result for each call that was never run. Providers refuse a history in which one is missing."""
    owed: dict[str, str] = {}
    for event in events:
        if event.event_type == Event.Type.AI:
            owed = {call["id"]: call["name"] for call in event.content["tool_calls"]}
        elif event.event_type == Event.Type.TOOL:
            owed.pop(event.content["tool_call_id"], None)
    result = json.dumps({"error": "The run ended before this call was made."})
    return [tool_result(call_id, name, result) for call_id, name in owed.items()]
