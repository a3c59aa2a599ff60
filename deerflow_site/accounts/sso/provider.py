"""The exchange with the provider. This module imports allauth, so import it only once that is installed.

allauth's views and URLs are left out: they would add a sign-up page and a password login without our throttle.
"""

import logging
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from allauth.socialaccount.models import SocialApp
from allauth.socialaccount.providers.oauth2.client import OAuth2Error
from allauth.socialaccount.providers.openid_connect.provider import OpenIDConnectProvider
from allauth.socialaccount.providers.openid_connect.views import OpenIDConnectOAuth2Adapter
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext as _

from core.errors import BadInput
from deerflow_site.accounts.links import public_url
from deerflow_site.accounts.sso.claims import Person, person_from
from deerflow_site.accounts.sso.configuration import is_protected, misconfigured
from deerflow_site.accounts.sso.errors import Refused, Unavailable
from deerflow_site.config import Oidc

logger = logging.getLogger(__name__)


class Adapter(OpenIDConnectOAuth2Adapter):  # type: ignore[misc]
    def __init__(self, provider: "Provider") -> None:
        super().__init__(provider.request, provider.app.provider_id)
        self.provider = provider

    def get_provider(self) -> "Provider":
        return self.provider

    def get_callback_url(self, request: HttpRequest, app: SocialApp) -> str:
        return public_url(request, reverse("sso_callback"))


class Provider(OpenIDConnectProvider):  # type: ignore[misc]
    """Made for each request from the live configuration, and never saved."""

    def __init__(self, request: HttpRequest, oidc: Oidc) -> None:
        self.issuer = str(oidc.issuer).rstrip("/")
        app = SocialApp(
            provider=self.id,
            # allauth files a login's state under this id, so a login cannot begin at one issuer and end at another.
            provider_id=self.issuer,
            client_id=oidc.client_id,
            secret=oidc.client_secret or "",
            settings={"server_url": self.issuer, "oauth_pkce_enabled": True, "scope": ["openid", *oidc.scopes.split()]},
        )
        super().__init__(request, app)
        self.adapter = Adapter(self)

    def get_oauth2_adapter(self, request: HttpRequest) -> Adapter:
        return self.adapter

    def discover(self) -> None:
        announced = self.adapter.openid_config
        if announced["issuer"].rstrip("/") != self.issuer:
            raise misconfigured(f"the provider calls itself {announced['issuer']!r}, unlike auth.oidc.issuer")
        endpoints = [announced["authorization_endpoint"], announced["token_endpoint"]]
        if userinfo := announced.get("userinfo_endpoint"):
            endpoints.append(userinfo)
        if not all(map(is_protected, endpoints)):
            raise misconfigured(f"the provider's endpoints must use https: {endpoints}")
        self.app.settings["fetch_userinfo"] = bool(userinfo)

    # allauth would build a user from these two, and fails on claims of an unusual type. We read the claims ourselves.
    def extract_common_fields(self, data: Any) -> dict[str, Any]:
        return {}

    def extract_email_addresses(self, data: Any) -> list[Any]:
        return []


@contextmanager
def explaining_failures(oidc: Oidc) -> Iterator[None]:
    try:
        yield
    # requests raises OSError, and allauth lets the last four through when an answer has the wrong shape.
    except (OAuth2Error, OSError, AttributeError, KeyError, TypeError, ValueError) as error:
        cause = f"{error!r} ({error.__cause__!r})" if error.__cause__ else repr(error)
        # The provider's answer is part of the error, and may repeat what we sent.
        cause = cause.replace(oidc.client_secret, "…") if oidc.client_secret else cause
        logger.error("Single sign-on failed at %s: %s", oidc.issuer, cause[:1000])
        if isinstance(error, OSError):
            raise Unavailable(_("The login provider is not answering as it should. Try again shortly.")) from None
        raise Unavailable(_("The login provider's answer could not be used. The server's log says why.")) from None


def begin(request: HttpRequest, oidc: Oidc, *, next_url: str = "", link_to: str | None = None) -> str:
    """Return the provider's address for this login. `link_to` is the id of the user who wants to link it."""
    provider, nonce = Provider(request, oidc), secrets.token_urlsafe(24)
    # Without the prompt, whoever last used this browser at the provider would be linked unseen.
    parameters = {"nonce": nonce} | ({"prompt": "login"} if link_to else {})
    data = {"nonce": nonce, "next_url": next_url, "link_to": link_to}
    with explaining_failures(oidc):
        provider.discover()
        return str(provider.redirect(request, "login", data=data, auth_params=parameters).url)


def finish(request: HttpRequest, oidc: Oidc) -> tuple[Person, dict[str, Any]]:
    """Return who has logged in, and the keyword arguments that `begin` was given."""
    provider = Provider(request, oidc)
    try:
        state = provider.unstash_redirect_state(request, request.GET.get("state", ""))
    except PermissionDenied:
        raise BadInput(_("This login took too long, or began in another browser. Start again.")) from None
    if request.GET.get("error") == "access_denied":
        raise Refused(_("The login was cancelled, or the provider refused it."))
    adapter, app = provider.adapter, provider.app
    with explaining_failures(oidc):
        if "code" not in request.GET:
            raise OAuth2Error(request.GET.get("error"), request.GET.get("error_description"))
        provider.discover()
        client = adapter.get_client(request, app)
        tokens = adapter.get_access_token_data(request, app, client, pkce_code_verifier=state["pkce_code_verifier"])
        claims = adapter.complete_login(request, app, adapter.parse_token(tokens), response=tokens).account.extra_data
        if claims["id_token"].get("nonce") != state["data"]["nonce"]:
            raise OAuth2Error("the ID token belongs to another login")
        return person_from(claims["id_token"], claims.get("userinfo", {}), oidc), state["data"]
