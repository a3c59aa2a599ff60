"""How large a request's messages may be, in estimated tokens."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from agent.catalog import Model
from agent.history import Message
from agent.reply import Reply
from agent.tokens import estimate, low_estimate
from agent.tools import Tool
from conversations.context import fitting
from conversations.models import Event

MAX_ANSWER_RESERVE = 8192
MIN_TOKENS = 1500
# No tokenizer gives more than a token a byte.
MAX_CORRECTION = 3.0


def tokens_of(tools: Sequence[Tool]) -> int:
    return sum(estimate(tool.schema()) for tool in tools if tool.is_offered)


@dataclass
class Budget:
    context_tokens: int
    schemas: int
    # This is the server's last token count divided by our estimate. It is never below 1, because a server that
    # truncates a request, or leaves out cached tokens, reports too few.
    correction: float = 1.0
    ceiling: int | None = None
    last_request: int | None = None

    @classmethod
    def of(cls, model: Model, tools: Sequence[Tool], history: Sequence[Event]) -> Self:
        own = [event.metadata.get("correction", 1.0) for event in history if event.metadata.get("endpoint")]
        return cls(model.context_tokens, tokens_of(tools), own[-1] if own else 1.0)

    @property
    def tokens(self) -> int:
        reserve = min(self.context_tokens // 5, MAX_ANSWER_RESERVE)
        tokens = max(int((self.context_tokens - reserve) / self.correction) - self.schemas, MIN_TOKENS)
        return min(tokens, self.ceiling or tokens)

    def might_hold(self, messages: Sequence[Message], share: float = 1.0) -> bool:
        """The estimate mostly runs high, so a doubtful request is left for the server to judge."""
        return low_estimate(messages) <= (self.context_tokens / self.correction - self.schemas * 3 / 4) * share

    def halve(self, refused: int) -> None:
        self.ceiling = max(min(self.tokens, refused) // 2, MIN_TOKENS)

    def note_request(self, messages: Sequence[Message]) -> None:
        # A request with pictures cannot correct the estimate for text.
        self.last_request = None if fitting.count_pictures(messages) else fitting.size_of(messages, 0) + self.schemas

    def learn_from(self, reply: Reply) -> None:
        if self.last_request and reply.input_tokens:
            self.correction = min(max(reply.input_tokens / self.last_request, 1.0), MAX_CORRECTION)

    def as_metadata(self) -> dict[str, float]:
        """The answer stores the correction, so that the next run starts with it."""
        return {"correction": round(self.correction, 2)} if self.correction > 1 else {}
