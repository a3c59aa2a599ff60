"""Builds the messages of one model request from the stored messages and the pinned blocks."""

from collections.abc import Sequence

from agent.history import Message, assistant_message, starting_a_turn
from conversations.context.blocks import format_size
from conversations.context.pictures import pictures_in
from conversations.context.rules import Abilities, rules_for
from conversations.models import Event
from core.escaping import neutralize, neutralize_json, one_line


def user_text(event: Event, abilities: Abilities, *, current: bool) -> str:
    text, files = neutralize(event.content["content"]), event.extras.get("files")
    if not files:
        return text
    if not current:
        return f"[Attached: {', '.join(one_line(file['filename']) for file in files)}]\n\n{text}"
    lines = [f"- {one_line(file['filename'])} ({format_size(file['size'])})" for file in files]
    shown = len(pictures_in(event)) if abilities.vision else 0
    if abilities.tools and shown < len(files):
        lines.append("Read them with read_conversation_file.")
    return "\n".join(["<current_uploads>", *lines, "</current_uploads>", "", text])


def is_for_the_model(event: Event, following: Event | None) -> bool:
    if event.event_type != Event.Type.AI:
        return True
    if event.extras.get("partial"):
        # A retried answer starts afresh; one that the user replied to is part of the conversation.
        return bool(event.content["content"].strip() and following and following.event_type == Event.Type.HUMAN)
    return "search_results" not in event.extras


def starts_a_turn(event: Event, before: Event | None) -> bool:
    """Messages that the user sent together are one turn."""
    is_sent_with_it = before and before.event_type == Event.Type.HUMAN and before.run_id == event.run_id
    return event.event_type == Event.Type.HUMAN and not is_sent_with_it


def as_message(event: Event, abilities: Abilities, *, current: bool) -> Message | None:
    """Without tools, the calls and results of earlier models are left out, as the server would refuse them too."""
    stored = event.content
    shown = {"pictures": pictures} if abilities.vision and (pictures := pictures_in(event)) else {}
    if event.event_type == Event.Type.HUMAN:
        return {"role": "user", "content": user_text(event, abilities, current=current), **shown}
    if event.event_type == Event.Type.TOOL:
        result = {"role": "tool", "tool_call_id": stored["tool_call_id"], "content": neutralize_json(stored["content"])}
        return result | shown if abilities.tools else None
    if stored["tool_calls"] and not abilities.tools:
        return None
    reasoning = event.extras.get("reasoning_content", "")
    return assistant_message(stored["content"], stored["tool_calls"], reasoning, event.metadata, is_current=current)


def as_messages(events: Sequence[Event], abilities: Abilities, *, current: bool = False) -> list[Message]:
    messages: list[Message] = []
    for before, event, following in zip([None, *events], events, [*events[1:], None], strict=False):
        if is_for_the_model(event, following) and (message := as_message(event, abilities, current=current)):
            messages += starting_a_turn([message]) if not current and starts_a_turn(event, before) else [message]
    return messages


def assemble(
    abilities: Abilities, summary: str, earlier: Sequence[Event], blocks: Sequence[str], turn: Sequence[Event]
) -> list[Message]:
    """`turn` starts with the current user message, so the blocks never separate a tool call from its result.

    A message only names its `pictures`. They are rendered later, once it is known which of them fit.
    """
    recap = [f"<earlier_conversation>\n{neutralize(summary)}\n</earlier_conversation>"] if summary else []
    pinned: list[Message] = [{"role": "user", "content": block} for block in blocks]
    return [
        {"role": "system", "content": rules_for(abilities)},
        *({"role": "user", "content": text} for text in recap),
        # The turn's first message tells whether a partial answer before it was replied to.
        *as_messages([*earlier, turn[0]], abilities)[:-1],
        *starting_a_turn([*pinned, *as_messages(turn, abilities, current=True)]),
    ]
