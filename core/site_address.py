"""The address under which the user opened this site, for links in files that leave it.

Like the language and the time zone, it is set for each request and handed to the thread of a run.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from django.conf import settings

_requested = ContextVar("site_address", default="")


def current() -> str:
    """Return the scheme and host, or an empty string where neither a setting nor a request tells them."""
    return settings.PUBLIC_URL or _requested.get()


@contextmanager
def override(address: str) -> Iterator[None]:
    before = _requested.set(address)
    try:
        yield
    finally:
        _requested.reset(before)
