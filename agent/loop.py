"""Ask the model, run the tools it calls, and ask again until it answers."""

import json
import time
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any, Protocol

from django.utils.translation import gettext as _

from agent import client
from agent.catalog import Model
from agent.errors import ContextTooLong, ModelError, ModelTimeout, Stopped, ToolLimit, ToolsRefused
from agent.reply import Reply, ToolCall
from agent.tools import Tool, execute

# Local servers default to 0.8, at which a small model strays from the passages.
SMALL_MODELS_TEMPERATURE = 0.2
CUT_OFF = json.dumps(
    {"error": "The call was cut off at your output limit, so it was not run. Make it much shorter, or tell the user."}
)


class Conversation(Protocol):
    tools: list[Tool]

    def messages(self) -> list[dict[str, Any]]:
        """Return the next request's messages, cut to fit the model's context."""

    def shrink(self) -> None:
        """Make the next request smaller, because the model found the last one too long."""

    def do_without_tools(self) -> None: ...

    def show_draft(self, reply: Reply) -> None: ...

    def show_wait(self, seconds: float) -> None: ...

    def add_reply(self, reply: Reply) -> None: ...

    def add_result(self, call: ToolCall, result: str) -> None: ...


@dataclass(frozen=True)
class Limits:
    tool_rounds: int
    deadline: float
    stop: Future[None]

    @property
    def seconds_left(self) -> float:
        return self.deadline - time.monotonic()


def next_reply(model: Model, conversation: Conversation, limits: Limits) -> Reply:
    may_shrink = True
    while True:
        schemas = [tool.schema() for tool in conversation.tools]
        request: dict[str, Any] = {"messages": conversation.messages()}
        if schemas:
            request["tools"] = schemas
        if model.search_first or not schemas:
            request["temperature"] = SMALL_MODELS_TEMPERATURE
        try:
            return client.stream(
                model,
                request,
                seconds=limits.seconds_left,
                stop=limits.stop,
                on_text=conversation.show_draft,
                on_wait=conversation.show_wait,
            )
        except ToolsRefused:
            if not schemas:
                raise
            conversation.do_without_tools()
        except ContextTooLong:
            if not may_shrink:
                raise
            may_shrink = False
            conversation.shrink()


def answer(model: Model, conversation: Conversation, limits: Limits) -> None:
    was_cut_off_before = False
    for rounds_left in reversed(range(limits.tool_rounds + 1)):
        reply = next_reply(model, conversation, limits)
        if not (reply.content.strip() or reply.tool_calls):
            if reply.was_cut_off:
                raise ModelError(_("The model reached its length limit before it began to answer."))
            raise ModelError(_("The model ended without giving an answer."))
        conversation.add_reply(reply)
        if not reply.tool_calls:
            return
        if (unfinished := reply.unfinished_call) and was_cut_off_before:
            raise ModelError(_("The model's tool call was cut off twice by its length limit. Ask for less at a time."))
        was_cut_off_before |= unfinished is not None
        for call in reply.tool_calls if rounds_left else []:
            if limits.stop.done():
                raise Stopped
            if limits.seconds_left <= 0:
                raise ModelTimeout(_("The model did not finish answering in time."))
            conversation.add_result(call, CUT_OFF if call is unfinished else execute(call, conversation.tools))
    message = _("The agent used tools %(rounds)d times without finishing, which is the limit. Ask it to continue.")
    raise ToolLimit(message % {"rounds": limits.tool_rounds})
