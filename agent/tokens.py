"""A cautious token estimate that needs no tokenizer.

Three bytes of UTF-8 make a token, so about one Chinese character does. So does each digit, in many models.
"""

import json

BYTES_PER_TOKEN = 3


def weight(data: bytes) -> int:
    digits = len(data) - len(data.translate(None, b"0123456789"))
    return len(data) + digits * (BYTES_PER_TOKEN - 1)


def estimate(value: object) -> int:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return weight(text.encode()) // BYTES_PER_TOKEN + 1


def cut_to_tokens(text: str, tokens: int) -> str:
    allowed = max(tokens, 0) * BYTES_PER_TOKEN
    data = text.encode()[:allowed]
    while (found := weight(data)) > allowed:
        data = data[: len(data) * allowed // found]
    return data.decode(errors="ignore")
