"""The errors that services raise. Each message is fit to show. A missing or foreign row raises Http404 instead."""

from typing import Any

from django.utils.translation import gettext as _
from rest_framework.exceptions import ValidationError


class DomainError(Exception):
    pass


class BadInput(DomainError):
    pass


class Unprocessable(DomainError):
    pass


class TooLarge(DomainError):
    pass


class Conflict(DomainError):
    pass


class TooBusy(DomainError):
    pass


class NoText(DomainError):
    pass


class PurgeFailed(DomainError):
    pass


class ContentMissing(DomainError):
    def __init__(self) -> None:
        super().__init__(_("Content missing: the stored file is gone or has the wrong size."))


class Malformed(ValidationError):
    """A request's body or query does not have the route's shape."""

    def __init__(self, detail: Any, *, part: str, sent: Any) -> None:
        super().__init__(detail)
        self.part = part
        self.sent = sent
