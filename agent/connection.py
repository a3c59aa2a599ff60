import hashlib
from dataclasses import dataclass, field, replace
from typing import Any

from django.conf import settings
from django.db import transaction

from agent.models import ModelSettings


@dataclass(frozen=True)
class Connection:
    base_url: str
    name: str
    api_key: str = field(repr=False)
    context_tokens: int

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(f"{self.base_url} {self.name}".encode()).hexdigest()[:12]


def overrides() -> dict[str, Any]:
    """What config.yaml or the environment has fixed, and the page therefore cannot change."""
    fixed = settings.CONFIG.model.model_dump(include={"base_url", "name", "api_key", "context_tokens"})
    return {key: value for key, value in fixed.items() if value}


def saved_connection() -> Connection:
    saved = ModelSettings.objects.first() or ModelSettings()
    return Connection(saved.base_url, saved.name, saved.api_key, saved.context_tokens)


def changed(connection: Connection, **changes: Any) -> Connection:
    """A key belongs to its endpoint: it is never carried over to another address."""
    if changes.get("base_url", connection.base_url).rstrip("/") != connection.base_url.rstrip("/"):
        changes.setdefault("api_key", "")
    return replace(connection, **changes)


def effective(saved: Connection) -> Connection:
    return changed(saved, **overrides())


def current_connection() -> Connection | None:
    connection = effective(saved_connection())
    return connection if connection.base_url and connection.name else None


def proposed(*, base_url: str, name: str, context_tokens: int, api_key: str | None) -> Connection:
    """The saved connection with a form's values. An `api_key` of None keeps the saved one."""
    key = {} if api_key is None else {"api_key": api_key}
    return changed(saved_connection(), base_url=base_url, name=name, context_tokens=context_tokens, **key)


@transaction.atomic
def save_connection(*, base_url: str, name: str, context_tokens: int, api_key: str | None) -> None:
    ModelSettings.objects.select_for_update().get_or_create(pk=1)
    connection = proposed(base_url=base_url, name=name, context_tokens=context_tokens, api_key=api_key)
    ModelSettings.objects.update(**vars(connection))
