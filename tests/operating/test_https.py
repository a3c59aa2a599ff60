import pytest

from tests.servers import Installation


def test_the_deployment_check_is_clean_behind_https(tmp_path):
    site = Installation(tmp_path, backends={}, DEERFLOW_PUBLIC_URL="https://projects.example.org")
    assert "no issues (0 silenced)" in site.manage("check", "--deploy", "--fail-level", "WARNING").stdout


def test_https_without_a_trusted_proxy_is_refused_since_every_page_would_redirect_to_itself(tmp_path):
    site = Installation(tmp_path, backends={}, DEERFLOW_PUBLIC_URL="https://projects.example.org")
    with pytest.raises(AssertionError, match="DEERFLOW_TRUSTED_PROXIES"), site:
        pass
