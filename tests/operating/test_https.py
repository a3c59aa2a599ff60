import httpx
import pytest

from tests.servers import Installation


def test_the_deployment_check_is_clean_behind_https(tmp_path):
    site = Installation(tmp_path, backends={}, DEERFLOW_PUBLIC_URL="https://projects.example.org")
    assert "no issues (2 silenced)" in site.manage("check", "--deploy", "--fail-level", "WARNING").stdout


def test_https_without_a_trusted_proxy_is_refused_since_every_page_would_redirect_to_itself(tmp_path):
    site = Installation(tmp_path, backends={}, DEERFLOW_PUBLIC_URL="https://projects.example.org")
    with pytest.raises(AssertionError, match="DEERFLOW_TRUSTED_PROXIES"), site:
        pass


def test_hsts_covers_this_host_alone(tmp_path):
    variables = {"DEERFLOW_PUBLIC_URL": "https://projects.example.org", "DEERFLOW_TRUSTED_PROXIES": "127.0.0.1"}
    with Installation(tmp_path, backends={}, **variables) as site:
        page = httpx.get(f"{site.url}/login", headers={"X-Forwarded-Proto": "https"}, trust_env=False)
    assert page.headers["Strict-Transport-Security"] == "max-age=31536000"
