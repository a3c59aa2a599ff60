import logging
from urllib.parse import urlsplit

from django.apps import apps
from django.conf import settings
from django.http import Http404
from django.utils.translation import gettext as _

from agent.addresses import is_loopback
from deerflow_site.accounts.sso.errors import Unavailable
from deerflow_site.config import Oidc

logger = logging.getLogger(__name__)


def is_protected(url: str) -> bool:
    """allauth checks no signature on an ID token that it fetched itself, so TLS is what vouches for the token."""
    try:
        scheme = urlsplit(url).scheme
    except ValueError:
        return False
    return scheme == "https" or (scheme == "http" and is_loopback(url))


def misconfigured(cause: str) -> Unavailable:
    logger.error("Single sign-on is not set up correctly: %s", cause)
    return Unavailable(_("Single sign-on is not set up correctly. An administrator can see why in the server's log."))


def usable_settings() -> Oidc:
    """Raise Http404 if single sign-on is off, and Unavailable if it cannot work as it is set."""
    if not settings.CONFIG.auth.oidc.issuer:
        raise Http404
    oidc: Oidc | None = settings.CONFIG.certain_oidc
    if oidc is None:
        raise misconfigured("a setting was ignored, which an earlier warning names")
    if not oidc.client_id:
        raise misconfigured("auth.oidc.client_id is missing")
    if not is_protected(oidc.issuer or ""):
        raise misconfigured("auth.oidc.issuer must begin with https://")
    if not apps.is_installed("allauth.socialaccount"):
        raise misconfigured("auth.oidc.issuer was set after the server started, so restart it")
    return oidc
