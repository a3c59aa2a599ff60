"""The bound on a reply's length, for the providers that need one."""

import re

from agent.catalog import Model
from agent.history import parts_of
from agent.tokens import estimate
from agent.wire import Body

# Anthropic requires a bound, which has to hold the thinking and a whole written file.
ANTHROPIC_TOKENS = 32_000
# Without a bound, OpenRouter wants credit for the model's longest reply. A higher one would rule out more providers.
OPENROUTER_TOKENS = 16_384
MIN_TOKENS = 1024
PICTURE_TOKENS = 1600


def output_limit(model: Model, request: Body) -> int | None:
    if model.speaks_messages:
        return ANTHROPIC_TOKENS
    if not model.is_on_openrouter:
        return None
    # OpenRouter refuses a bound that does not fit into the context beside the request.
    parts = [part for message in request["messages"] for part in parts_of(message["content"])]
    calls = [message.get("tool_calls") for message in request["messages"]]
    taken = sum(estimate(part["text"]) if "text" in part else PICTURE_TOKENS for part in parts)
    room = model.context_tokens - taken - estimate([calls, request.get("tools")])
    return min(max(room, MIN_TOKENS), OPENROUTER_TOKENS)


def allowed_by_the_model(error: str) -> int | None:
    found = re.search(r"max_tokens: \d+ > (\d{1,9})", error)
    return int(found[1]) if found else None


def allowed_by_the_balance(error: str) -> int | None:
    """Return None if the balance does not pay for a useful reply. The margin is for other calls that spend from it."""
    found = re.search(r"can only afford (\d{1,9})", error)
    tokens = int(found[1]) * 9 // 10 if found else 0
    return tokens if tokens >= MIN_TOKENS else None
