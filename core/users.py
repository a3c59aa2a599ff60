"""The type of a user, for apps that may not import the user model."""

from typing import TYPE_CHECKING, TypeAlias

from django.contrib.auth import base_user

if TYPE_CHECKING:
    # The stubs resolve this name to AUTH_USER_MODEL.
    from django.contrib.auth.models import _User

    AuthUser: TypeAlias = _User
else:
    AuthUser = base_user.AbstractBaseUser
