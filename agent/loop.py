"""Ask the model, run the tools it calls, and ask again until it answers."""

import json
import time
from dataclasses import replace
from itertools import count
from typing import Any, Protocol

from django.utils.translation import gettext as _

from agent import client
from agent.catalog import Model
from agent.errors import ContextTooLong, ModelError, ModelTimeout, Stopped, ToolsRefused
from agent.limits import ANSWER_NOW, Limits, Shortage
from agent.reply import Reply, ToolCall, well_formed
from agent.tools import Tool, execute

# Local servers default to 0.8, at which a small model strays from the passages.
SMALL_MODELS_TEMPERATURE = 0.2
CUT_OFF = json.dumps(
    {"error": "The call was cut off at your output limit, so it was not run. Make it much shorter, or tell the user."}
)
NO_ROOM = json.dumps({"error": "Not run: the results above fill your context. Call again next round."})
TOO_LATE = json.dumps({"error": "Not run: this answer has used up its rounds, time or context."})


class RanOut(Exception):
    """A request failed for lack of time or context, and so would any other in this run."""

    def __init__(self, shortage: Shortage, error: ModelError, draft: Reply) -> None:
        self.shortage, self.error = shortage, error
        self.said = Reply(well_formed(draft.content), well_formed(draft.reasoning), finish_reason="stop")


class Window(Protocol):
    """The room in the model's context."""

    def make_room(self) -> None:
        """Prepare for the results of a round of calls."""

    def has_room_for_a_result(self) -> bool: ...

    def is_full(self) -> bool:
        """Whether even removing every result would leave no room for another round."""

    def tell(self, notice: str) -> None:
        """Give the model a notice with the latest result."""

    def warn_of_clearing(self) -> None:
        """Tell the model, if the next round may need the room that its results take."""


class Conversation(Protocol):
    tools: list[Tool]

    @property
    def window(self) -> Window: ...

    def messages(self) -> list[dict[str, Any]]:
        """Return the next request's messages, cut to fit the model's context."""

    def shrink(self) -> None:
        """Make the next request smaller, because the model found the last one too long."""

    def do_without_tools(self) -> None: ...

    def show_draft(self, reply: Reply) -> None: ...

    def show_wait(self, seconds: float) -> None: ...

    def count_usage(self, reply: Reply) -> None:
        """Count every reply, even one that is never added."""

    def add_reply(self, reply: Reply, ran_out_of: Shortage | None = None) -> None: ...

    def add_result(self, call: ToolCall, result: str) -> None: ...


def next_reply(
    model: Model, conversation: Conversation, limits: Limits, *, may_call: bool = True, with_tools: bool = True
) -> Reply:
    may_shrink, draft = True, Reply()

    def show_draft(reply: Reply) -> None:
        nonlocal draft
        draft = reply
        conversation.show_draft(reply)

    while True:
        schemas = [tool.schema() for tool in conversation.tools if tool.is_offered and with_tools]
        request: dict[str, Any] = {}
        if schemas:
            # The tools stay in a request that may not call them, because the provider's cache starts with them.
            request |= {"tools": schemas} if may_call else {"tools": schemas, "tool_choice": "none"}
        if model.search_first or not conversation.tools:
            request["temperature"] = SMALL_MODELS_TEMPERATURE
        try:
            if limits.seconds_left <= 0:
                raise ModelTimeout(_("The model did not finish answering in time."))
            reply = client.stream(
                model,
                {"messages": conversation.messages()} | request,
                seconds=limits.seconds_left,
                stop=limits.stop,
                on_text=show_draft,
                on_wait=conversation.show_wait,
            )
        except ModelTimeout as timeout:
            if limits.seconds_left > 0:
                raise
            raise RanOut(Shortage.TIME, timeout, draft) from timeout
        except ToolsRefused:
            if not schemas:
                raise
            conversation.do_without_tools()
        except ContextTooLong as refusal:
            if not may_shrink:
                raise RanOut(Shortage.CONTEXT, refusal, draft) from refusal
            may_shrink = False
            conversation.shrink()
        else:
            conversation.count_usage(reply)
            return reply


def why_no_answer(reply: Reply) -> ModelError:
    if reply.was_cut_off:
        return ModelError(_("The model reached its length limit before it began to answer."))
    return ModelError(_("The model ended without giving an answer."))


def make_room(conversation: Conversation, limits: Limits) -> None:
    try:
        conversation.window.make_room()
    except ModelTimeout:
        # If a summary took the last of the time, the calls still need their results, and a file is still written.
        if limits.seconds_left > 0:
            raise


def delivering_tools(conversation: Conversation) -> set[str]:
    return {tool.name for tool in conversation.tools if tool.delivers}


def run_calls(reply: Reply, conversation: Conversation, limits: Limits, *, is_last: bool = False) -> None:
    delivering = delivering_tools(conversation)

    def result_of(call: ToolCall) -> str:
        if call is reply.unfinished_call:
            return CUT_OFF
        if call.name not in delivering:
            if is_last or limits.is_time_to_answer:
                return TOO_LATE
            if call is not reply.tool_calls[0] and not conversation.window.has_room_for_a_result():
                return NO_ROOM
        return execute(call, conversation.tools)

    for call in reply.tool_calls:
        if limits.stop.done():
            raise Stopped
        conversation.add_result(call, result_of(call))


def last_reply(model: Model, conversation: Conversation, limits: Limits) -> Reply:
    """Get a reply that calls no tool. Some servers ignore `tool_choice`, and are then asked without the tools."""
    conversation.window.tell(ANSWER_NOW)
    reply = next_reply(model, conversation, limits, may_call=False)
    if reply.tool_calls:
        conversation.add_reply(reply)
        run_calls(reply, conversation, limits, is_last=True)
        conversation.window.tell(ANSWER_NOW)
        reply = next_reply(model, conversation, limits, with_tools=False)
        if {call.name for call in reply.tool_calls} & delivering_tools(conversation):
            conversation.add_reply(reply)
            run_calls(reply, conversation, limits, is_last=True)
            return Reply(finish_reason="stop")
    return replace(reply, tool_calls=[], output_items=[], finish_reason="stop") if reply.tool_calls else reply


def answer(model: Model, conversation: Conversation, limits: Limits) -> Shortage | None:
    """Return what ran out or was about to, if anything. The job may then be unfinished."""
    shortage, slowest_reply, was_cut_off_before, has_worked = None, 0.0, False, False
    try:
        for rounds_done in count(1):
            asked_at = time.monotonic()
            reply = next_reply(model, conversation, limits)
            slowest_reply = max(slowest_reply, time.monotonic() - asked_at)
            if not reply.tool_calls:
                if reply.content.strip() or reply.was_cut_off or rounds_done == 1:
                    break
                # Some models fall silent after a tool's result, and answer when they are told to.
                reply = last_reply(model, conversation, limits)
                break
            conversation.add_reply(reply)
            if reply.unfinished_call and was_cut_off_before:
                raise ModelError(
                    _("The model's tool call was cut off twice by its length limit. Ask for less at a time.")
                )
            was_cut_off_before |= reply.unfinished_call is not None
            has_worked = True
            make_room(conversation, limits)
            run_calls(reply, conversation, limits)

            used_up = Shortage.CONTEXT if conversation.window.is_full() else limits.used_up(rounds_done, slowest_reply)
            if used_up:
                shortage, reply = used_up, last_reply(model, conversation, limits)
                break
            if warning := limits.warning(rounds_done, slowest_reply):
                shortage, notice = warning
                conversation.window.tell(notice)
            conversation.window.warn_of_clearing()
    except RanOut as end:
        # If the model has neither said nor done anything, there is no job to continue.
        if not (has_worked or end.said.content.strip()):
            raise end.error from None
        shortage, reply = end.shortage, end.said

    if not reply.content.strip():
        if shortage is None or reply.was_cut_off:
            raise why_no_answer(reply)
        reply.content = _("The model had not finished when it reached the limit for one answer.")
    conversation.add_reply(reply, ran_out_of=shortage)
    return shortage
