"""Ask the model, run the tools it calls, and ask again until it answers."""

import time
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any, Protocol

from django.utils.translation import gettext as _

from agent import client
from agent.connection import Connection
from agent.errors import ContextTooLong, ModelError, ModelTimeout, Stopped, ToolLimit
from agent.reply import Reply, ToolCall
from agent.tools import Tool, execute


class Conversation(Protocol):
    def messages(self) -> list[dict[str, Any]]:
        """The next request's messages, made to fit the model's context."""

    def shrink(self) -> None:
        """The model found the last request too long."""

    def show_draft(self, reply: Reply) -> None: ...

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


def answer(connection: Connection, conversation: Conversation, tools: Sequence[Tool], limits: Limits) -> None:
    schemas = [tool.schema() for tool in tools]

    def ask() -> Reply:
        request = {"messages": conversation.messages(), "tools": schemas}
        return client.stream(
            connection, request, seconds=limits.seconds_left, on_text=conversation.show_draft, stop=limits.stop
        )

    for rounds_left in reversed(range(limits.tool_rounds + 1)):
        try:
            reply = ask()
        except ContextTooLong:
            conversation.shrink()
            reply = ask()
        if not (reply.content.strip() or reply.tool_calls):
            raise ModelError(_("The model ended without giving an answer."))
        conversation.add_reply(reply)
        if not reply.tool_calls:
            return
        for call in reply.tool_calls if rounds_left else []:
            if limits.stop.done():
                raise Stopped
            if limits.seconds_left <= 0:
                raise ModelTimeout(_("The model did not finish answering in time."))
            conversation.add_result(call, execute(call, tools))
    message = _("The agent used tools %(rounds)d times without finishing, which is the limit. Ask it to continue.")
    raise ToolLimit(message % {"rounds": limits.tool_rounds})
