"""How many rounds and how much time a run has, and what the model is told as they run out."""

import time
from concurrent.futures import Future
from dataclasses import dataclass, field
from enum import StrEnum

ROUNDS_OF_WARNING = 3
# This share of a run's time is kept for its answer.
SHARE_FOR_THE_ANSWER = 0.15

WRAP_UP = "Write any file that the user asked for now, with what you have. Then answer, and say what is left to do."
ANSWER_NOW = "Call no more tools. Answer now from what you have, and say plainly what you have not done or checked."


class Shortage(StrEnum):
    ROUNDS = "rounds"
    TIME = "time"
    CONTEXT = "context"


@dataclass(frozen=True)
class Limits:
    tool_rounds: int
    deadline: float
    stop: Future[None]
    started: float = field(default_factory=time.monotonic)

    @property
    def seconds_left(self) -> float:
        return self.deadline - time.monotonic()

    @property
    def seconds_for_the_answer(self) -> float:
        return (self.deadline - self.started) * SHARE_FOR_THE_ANSWER

    @property
    def is_time_to_answer(self) -> bool:
        return self.seconds_left <= self.seconds_for_the_answer

    def used_up(self, rounds_done: int, slowest_reply: float) -> Shortage | None:
        """Another round needs the time for two replies: its own and the answer."""
        if rounds_done >= self.tool_rounds:
            return Shortage.ROUNDS
        return Shortage.TIME if self.is_time_to_answer or self.seconds_left <= 2 * slowest_reply else None

    def warning(self, rounds_done: int, slowest_reply: float) -> tuple[Shortage, str] | None:
        rounds_left = self.tool_rounds - rounds_done
        if rounds_left <= max(min(self.tool_rounds // 4, ROUNDS_OF_WARNING), 1):
            advice = WRAP_UP if rounds_left == 1 else "Keep the last one for any file that the user asked for."
            return Shortage.ROUNDS, f"You have {rounds_left} round(s) of tool calls left. {advice}"
        if self.seconds_left <= max(2 * self.seconds_for_the_answer, 4 * slowest_reply):
            return Shortage.TIME, f"Time is running out: {self.seconds_left:.0f} seconds are left. {WRAP_UP}"
        return None
