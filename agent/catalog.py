"""The usable models: those that staff have saved, with the configuration's overrides applied."""

import hashlib
import re
from dataclasses import dataclass, field, fields, replace
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from agent.addresses import base_of, is_loopback, wire_in
from agent.context_sizes import usual_context_size
from agent.models import DEFAULT_CONTEXT_TOKENS, MAIN, Connection, RemovedModel, SavedModel, WireChoice
from core.errors import Unprocessable

# No model has this id, so a choice that holds it counts as a removed model.
MISSING = "missing"
CONNECTION_FIELDS = {"base_url", "api_key", "concurrent_calls"}
HOSTED_CONCURRENT_CALLS = 4


@dataclass(frozen=True)
class Model:
    id: str
    connection_id: str
    base_url: str = ""
    api_key: str = field(default="", repr=False)
    concurrent_calls: int | None = None
    name: str = ""
    label: str = ""
    context_tokens: int = DEFAULT_CONTEXT_TOKENS
    tools: bool = True
    vision: bool = False
    search_first: bool = False
    wire: str = ""
    tested: str = ""
    is_default: bool = False
    is_for_background: bool = False

    @property
    def title(self) -> str:
        return self.label or self.name

    @property
    def host(self) -> str:
        return urlsplit(self.base_url).netloc.rpartition("@")[2]

    @property
    def server(self) -> str:
        """The host and path identify a server, because a gateway may send each of its paths to another provider."""
        return f"{self.host.lower()}{urlsplit(base_of(self.base_url)).path}"

    @property
    def speaks_messages(self) -> bool:
        return WireChoice.MESSAGES in (self.wire, wire_in(self.base_url)) or self.host == "api.anthropic.com"

    @property
    def speaks_responses(self) -> bool:
        return WireChoice.RESPONSES in (self.wire, wire_in(self.base_url)) or self.host == "api.openai.com"

    @property
    def is_claude(self) -> bool:
        return self.speaks_messages or bool(re.search(r"(^|[/.])claude-", self.name))

    @property
    def is_on_openrouter(self) -> bool:
        return f".{self.host}".endswith(".openrouter.ai")

    @property
    def calls_at_once(self) -> int:
        """A server on this machine usually answers one call at a time, and a chat would queue behind the others."""
        return self.concurrent_calls or (1 if is_loopback(self.base_url) else HOSTED_CONCURRENT_CALLS)

    @property
    def fingerprint(self) -> str:
        """Identify the model by its address and name, which mean the same in another installation."""
        return hashlib.sha256(f"{self.base_url} {self.name}".encode()).hexdigest()[:12]

    @property
    def test_signature(self) -> str:
        """This hash changes with the address, the key or the name, and reveals none of them."""
        return salted_hmac("tested model", f"{self.fingerprint} {self.api_key}", algorithm="sha256").hexdigest()

    @property
    def is_tested(self) -> bool:
        return self.tested == self.test_signature


OWN_FIELDS = {each.name for each in fields(Model)} - CONNECTION_FIELDS


def saved_models() -> list[Model]:
    return [
        Model(
            **{name: getattr(saved, name) for name in OWN_FIELDS},
            **{name: getattr(saved.connection, name) for name in CONNECTION_FIELDS},
        )
        for saved in SavedModel.objects.select_related("connection")
    ]


def blank_model(model_id: str, connection_id: str) -> Model:
    connection = Connection.objects.filter(pk=connection_id).first() or Connection()
    model = Model(model_id, connection_id, connection.base_url, connection.api_key, connection.concurrent_calls)
    # Such a server may speak nothing else, and would not even list its models.
    speaks_messages = SavedModel.objects.filter(connection=connection_id, wire=WireChoice.MESSAGES).exists()
    return replace(model, wire=WireChoice.MESSAGES) if speaks_messages else model


def overrides(model: Model) -> dict[str, Any]:
    """Return the fields that config.yaml or the environment sets, and that the page therefore cannot change."""
    names = CONNECTION_FIELDS if model.connection_id == MAIN else set()
    if model.id == MAIN:
        names = names | {"name", "context_tokens", "vision", "search_first"}
    return {
        key: value for key, value in settings.CONFIG.model.model_dump(include=names).items() if value not in (None, "")
    }


def with_changes(model: Model, **changes: Any) -> Model:
    """Apply the changes. A new address clears the key, so that the key is never sent to another server."""
    if changes.get("base_url", model.base_url).rstrip("/") != model.base_url.rstrip("/"):
        changes.setdefault("api_key", "")
    return replace(model, **changes)


def effective(saved: Model) -> Model:
    return with_changes(saved, **overrides(saved))


def default_is_fixed() -> bool:
    return bool(settings.CONFIG.model.name)


def all_models() -> list[Model]:
    """The default model comes first."""
    saved = saved_models()
    if default_is_fixed() and all(model.id != MAIN for model in saved):
        neighbour = next((model for model in saved if model.connection_id == MAIN), Model(MAIN, MAIN))
        main = effective(Model(MAIN, MAIN, neighbour.base_url, neighbour.api_key, neighbour.concurrent_calls))
        saved.append(replace(main, context_tokens=usual_context_size(main.base_url, main.name)))
    usable = [model for model in map(effective, saved) if model.base_url and model.name]
    usable.sort(key=lambda model: model.id != MAIN if default_is_fixed() else not model.is_default)
    return [replace(model, is_default=not position) for position, model in enumerate(usable)]


def find(models: list[Model], model_id: str) -> Model | None:
    """An empty id means the default. A removed model has no successor, since that might be on another server."""
    return next((model for model in models if model_id in ("", model.id)), None)


def model_for(model_id: str = "") -> Model | None:
    return find(all_models(), model_id)


def background_model_on(models: list[Model], server: str) -> Model | None:
    """Return the model that writes summaries and memory for every model of this server, if there is one."""
    there = [model for model in models if model.server == server]
    marked = next((model for model in there if model.is_for_background), None)
    return marked or next((model for model in there if model.is_default), None)


def background_model_beside(models: list[Model], model: Model) -> Model:
    """Return the model that does `model`'s background work, which is always on the same server."""
    return background_model_on(models, model.server) or model


def model_named(name: str) -> Model | None:
    """Return the model with this id, or else the first with this label or name."""
    models = all_models()
    return next((model for key in ("id", "label", "name") for model in models if getattr(model, key) == name), None)


def id_of(name: str) -> str:
    """Return the id to store for a user's choice of model. An empty name means no choice."""
    if not name:
        return ""
    if model := model_named(name):
        return model.id
    if removed := RemovedModel.objects.filter(pk=name).first():
        name = removed.label or removed.name
    raise Unprocessable(_("There is no model “%(name)s”. It may have been removed; choose another.") % {"name": name})


def exported_choice(models: list[Model], model_id: str) -> str | None:
    """An id means nothing to another installation, so an export names a chosen model by its fingerprint."""
    if not model_id:
        return None
    model = find(models, model_id)
    return model.fingerprint if model else MISSING


def imported_choice(models: list[Model], fingerprint: str | None) -> str:
    """A model that is not here counts as removed, so the user chooses before anything is sent."""
    if not fingerprint:
        return ""
    return next((model.id for model in models if model.fingerprint == fingerprint), MISSING)
