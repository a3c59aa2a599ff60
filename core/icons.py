"""The pages' icons as one cached sprite, so that a long list does not repeat their paths."""

import hashlib
from functools import cache

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.templatetags.static import static
from django.urls import reverse
from heroicons.templatetags.heroicons import heroicon_outline

NAMES = """
    academic-cap archive-box arrow-down arrow-down-tray arrow-path arrow-right-start-on-rectangle at-symbol
    arrow-top-right-on-square arrow-turn-down-right arrow-up arrow-up-tray arrow-uturn-left arrows-pointing-in bars-3
    arrows-right-left
    beaker book-open bookmark briefcase chart-bar chat-bubble-left check chevron-down chevron-left chevron-right clock
    code-bracket cog-6-tooth document-text
    ellipsis-horizontal exclamation-triangle eye folder folder-arrow-down folder-plus globe-alt heart information-circle
    key light-bulb link list-bullet lock-closed magnifying-glass paper-clip pencil pencil-square plus queue-list
    rocket-launch scale sparkles square-2-stack star stop table-cells trash user users wrench x-mark
""".split()  # noqa: SIM905


@cache
def sprite() -> str:
    drawn = (heroicon_outline(name, size=None, id=name) for name in NAMES)
    symbols = "".join(svg.replace("<svg", "<symbol").replace("</svg", "</symbol") for svg in drawn)
    return f'<svg xmlns="http://www.w3.org/2000/svg">{symbols}</svg>'


@cache
def sprite_url() -> str:
    return f"{reverse('icons')}?v={hashlib.sha256(sprite().encode()).hexdigest()[:8]}"


@login_not_required
def serve_sprite(request: HttpRequest) -> HttpResponse:
    return HttpResponse(sprite(), "image/svg+xml", headers={"Cache-Control": "max-age=31536000, immutable"})


@login_not_required
def favicon(request: HttpRequest) -> HttpResponse:
    """Serve the logo to the admin and the browsable API, whose pages name no icon."""
    return redirect(static("logo.svg"))
