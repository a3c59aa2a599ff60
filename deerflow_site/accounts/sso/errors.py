from core.errors import DomainError


class Refused(DomainError):
    """The provider knows this person, but they may not enter."""

    status = 403


class Unavailable(DomainError):
    """The provider or our settings are at fault. The log has the cause."""

    status = 503
