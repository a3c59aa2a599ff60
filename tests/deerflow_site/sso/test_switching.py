import os

from tests.deerflow_site.sso.visitors import Visitor, write_settings
from tests.oidc_provider import Provider
from tests.servers import Installation

DELETE = """
from deerflow_site.accounts.deleting import delete_user
from deerflow_site.accounts.models import User
delete_user(User.objects.get(username={!r}))
"""


def log_in(site, provider, subject, name):
    provider.knows(subject, preferred_username=name, groups=["Finance"])
    visitor = Visitor(site)
    visitor.log_in(subject)
    return visitor.username


def test_accounts_survive_switching_off_and_on_and_can_be_deleted_either_way(tmp_path):
    site = Installation(tmp_path / "data")
    with Provider(tmp_path, site.url) as provider:
        with site:
            write_settings(site, **provider.settings)
            assert Visitor(site).get("/login/sso").status_code == 503
            assert "restart it" in site.log.read_text()
        with site:
            assert [log_in(site, provider, name, name) for name in "abc"] == list("abc")
            site.manage("shell", "-c", DELETE.format("a"))

        write_settings(site)
        with site:
            assert "/login/sso" not in Visitor(site).get("/login").text
            assert Visitor(site).get("/login/sso").status_code == 404
            site.manage("shell", "-c", DELETE.format("b"))
            if not {"DEERFLOW_TEST_DATABASE_URL", "DEERFLOW_TEST_STORAGE_URL"} & os.environ.keys():
                site.manage("backup", str(tmp_path / "backup"))
                site.env["DEERFLOW_DATA_DIR"] = str(tmp_path / "backup")

        site.env |= {f"DEERFLOW_AUTH__OIDC__{key.upper()}": value for key, value in provider.settings.items()}
        with site:
            assert [log_in(site, provider, name, f"new-{name}") for name in "abc"] == ["new-a", "new-b", "c"]
