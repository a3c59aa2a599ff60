import hashlib
import string
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta

from django.db import DatabaseError, transaction
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.crypto import get_random_string
from django.utils.translation import gettext as _

from core.errors import BadInput, Conflict
from core.ids import id_for, new_id
from deerflow_site.accounts.models import Token, User

SCOPES = (
    "threads:read",
    "threads:write",
    "threads:delete",
    "runs:create",
    "runs:read",
    "runs:cancel",
    "projects:read",
    "projects:write",
    "projects:delete",
)
LAST_USED_PRECISION = timedelta(seconds=300)


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


@transaction.atomic
def create_token(
    user: User, *, name: str, scopes: Sequence[str], expires_in_days: int | None = None, request_key: str | None = None
) -> tuple[Token, str]:
    """Return the token's row and its secret. Only the secret's hash is stored.

    A second call with the same `request_key` gives the same token a new secret, as the first never reached its user.
    """
    if unknown := sorted(set(scopes) - set(SCOPES)):
        raise BadInput(_("Unknown scope: %(scopes)s") % {"scopes": ", ".join(unknown)})
    secret = "dfp_" + get_random_string(43, string.ascii_letters + string.digits)
    fields = {
        "name": name,
        "digest": digest(secret),
        "scopes": sorted(set(scopes)),
        "expires_at": timezone.now() + timedelta(days=expires_in_days) if expires_in_days else None,
    }
    token_id = id_for(user.pk, request_key, name).hex if request_key else new_id()
    token, _created = Token.objects.update_or_create(fields, pk=token_id, owner=user)
    if token.last_used_at or token.revoked_at:
        raise Conflict(_("This token has already been created. Reload the page to create another."))
    return token, secret


def revoke_token(user: User, token_id: str) -> None:
    token = get_object_or_404(Token, owner=user, pk=token_id)
    Token.objects.filter(pk=token.pk, revoked_at=None).update(revoked_at=timezone.now())


def presented_secret(authorization: str | None, api_key: str | None) -> str | None:
    """Return the token that a request sends: None if it sends none, and "" if its Authorization is not Bearer."""
    if authorization is None:
        return api_key
    scheme, _space, secret = authorization.partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else ""


def use_token(secret: str) -> Token | None:
    try:
        token = Token.objects.select_related("owner").get(digest=digest(secret))
    except Token.DoesNotExist:
        return None
    now = timezone.now()
    if not token.owner.is_active or token.revoked_at or (token.expires_at and token.expires_at <= now):
        return None
    if token.last_used_at is None or now - token.last_used_at >= LAST_USED_PRECISION:
        with suppress(DatabaseError):  # A full disk must not make read-only requests fail.
            Token.objects.filter(pk=token.pk).update(last_used_at=now)
    return token
