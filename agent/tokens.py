"""A cautious token estimate that needs no tokenizer: three bytes of UTF-8 each, so about one per Chinese character."""

import json

BYTES_PER_TOKEN = 3


def estimate(value: object) -> int:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return len(text.encode()) // BYTES_PER_TOKEN + 1


def cut_to_tokens(text: str, tokens: int) -> str:
    return text.encode()[: max(tokens, 0) * BYTES_PER_TOKEN].decode(errors="ignore")
