"""The context sizes of hosted models whose servers report none. Each is the least that its family has."""

import re
from urllib.parse import urlsplit

from agent.addresses import is_loopback
from agent.models import DEFAULT_CONTEXT_TOKENS

# These models run only at their makers, so the name means the same behind any gateway. The first match counts.
BY_NAME = {
    r"gpt-4\.1": 1_000_000,
    r"gpt-4o|gpt-4-turbo|gpt-[5-9][\d.]*-chat": 128_000,
    r"gpt-4($|-0)": 8192,
    r"gpt-3\.?5": 16_000,
    r"gpt-[5-9]": 272_000,
    r"o[134]($|-)": 200_000,
    r"claude-": 200_000,
    r"gemini-(\d|flash|pro)": 1_000_000,
    r"qwen-max": 30_000,
}
BY_HOST = {
    r"api\.openai\.com": 128_000,
    r"generativelanguage\.googleapis\.com": 128_000,
    r"api\.deepseek\.com": 128_000,
    r"dashscope(-\w+)?\.aliyuncs\.com": 128_000,
}


def known_context_size(base_url: str, name: str) -> int | None:
    """A local server may serve any model under a famous name, and cut a request that is too long without a word."""
    if is_loopback(base_url):
        return None
    by_name = (size for family, size in BY_NAME.items() if re.search(f"(^|[/.])({family})", name.lower()))
    by_host = (size for host, size in BY_HOST.items() if re.fullmatch(host, urlsplit(base_url).hostname or ""))
    return next(by_name, None) or next(by_host, None)


def usual_context_size(base_url: str, name: str) -> int:
    return known_context_size(base_url, name) or DEFAULT_CONTEXT_TOKENS
