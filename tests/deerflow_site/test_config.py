from pathlib import Path

import pytest
import yaml

from deerflow_site.config import Config, LiveConfig, load

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture
def config(tmp_path):
    return LiveConfig(tmp_path / "config.yaml")


def test_without_a_file_the_defaults_apply(config):
    assert config.projects.instructions_max_bytes == 8192
    assert config.uploads.max_file_size == 50 * 1024 * 1024
    assert config.model.base_url is None
    assert config.certain_retention_days == 30


def test_the_example_file_shows_every_key_with_its_default():
    assert yaml.safe_load((ROOT / "config.example.yaml").read_text()) == load(b"").config.model_dump()


def keys_of(section):
    for name, field in section.model_fields.items():
        is_section = hasattr(field.annotation, "model_fields")
        yield from (f"{name}.{key}" for key in keys_of(field.annotation)) if is_section else [name]


def test_the_manual_explains_every_key():
    manual = (ROOT / "docs/configuration.md").read_text()
    assert [key for key in keys_of(Config) if f"`{key}`" not in manual] == []


def test_a_change_to_the_file_applies_at_once(config):
    for days in (11, 12):
        config.path.write_text(f"projects: {{trash_retention_days: {days}}}")
        assert config.certain_retention_days == days


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_by_notepad_is_read(config, encoding):
    config.path.write_text("projects:\r\n  trash_retention_days: 90\r\n", encoding=encoding, newline="")
    assert config.certain_retention_days == 90


def test_the_environment_overrides_the_file(config, monkeypatch):
    config.path.write_text("projects: {trash_retention_days: 5, summary_max_bytes: 100}")
    monkeypatch.setenv("DEERFLOW_PROJECTS__TRASH_RETENTION_DAYS", "7")
    monkeypatch.setenv("DEERFLOW_MODEL__API_KEY", "00123")
    assert (config.certain_retention_days, config.projects.summary_max_bytes) == (7, 100)
    assert config.model.api_key == "00123"


@pytest.mark.parametrize(
    ("value", "expected"), [(255, 8192), (256, 256), (262144, 262144), (262145, 8192), ("x", 8192)]
)
def test_an_invalid_value_gives_way_to_the_default_with_a_warning(config, caplog, value, expected):
    config.path.write_text(f"projects: {{instructions_max_bytes: {value}, trash_retention_days: 9}}")
    assert config.projects.instructions_max_bytes == expected
    assert ("projects.instructions_max_bytes" in caplog.text) == (value != expected)
    assert config.certain_retention_days == 9


@pytest.mark.parametrize(
    "text",
    [
        "projects: {trash_retention_days: 0}",
        "projects: {trash_retention_days: forever}",
        "projects: {trash_retention_days: on}",
        "projects: {trash_retention_day: 365}",
        "project: {trash_retention_days: 365}",
        "projects:\ntrash_retention_days: 365",
        "projects: {trash_retention_days: 365, trash_retention_days: 30}",
        "projects: {trash_retention_days: 365}\nprojects: {trash_retention_days: 30}",
        "{[a]: b}",
        "projects: [unclosed",
        "projects: 7",
        "just words",
    ],
)
def test_retention_is_unknown_while_its_setting_is_doubtful(config, text):
    config.path.write_text(text)
    assert config.certain_retention_days is None
    assert config.projects.trash_retention_days == 30


def test_a_section_written_twice_keeps_the_keys_of_both(config):
    config.path.write_text("projects:\n  trash_retention_days: 365\nprojects:\n  search_enabled: false\nprojects:\n")
    assert (config.certain_retention_days, config.projects.search_enabled) == (365, False)


@pytest.mark.parametrize(
    ("variable", "retention"),
    [
        ("DEERFLOW_PROJECTS_TRASH_RETENTION_DAYS", None),
        ("DEERFLOW_PROJECT__TRASH_RETENTION_DAYS", None),
        ("DEERFLOW_TRASH_RETENTION_DAYS", None),
        ("DEERFLOW_MODEL", 30),
    ],
)
def test_a_misspelt_variable_is_named_and_ignored(config, monkeypatch, caplog, variable, retention):
    monkeypatch.setenv(variable, "365")
    assert config.certain_retention_days == retention
    assert variable in caplog.text


def test_retention_is_unknown_while_the_file_cannot_be_opened(config):
    config.path.mkdir()
    assert config.certain_retention_days is None


def test_a_warning_never_shows_the_key(config, caplog):
    config.path.write_text("model: {api_key: [sk-secret]}")
    assert config.model.api_key is None
    assert "model.api_key" in caplog.text
    assert "sk-secret" not in caplog.text
