"""Bills a request's input by each provider's documented cache rule. A token is four characters, and nothing expires."""

import hashlib
import json
from dataclasses import dataclass, field

MARKS = ("cache_control", "prompt_cache_breakpoint")
READ_PRICE, WRITE_PRICE = 0.1, 1.25
MIN_CACHED_TOKENS = 1024
LOOKBACK = 20


@dataclass
class Prefix:
    """A request up to the end of one of its blocks."""

    key: str
    tokens: int
    role: str
    is_marked: bool
    ends_message: bool


def blocks_of(item):
    """Yield the blocks of a message of any wire format. A string is the same as one text block."""
    content = item.get("content") or item.get("output") or []
    parts = [{"text": content}] if isinstance(content, str) else content
    yield from ({key: value for key, value in part.items() if key != "type"} for part in parts)
    yield from item.get("tool_calls", [] if parts else [item])


def prefixes_of(request):
    items = [
        {"role": "tools", "content": json.dumps(request.get("tools", ""))},
        *([{"role": "system", "content": request["system"]}] if "system" in request else []),
        *(request.get("messages") or request["input"]),
    ]
    digest, tokens, prefixes = hashlib.sha256(request.get("prompt_cache_key", "").encode()), 0, []
    for item in items:
        role = item.get("role") or ("tool" if item["type"] == "function_call_output" else "assistant")
        for block in blocks_of(item):
            text = json.dumps({key: value for key, value in block.items() if key not in MARKS}, ensure_ascii=False)
            digest.update(f"{role} {text}".encode())
            tokens += len(text) // 4
            prefixes.append(Prefix(digest.hexdigest(), tokens, role, any(mark in block for mark in MARKS), False))
        prefixes[-1].ends_message = True
    return prefixes


def anthropic(prefixes, request):
    """It writes at up to four marks, and looks for an earlier entry in the 20 blocks up to each. So does OpenRouter."""
    marked = [at for at, prefix in enumerate(prefixes) if prefix.is_marked]
    assert len(marked) <= 4
    looked_up = [prefix for at in marked for prefix in prefixes[max(at + 1 - LOOKBACK, 0) : at + 1]]
    return looked_up, [prefixes[at] for at in marked], WRITE_PRICE


def openai(prefixes, request):
    """From GPT-5.6 on. Unless told otherwise it also marks the last message, and looks at the 20 before that."""
    marked = [prefix for prefix in prefixes if prefix.is_marked and prefix.role != "assistant"]
    if request.get("prompt_cache_options", {}).get("mode") == "explicit":
        return marked, marked[-4:], WRITE_PRICE
    endings = [prefix for prefix in prefixes if prefix.ends_message and prefix.role in {"system", "user", "tool"}]
    return [*marked, endings[0], *endings[-LOOKBACK - 1 :]], [*marked[-3:], endings[-1]], WRITE_PRICE


def longest_prefix(prefixes, request):
    """DeepSeek, Gemini, older GPT models and local servers reuse whatever beginning they have seen, and ask no fee."""
    return prefixes, prefixes, 1


@dataclass
class Charge:
    tokens: int
    read: int
    written: int
    paid: float


@dataclass
class Bill:
    rule: object
    entries: set = field(default_factory=set)
    charges: list = field(default_factory=list)

    def charge(self, request):
        prefixes = prefixes_of(request)
        looked_up, to_write, write_price = self.rule(prefixes, request)
        read = max((prefix.tokens for prefix in looked_up if prefix.key in self.entries), default=0)
        to_write = [prefix for prefix in to_write if prefix.tokens >= MIN_CACHED_TOKENS]
        written = max((prefix.tokens - read for prefix in to_write if prefix.tokens > read), default=0)
        self.entries |= {prefix.key for prefix in to_write}
        tokens = prefixes[-1].tokens
        paid = read * READ_PRICE + written * write_price + tokens - read - written
        self.charges.append(Charge(tokens, read, written, paid))
        return self.charges[-1]

    def total(self, name):
        return sum(getattr(charge, name) for charge in self.charges)


def with_usage(chunk, charge):
    """Put the charge into a chunk that reports usage, in the form of its wire format."""
    if not isinstance(chunk, dict):
        return chunk
    details = {"cached_tokens": charge.read, "cache_write_tokens": charge.written}
    if chunk.get("type") == "message_start":
        usage = {
            "input_tokens": charge.tokens - charge.read - charge.written,
            "cache_read_input_tokens": charge.read,
            "cache_creation_input_tokens": charge.written,
        }
        return chunk | {"message": chunk["message"] | {"usage": usage}}
    if chunk.get("type") == "response.completed":
        usage = chunk["response"]["usage"] | {"input_tokens": charge.tokens, "input_tokens_details": details}
        return chunk | {"response": chunk["response"] | {"usage": usage}}
    if "choices" in chunk and (usage := chunk.get("usage")):
        return chunk | {"usage": usage | {"prompt_tokens": charge.tokens, "prompt_tokens_details": details}}
    return chunk
