from datetime import timedelta
from typing import Any, cast

from django.contrib import auth, messages
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_POST

from core.errors import BadInput, DomainError
from core.pages import leave
from deerflow_site.accounts.models import User
from deerflow_site.accounts.sso import identities
from deerflow_site.accounts.sso.configuration import usable_settings


def failed(request: HttpRequest, error: DomainError) -> HttpResponse:
    return render(request, "accounts/sso_failed.html", {"message": str(error)}, status=error.status)


def provider_address(request: HttpRequest, **purpose: Any) -> str:
    oidc = usable_settings()
    from deerflow_site.accounts.sso import provider

    return provider.begin(request, oidc, **purpose)


@login_not_required
@require_GET
@never_cache
def start(request: HttpRequest) -> HttpResponse:
    next_url = request.GET.get("next", "")
    is_ours = url_has_allowed_host_and_scheme(next_url, {request.get_host()}, request.is_secure())
    try:
        return redirect(provider_address(request, next_url=next_url if is_ours else ""))
    except DomainError as error:
        return failed(request, error)


@login_not_required
@require_GET
@never_cache
def callback(request: HttpRequest) -> HttpResponse:
    try:
        return complete(request)
    except DomainError as error:
        return failed(request, error)


def complete(request: HttpRequest) -> HttpResponse:
    oidc = usable_settings()
    from deerflow_site.accounts.sso import provider

    person, purpose = provider.finish(request, oidc)
    if purpose["link_to"] is None:
        auth.login(request, identities.admit(person, oidc))
        # The provider is asked only at login, so this bounds how long its answer is believed.
        request.session.set_expiry(timedelta(hours=oidc.session_hours))
        return HttpResponseRedirect(purpose["next_url"] or reverse("home"))
    if purpose["link_to"] != request.user.pk:
        raise BadInput(_("This login took too long, or began in another browser. Start again."))
    identities.link(cast(User, request.user), person, oidc)
    messages.success(request, _("Your account is linked."))
    return redirect("account")


@require_POST
def link(request: HttpRequest) -> HttpResponse:
    # htmx navigates by script, which our policy's form-action does not stop as it would a form's redirect.
    return leave(request, provider_address(request, link_to=request.user.pk))


@require_POST
def unlink(request: HttpRequest) -> HttpResponse:
    identities.unlink(cast(User, request.user))
    return leave(request, message=_("Your account is no longer linked."))
