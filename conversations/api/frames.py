"""A run as the server-sent events of the LangGraph protocol."""

import json
import re
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import aclosing
from dataclasses import dataclass
from typing import Any

from conversations.api.serializers import ValuesReader
from conversations.models import Event, Run
from conversations.runs.following import follow, from_database
from conversations.runs.messages import Draft, answer_id

BYTES_FOR_STATES_IN_BETWEEN = 2 * 1024 * 1024
WRITING_TOOLS = {"write_output_file", "revise_output_file", "draw_chart", "save_query"}


def frame(event: str, data: object, position: object = None) -> str:
    # The JSON is ASCII, because some clients also end a line at Unicode's line separators.
    return f"event: {event}\ndata: {json.dumps(data)}\n" + (f"id: {position}\n\n" if position else "\n")


def changes_state(event: Event) -> bool:
    """The start of a run counts too if it has no new message, because it takes the old answer out of the line."""
    return event.category == "message" or (event.event_type == Event.Type.START and "again" in event.content)


@dataclass
class Position:
    """How far a client has read: every event up to `seq`, and this much text and this many frames of the next."""

    seq: int = 0
    content: int = 0
    reasoning: int = 0
    frames: int = 0

    def __str__(self) -> str:
        return f"{self.seq}-{self.content}-{self.reasoning}-{self.frames}"

    @classmethod
    def parse(cls, last_event_id: str) -> "Position":
        valid = re.fullmatch(r"\d{1,10}(-\d{1,10}){3}", last_event_id)
        return cls(*map(int, last_event_id.split("-"))) if valid else cls()


class WholeState:
    """The state for the `values` mode, which repeats the whole conversation after every message.

    A long conversation gets only the first and the last state. That loses nothing, as each contains those before it.
    """

    def __init__(self, run: Run, read_values: ValuesReader) -> None:
        self.run = run
        self.read_values = read_values
        self.values: dict[str, Any] = {"messages": []}
        self.size = 0
        self.sent_bytes = 0
        self.client_is_behind = False
        self.to_send: dict[str, Any] | None = None

    async def follow(self, event: Event) -> None:
        is_news = changes_state(event)
        if event.event_type == Event.Type.START or event.content.get("name") in WRITING_TOOLS:
            self.values = await from_database(lambda: self.read_values(self.run, event.seq))
            self.size = len(json.dumps(self.values))
        elif event.category == "message":
            self.values["messages"].append(event.content)
            self.size += len(json.dumps(event.content))
        self.client_is_behind |= is_news
        is_affordable = not self.sent_bytes or self.sent_bytes + self.size <= BYTES_FOR_STATES_IN_BETWEEN
        self.to_send = None
        if self.client_is_behind and (event.ends_run or (is_news and is_affordable)):
            self.to_send = self.values
            self.sent_bytes += self.size
            self.client_is_behind = False


class Frames:
    def __init__(self, run: Run, modes: Sequence[str], at: Position, read_values: ValuesReader) -> None:
        self.run = run
        self.modes = modes
        self.at = at
        self.state = WholeState(run, read_values)

    def source(self, node: str) -> dict[str, str]:
        return {"run_id": self.run.pk, "thread_id": self.run.thread_id, "langgraph_node": node}

    def chunk(self, draft: Draft, calls: Sequence[dict[str, Any]] = (), retracted: int = 0) -> list[Any] | None:
        """Return the part of the draft that the client lacks, or None.

        The first `retracted` characters that the client got as the answer have turned out to be reasoning.
        """
        content, reasoning = draft.content[max(self.at.content - retracted, 0) :], draft.reasoning[self.at.reasoning :]
        self.at.content, self.at.reasoning = (
            max(self.at.content, retracted) + len(content),
            self.at.reasoning + len(reasoning),
        )
        message = {
            "type": "AIMessageChunk",
            "id": answer_id(self.run.pk, draft.seq),
            "content": content,
            "additional_kwargs": {"reasoning_content": reasoning} if reasoning else {},
            "tool_calls": calls,
            "tool_call_chunks": [
                call | {"type": "tool_call_chunk", "index": index, "args": json.dumps(call["args"])}
                for index, call in enumerate(calls)
            ],
        }
        return [message, self.source("model")] if content or reasoning or calls else None

    def of_draft(self, draft: Draft) -> Iterator[str]:
        if "messages-tuple" in self.modes and draft.seq > self.at.seq and (chunk := self.chunk(draft)):
            yield frame("messages", chunk, self.at)

    def payloads(self, event: Event) -> Iterator[tuple[str, object]]:
        """Yield the event's frames. An empty one is yielded as None, so that a Position always counts the same ones."""
        if event.ends_run and "values" in self.modes:
            yield "values", self.state.to_send
        if event.event_type == Event.Type.ERROR:
            yield "error", event.content
        if event.event_type in {Event.Type.AI, Event.Type.TOOL}:
            node = "model" if event.event_type == Event.Type.AI else "tools"
            if "messages-tuple" in self.modes and node == "tools":
                yield "messages", [event.content, self.source(node)]
            elif "messages-tuple" in self.modes:
                whole = Draft(event.seq, event.content["content"], event.extras.get("reasoning_content", ""))
                yield "messages", self.chunk(whole, event.content["tool_calls"], event.metadata.get("retracted", 0))
            if "updates" in self.modes:
                yield "updates", {node: {"messages": [event.content]}}
        if changes_state(event) and "values" in self.modes:
            yield "values", self.state.to_send

    def of_event(self, event: Event) -> Iterator[str]:
        # The context has no frames, and is saved after the first answer has begun, so it must not reset the position.
        if event.seq > self.at.seq and event.event_type != Event.Type.CONTEXT:
            for number, (name, data) in enumerate(self.payloads(event), 1):
                if number > self.at.frames and data is not None:
                    self.at.frames = number
                    yield frame(name, data, self.at)
            self.at = Position(event.seq)

    async def stream(self) -> AsyncIterator[str]:
        yield frame("metadata", {"run_id": self.run.pk, "thread_id": self.run.thread_id})
        async with aclosing(follow(self.run.pk)) as following:
            async for progress in following:
                frames = [": idle\n\n"] if progress.is_idle else []
                for event in progress.events:
                    if "values" in self.modes:
                        await self.state.follow(event)
                    frames += self.of_event(event)
                if text := "".join([*frames, *(self.of_draft(progress.draft) if progress.draft else ())]):
                    yield text
        yield frame("end", None)
