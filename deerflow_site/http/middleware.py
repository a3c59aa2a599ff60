"""Middleware for the pages: time zone, security headers and the redirect to the login."""

from collections.abc import Callable
from functools import cache
from typing import Any
from zoneinfo import available_timezones

from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django_htmx.http import HttpResponseClientRedirect
from django_htmx.middleware import HtmxDetails

from core import site_address

POLICY = "default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
# The admin and the browsable API bring style attributes and data: images of their own.
THIRD_PARTY_PAGES = ("/admin/", "/api/")
THIRD_PARTY_POLICY = f"{POLICY}; style-src 'self' 'unsafe-inline'; img-src 'self' data:"

known_zones = cache(available_timezones)


class PageMiddleware:
    """Shows dates in the browser's time zone, sets a strict CSP, and keeps pages out of the browser's cache."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        zone = request.COOKIES.get("time_zone")
        # The API's times stay in UTC, whoever asks.
        is_local = zone and not request.path.startswith("/api/") and zone in known_zones()
        address = f"{request.scheme}://{request.get_host()}"
        with timezone.override(zone if is_local else None), site_address.override(address):
            response = self.get_response(request)
        if response.get("Content-Type", "").startswith("text/html"):
            is_third_party = request.path.startswith(THIRD_PARTY_PAGES)
            response.setdefault("Content-Security-Policy", THIRD_PARTY_POLICY if is_third_party else POLICY)
            response.setdefault("Cache-Control", "no-store")
        return response


class LoginMiddleware(LoginRequiredMiddleware):
    def handle_no_permission(self, request: HttpRequest, view_func: Any) -> Any:
        htmx = HtmxDetails(request)
        if htmx:
            # A plain redirect would be followed, and the login page swapped in as a fragment.
            return HttpResponseClientRedirect(redirect_to_login(htmx.current_url_abs_path or "/").url)
        return super().handle_no_permission(request, view_func)
