"""The errors that services raise. Each message is fit to show. A missing or foreign row raises Http404 instead."""

from typing import Any

from django.utils.translation import gettext as _
from rest_framework.exceptions import ValidationError


class DomainError(Exception):
    status: int


class BadInput(DomainError):
    status = 400


class Forbidden(DomainError):
    """The user may see it, but not do this to it."""

    status = 403


class UnknownName(DomainError):
    status = 404


class Unprocessable(DomainError):
    status = 422


class TooLarge(DomainError):
    status = 413


class Conflict(DomainError):
    status = 409


class ChangedMeanwhile(Conflict):
    """The message shows the newer value, so the page may now send it as seen."""

    def __init__(self, value: str) -> None:
        super().__init__(_("Not saved, because it has meanwhile been changed to “%(value)s”.") % {"value": value})


class TooBusy(DomainError):
    status = 429


class NoText(DomainError):
    status = 415


class PurgeFailed(DomainError):
    status = 500


class ContentMissing(DomainError):
    status = 409

    def __init__(self) -> None:
        super().__init__(_("Content missing: the stored file is gone or has the wrong size."))


class Malformed(ValidationError):
    """A request's body or query does not have the route's shape."""

    def __init__(self, detail: Any, *, part: str, sent: Any) -> None:
        super().__init__(detail)
        self.part = part
        self.sent = sent
