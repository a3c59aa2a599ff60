from typing import TYPE_CHECKING

from rest_framework import authentication, exceptions, permissions
from rest_framework.request import Request

from deerflow_site.accounts.models import Token, User
from deerflow_site.accounts.tokens import presented_secret, use_token

if TYPE_CHECKING:
    from rest_framework.views import APIView


class TokenAuthentication(authentication.BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[User, Token] | None:
        secret = presented_secret(request.META.get("HTTP_AUTHORIZATION"), request.META.get("HTTP_X_API_KEY"))
        if secret is None:
            return None
        if token := use_token(secret):
            return token.owner, token
        raise exceptions.AuthenticationFailed("Invalid token")

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class HasScopes(permissions.IsAuthenticated):
    """A token needs every scope in the view's `token_scopes[action]`. An action that is not listed refuses tokens."""

    def has_permission(self, request: Request, view: "APIView") -> bool:
        if not isinstance(request.auth, Token):
            return super().has_permission(request, view)
        action = getattr(view, "action", "")
        if action is None:
            raise exceptions.MethodNotAllowed(str(request.method))
        needed = getattr(view, "token_scopes", {}).get(action)
        if not needed:
            raise exceptions.PermissionDenied("This route needs a browser login, not a token")
        for scope in needed:
            if scope not in request.auth.scopes:
                raise exceptions.PermissionDenied(f"Permission denied: {scope}")
        return True
