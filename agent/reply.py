"""A model's reply, in the same form for every wire format."""

import json
import math
import re
import uuid
from dataclasses import dataclass, field
from typing import Any

from agent.reasoning import split_unopened


def well_formed(text: str) -> str:
    """Join surrogate pairs, replace lone surrogates and drop NUL, which databases and encoders refuse."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").replace("\0", "")


def well_formed_json(value: Any) -> Any:
    """Remove from a provider's JSON the characters and numbers that a database refuses."""
    if isinstance(value, dict):
        return {well_formed(key): well_formed_json(each) for key, each in value.items()}
    if isinstance(value, list):
        return [well_formed_json(each) for each in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return well_formed(value) if isinstance(value, str) else value


@dataclass
class ToolCall:
    id: str = ""
    name: str = ""
    arguments: str = ""
    # Gemini signs its calls here, and refuses a history without the signature.
    extra_content: Any = None
    index: int | None = None

    def parsed_arguments(self) -> dict[str, Any] | None:
        try:
            parsed = json.loads(self.arguments.strip() or "{}", parse_constant=str)
            parsed = json.loads(well_formed(json.dumps(parsed, ensure_ascii=False, allow_nan=False)))
        except (ValueError, RecursionError):
            return None
        if re.search(r"(?<!\\)(\\\\)*\\u0000", self.arguments):
            return None
        return {} if parsed is None else parsed if isinstance(parsed, dict) else None


@dataclass
class Reply:
    content: str = ""
    reasoning: str = ""
    # The reasoning came as `reasoning_content`, as `reasoning`, or as Mistral's `thinking`, which may be signed.
    reasoning_field: str = ""
    reasoning_signature: str = ""
    tool_calls: list[ToolCall] = field(default_factory=list)
    # OpenRouter signs its reasoning, and the models behind it need it back with their tool calls.
    reasoning_details: list[dict[str, Any]] = field(default_factory=list)
    # The Responses API needs its output items back unchanged in the next request, and Anthropic its content blocks.
    output_items: list[dict[str, Any]] = field(default_factory=list)
    # For Claude, this is the hash of the request that the reply answers.
    signed_prefix: str = ""
    # How many characters were streamed as the answer, and then turned out to be reasoning.
    retracted: int = 0
    finish_reason: str | None = None
    # The input tokens include those that the provider read from its cache.
    input_tokens: int = 0
    cached_tokens: int = 0
    output_tokens: int = 0

    @property
    def was_cut_off(self) -> bool:
        return self.finish_reason == "length"

    @property
    def has_begun(self) -> bool:
        """Whether the user has seen any of it."""
        return bool(self.content or self.reasoning)

    @property
    def size(self) -> int:
        arguments = sum(len(call.arguments) + 100 for call in self.tool_calls)
        return len(self.content) + len(self.reasoning) + arguments + 100 * len(self.output_items)

    @property
    def unfinished_call(self) -> ToolCall | None:
        last = self.tool_calls[-1] if self.was_cut_off and self.tool_calls else None
        return last if last and not (last.arguments.strip() and last.parsed_arguments() is not None) else None

    def finish(self) -> None:
        self.content, self.reasoning = well_formed(self.content), well_formed(self.reasoning)
        thought, answer = split_unopened(self.content)
        self.retracted, self.content = len(self.content) - len(answer), answer
        self.reasoning += thought
        self.reasoning_signature = well_formed(self.reasoning_signature)
        self.reasoning_details = well_formed_json(self.reasoning_details)
        self.output_items = well_formed_json(self.output_items)
        taken = {""}
        for call in self.tool_calls:
            call.id = well_formed(call.id)
            call.name = well_formed(call.name)
            call.arguments = well_formed(call.arguments)
            call.extra_content = well_formed_json(call.extra_content)
            if call.id in taken:
                call.id = uuid.uuid4().hex[:9]  # Mistral accepts no other length.
            taken.add(call.id)
