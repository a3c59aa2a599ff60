"""config.yaml and its environment overrides, typed, bounded and read again when the file changes."""

import json
import logging
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError
from pydantic_settings import BaseSettings, EnvSettingsSource, SettingsConfigDict

logger = logging.getLogger(__name__)

MIB = 1024 * 1024
STRICT_VARIABLES = "deerflow_.*(retention|oidc|allowed_groups|allowed_domains)"


def refuse_boolean(value: object) -> object:
    # YAML's `on` would otherwise mean a retention of one day.
    if isinstance(value, bool):
        raise ValueError("expected a number")
    return value


def split_names(value: object) -> object:
    """A variable holds a list as names with commas between them, or as JSON if a name has a comma of its own."""
    if not isinstance(value, str):
        return value
    return json.loads(value) if value.lstrip().startswith("[") else value.split(",")


Number = Annotated[int, BeforeValidator(refuse_boolean)]
Names = Annotated[list[Annotated[str, Field(min_length=1)]], BeforeValidator(split_names)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


class Projects(Section):
    instructions_max_bytes: Number = Field(8192, ge=256, le=262144)
    shelf_index_max_entries: Number = Field(50, ge=1, le=500)
    shelf_index_max_bytes: Number = Field(4096, ge=512, le=65536)
    trash_retention_days: Number = Field(30, ge=1, le=3650)
    summaries_enabled: bool = True
    summary_max_bytes: Number = Field(256, ge=64, le=1024)
    summary_model_name: str | None = None
    summary_timeout_seconds: Number = Field(60, ge=5, le=300)
    search_enabled: bool = True


class Uploads(Section):
    max_files: Number = Field(10, gt=0)
    max_file_size: Number = Field(50 * MIB, gt=0)
    max_total_size: Number = Field(100 * MIB, gt=0)
    max_import_size: Number = Field(5 * 1024 * MIB, gt=0)
    max_user_size: Number = Field(100 * 1024 * MIB, gt=0)
    auto_convert_documents: bool = True


class Memory(Section):
    enabled: bool = True
    quiet_seconds: Number = Field(5, ge=0, le=3600)


class Model(Section):
    # A key that comes from a secret's file often ends in a line break.
    model_config = ConfigDict(str_strip_whitespace=True)

    base_url: str | None = None
    name: str | None = None
    api_key: str | None = Field(None, repr=False)
    context_tokens: Number | None = Field(None, ge=4096)
    concurrent_calls: Number | None = Field(None, ge=1, le=64)
    vision: bool | None = None
    search_first: bool | None = None
    timeout_seconds: Number = Field(300, ge=1, le=3600)


class Runs(Section):
    max_tool_rounds: Number = Field(25, ge=1, le=200)
    timeout_seconds: Number = Field(900, ge=1, le=86400)
    max_concurrent: Number = Field(128, ge=1, le=1024)


class Reviews(Section):
    confirm_above_tokens: Number = Field(200_000, ge=0)


class Oidc(Section):
    model_config = ConfigDict(str_strip_whitespace=True)

    issuer: str | None = None
    client_id: str | None = None
    client_secret: str | None = Field(None, repr=False)
    name: str | None = None
    scopes: str = "openid profile email"
    groups_claim: str | None = "groups"
    allowed_groups: Names = []
    allowed_domains: Names = []
    session_hours: Number = Field(24, ge=1, le=8760)


class Auth(Section):
    oidc: Oidc


class Config(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="DEERFLOW_", env_nested_delimiter="__", env_ignore_empty=True, enable_decoding=False
    )

    projects: Projects
    uploads: Uploads
    memory: Memory
    model: Model
    runs: Runs
    reviews: Reviews
    auth: Auth


@dataclass(frozen=True)
class Loaded:
    source: bytes | None
    config: Config
    retention_is_certain: bool
    oidc_is_certain: bool


def merged(pairs: Iterable[tuple[Any, Any]]) -> dict[Any, Any]:
    """A section written twice counts as one. A key with two values gets both, which no setting accepts."""
    mapping: dict[Any, Any] = {}
    for key, value in pairs:
        earlier = mapping.get(key)
        if isinstance(earlier, dict) and isinstance(value, dict | None):
            value = merged([*earlier.items(), *(value or {}).items()])
        elif earlier not in (None, value):
            logger.warning("config.yaml gives %s two different values", key)
            value = [earlier, value]
        mapping[key] = value
    return mapping


class MergingLoader(yaml.SafeLoader):
    """SafeLoader silently keeps only the last of two equal keys. This loader merges them."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        return merged(self.construct_pairs(node, deep=True))


def parse(source: bytes | None) -> dict[str, Any] | None:
    try:
        document = None if source is None else yaml.load(source, MergingLoader) or {}
    except (yaml.YAMLError, ValueError, TypeError):
        return None
    return document if isinstance(document, dict) else None


def from_environment() -> tuple[dict[str, Any], list[str]]:
    """Return the overrides, and the variables that look like one but are not spelt DEERFLOW_SECTION__KEY."""
    source = EnvSettingsSource(Config)
    sections = tuple(f"deerflow_{name}" for name in Config.model_fields)
    meant = [name for name in source.env_vars if name.startswith(sections) or re.match(STRICT_VARIABLES, name)]
    understood = [name for name in meant if name.partition("__")[0] in sections and "__" in name]
    source.env_vars = {name: source.env_vars[name] for name in understood}
    return source(), [name.upper() for name in meant if name not in understood]


def validate(name: str, section: type[Section], values: dict[str, Any]) -> tuple[Section, set[str]]:
    """Return the section with defaults in place of its invalid values, and the keys that were invalid."""
    try:
        return section.model_validate(values), set()
    except ValidationError as error:
        problems = {str(problem["loc"][0]): problem["msg"] for problem in error.errors()}
    for key, message in problems.items():
        logger.warning("Ignoring the setting %s.%s: %s", name, key, message)
    return section.model_validate({k: v for k, v in values.items() if str(k) not in problems}), set(problems)


def read_section(name: str, section: type[Section], values: Any, overrides: Any) -> tuple[Section, list[str]]:
    """Return the section with the environment's overrides, and the dotted names of all that was ignored in it."""
    ignored: list[str] = []
    layers = [layer or {} for layer in (values, overrides)]
    if not all(isinstance(layer, dict) for layer in layers):
        logger.warning("Ignoring the setting %s: it must hold keys and values", name)
        ignored.append(name)
    values, overrides = (layer if isinstance(layer, dict) else {} for layer in layers)
    combined = values | overrides
    for key, kind in section.__annotations__.items():
        if isinstance(kind, type) and issubclass(kind, Section):
            combined[key], inner = read_section(f"{name}.{key}", kind, values.get(key), overrides.get(key))
            ignored += inner
    validated, invalid = validate(name, section, combined)
    return validated, [*ignored, *(f"{name}.{key}" for key in invalid)]


def may_concern_oidc(ignored: str) -> bool:
    """A misspelt or misplaced limit on who may enter would let everyone in, so single sign-on must pause."""
    return bool(re.search("^auth|oidc|allowed_", ignored.lower().removeprefix("deerflow_")))


def may_concern_retention(ignored: str) -> bool:
    """Whoever misspelt or misplaced the retention setting did not mean the default, so the sweep must pause."""
    return "retention" in ignored.lower()


def load(source: bytes | None) -> Loaded:
    document = parse(source)
    is_unreadable = document is None
    if document is None:
        logger.warning("config.yaml cannot be read: defaults apply, and the trash is not swept until it is mended")
        document = {}
    ignored: list[str] = []
    for name in document.keys() - Config.model_fields.keys():
        logger.warning("Ignoring the unknown setting %s", name)
        ignored.append(f"{name} {document[name]}")

    environment, misspelt = from_environment()
    for name in misspelt:
        logger.warning("Ignoring the variable %s: an override is spelt DEERFLOW_SECTION__KEY", name)
        ignored.append(name)

    sections: dict[str, Any] = {}
    for name, section in Config.__annotations__.items():
        sections[name], invalid = read_section(name, section, document.get(name), environment.get(name))
        ignored += invalid
    return Loaded(
        source,
        Config.model_construct(**sections),
        retention_is_certain=not (is_unreadable or "projects" in ignored or any(map(may_concern_retention, ignored))),
        oidc_is_certain=not (is_unreadable or any(map(may_concern_oidc, ignored))),
    )


class LiveConfig:
    """Its attributes are the sections of Config, as the file has them now."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._loaded: Loaded | None = None

    def _current(self) -> Loaded:
        source: bytes | None
        try:
            source = self.path.read_bytes()
        except FileNotFoundError:
            source = None if self.path.is_symlink() else b""
        except OSError:
            source = None
        loaded = self._loaded
        if loaded is None or loaded.source != source:
            loaded = self._loaded = load(source)
        return loaded

    def __getattr__(self, section: str) -> Any:
        return getattr(self._current().config, section)

    @property
    def certain_retention_days(self) -> int | None:
        """None while the operator's choice is unknown, since a default could purge what they meant to keep."""
        loaded = self._current()
        return loaded.config.projects.trash_retention_days if loaded.retention_is_certain else None

    @property
    def certain_oidc(self) -> Oidc | None:
        """None while any of it is in doubt, since a default could admit people whom the operator meant to keep out."""
        loaded = self._current()
        return loaded.config.auth.oidc if loaded.oidc_is_certain else None
