"""The part of a conversation that one run sends to its model, kept within the model's context."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from agent.history import Message
from conversations.context import fitting
from conversations.context.budget import Budget
from conversations.context.clearing import Clearing
from conversations.context.compaction import start_of_recent_turns
from conversations.models import Event

MIN_RESULT_TOKENS = 200
# A call that finds no room still needs a result that says so.
TOKENS_FOR_A_REFUSAL = 60

# These are shares of the budget. A turn starts with some of it free for its own reading.
FULL_AT_THE_START = 0.8
MAX_FOR_ONE_RESULT = 2 / 3
MIN_WORTH_A_CALL = 1 / 16
# Once this much is left after removing every result, earlier turns are summarized, and at last the run must answer.
CROWDED, FULL = 0.6, 0.9
MIN_WORTH_A_SUMMARY = 0.2

# These are shares of the room for results, which is the budget less all that cannot be removed.
WARN_ABOVE = 0.6
KEPT_BY_A_STEP = 0.25


@dataclass
class Window:
    budget: Budget
    picture_tokens: int
    earlier: list[Event]
    turn: list[Event]
    # This builds a request from earlier events and those of the turn.
    assemble: Callable[[Sequence[Event], Sequence[Event]], list[Message]]
    # This folds the oldest events into the thread's summary.
    summarize: Callable[[Sequence[Event]], None]
    clearing: Clearing = field(init=False)

    def __post_init__(self) -> None:
        self.clearing = Clearing.of(self.earlier, self.turn)

    def assembled(self, cleared_through: int | None = None) -> list[Message]:
        earlier, turn = (self.clearing.applied_to(events, cleared_through) for events in (self.earlier, self.turn))
        return self.assemble(earlier, turn)

    def size_of(self, request: Sequence[Message]) -> int:
        return fitting.size_of(request, self.picture_tokens)

    def least_size(self, cleared_through: int) -> int:
        return self.size_of(fitting.fit(self.assembled(cleared_through), 0, self.picture_tokens))

    def floor(self) -> int:
        """Return the size of all that cannot be removed."""
        return self.least_size(self.turn[-1].seq)

    def free_tokens(self) -> int:
        return self.budget.tokens - self.least_size(self.clearing.allowed_through)

    def last_reply_at(self) -> int:
        return max((at for at, event in enumerate(self.turn) if event.event_type == Event.Type.AI), default=0)

    def room_for_a_result(self) -> int:
        reply, *results = self.turn[self.last_reply_at() :]
        waiting_calls = len(reply.content.get("tool_calls", [])) - len(results)
        free = self.free_tokens() - waiting_calls * TOKENS_FOR_A_REFUSAL
        # A quarter goes to the JSON around the text and to its escapes.
        return max(int(min(self.budget.tokens * MAX_FOR_ONE_RESULT, free)) * 3 // 4, MIN_RESULT_TOKENS)

    def has_room_for_a_result(self) -> bool:
        return self.room_for_a_result() > max(self.budget.tokens * MIN_WORTH_A_CALL, MIN_RESULT_TOKENS)

    def is_full(self) -> bool:
        """A first round never counts, because long instructions alone can nearly fill a small context."""
        rounds = sum(event.event_type == Event.Type.AI for event in self.turn)
        return rounds > 1 and self.floor() > self.budget.tokens * FULL

    def tell(self, notice: str) -> None:
        self.clearing.add_notice(self.turn[-1].seq, notice)

    def warn_of_clearing(self) -> None:
        if self.free_tokens() < (self.budget.tokens - self.floor()) * (1 - WARN_ABOVE):
            self.clearing.warn(self.turn[-1].seq)

    def size_of_the_turn(self) -> int:
        return self.size_of(self.assemble([], self.clearing.applied_to(self.turn, self.turn[-1].seq)))

    def compact(self, *, keep_recent: bool = True) -> None:
        keep_tokens = (self.budget.tokens - self.size_of_the_turn()) // 4 if keep_recent else 0
        if start := start_of_recent_turns(self.clearing.applied_to(self.earlier, self.turn[0].seq), keep_tokens):
            older, self.earlier = self.clearing.applied_to(self.earlier[:start]), self.earlier[start:]
            self.summarize(older)

    def make_room(self) -> None:
        budget = self.budget.tokens
        is_crowded = self.earlier and (floor := self.floor()) > budget * CROWDED
        if is_crowded and floor - self.size_of_the_turn() > budget * MIN_WORTH_A_SUMMARY:
            self.compact()

    def request(self) -> list[Message]:
        budget, request = self.budget.tokens, self.assembled()
        threshold = budget if len(self.turn) > 1 else budget * FULL_AT_THE_START
        if self.size_of(request) > threshold:
            if self.least_size(self.clearing.allowed_through) > threshold:
                self.compact()
            if self.free_tokens() < 0:
                # The budget has shrunk since these results were measured. Only those not yet seen are sure to stay.
                seen = self.turn[self.last_reply_at()].seq
                self.clearing.allowed_through = max(self.clearing.allowed_through, seen)
            kept = int((budget - self.floor()) * KEPT_BY_A_STEP)
            self.clearing.keep_only([*self.earlier, *self.turn], kept, self.picture_tokens)
            request = self.assembled()
        return fitting.fit(request, budget, self.picture_tokens)

    def shrink(self) -> None:
        self.budget.halve(self.size_of(self.assembled()))
        self.compact(keep_recent=False)
        # What was read for a larger context has to be read again in smaller slices.
        if self.least_size(self.turn[self.last_reply_at()].seq) > self.budget.tokens:
            self.clearing.through = self.turn[-1].seq
