"""Measures a request, and drops pictures from one that is too large."""

import json
from collections.abc import Sequence

from agent.history import Message
from agent.tokens import estimate

MAX_PICTURES = 8  # Mistral accepts no more in one request.


def count_pictures(messages: Sequence[Message]) -> int:
    return sum(len(message.get("pictures", [])) for message in messages)


def size_of(messages: Sequence[Message], picture_tokens: int) -> int:
    # A message's `output_items` repeat its content, so they are not counted.
    texts = [{key: value for key, value in each.items() if key != "output_items"} for each in messages]
    return estimate(texts) + count_pictures(messages) * picture_tokens


def without_oldest_picture(message: Message) -> Message:
    oldest, *rest = message["pictures"]
    note = f"The picture {oldest.caption} is not shown, to save room."
    if message["role"] == "tool":
        return message | {"pictures": [], "content": json.dumps({"note": note}, ensure_ascii=False)}
    return message | {"pictures": rest, "content": f"[{note}]\n{message['content']}"}


def fit(messages: Sequence[Message], budget: int, picture_tokens: int) -> list[Message]:
    """Drop the oldest first. Of those that the model has not yet seen, one always stays."""
    if not count_pictures(messages):
        return list(messages)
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
    drop_pictures(range(seen, len(fitted)), keep=1)
    return fitted
