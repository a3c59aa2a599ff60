from typing import Any

from django.conf import settings
from django.contrib import auth, messages
from django.contrib.auth import views as auth_views
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import PasswordChangeForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from conversations.models import Thread, ThreadFile
from core.errors import Conflict
from core.pages import leave, user_of, valid
from core.users import AuthUser
from deerflow_site.accounts import first_account, invitations, tokens
from deerflow_site.accounts.forms import PASSWORD_RULES, LoginForm, NewAccountForm, TokenForm
from deerflow_site.accounts.models import Identity, Invitation
from documents.models import Document
from documents.storage import quota


def log_in_again(request: HttpRequest) -> bool:
    """A double click sends a new account's form twice, and the browser shows the answer to the second."""
    repeated = LoginForm(request, {"username": request.POST.get("username"), "password": request.POST.get("password1")})
    if repeated.is_valid():
        auth.login(request, repeated.get_user())
    return repeated.is_valid()


def provider_name() -> str | None:
    """Return what the pages call the OpenID Connect provider, or None if there is none."""
    oidc = settings.CONFIG.auth.oidc
    return (oidc.name or _("single sign-on")) if oidc.issuer else None


def setup_refused(request: HttpRequest) -> HttpResponse:
    return render(request, "accounts/setup_refused.html", {"is_needed": first_account.is_needed()}, status=404)


@login_not_required
@sensitive_post_parameters()
def setup(request: HttpRequest, key: str) -> HttpResponse:
    if not first_account.is_valid_link(key):
        return setup_refused(request)
    form = NewAccountForm(request.POST or None)
    if form.is_valid() and first_account.create_first_account(user := form.save(commit=False)):
        auth.login(request, user)
        return redirect("home")
    if first_account.is_needed():
        return render(request, "accounts/setup.html", {"form": form})
    return redirect("home") if log_in_again(request) else setup_refused(request)


@login_not_required
@sensitive_post_parameters()
def invitation(request: HttpRequest, key: str) -> HttpResponse:
    found = invitations.find(key)
    form = NewAccountForm(request.POST or None)
    if found and found.state == Invitation.State.OPEN and form.is_valid():
        try:
            if invitations.accept_invitation(found, user := form.save(commit=False)):
                auth.login(request, user)
                return redirect("home")
        except Conflict as error:
            form.add_error("username", str(error))
    # Another request may have used the link while this one checked its form.
    found = invitations.find(key)
    state = found.state if found else None
    if state == Invitation.State.OPEN:
        return render(request, "accounts/invitation.html", {"form": form})
    if state == Invitation.State.USED and log_in_again(request):
        return redirect("home")
    return render(request, "accounts/invitation_refused.html", {"state": state}, status=410 if found else 404)


class Logout(auth_views.LogoutView):
    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        user_id = request.user.pk
        response = super().post(request, *args, **kwargs)
        if user_id:
            # The login page reads this, and removes that user's unsent messages from the browser.
            response.set_cookie("logged_out", user_id, samesite="Lax")
        return response


class Login(auth_views.LoginView):
    form_class = LoginForm
    template_name = "accounts/login.html"

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        ours = {"needs_first_account": first_account.is_needed(), "provider": provider_name()}
        return super().get_context_data(**kwargs) | ours

    def form_invalid(self, form: Any) -> HttpResponse:
        response = super().form_invalid(form)
        if form.has_error("__all__", "throttled"):
            response.status_code = 429
        return response


def storage_of(user: AuthUser) -> dict[str, int]:
    trashed = [
        Document.objects.trashed().filter(owner=user),
        ThreadFile._base_manager.filter(thread__in=Thread.trashed.filter(owner=user)),
    ]
    return {"used": quota.used_by(user.pk), "limit": quota.limit(), "in_trash": sum(map(quota.size_of, trashed))}


@sensitive_post_parameters()
def account(request: HttpRequest) -> HttpResponse:
    form = PasswordChangeForm(user_of(request), request.POST or None)
    if form.is_valid():
        auth.update_session_auth_hash(request, form.save())
        messages.success(request, _("Password changed."))
        return redirect("account")
    form.fields["old_password"].widget.attrs.pop("autofocus")
    form.fields["new_password1"].help_text, form.fields["new_password2"].help_text = PASSWORD_RULES, ""
    issuer = (settings.CONFIG.auth.oidc.issuer or "").rstrip("/")
    context = {
        "form": form,
        "storage": storage_of(user_of(request)),
        "groups": user_of(request).groups.order_by("name"),
        "provider": provider_name(),
        "is_linked": Identity.objects.filter(user=user_of(request), issuer=issuer).exists(),
    }
    return render(request, "accounts/account.html", context)


def token_list(request: HttpRequest) -> HttpResponse:
    secret = None
    if request.method == "POST":
        _token, secret = tokens.create_token(user_of(request), **valid(TokenForm(request.POST)))
    form = TokenForm(initial={"scopes": ["projects:read"]})
    context = {"tokens": user_of(request).tokens.all(), "form": form, "secret": secret, "now": timezone.now()}
    return render(request, "accounts/tokens.html", context)


@require_POST
def revoke_token(request: HttpRequest, token_id: str) -> HttpResponse:
    tokens.revoke_token(user_of(request), token_id)
    return leave(request, message=_("Token revoked."))
