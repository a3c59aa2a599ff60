import ipaddress
import re
from urllib.parse import urlsplit

PROVIDERS = {
    "OpenAI": "https://api.openai.com/v1",
    "Anthropic": "https://api.anthropic.com/v1",
    "Google Gemini": "https://generativelanguage.googleapis.com/v1beta/openai",
    "DeepSeek": "https://api.deepseek.com/v1",
    # A key works only in the region that issued it.
    "Qwen (Beijing)": "https://dashscope.aliyuncs.com/compatible-mode/v1",
    "Qwen (Singapore)": "https://dashscope-intl.aliyuncs.com/compatible-mode/v1",
    "Qwen (Virginia)": "https://dashscope-us.aliyuncs.com/compatible-mode/v1",
    "Mistral": "https://api.mistral.ai/v1",
    "OpenRouter": "https://openrouter.ai/api/v1",
}
LOCAL_SERVERS = {
    "Ollama": "http://localhost:11434/v1",
    "LM Studio": "http://localhost:1234/v1",
    "llama.cpp": "http://localhost:8080/v1",
    # vLLM's usual port, 8000, is also ours.
    "vLLM (port 8001)": "http://localhost:8001/v1",
}


def base_of(url: str) -> str:
    """Strip an endpoint's path, which people often paste with the base URL. Keep the query, which Azure needs."""
    parts = urlsplit(url)
    path = re.sub(r"/(chat/completions|responses|messages)$", "", parts.path.rstrip("/"))
    return parts._replace(path=path.rstrip("/")).geturl()


def wire_in(url: str) -> str:
    """Return "responses" or "messages" if the address is that API's endpoint, and else ""."""
    last = url.partition("?")[0].strip().rstrip("/").rpartition("/")[2]
    return last if last in ("responses", "messages") else ""


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host.rstrip(".").rpartition(".")[2] == "localhost"
    return address.is_loopback or address.is_unspecified
