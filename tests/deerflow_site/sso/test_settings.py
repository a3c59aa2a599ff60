import pytest

from deerflow_site.config import LiveConfig


@pytest.fixture
def config(tmp_path):
    return LiveConfig(tmp_path / "config.yaml")


@pytest.mark.parametrize(("value", "names"), [("a, b", ["a", "b"]), ('["cn=a,dc=b"]', ["cn=a,dc=b"]), ("7", ["7"])])
def test_the_environment_overrides_single_keys_and_keeps_the_files_others(config, monkeypatch, value, names):
    config.path.write_text("auth: {oidc: {client_id: 123, allowed_groups: [old], allowed_domains: acme.example}}")
    monkeypatch.setenv("DEERFLOW_AUTH__OIDC__ALLOWED_GROUPS", value)
    monkeypatch.setenv("DEERFLOW_AUTH__OIDC__CLIENT_SECRET", "00123\n")
    oidc = config.certain_oidc
    assert (oidc.client_id, oidc.client_secret, oidc.allowed_domains) == ("123", "00123", ["acme.example"])
    assert oidc.allowed_groups == names


@pytest.mark.parametrize(
    "text",
    [
        "auth: {oidc: {allowed_group: [staff]}}",
        "auth: {oidc: {allowed_groups: {staff: yes}}}",
        "auth: {oidc: {allowed_groups: ''}}",
        "auth: {oidc: {allowed_groups: [a], allowed_groups: [b]}}",
        "auth: {allowed_groups: [staff]}",
        "allowed_domains: [acme.example]",
        "oidc: {name: Acme}",
        "auth: {oidc: 7}",
        "auth: {oidc: [unclosed",
    ],
)
def test_a_doubtful_file_pauses_single_sign_on(config, text):
    config.path.write_text(text)
    assert config.certain_oidc is None


@pytest.mark.parametrize(
    "name", ["AUTH__OIDC_ALLOWED_GROUPS", "AUTH_OIDC_ALLOWED_GROUPS", "OIDC__ALLOWED_GROUPS", "AUTH__OIDC", "AUTH"]
)
def test_a_misspelt_variable_pauses_it(config, monkeypatch, name):
    monkeypatch.setenv(f"DEERFLOW_{name}", "staff")
    assert config.certain_oidc is None


def test_mistakes_in_other_sections_do_not(config):
    config.path.write_text("model: {vision: perhaps}\nprojects: 7")
    assert config.certain_oidc is not None


def test_the_secret_is_in_no_warning_and_no_repr(config, caplog):
    config.path.write_text("auth: {oidc: {client_secret: hush, clientsecret: hush}}")
    assert "hush" not in repr(config.auth) + caplog.text
    assert "auth.oidc.clientsecret" in caplog.text
