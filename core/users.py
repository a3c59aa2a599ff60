"""The type of a user, for apps that may not import the user model."""

from copy import copy
from typing import TYPE_CHECKING, TypeAlias, cast

from django.contrib.auth import base_user

if TYPE_CHECKING:
    # The stubs resolve this name to AUTH_USER_MODEL.
    from django.contrib.auth.models import _User

    AuthUser: TypeAlias = _User
else:
    AuthUser = base_user.AbstractBaseUser


def acting_as(owner: AuthUser, operator: object) -> AuthUser:
    """The admin calls a service with the owner's rights. What records an author then names the operator."""
    user = copy(owner)
    vars(user)["operator"] = operator
    return user


def author_of(user: AuthUser) -> AuthUser:
    return cast(AuthUser, getattr(user, "operator", user))
