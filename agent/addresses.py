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
    "vLLM": "http://localhost:8000/v1",
}


def base_of(url: str) -> str:
    """Strip an endpoint's path, which people often paste with the base URL. Keep the query, which Azure needs."""
    parts = urlsplit(url)
    path = re.sub(r"/(chat/completions|responses)$", "", parts.path.rstrip("/"))
    return parts._replace(path=path.rstrip("/")).geturl()


def is_responses_url(url: str) -> bool:
    return url.partition("?")[0].strip().rstrip("/").endswith("/responses")


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host.rstrip(".").rpartition(".")[2] == "localhost"
    return address.is_loopback or address.is_unspecified
