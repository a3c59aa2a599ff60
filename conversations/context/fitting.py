"""Shrinks a request that is too large, without a model call: it drops pictures first, then old tool results."""

import json
from collections.abc import Sequence

from agent.history import Message
from agent.tokens import estimate

CLEARED = json.dumps({"note": "This result was removed to save room. Call the tool again if you need it."})
MAX_PICTURES = 8  # Mistral accepts no more in one request.


def count_pictures(messages: Sequence[Message]) -> int:
    return sum(len(message.get("pictures", [])) for message in messages)


def size_of(messages: Sequence[Message], picture_tokens: int) -> int:
    # A message's `output_items` repeat its content, so they are not counted.
    texts = [{key: value for key, value in each.items() if key != "output_items"} for each in messages]
    return estimate(texts) + count_pictures(messages) * picture_tokens


def without_oldest_picture(message: Message) -> Message:
    oldest, *rest = message["pictures"]
    if message["role"] == "tool":
        return message | {"pictures": [], "content": CLEARED}
    note = f"[The picture {oldest.caption} is not shown, to save room.]"
    return message | {"pictures": rest, "content": f"{note}\n{message['content']}"}


def fit(messages: Sequence[Message], budget: int, picture_tokens: int) -> list[Message]:
    """Drop the oldest first. What the model has not yet seen stays, except for pictures if nothing else makes room."""
    fitted = list(messages)
    excess, pictures = size_of(fitted, picture_tokens) - budget, count_pictures(fitted)
    seen = max((at for at, message in enumerate(fitted) if message["role"] == "assistant"), default=0)

    def put(at: int, smaller: Message) -> None:
        nonlocal excess, pictures
        excess -= size_of([fitted[at]], picture_tokens) - size_of([smaller], picture_tokens)
        pictures -= count_pictures([fitted[at]]) - count_pictures([smaller])
        fitted[at] = smaller

    def drop_pictures(indexes: range, keep: int) -> None:
        for at in indexes:
            while fitted[at].get("pictures") and pictures > keep and (excess > 0 or pictures > MAX_PICTURES):
                put(at, without_oldest_picture(fitted[at]))

    drop_pictures(range(seen), keep=0)
    last_message = max((at for at, message in enumerate(fitted) if message["role"] != "tool"), default=0)
    for at, message in enumerate(fitted[:last_message]):
        if excess > 0 and message["role"] == "tool" and len(message["content"]) > len(CLEARED):
            put(at, message | {"content": CLEARED})
    drop_pictures(range(seen, len(fitted)), keep=1)
    return fitted
