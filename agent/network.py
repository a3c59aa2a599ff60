"""How a server is reached: its address, its headers and the proxy in between."""

import ipaddress
import re
import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import lru_cache, partial
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import anyio
import httpx2
from django.utils.translation import gettext as _

from agent.addresses import base_of, is_loopback
from agent.catalog import Model
from agent.errors import ModelError
from agent.wire import ProviderError

CONNECT_SECONDS = 10
# httpx2 does not wrap the last two, which a broken TLS connection raises.
CONNECTION_ERRORS = (httpx2.RequestError, ssl.SSLError, anyio.EndOfStream)
HEADERS = {"Accept": "application/json", "Content-Type": "application/json", "User-Agent": "deerflow-projects"}


def is_exempt(url: str, no_proxy: str) -> bool:
    """Whether the host is loopback or in a NO_PROXY range such as 10.0.0.0/8. urllib checks for neither."""
    for entry in no_proxy.split(","):
        with suppress(ValueError):
            if ipaddress.ip_address(urlsplit(url).hostname or "") in ipaddress.ip_network(entry.strip(), strict=False):
                return True
    return is_loopback(url)


def proxy_for(url: str) -> str | None:
    parts, proxies = urlsplit(url), getproxies()
    proxy = proxies.get(parts.scheme) or proxies.get("all")
    host_and_port = parts.netloc.rpartition("@")[2]
    if not proxy or is_exempt(url, proxies.get("no", "")) or proxy_bypass(host_and_port):
        return None
    # Desktops export their SOCKS 5 proxy as socks://.
    return re.sub("^socks://", "socks5://", proxy) if "://" in proxy else f"http://{proxy}"


async def check_origin(base_url: str, request: httpx2.Request) -> None:
    """A redirect would take the key and the text along, so it may lead only to the same origin or up to its HTTPS."""
    base = httpx2.URL(base_url)
    if request.url.origin not in (base.origin, base.copy_with(scheme="https").origin):
        message = _("The model's server redirects to %(url)s, so nothing was sent there. Check the base URL.")
        raise ModelError(message % {"url": f"{request.url.scheme}://{request.url.netloc.decode()}"})


@lru_cache(maxsize=32)
def client_for(base_url: str, _api_key: str) -> httpx2.AsyncClient:
    """Each API key gets its own client, because a gateway's cookie may identify an account."""
    limits = httpx2.Limits(max_connections=None, max_keepalive_connections=100)
    try:
        # Passing a transport keeps the client from setting up the environment's other proxies.
        transport = httpx2.AsyncHTTPTransport(proxy=proxy_for(base_url), limits=limits)
    except (ValueError, httpx2.InvalidURL):
        raise ModelError(_("The proxy in the server's environment is not an HTTP or SOCKS 5 address.")) from None
    return httpx2.AsyncClient(
        transport=transport,
        headers=HEADERS,
        follow_redirects=True,
        event_hooks={"request": [partial(check_origin, base_url)]},
    )


def address(base_url: str, path: str) -> httpx2.URL:
    """Append `path` to the base URL, and keep its query."""
    parts = urlsplit(base_of(base_url))
    return httpx2.URL(parts._replace(path=parts.path + path).geturl())


def anthropic_credentials(model: Model) -> dict[str, str]:
    return {"x-api-key": model.api_key or "none", "anthropic-version": "2023-06-01"}


def credentials(model: Model) -> dict[str, str]:
    if model.speaks_messages:
        return anthropic_credentials(model)
    bearer = {"Authorization": f"Bearer {model.api_key or 'none'}"}
    # Azure's versioned API wants the key in its own header, and takes only a sign-in token as a bearer.
    return bearer | {"api-key": model.api_key} if model.api_key and "api-version=" in model.base_url else bearer


def body_of(response: httpx2.Response) -> object:
    try:
        return response.json()
    except ValueError:
        return response.text.strip()


async def json_of(response: httpx2.Response) -> Any:
    """A web application answers any address with its own page, which is as good as a 404."""
    await response.aread()
    if response.text.lstrip().startswith("<"):
        raise ProviderError(response.text.strip(), 404)
    return response.json()


@asynccontextmanager
async def response_to(
    model: Model, url: httpx2.URL, headers: dict[str, str], read_timeout: float, body: bytes | None = None
) -> AsyncIterator[httpx2.Response]:
    """POST `body`, or GET without one. Yield the unread response, or raise if its status is an error."""
    client, timeout = client_for(model.base_url, model.api_key), httpx2.Timeout(read_timeout, connect=CONNECT_SECONDS)
    async with client.stream(
        "POST" if body else "GET", url, content=body, headers=headers, timeout=timeout
    ) as response:
        if not response.is_success:
            await response.aread()
            raise ProviderError(body_of(response), response.status_code, response.headers.get("retry-after", ""))
        yield response
