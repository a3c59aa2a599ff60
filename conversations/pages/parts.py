"""The parts of an answer on the page: text, tool calls, and collapsed groups of tool calls."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from conversations.models import Event
from conversations.pages.steps import Step

# Up to this length, text that comes with a tool call is taken for an aside such as "Let me look that up".
MAX_ASIDE_CHARS = 200


@dataclass
class TextPart:
    kind: ClassVar[str] = "said"

    event: Event
    thought: str
    text: str
    hits: list[dict[str, Any]] | None = None

    @property
    def model_name(self) -> str:
        return str(self.event.content.get("response_metadata", {}).get("model_name", ""))

    @property
    def missed_pictures(self) -> bool:
        return bool(self.event.metadata.get("missed_pictures"))

    @property
    def was_cut_off(self) -> bool:
        return bool(self.event.content.get("response_metadata", {}).get("finish_reason") == "length")

    @property
    def ran_out_of(self) -> str:
        return str(self.event.extras.get("ran_out_of") or "")

    @property
    def is_aside(self) -> bool:
        if self.event.extras.get("is_working_note"):
            return True
        return len(self.text.strip()) <= (MAX_ASIDE_CHARS if self.event.content["tool_calls"] else 0)


@dataclass
class StepGroup:
    """Steps, with the reasoning and asides between them. The group collapses to one line once an answer follows."""

    kind: ClassVar[str] = "fold"

    parts: list[TextPart | Step]
    is_answered: bool = False

    @property
    def steps(self) -> list[Step]:
        return [part for part in self.parts if isinstance(part, Step)]

    @property
    def labels(self) -> list[str]:
        return list(dict.fromkeys(step.label for step in self.steps))

    @property
    def failures(self) -> int:
        return sum(step.failed for step in self.steps)


def with_steps_grouped(parts: Sequence[TextPart | Step]) -> list[TextPart | Step | StepGroup]:
    rows: list[TextPart | Step | StepGroup] = []
    group = StepGroup([])

    def close() -> None:
        rows.extend([group] if len(group.steps) > 1 else group.parts)

    for part in parts:
        if isinstance(part, Step) or (part.is_aside and part.hits is None):
            group.parts.append(part)
        else:
            group.is_answered = True
            close()
            rows.append(part)
            group = StepGroup([])
    close()
    return rows
