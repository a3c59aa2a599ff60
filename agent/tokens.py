"""A cautious token estimate that needs no tokenizer.

It counts a token for every three bytes of UTF-8, which is one Chinese character. Each digit also counts as a token,
as it does in many models.
"""

import json

BYTES_PER_TOKEN = 3


def digits_in(data: bytes) -> int:
    return len(data) - len(data.translate(None, b"0123456789"))


def weighted_size(data: bytes) -> int:
    return len(data) + digits_in(data) * (BYTES_PER_TOKEN - 1)


def estimate(value: object) -> int:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return weighted_size(text.encode()) // BYTES_PER_TOKEN + 1


def low_estimate(value: object) -> int:
    """Estimate low, at the four bytes per token that English takes."""
    data = json.dumps(value, ensure_ascii=False).encode()
    return digits_in(data) + (len(data) - digits_in(data)) // 4


def cut_to_tokens(text: str, tokens: int) -> str:
    allowed = max(tokens, 0) * BYTES_PER_TOKEN
    data = text.encode()[:allowed]
    while (found := weighted_size(data)) > allowed:
        data = data[: len(data) * allowed // found]
    return data.decode(errors="ignore")
