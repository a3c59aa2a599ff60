"""How a server is reached: its address, its headers and the proxy in between."""

import ipaddress
import re
from contextlib import suppress
from functools import lru_cache
from typing import Any
from urllib.parse import parse_qsl, urlsplit
from urllib.request import getproxies, proxy_bypass

import httpx2
import openai
from django.utils.translation import gettext as _

from agent.addresses import base_of
from agent.errors import ModelError

CONNECT_SECONDS = 10


def is_exempt_address(host: str, no_proxy: str) -> bool:
    """Loopback, or within a range such as 10.0.0.0/8, which the standard library does not look for."""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host.rstrip(".").rpartition(".")[2] == "localhost"
    for entry in no_proxy.split(","):
        with suppress(ValueError):
            if address in ipaddress.ip_network(entry.strip(), strict=False):
                return True
    return address.is_loopback or address.is_unspecified


def proxy_for(url: str) -> str | None:
    parts, proxies = urlsplit(url), getproxies()
    proxy = proxies.get(parts.scheme) or proxies.get("all")
    host_and_port = parts.netloc.rpartition("@")[2]
    if not proxy or is_exempt_address(parts.hostname or "", proxies.get("no", "")) or proxy_bypass(host_and_port):
        return None
    # Desktops export their SOCKS 5 proxy as socks://.
    return re.sub("^socks://", "socks5://", proxy) if "://" in proxy else f"http://{proxy}"


@lru_cache(maxsize=32)
def sdk(base_url: str, api_key: str) -> openai.AsyncOpenAI:
    parts = urlsplit(base_of(base_url))
    query = dict(parse_qsl(parts.query))
    # Explicit values keep the SDK from sending whatever OPENAI_* variables hold to this endpoint.
    headers: Any = {"OpenAI-Organization": openai.omit, "OpenAI-Project": openai.omit}
    if "api-version" in query and api_key:
        headers["api-key"] = api_key  # Azure's dated API takes only a sign-in token as a bearer.
    try:
        # With a transport of its own, the client sets up none of the environment's other proxies.
        transport = httpx2.AsyncHTTPTransport(proxy=proxy_for(base_url), limits=openai.DEFAULT_CONNECTION_LIMITS)
    except (ValueError, httpx2.InvalidURL):
        raise ModelError(_("The proxy in the server's environment is not an HTTP or SOCKS 5 address.")) from None
    return openai.AsyncOpenAI(
        base_url=parts._replace(query="").geturl(),
        api_key=api_key or "none",
        max_retries=0,
        default_headers=headers,
        default_query=query,
        http_client=openai.DefaultAsyncHttpxClient(transport=transport),
    )


def timeout(silence: float) -> openai.Timeout:
    return openai.Timeout(silence, connect=CONNECT_SECONDS)
