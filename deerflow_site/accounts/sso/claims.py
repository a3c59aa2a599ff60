"""What the provider says of a person, reduced to what we use."""

from dataclasses import dataclass
from typing import Any

from deerflow_site.config import Oidc

MAX_GROUP_NAME = 150


@dataclass(frozen=True)
class Person:
    issuer: str
    subject: str
    username: str = ""
    first_name: str = ""
    last_name: str = ""
    email: str = ""
    email_is_verified: bool = False
    groups: frozenset[str] = frozenset()


def text(value: object, max_length: int = 150) -> str:
    """Return "" for a value that cannot be stored. Cutting it short could make two names equal."""
    if not isinstance(value, str) or len(value) > max_length:
        return ""
    return "" if any(character == "\0" or "\ud800" <= character <= "\udfff" for character in value) else value


def claim_at(claims: object, path: str) -> object:
    """Follow dots into nested claims, unless the whole path is a claim's name, as Auth0's URLs are."""
    if not isinstance(claims, dict):
        return None
    first, dot, rest = path.partition(".")
    return claims.get(path) if path in claims or not dot else claim_at(claims.get(first), rest)


def group_names(claim: object) -> frozenset[str]:
    # Some providers send a single group as a string, and Zitadel sends roles as the keys of an object.
    names = claim if isinstance(claim, list | dict) else [claim]
    return frozenset(text(name, MAX_GROUP_NAME) for name in names) - {""}


def person_from(id_token: dict[str, Any], userinfo: dict[str, Any], oidc: Oidc) -> Person:
    """Raise ValueError if the two do not name one subject."""
    subject = text(id_token.get("sub"), 255)
    if not subject or (userinfo and userinfo.get("sub") != subject):
        raise ValueError("the ID token has no usable subject, or the user info has another")
    claims = id_token | userinfo
    email = text(claims.get("email"), 254)
    return Person(
        issuer=id_token["iss"].rstrip("/"),
        subject=subject,
        username=text(claims.get("preferred_username")),
        first_name=text(claims.get("given_name")),
        last_name=text(claims.get("family_name")),
        email=email,
        # The flag counts only beside the address that it was given for. Amazon Cognito sends it as a string.
        email_is_verified=any(
            source.get("email") == email and source.get("email_verified") in (True, "true")
            for source in (id_token, userinfo)
        ),
        groups=group_names(claim_at(claims, oidc.groups_claim)) if oidc.groups_claim else frozenset(),
    )
